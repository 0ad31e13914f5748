/* The life of a private server. */
#include "live/suites.h"

#include "support/program.h"

#define NO_FOLDER_LEFT "! ls -d locklab-server-*"

/* Every server process has its folder as its working directory. */
#define NO_PROCESS_LEFT "! ls -l /proc/[0-9]*/cwd 2>/dev/null | grep \"$PWD/locklab-server-\""

/* Starts a run whose only step sleeps, and leaves its process id in the file "pid". */
static void start_sleeper(const Target *target)
{
    write_file("sleep.md", "```sql A engine=postgres\nSELECT pg_sleep(600)\n```\n"
                           "```sql A engine=innodb\nSELECT SLEEP(600)\n```");
    g_auto(Run) run = shell("(locklab run sleep.md --timeout 0 %s & echo $! >pid; wait $!; "
                            "echo $? >status) >output 2>&1 &",
                            target->options);
    wait_until("test -s pid && find locklab-server-* -type s | grep .");
}

static void test_dies_with_locklab(const Target *target)
{
    start_sleeper(target);
    wait_until("test $(stat -c %%a locklab-server-*) = 700 && kill -9 $(cat pid)");
    wait_until(NO_PROCESS_LEFT);
    g_auto(Run) run =
        shell("ls -d locklab-server-* && locklab run first-transaction %s && " NO_FOLDER_LEFT,
              target->options);
    expect_run(&run, 0, "pass");
}

static void test_two_at_once(const Target *target)
{
    start_sleeper(target);
    g_auto(Run) run = shell("locklab run opposite-order %s && kill -0 $(cat pid) && "
                            "find locklab-server-* -type s | grep . && kill $(cat pid)",
                            target->options);
    expect_run(&run, 0, "pass");
    wait_until("test $(cat status) = 143 && " NO_FOLDER_LEFT " && " NO_PROCESS_LEFT);
}

static void test_templates(const Target *target)
{
    g_setenv("XDG_CACHE_HOME", home_path(), TRUE);
    g_auto(Run) first = shell("locklab run first-transaction %s >one & "
                              "locklab run first-transaction %s && wait $! && ls locklab/*/*/",
                              target->options, target->options);
    expect_run(&first, 0, "pass");
    g_auto(Run) reused = shell("touch $(echo locklab/*/*)/mark && locklab run first-transaction %s"
                               " && ls locklab/*/*/mark",
                               target->options);
    expect_run(&reused, 0, "pass");
    g_auto(Run) damaged = shell("find locklab -type f -exec truncate -s 0 {} + && "
                                "locklab run first-transaction %s && ! ls locklab/*/*/mark",
                                target->options);
    expect_run(&damaged, 0, "pass");
}

static void test_awkward_surroundings(const Target *target)
{
    g_auto(Run) run = shell("long=$PWD/$(printf 'a b%%0120d' 0) && mkdir \"$long\" && cd / && "
                            "TMPDIR=$long PGHOST=/none PGOPTIONS='-c nothing=1' PGSSLMODE=require "
                            "locklab run first-transaction %s",
                            target->options);
    expect_run(&run, 0, "pass");
}

void add_server_tests(void)
{
    add_test_on_each("/server/dies-with-locklab", test_dies_with_locklab);
    add_test_on_each("/server/two-at-once", test_two_at_once);
    add_test("/server/templates", test_templates);
    add_test("/server/awkward-surroundings", test_awkward_surroundings);
}
