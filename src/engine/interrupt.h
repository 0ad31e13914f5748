/* One flag that ends every wait in every thread, so that locklab can clean up before it leaves. */
#pragma once

#include <glib.h>

/* Call once, before any thread or signal handler uses the rest. */
void interrupt_init(void);

/* Safe in a signal handler. It is never lowered again. */
void interrupt_raise(void);
void interrupt_clear(void);

/* Readable once raised; for a poll set. */
int interrupt_fd(void);

/* Fails with ERROR_INTERRUPTED once raised. */
gboolean interrupt_check(GError **error);

/* Waits until `fd` (-1 for none) is readable or the time is up (-1 for never). Fails if raised. */
gboolean interrupt_wait(int fd, int milliseconds, GError **error);
