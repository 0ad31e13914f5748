/* `replay` on real servers. */
#include "live/suites.h"

#include "support/program.h"

#define REPORTS SOURCE_FOLDER "/tests/reports/"

static gboolean is_postgres(const Target *target)
{
    return g_str_equal(target->engine, "postgres");
}

static void test_own_statements(const Target *target)
{
    static const char *const postgres[] = {"18-opposite-updates.log", "18-fk-check.csv",
                                           "18-advisory.log",         "18-alter-vs-dml.log",
                                           "18-upsert-order.log",     NULL};
    static const char *const innodb[] = {"mysql84-gap-supremum.txt", "mysql84-odku-unique.txt",

                                         "mariadb1011-three-way.txt", NULL};
    for (const char *const *name = is_postgres(target) ? postgres : innodb; *name; name++) {
        g_auto(Run) run = shell("locklab replay " REPORTS "%s --json %s", *name, target->options);
        expect_run(&run, 0, "\"verdict\": \"same\"");
        expect_run(&run, 0, "\"stand_ins\": false");
        expect_run(&run, 0, "\"inferred\": true");
        expect_run(&run, 0, "\"inferred\": false");
        expect_run(&run, 0, is_postgres(target) ? "deadlock detected" : "WE ROLL BACK");
    }
}

static void test_stand_ins(const Target *target)
{
    g_auto(Run) run =
        shell("locklab replay " REPORTS "sqlserver-keys.xml --save x.md %s", target->options);
    expect_run(&run, 0, "similar on ");
    expect_run(&run, 0, "stand-in statements");
    g_auto(Run) saved = shell("locklab run x.md %s", target->options);
    expect_run(&saved, 0, " deadlock ");
    g_autofree char *lesson = read_file("x.md");
    assert_contains(lesson, "It took stand-in statements");
}

static const char *two_way_sample(const Target *target)
{
    return is_postgres(target) ? "18-opposite-updates.log" : "mysql84-pk-opposite.txt";
}

static void test_schema(const Target *target)
{
    write_file(
        "real.sql",
        "CREATE TABLE wallet_balances (wallet_id int PRIMARY KEY, cents int, real_one int);\n"
        "CREATE TABLE accounts (account_id int PRIMARY KEY, balance int, real_one int);");
    g_auto(Run) run = shell("locklab replay " REPORTS
                            "%s --schema real.sql --save x.md %s && grep -q real_one x.md",
                            two_way_sample(target), target->options);
    expect_run(&run, 0, "same on ");
    g_assert_null(strstr(run.out, "stand-in"));
    write_file("real.sql", "\nCREATE TABEL x;");
    g_auto(Run) broken = shell("locklab replay " REPORTS "%s --schema real.sql %s",
                               two_way_sample(target), target->options);
    expect_run(&broken, 2, "real.sql:2: the set-up failed");
}

static void test_no_claim_without_a_deadlock(const Target *target)
{
    g_auto(Run) run = shell(is_postgres(target)
                                ? "grep -m1 'blocked by' " REPORTS "%s | locklab replay - --json %s"
                                : "head -n 45 " REPORTS "%s | locklab replay - --json %s",
                            two_way_sample(target), target->options);
    expect_run(&run, 1, "\"verdict\": \"none\"");
    expect_run(&run, 1, "\"report\": null");
}

static void test_endless_statement(const Target *target)
{
    g_auto(Run) run =
        shell("sed -E 's/SET (cents|balance) ?=/& %s(600) +/' " REPORTS "%s | locklab replay - %s",
              is_postgres(target) ? "(SELECT 0 FROM pg_sleep(600)) + abs" : "SLEEP(600) + abs",
              two_way_sample(target), target->options);
    expect_run(&run, 0, "same on ");
}

void add_replay_tests(void)
{
    add_test_on_each("/replay/own-statements", test_own_statements);
    add_test_on_each("/replay/stand-ins", test_stand_ins);
    add_test_on_each("/replay/schema", test_schema);
    add_test("/replay/no-claim-without-a-deadlock", test_no_claim_without_a_deadlock);
    add_test("/replay/endless-statement", test_endless_statement);
}
