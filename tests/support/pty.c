#include "support/pty.h"

#include "engine/interrupt.h"
#include "support/program.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

Pty pty_start(const char *command)
{
    g_autofree char *script = g_strconcat("exec env TERM=xterm-256color ", command, NULL);
    Pty pty;
    pty.pid = forkpty(&pty.fd, NULL, NULL, &(struct winsize){.ws_row = 48, .ws_col = 160});
    g_assert_cmpint(pty.pid, >=, 0);
    if (pty.pid == 0) {
        execl("/bin/sh", "sh", "-c", script, NULL);
        _exit(127);
    }
    g_assert_cmpint(fcntl(pty.fd, F_SETFD, FD_CLOEXEC), ==, 0);
    return pty;
}

static gboolean read_more(Pty pty, GString *output, int limit_ms)
{
    char bytes[1 << 16];
    if (poll(&(struct pollfd){pty.fd, POLLIN, 0}, 1, limit_ms) <= 0)
        return FALSE;
    ssize_t count = read(pty.fd, bytes, sizeof bytes);
    if (count > 0)
        g_string_append_len(output, bytes, count);
    return count > 0;
}

static void write_keys(Pty pty, const char *keys)
{
    g_assert_cmpint(write(pty.fd, keys, strlen(keys)), ==, (ssize_t)strlen(keys));
}

char *pty_read_until(Pty pty, const char *keys, const char *awaited)
{
    GString *output = g_string_new(NULL);
    write_keys(pty, keys);
    while (!memmem(output->str, output->len, awaited, strlen(awaited)))
        if (!read_more(pty, output, PATIENCE_SECONDS * 1000))
            g_error("'%s' never appeared in:\n%s", awaited, output->str);
    /* A slow terminal is sent NULs as padding. */
    for (gsize i = 0; i < output->len; i++)
        if (!output->str[i])
            output->str[i] = ' ';
    return g_string_free(output, FALSE);
}

double pty_time(Pty pty, const char *keys, const char *awaited)
{
    gint64 start = g_get_monotonic_time();
    g_free(pty_read_until(pty, keys, awaited));
    return (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_MILLISECOND;
}

gboolean pty_send_for(Pty pty, const char *keys, int milliseconds)
{
    g_autoptr(GString) output = g_string_new(NULL);
    gint64 end = deadline_in(milliseconds);
    if (write(pty.fd, keys, strlen(keys)) < 0)
        return FALSE;
    while (milliseconds >= 0 && read_more(pty, output, milliseconds)) {
        GTimeSpan left = end - g_get_monotonic_time();
        milliseconds = left > 0 ? (int)(left / G_TIME_SPAN_MILLISECOND) : -1;
    }
    siginfo_t ended = {0};
    waitid(P_PID, (id_t)pty.pid, &ended, WEXITED | WNOHANG | WNOWAIT);
    return !ended.si_pid;
}

void pty_send(Pty pty, const char *keys, int quiet_ms)
{
    g_autoptr(GString) output = g_string_new(NULL);
    write_keys(pty, keys);
    while (read_more(pty, output, quiet_ms))
        continue;
}

int pty_stop(Pty pty, int signal_number)
{
    kill(pty.pid, signal_number);
    gint64 deadline = g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;
    while (pty_send_for(pty, "", 5))
        if (g_get_monotonic_time() > deadline)
            g_error("process %d does not end", pty.pid);
    int status = 0;
    waitpid(pty.pid, &status, 0);
    close(pty.fd);
    return status;
}

void pty_resize(Pty pty, int width, int height)
{
    ioctl(pty.fd, TIOCSWINSZ,
          &(struct winsize){.ws_row = (gushort)height, .ws_col = (gushort)width});
}

double pty_cpu_seconds(Pty pty)
{
    clockid_t clock;
    struct timespec used;
    g_assert_cmpint(clock_getcpuclockid(pty.pid, &clock), ==, 0);
    g_assert_cmpint(clock_gettime(clock, &used), ==, 0);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

double pty_peak_megabytes(Pty pty)
{
    g_auto(Run) peak = shell("awk '/VmHWM/ { print $2 }' /proc/%d/status", pty.pid);
    return g_ascii_strtod(peak.out, NULL) / 1024;
}
