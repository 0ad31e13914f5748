/* A busy machine can stop a thread at any point. In locklab-stalling, the linker sends each
 * reading of the clock through here, so that many are out of date by the time they are used. */
#include <glib.h>

enum { SEED = 8, ONE_IN = 3, LONGEST_STALL_US = 1500 };

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__typeof__(g_get_monotonic_time) __real_g_get_monotonic_time, __wrap_g_get_monotonic_time;

gint64 __wrap_g_get_monotonic_time(void)
{
    static _Thread_local unsigned state = SEED;
    gint64 now = __real_g_get_monotonic_time();
    if (rand_r(&state) % ONE_IN == 0)
        g_usleep((gulong)rand_r(&state) % LONGEST_STALL_US);
    return now;
}
/* NOLINTEND(bugprone-reserved-identifier) */
