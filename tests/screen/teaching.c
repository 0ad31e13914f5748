/* The screen as a teacher uses it. */
#include "screen/suites.h"

#include "support/existing.h"
#include "support/tmux.h"

static void test_presenting(const Target *target)
{
    screen_start(80, 24, "locklab learn opposite-order --present %s", target->options);
    screen_expect("A · idle");
    screen_keys("-N 5 C-n");
    screen_keys("1 C-n C-n");
    screen_expect("still held");
    screen_expect("step 6 of 10");
    screen_expect("DEADLOCK");
    screen_expect("▸1");
    screen_expect_gone("Not so");
    screen_expect_gone("Each waited");
    screen_keys("C-r");
    screen_expect("Not so");
    screen_keys("C-n");
    screen_expect("step 7 of 10");
    screen_quit();
    g_auto(Run) progress = shell("locklab progress --json | grep opposite-order");
    expect_run(&progress, 0, "\"missed\": 0");
}

static void test_reloading(const Target *target)
{
    write_file("x.md", "```sql A\nSELECT 100 + 1\n```\nOld words.\n```sql A\nSELECT 2\n```\n");
    screen_start(80, 24, "locklab learn x.md %s", target->options);
    screen_expect("A · idle");
    screen_keys("C-n");
    screen_expect("Old words");
    wait_until("sed -i 's/Old/New/; s/100/200/' x.md");
    screen_expect("New words");
    screen_expect(" 201");
    screen_expect("step 1 of 2");
    wait_until("printf '```sql A expect=nonsense\\nSELECT 3\\n```\\n' >>x.md");
    screen_expect("Not reloaded: x.md:8:");
    screen_expect("New words");
    screen_quit();
}

static void test_reloading_keeps_the_answer(const Target *target)
{
    wait_until("locklab new mine.md");
    screen_start(80, 24, "locklab learn mine.md --scene challenge %s", target->options);
    screen_expect("Yours: B");
    screen_keys("-l '/*mine*/'");
    screen_expect("/*mine*/");
    wait_until("sed -i '/^## Challenge/a New words.' mine.md");
    screen_expect("New words");
    screen_expect("/*mine*/");
    screen_quit();
}

static void test_judged_by_teacher(const Target *target)
{
    g_auto(Run) copy = shell("mkdir own && locklab new own/seats.md && "
                             "locklab export own/seats.md --student --output-dir out");
    expect_run(&copy, 0, "out/seats.md");
    screen_start(80, 24, "locklab learn seats --lessons out %s", target->options);
    screen_expect("Two clerks");
    screen_keys("C-n C-n");
    screen_expect("It waits for A");
    screen_keys("1 C-n");
    screen_expect("You said: It fails");
    screen_expect("B · waits for A");
    screen_quit();
    g_auto(Run) own = shell("locklab progress --lessons out --json | head -1");
    expect_run(&own, 0, "\"right\": 0, \"missed\": 0");

    g_auto(Run) graded = shell("locklab submit --name N --output n.json && "
                               "locklab grade n.json --lessons own %s",
                               target->options);
    expect_run(&graded, 1, "1 of 1 missed  seats/see-it-wait: B sells one too.");
}

/* The classmate's report replaces the student's before the student's victim has answered. */
static void test_a_classmates_deadlock(const Target *target)
{
    if (g_str_equal(target->engine, "postgres")) {
        g_test_skip("only InnoDB keeps one report for everyone");
        return;
    }
    g_autoptr(Existing) server = existing_start_for_class(target);
    screen_start(100, 60, "locklab learn " SCRIPTS "late-victim.md --timeout 0 --yes --connect %s",
                 server->user_uri);
    screen_expect("A · idle");
    screen_keys("-N 6 C-n");
    existing_await_statement(server, "DO SLEEP(0.05)");
    g_auto(Run) classmate = shell("locklab run opposite-order --connect %s", server->user_uri);
    expect_run(&classmate, 0, "pass");
    existing_execute(server, "CREATE DATABASE locklab_go");

    screen_expect("A> [^N] COMMIT");
    screen_keys("C-x r");
    screen_expect("Deadlock report · A, B (victim) on lanes");
    screen_expect("a lock that the server did not report");
    screen_expect_gone("parts_inventory");
    screen_keys("q");
    screen_quit();
}

void add_teaching_tests(void)
{
    add_test_on_each_engine("/screen/a-classmates-deadlock", test_a_classmates_deadlock);
    add_test("/screen/presenting", test_presenting);
    add_test("/screen/reloading", test_reloading);
    add_test("/screen/reloading-keeps-the-answer", test_reloading_keeps_the_answer);
    add_test_on_each("/student-copy/judged-by-teacher", test_judged_by_teacher);
}
