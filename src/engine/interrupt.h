/* Flags that end every wait, so that locklab can clean up before it leaves or drops a piece of
 * work. One is for the whole program, and a Stopper is for the threads that have adopted it. */
#pragma once

#include <glib.h>
#include <poll.h>

typedef struct Stopper Stopper;

Stopper *stopper_new(void);
void stopper_free(Stopper *stopper);

/* It is never lowered again. */
void stopper_raise(Stopper *stopper);

/* The calling thread's Stopper, which may be NULL. */
void interrupt_adopt(Stopper *stopper);
Stopper *interrupt_adopted(void);

/* Call once, before any thread or signal handler uses the rest. */
void interrupt_init(void);

/* Stops the whole program. Safe in a signal handler. */
void interrupt_raise(void);

/* Readable once the whole program is to stop. */
int interrupt_fd(void);

/* For cleaning up on a server: until it is called with FALSE, and for five seconds at most, this
 * thread takes no notice of either flag. */
void interrupt_put_off(gboolean put_off);

/* Fails with ERROR_INTERRUPTED once either flag is raised. */
gboolean interrupt_check(GError **error);

/* A deadline is a monotonic time. Unlike a span, one that has just passed cannot be taken for
 * "never". */
#define NO_DEADLINE G_MAXINT64

/* NO_DEADLINE for -1. */
gint64 deadline_in(int milliseconds);

/* As poll(), and returns early when a flag is raised. `fds` has room for INTERRUPT_FDS more than
 * `count`. */
enum { INTERRUPT_FDS = 2 };
void interrupt_poll(struct pollfd *fds, int count, gint64 deadline);

/* Waits until `fd` (-1 for none) is readable or the time is up (-1 for never). Fails if raised. */
gboolean interrupt_wait(int fd, int milliseconds, GError **error);
