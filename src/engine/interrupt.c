#include "engine/interrupt.h"

#include "model/error.h"

#include <poll.h>
#include <sys/eventfd.h>

static int signal_fd = -1;
static gint raised;

void interrupt_init(void)
{
    signal_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

void interrupt_raise(void)
{
    g_atomic_int_set(&raised, TRUE);
    eventfd_write(signal_fd, 1);
}

void interrupt_clear(void)
{
    eventfd_t count;
    eventfd_read(signal_fd, &count);
    g_atomic_int_set(&raised, FALSE);
}

int interrupt_fd(void)
{
    return signal_fd;
}

gboolean interrupt_check(GError **error)
{
    return !g_atomic_int_get(&raised) || fail(error, ERROR_INTERRUPTED, "interrupted");
}

gboolean interrupt_wait(int fd, int milliseconds, GError **error)
{
    struct pollfd fds[] = {{signal_fd, POLLIN, 0}, {fd, POLLIN, 0}};
    poll(fds, G_N_ELEMENTS(fds), milliseconds);
    return interrupt_check(error);
}
