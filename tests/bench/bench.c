/* make bench: the figures of docs/performance.md, on each server under test. */
#include "bench/pty.h"
#include "engine/locate.h"
#include "support/program.h"

#include <stdio.h>

enum { KEYS = 500, WAITS = 40, RUNS = 5, IDLE_SECONDS = 5, LARGE_DOUBLINGS = 17 };

static gboolean missed_a_goal;

/* A goal of 0 is none. */
static void print_figure(const char *name, double value, const char *unit, double goal)
{
    printf("  %-56s %8.2f %-2s", name, value, unit);
    if (goal > 0)
        printf("  goal %g%s", goal, value < goal ? "" : "  MISSED");
    putchar('\n');
    fflush(stdout);
    missed_a_goal |= goal > 0 && value >= goal;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double percentile(double *times, int count, int percent)
{
    qsort(times, (size_t)count, sizeof *times, compare_times);
    return times[(count * percent + 99) / 100 - 1];
}

/* No escape sequence and nothing on these screens has a capital Z. */
static void time_keys(Pty pty, const char *name)
{
    double times[KEYS];
    for (int i = 0; i < KEYS; i++) {
        times[i] = pty_time(pty, "Z", "Z");
        pty_send(pty, "\177", 4);
    }
    print_figure(name, percentile(times, KEYS, 99), "ms", 20);
}

static void time_idle(Pty pty, const char *name)
{
    double before = pty_cpu_seconds(pty);
    gint64 start = g_get_monotonic_time();
    while (g_get_monotonic_time() - start < IDLE_SECONDS * G_TIME_SPAN_SECOND)
        pty_send(pty, "", 100);
    double seconds = (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_SECOND;
    print_figure(name, 100 * (pty_cpu_seconds(pty) - before) / seconds, "%", 1);
}

/* From Enter to the arrow in the graph. B is left waiting. */
static void time_waits(Pty pty, const char *name, double goal)
{
    double times[WAITS];
    for (int i = 0; i < WAITS; i++) {
        if (i > 0)
            pty_time(pty, "\003", "idle");
        pty_send(pty, "UPDATE t SET v = 2 WHERE id = 1;", 40);
        times[i] = pty_time(pty, "\r", " ▼ ");
        pty_send(pty, "", 40);
    }
    print_figure(name, percentile(times, WAITS, 100), "ms", goal);
}

static void write_set_up(int doublings)
{
    g_autoptr(GString) sql =
        g_string_new("CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 0);\n");
    for (int i = 0; i < doublings; i++)
        g_string_append_printf(sql, "INSERT INTO t SELECT id + %d, 0 FROM t;\n", 1 << i);
    write_file("set-up.sql", sql->str);
}

static Pty start_play(const Target *target, int doublings, double *first_frame)
{
    write_set_up(doublings);
    g_autofree char *command = g_strconcat("locklab play set-up.sql ", target->options, NULL);
    Pty pty = pty_start(command);
    *first_frame = pty_time(pty, "", "Timeline");
    pty_time(pty, "SELECT 1000 + 337;\r", "1337");
    return pty;
}

static void bench_screen(const Target *target)
{
    double first_frame;
    Pty pty = start_play(target, 1, &first_frame);
    print_figure("start to the first frame", first_frame, "ms", 0);
    time_keys(pty, "key to screen, p99");
    time_idle(pty, "processor, idle");
    pty_time(pty, "BEGIN; UPDATE t SET v = 1;\r\t", "holds");
    time_waits(pty, "wait to graph, worst", 50);
    pty_time(pty, "\tDELETE FROM t;\r", "(C)");
    time_keys(pty, "key to screen with two sessions blocked, p99");
    time_idle(pty, "processor, with two sessions blocked");
    print_figure("peak memory", pty_peak_megabytes(pty), "MB", 30);
    pty_stop(pty);

    pty = start_play(target, LARGE_DOUBLINGS, &first_frame);
    pty_time(pty, "SELECT a.*, REPEAT('x', 20) FROM t a, t b WHERE b.id <= 8;\r", "1048576");
    pty_time(pty, "BEGIN; UPDATE t SET v = 1 WHERE id <= 1000;\r\t", "more");
    time_waits(pty, "large: wait to graph, worst", 50);
    time_keys(pty, "large: key to screen, p99");
    print_figure("large: peak memory", pty_peak_megabytes(pty), "MB", 30);
    pty_stop(pty);
}

static double time_command(const char *name, const char *command)
{
    double times[RUNS];
    for (int i = 0; i < RUNS; i++) {
        gint64 start = g_get_monotonic_time();
        g_auto(Run) run = shell("%s", command);
        times[i] = (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_MILLISECOND;
        expect_run(&run, 0, "");
    }
    print_figure(name, percentile(times, RUNS, 50), "ms", 0);
    return percentile(times, RUNS, 50);
}

static void bench_run(const Target *target, const char *bindir)
{
    g_autofree char *one = g_strconcat("locklab run opposite-order ", target->options, NULL);
    g_autofree char *all = g_strconcat("locklab run --all ", target->options, NULL);
    g_autofree char *by_hand =
        g_strjoin(" ", SOURCE_FOLDER "/tests/bench/by-hand.sh", target->engine, bindir, NULL);
    g_auto(Run) warm_up = shell("%s", one);
    double ours = time_command("run opposite-order, server included", one);
    double theirs = time_command("by hand: initialise, start and stop the server", by_hand);
    print_figure("  ratio", theirs / ours, "x", 0);
    time_command("run --all", all);
}

int main(void)
{
    const GPtrArray *targets = test_targets();
    home_open();
    for (guint i = 0; i < targets->len; i++) {
        const Target *target = targets->pdata[i];
        Dialect dialect;
        g_assert_true(dialect_parse(target->engine, &dialect));
        g_autofree char *bindir = locate_engine(engine_get(dialect), target->bindir, NULL);
        g_assert_nonnull(bindir);
        g_autofree char *version = locate_version(engine_get(dialect), bindir);
        printf("%s %s\n", dialect_title(dialect), version);
        bench_run(target, bindir);
        bench_screen(target);
    }
    puts("Without a server");
    time_command("list", "locklab list");
    time_command("reports", "locklab reports");
    home_close();
    return missed_a_goal;
}
