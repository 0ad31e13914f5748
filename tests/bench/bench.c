/* make bench: the figures of docs/performance.md, on each server under test. */
#include "bench/pty.h"
#include "engine/locate.h"
#include "support/program.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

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

/* A thousand copies of a sample, each after `noise_bytes` of ordinary log lines. */
static void write_log(const char *name, const char *sample, const char *noise_format,
                      gsize noise_bytes)
{
    g_autofree char *path = g_build_filename(SOURCE_FOLDER, "tests", "reports", sample, NULL);
    g_autofree char *deadlock = read_file(path);
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    FILE *log = fopen(name, "we");
    g_assert_nonnull(log);
    for (int i = 0; i < 1000; i++) {
        for (gsize written = 0; written < noise_bytes;)
            written += (gsize)fprintf(log, noise_format, g_rand_int_range(random, 1000, 99999),
                                      g_rand_int_range(random, 1, 999999));
        fputs(deadlock, log);
    }
    fclose(log);
}

static double peak_megabytes_of_explain(const char *name)
{
    GPid pid;
    struct rusage usage;
    char program[] = LOCKLAB;
    char *command[] = {program, "explain", "--json", (char *)name, NULL};
    g_assert_true(g_spawn_async(NULL, command, NULL,
                                G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                                &pid, NULL));
    g_assert_cmpint(wait4(pid, NULL, 0, &usage), ==, pid);
    return (double)usage.ru_maxrss / 1024;
}

static void bench_explain(void)
{
    enum { NOISE = 48000 };
    static const char *const logs[][3] = {
        {"stderr.log", "18-fk-check.log",
         "2027-01-02 07:22:08.375 UTC [%d] LOG:  duration: 0.412 ms  statement: SELECT * FROM "
         "orders WHERE id = %d\n"},
        {"csvlog.csv", "18-fk-check.csv",
         "2027-01-02 07:22:08.375 "
         "UTC,\"app\",\"shop\",%d,\"[local]\",6b.6a,1,\"SELECT\",2027-01-02 07:22:07 "
         "UTC,14/3,0,LOG,00000,"
         "\"statement: SELECT * FROM orders WHERE id = %d\",,,,,,,,,\"api\",\"client "
         "backend\",,0\n"},
        {"jsonlog.json", "18-fk-check.json",
         "{\"timestamp\":\"2027-01-02 07:22:08.375 UTC\",\"pid\":%d,\"error_severity\":\"LOG\","
         "\"message\":\"statement: SELECT * FROM orders WHERE id = %d\"}\n"},
        {"innodb.err", "mariadb1011-three-way.txt",
         "2027-01-02  7:16:53 %d [Warning] Aborted connection %d to db: 'shop' user: 'app'\n"},
    };
    puts("A 50 MB log with 1000 deadlocks");
    double times[G_N_ELEMENTS(logs)];
    for (gsize i = 0; i < G_N_ELEMENTS(logs); i++) {
        write_log(logs[i][0], logs[i][1], logs[i][2], NOISE);
        g_autofree char *command = g_strdup_printf(
            "locklab explain --json %s >out && test $(wc -l <out) = 1000", logs[i][0]);
        g_autofree char *name = g_strconcat("explain --json ", logs[i][0], NULL);
        times[i] = time_command(name, command);
    }
    print_figure(
        "  stderr.log, as a multiple of grep's time",
        times[0] /
            time_command("grep -c on stderr.log",
                         "grep -c 'deadlock detected' stderr.log >out && test $(wc -l <out) = 1"),
        "x", 0);
    g_autofree char *pgbadger = g_find_program_in_path("pgbadger");
    if (pgbadger)
        print_figure("  ratio",
                     time_command("pgbadger -w on stderr.log",
                                  "pgbadger -q -w -f stderr -p '%m [%p] ' -o out.txt stderr.log") /
                         times[0],
                     "x", 0);
    print_figure("peak memory", peak_megabytes_of_explain(logs[0][0]), "MB", 32);
    write_log(logs[0][0], logs[0][1], logs[0][2], (gsize)10 * NOISE);
    print_figure("peak memory at 500 MB", peak_megabytes_of_explain(logs[0][0]), "MB", 32);
}

static void bench_browser(void)
{
    puts("10,000 stored reports");
    g_autofree char *sample = read_file(SOURCE_FOLDER "/tests/reports/mysql84-pk-opposite.txt");
    g_autoptr(GString) log = g_string_new(NULL);
    for (int i = 0; i < 10000; i++) {
        g_autoptr(GString) report = g_string_new(sample);
        g_autofree char *thread = g_strdup_printf("thread id %d", i + 1);
        g_autofree char *transaction = g_strdup_printf("TRANSACTION %d2", i + 1);
        g_string_replace(report, "thread id ", thread, 0);
        g_string_replace(report, "TRANSACTION 2", transaction, 0);
        g_string_append(log, report->str);
    }
    write_file("many.txt", log->str);
    g_auto(Run) run = shell("locklab import many.txt | tail -n 1");
    expect_run(&run, 0, "10000 stored");
    Pty pty = pty_start("locklab reports");
    print_figure("start to the first frame", pty_time(pty, "", "Explanation"), "ms", 0);
    pty_stop(pty);
    time_command("reports --search", "locklab reports --search 'accounts balance' >out");
    time_command("reports --group", "locklab reports --group");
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
    bench_explain();
    puts("Without a server");
    time_command("list", "locklab list");
    time_command("reports", "locklab reports");
    bench_browser();
    home_close();
    return missed_a_goal;
}
