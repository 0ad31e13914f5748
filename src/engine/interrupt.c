#include "engine/interrupt.h"

#include "model/error.h"

#include <sys/eventfd.h>
#include <unistd.h>

struct Stopper {
    int fd;
    gint raised;
};

static Stopper whole_program = {.fd = -1};
static _Thread_local Stopper *adopted;
static _Thread_local gint64 put_off_until;

enum { PUT_OFF_SECONDS = 5 };

Stopper *stopper_new(void)
{
    Stopper *stopper = g_new0(Stopper, 1);
    stopper->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return stopper;
}

void stopper_free(Stopper *stopper)
{
    close(stopper->fd);
    g_free(stopper);
}

void stopper_raise(Stopper *stopper)
{
    g_atomic_int_set(&stopper->raised, TRUE);
    eventfd_write(stopper->fd, 1);
}

void interrupt_adopt(Stopper *stopper)
{
    adopted = stopper;
}

Stopper *interrupt_adopted(void)
{
    return adopted;
}

void interrupt_init(void)
{
    whole_program.fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

void interrupt_raise(void)
{
    stopper_raise(&whole_program);
}

int interrupt_fd(void)
{
    return whole_program.fd;
}

static gboolean is_raised(void)
{
    return g_atomic_int_get(&whole_program.raised) ||
           (adopted && g_atomic_int_get(&adopted->raised));
}

void interrupt_put_off(gboolean put_off)
{
    put_off_until = put_off ? g_get_monotonic_time() + PUT_OFF_SECONDS * G_TIME_SPAN_SECOND : 0;
}

static gboolean is_put_off(void)
{
    return put_off_until && g_get_monotonic_time() < put_off_until;
}

gboolean interrupt_check(GError **error)
{
    return !is_raised() || is_put_off() || fail(error, ERROR_INTERRUPTED, "interrupted");
}

gint64 deadline_in(int milliseconds)
{
    return milliseconds < 0 ? NO_DEADLINE
                            : g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND;
}

void interrupt_poll(struct pollfd *fds, int count, gint64 deadline)
{
    fds[count] = (struct pollfd){whole_program.fd, POLLIN, 0};
    fds[count + 1] = (struct pollfd){adopted ? adopted->fd : -1, POLLIN, 0};
    if (is_put_off()) {
        fds[count].fd = fds[count + 1].fd = -1;
        deadline = MIN(deadline, put_off_until);
    }
    gint64 now = g_get_monotonic_time();
    GTimeSpan left = MAX(deadline - now, 0);
    struct timespec time = {left / G_TIME_SPAN_SECOND, left % G_TIME_SPAN_SECOND * 1000};
    ppoll(fds, (nfds_t)count + INTERRUPT_FDS, deadline == NO_DEADLINE ? NULL : &time, NULL);
}

gboolean interrupt_wait(int fd, int milliseconds, GError **error)
{
    struct pollfd fds[1 + INTERRUPT_FDS] = {{fd, POLLIN, 0}};
    interrupt_poll(fds, 1, deadline_in(milliseconds));
    return interrupt_check(error);
}
