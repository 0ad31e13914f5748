/* The views that open from a lesson or from free play. */
#include "screen/suites.h"

#include "support/tmux.h"

static void test_explore_what_was_typed(const Target *target)
{
    screen_start(80, 24, "locklab play " SCRIPTS "swap.md %s", target->options);
    screen_expect("A · idle");
    screen_type("BEGIN; DELETE FROM bins WHERE id = 1; DELETE FROM bins WHERE id = 2; ROLLBACK;");
    screen_type("\tBEGIN; DELETE FROM bins WHERE id = 2; DELETE FROM bins WHERE id = 1; ROLLBACK;");
    screen_expect("B8✓");
    screen_keys("C-x x");
    screen_expect("12 of 30 schedules fail");
    screen_expect("The simplest that fails");
    screen_keys("Enter");
    screen_expect("In this order of steps");
    screen_keys("-N 6 C-n");
    screen_expect("DEADLOCK");
    screen_keys("C-d");
    screen_expect("12 of 30");
    screen_keys("q");
    screen_expect("B8✓");
    screen_quit();
}

static void test_compare(const Target *target)
{
    screen_start(80, 24, "locklab compare first-transaction --screen %s", target->options);
    screen_expect("RU RC");
    screen_keys("1");
    screen_expect("read uncommitted");
    screen_expect("Recorded on");
    screen_keys("C-d");
    screen_expect("Side by side");
    screen_quit();
}

static void test_two_policies(const Target *target)
{
    screen_start(80, 24, "locklab stress " SCRIPTS "swap.md --screen --attempts 99 %s",
                 target->options);
    screen_expect("Every invariant holds");
    screen_expect("400 committed");
    screen_expect("  8 ");
    screen_keys("j");
    screen_expect("Jitter: on");
    screen_expect("First run");
    screen_expect_gone("running ━");
    screen_quit();
}

static void test_spec(const Target *target)
{
    screen_start(80, 24, "locklab learn " SCRIPTS "four.spec --scene permutation-3 %s",
                 target->options);
    screen_expect("D is other");
    screen_keys("-N 4 C-n");
    screen_expect("D other · idle");
    screen_expect("B the waiter · waits for A");
    screen_quit();
}

static void test_challenge(const Target *target)
{
    g_auto(Run) made = shell("locklab new mine.md");
    /* The first edit leaves a fence open, and the second mends that. */
    write_file("fix.sh", "grep -q '^```sql nobody' \"$1\" && exec sed -i '$d' \"$1\"\n"
                         "sed -i 's/= :sold/= sold/' \"$1\"; echo '```sql nobody' >>\"$1\"\n");
    screen_start(80, 24, "VISUAL='sh fix.sh' locklab learn mine.md %s", target->options);
    screen_expect("A · idle");
    screen_keys("-N 5 C-n");
    screen_expect("Lesson complete");
    screen_keys("C-n");
    screen_expect("Yours: B");
    screen_keys("C-g C-n");
    screen_expect("Hint 1 of 1");
    screen_expect("✗ Not yet");
    screen_keys("C-t");
    screen_expect("In this order of steps");
    screen_keys("C-d C-o");
    screen_expect("opens your");
    screen_keys("C-o");
    screen_expect("SET sold = sold + 1 WHERE id = 1;\n\n");
    screen_keys("C-n");
    screen_expect("✓ Solved");
    screen_keys("C-d");
    screen_quit();

    screen_start(80, 24, "locklab learn mine.md --scene challenge %s", target->options);
    screen_expect("Hint 1 of 1");
    screen_expect_gone(":sold");
    screen_quit();
}

static void test_resume_and_review(const Target *target)
{
    screen_start(80, 24, "locklab %s", target->options);
    screen_expect("· 0 of ");
    screen_keys("/");
    screen_type("opposite order");
    screen_expect("opposite-order");
    screen_keys("Enter");
    screen_expect("· 10 steps");
    screen_keys("-N 5 C-n");
    screen_keys("1 C-n");
    screen_expect("Not so");
    screen_quit();

    screen_start(80, 24, "locklab learn opposite-order %s", target->options);
    screen_expect("step 6 of 10");
    screen_expect("DEADLOCK");
    screen_keys("C-x m v");
    screen_expect("step 5 of 10");
    screen_expect("1-3 answer");
    screen_quit();
    g_auto(Run) stored = shell("locklab reports --json | wc -l");
    expect_run(&stored, 0, "1\n");
}

static void test_sight_and_remarks(const Target *target)
{
    screen_start(80, 24, "locklab play " SCRIPTS "swap.md %s", target->options);
    screen_expect("A · idle");
    screen_type("BEGIN; SELECT * FROM bins; UPDATE bins SET items = 7 WHERE id = 1;");
    screen_expect("A3✓");
    screen_keys("C-x v");
    screen_expect("1 | 5000");
    screen_expect("items = 7");
    screen_keys("q");
    screen_type("\tDELETE FROM bins;");
    screen_expect("lock-wait");
    screen_type("\tINSERT INTO bins VALUES (NULL, 0);");
    screen_expect("what-to-retry");
    screen_keys("C-x g");
    screen_expect("All terms");
    screen_keys("q");
    screen_quit();
}

static void test_drill(const Target *target)
{
    gboolean postgres = g_str_equal(target->engine, "postgres");
    write_file(
        "x.md",
        "# Drill\n## Secret\n```sql setup\nCREATE TABLE t (v int); INSERT INTO t VALUES (1)\n```\n"
        "```sql A\nBEGIN; DELETE FROM t\n```\n```sql B expect=waits\nDELETE FROM t\n```\n"
        "It is stuck.\n```drill A\nthe rows: from t\nthe number: 42\n```\n"
        "```sql A\nROLLBACK\n```\nThe end.\n");
    screen_start(80, 24, "locklab learn x.md %s", target->options);
    screen_expect("It is stuck");
    screen_expect_gone("Secret");
    screen_expect_gone("waits for A");
    screen_type(postgres ? "SELECT 42; SELECT pg_terminate_backend(:A);" : "SELECT 42; KILL :A;");
    screen_expect("You stopped the cause, A");
    screen_expect("You had not looked at: the rows");
    screen_expect("The end.");
    screen_quit();
}

void add_tool_tests(void)
{
    add_test_on_each("/screen/explore-what-was-typed", test_explore_what_was_typed);
    add_test("/screen/compare", test_compare);
    add_test_on_each("/screen/two-policies", test_two_policies);
    add_test("/screen/spec", test_spec);
    add_test("/screen/challenge", test_challenge);
    add_test("/screen/resume-and-review", test_resume_and_review);
    add_test_on_each("/screen/sight-and-remarks", test_sight_and_remarks);
    add_test_on_each("/screen/drill", test_drill);
}
