/* stress on real servers. */
#include "live/suites.h"

#include "support/program.h"

/* Whatever else happens, the counts add up. */
static json_t *stress(const Target *target, int status, const char *arguments)
{
    static const char *const endings[] = {"committed",
                                          "deadlocks",
                                          "timeouts",
                                          "lost_acks",
                                          "errors",
                                          "script_retries",
                                          "overdue",
                                          "open_transactions",
                                          "serialization_failures"};
    g_auto(Run) run = shell("locklab stress %s --json %s", arguments, target->options);
    expect_run(&run, status, "\"requests\"");
    json_t *score = json_line(&run, 0);
    json_int_t attempts = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(endings); i++)
        attempts += json_count(score, endings[i]);
    g_assert_cmpint(json_count(score, "attempts"), ==, attempts);
    g_assert_cmpint(json_count(score, "requests"), ==,
                    json_count(score, "committed") + json_count(score, "gave_up"));
    return score;
}

static void test_whole_request(const Target *target)
{
    g_autoptr(json_t) score = stress(
        target, 0,
        SCRIPTS "swap.md --clients 64 --requests 200 --attempts 200 --jitter --log log --store");
    g_assert_cmpint(json_count(score, "committed"), ==, 200);
    g_assert_cmpint(json_count(score, "deadlocks"), >, 0);
    g_auto(Run) log = shell("test $(wc -l <log) = %d && grep -c '\"committed\"' log",
                            (int)json_count(score, "attempts"));
    expect_run(&log, 0, "200\n");
    g_auto(Run) stored = shell("locklab reports --group");
    expect_run(&stored, 0, "UPDATE bins SET items = items");
}

static void test_only_the_statement(const Target *target)
{
    gboolean postgres = g_str_equal(target->engine, "postgres");
    g_autoptr(json_t) score = stress(target, !postgres, SCRIPTS "swap.md --retry statement");
    g_assert_cmpint(json_count(score, "violations"), ==, !postgres);
    if (!postgres)
        return;
    /* The repeated statement fails with 25P02, and the deadlock is what is reported. */
    g_assert_cmpint(json_count(score, "gave_up"), ==, json_count(score, "deadlocks"));
    json_t *cause = json_array_get(json_object_get(score, "gave_up_with"), 0);
    g_assert_cmpstr(json_string_value(json_object_get(cause, "code")), ==, "40P01");
}

static void test_lost_acks(const Target *target)
{
    g_autoptr(json_t) without =
        stress(target, 1, SCRIPTS "orders.md --scene no-key --lose-acks 0.3");
    g_autoptr(json_t) with = stress(target, 0, SCRIPTS "orders.md --scene key --lose-acks 0.3");
    g_assert_cmpint(json_count(with, "lost_acks"), >, 0);
    g_assert_cmpint(json_count(with, "lost_acks"), ==, json_count(without, "lost_acks"));
}

static void test_what_is_retried(const Target *target)
{
    write_file("bad.md", "```sql A\nSELECT nothing\n```\n");
    g_autoptr(json_t) once = stress(target, 0, "bad.md --requests 10");
    g_assert_cmpint(json_count(once, "attempts"), ==, 10);
    g_autoptr(json_t) layered = stress(
        target, 0, "bad.md --requests 10 --every-error --attempts 3 --layers 2 --backoff none");
    g_assert_cmpint(json_count(layered, "attempts"), ==, 90);

    write_file("open.md", "```sql A\nBEGIN\n```\n");
    g_autoptr(json_t) open = stress(target, 1, "open.md --requests 5");
    g_assert_cmpint(json_count(open, "open_transactions"), ==, 5);

    write_file("slow.md", "```sql setup\nCREATE TABLE t (v int); INSERT INTO t VALUES (1)\n```\n"
                          "```sql A engine=postgres\nSELECT pg_sleep(60) FROM t\n```\n"
                          "```sql A engine=innodb\nSELECT v FROM t WHERE SLEEP(60) = 0\n```\n");
    g_autoptr(json_t) slow = stress(target, 0, "slow.md --requests 2 --deadline 500");
    g_assert_cmpint(json_count(slow, "overdue"), ==, 2);
}

static void test_refusals(const Target *target)
{
    static const char *const cases[][2] = {
        {"--clients 900", "max_connections"},   {"--clients 0", "--clients takes 1"},
        {"--attempts 0", "--attempts takes 1"}, {"--lose-acks 2", "from 0 to 1"},
        {"--backoff fast", "none, linear"},     {"--no-limit --lose-acks 1", "would ever end"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Run) run =
            shell("locklab stress " SCRIPTS "swap.md %s %s", cases[i][0], target->options);
        expect_run(&run, 2, cases[i][1]);
    }
}

static void test_interrupted(const Target *target)
{
    g_auto(Run) run = shell("env --default-signal=INT locklab stress " SCRIPTS "swap.md --requests "
                            "100000000 --jitter --log log --json %s & "
                            "until [ -s log ]; do sleep 0.05; done; kill -INT $!; wait $!",
                            target->options);
    expect_run(&run, 130, "\"complete\": false");
    g_autoptr(json_t) score = json_line(&run, 0);
    g_assert_cmpint(json_count(score, "attempts"), >, 0);
    g_assert_cmpint(json_count(score, "violations"), ==, 0);
}

static void test_claims(const Target *target)
{
    write_file("x.md", "```sql A request\nSELECT 1\n```\n```stress\nfew: --requests 5\n"
                       "committed = requests\nmore: --requests 9\ncommitted > 2 * first\n```\n");
    g_auto(Run) run = shell("locklab run x.md %s", target->options);
    expect_run(&run, 1,
               "x.md:4: for 'more', committed > 2 * first was expected, but it is 9 against 10");
}

void add_stress_tests(void)
{
    add_test_on_each("/stress/whole-request", test_whole_request);
    add_test_on_each("/stress/only-the-statement", test_only_the_statement);
    add_test_on_each("/stress/lost-acks", test_lost_acks);
    add_test_on_each("/stress/what-is-retried", test_what_is_retried);
    add_test("/stress/refusals", test_refusals);
    add_test_on_each("/stress/interrupted", test_interrupted);
    add_test("/stress/claims", test_claims);
}
