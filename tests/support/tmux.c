#include "support/tmux.h"

#define TMUX "tmux -u -f /dev/null -S tmux.sock "

static char *tmux(const char *arguments)
{
    g_auto(Run) run = shell(TMUX "%s", arguments);
    expect_run(&run, 0, "");
    return g_steal_pointer(&run.out);
}

void screen_start(int width, int height, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* The time limit ends what a failed test leaves behind. */
    g_autofree char *script = g_strdup_printf("export TERM=screen-256color\n%s\necho \"exit $?\"\n"
                                              "exec sleep %d\n",
                                              command, PATIENCE_SECONDS);
    write_file("screen.sh", script);
    g_autofree char *start = g_strdup_printf(
        "new-session -d -x %d -y %d 'sh screen.sh' \\; set status off \\; run-shell -b -d 900 "
        "-C kill-server >/dev/null 2>&1",
        width, height);
    g_free(tmux(start));
    screen_resize(width, height);
}

void screen_stop(void)
{
    g_free(tmux("kill-server"));
    wait_until("! " TMUX "has-session && rm -f tmux.sock");
}

void screen_quit(void)
{
    screen_keys("C-d");
    screen_expect("exit 0");
    screen_stop();
}

void screen_keys(const char *keys)
{
    g_autofree char *command = g_strconcat("send-keys ", keys, NULL);
    g_free(tmux(command));
}

static void send_buffer(const char *text, const char *options)
{
    write_file("keys.txt", text);
    g_autofree char *command =
        g_strconcat("load-buffer keys.txt \\; paste-buffer -d ", options, NULL);
    g_free(tmux(command));
}

void screen_type(const char *text)
{
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    send_buffer(line, "");
}

void screen_paste(const char *text)
{
    send_buffer(text, "-p");
}

void screen_resize(int width, int height)
{
    g_autofree char *command = g_strdup_printf("resize-window -x %d -y %d", width, height);
    g_free(tmux(command));
}

char *screen_property(const char *format)
{
    g_autofree char *command = g_strdup_printf("display-message -p '%s'", format);
    return g_strchomp(tmux(command));
}

int screen_pid(void)
{
    g_autofree char *terminal = screen_property("#{pane_tty}");
    g_auto(Run) run = shell("for p in /proc/[0-9]*; do [ $p/exe -ef " LOCKLAB " ] && "
                            "[ $p/fd/0 -ef %s ] && echo ${p#/proc/} && break; done",
                            terminal);
    int pid = (int)g_ascii_strtoll(run.out, NULL, 10);
    g_assert_cmpint(pid, >, 1);
    return pid;
}

char *screen_text(void)
{
    return tmux("capture-pane -p");
}

char *screen_text_with_colours(void)
{
    return tmux("capture-pane -p -e");
}

static void wait_for(const char *words, gboolean present)
{
    gint64 deadline = g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;
    for (;; g_usleep(10 * G_TIME_SPAN_MILLISECOND)) {
        g_autofree char *text = screen_text();
        if ((strstr(text, words) != NULL) == present)
            return;
        if (g_get_monotonic_time() > deadline)
            g_error("expected '%s' %s the screen:\n%s", words, present ? "on" : "to leave", text);
    }
}

void screen_expect(const char *words)
{
    wait_for(words, TRUE);
}

void screen_expect_gone(const char *words)
{
    wait_for(words, FALSE);
}
