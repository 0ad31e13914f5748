/* Results must not depend on when the machine lets locklab run. See tests/sanitize/stalls.c. */
#include "live/suites.h"

#include "support/program.h"

static void test_waits_are_seen(const Target *target)
{
    g_autoptr(GString) lesson = g_string_new("```sql setup\nCREATE TABLE t (id int PRIMARY KEY, v "
                                             "int); INSERT INTO t VALUES (1, 0)\n```\n");
    for (int round = 0; round < 60; round++)
        g_string_append(lesson, "```sql A\nBEGIN; UPDATE t SET v = v + 1\n```\n"
                                "```sql B expect=waits\nUPDATE t SET v = v + 1\n```\n"
                                "```sql A\nCOMMIT\n```\n```await B\n```\n");
    write_file("x.md", lesson->str);
    g_auto(Run) run =
        shell("locklab-stalling run x.md --timeout %d %s", PATIENCE_SECONDS, target->options);
    expect_run(&run, 0, "pass  x");
}

/* With one client, nothing but the end of its pause can wake the run. */
static void test_pauses_end(const Target *target)
{
    g_auto(Run) run =
        shell("timeout %d locklab-stalling stress " SCRIPTS "orders.md --scene key --clients 1 "
              "--requests 60 --lose-acks 0.5 --delay 1 --jitter --json %s",
              PATIENCE_SECONDS, target->options);
    expect_run(&run, 0, "\"committed\": 60");
    g_autoptr(json_t) score = json_line(&run, 0);
    g_assert_cmpint(json_count(score, "lost_acks"), >, 20);
}

void add_stall_tests(void)
{
    add_test_on_each("/stalls/waits-are-seen", test_waits_are_seen);
    add_test("/stalls/pauses-end", test_pauses_end);
}
