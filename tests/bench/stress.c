/* stress, beside pgbench. */
#include "bench/figures.h"

enum { ROUNDS = 3 };

static void beside_pgbench(const char *bindir, int clients)
{
    g_auto(Run) run = shell(SOURCE_FOLDER "/tests/bench/with-postgres.sh %s " SOURCE_FOLDER
                                          "/tests/bench/pgbench.sh %d",
                            bindir, clients);
    expect_run(&run, 0, "");
    double rates[2][ROUNDS];
    char *at = run.out;
    for (int i = 0; i < 2 * ROUNDS; i++)
        rates[i % 2][i / 2] = g_ascii_strtod(at, &at);
    g_autofree char *name = g_strdup_printf("stress, %d clients, uncontended commits", clients);
    print_figure(name, percentile(rates[0], ROUNDS, 50), "/s", 0);
    print_figure("pgbench", percentile(rates[1], ROUNDS, 50), "/s", 0);
    print_ratio("  ratio", percentile(rates[0], ROUNDS, 50) / percentile(rates[1], ROUNDS, 50),
                0.9);
}

void bench_stress(const Target *target, const char *bindir)
{
    g_auto(Run) run = shell("locklab stress " SCRIPTS "orders.md --requests 20000 "
                            "--clients 64 --json %s",
                            target->options);
    g_autoptr(json_t) score = json_line(&run, 0);
    print_figure("stress, 64 clients that insert",
                 json_number_value(json_object_get(score, "throughput")), "/s", 0);
    g_auto(Run) version = shell("%s/postgres --version", bindir);
    if (!strstr(version.out, ") 18."))
        return;
    beside_pgbench(bindir, 8);
    beside_pgbench(bindir, 64);
    write_file("light.md", "```sql A\nSELECT :number AS n \\gset\n```\n");
    for (int requests = 10000; requests <= 1000000; requests *= 100) {
        g_autofree char *arguments = g_strdup_printf(
            "stress light.md --clients 64 --requests %d %s", requests, target->options);
        g_autofree char *name = g_strdup_printf("stress, peak memory over %d requests", requests);
        print_figure(name, peak_megabytes(arguments), "MB", 30);
    }
}
