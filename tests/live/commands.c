/* The command line: usage, exit statuses, and the commands that need no server. */
#include "live/suites.h"

#include "support/program.h"

static void test_refusals(G_GNUC_UNUSED const Target *target)
{
    static const struct {
        const char *arguments;
        int status;
        const char *words;
    } cases[] = {
        {"lern", 2, "unknown command 'lern'"},
        {"list --jsno", 2, "--jsno"},
        {"run", 2, "usage: locklab run"},
        {"learn", 2, "usage: locklab learn LESSON"},
        {"run nothing", 2, "'nothing' is neither a lesson nor a file"},
        {"run .", 2, "Is a directory"},
        {"run /dev/zero", 2, "8 MB at most"},
        {"run /dev/null", 2, "no steps"},
        {"run bad.md", 2, "bad.md:2: 'expect=^[[2J' is wrong"},
        {"learn bad.md", 2, "bad.md:2:"},
        {"run three-way --scene none", 2, "no-pair-looks-wrong, one-order-for-all"},
        {"run three-way --engine oracle", 2, "unknown engine 'oracle'"},
        {"run three-way --isolation snapshot", 2, "unknown isolation level 'snapshot'"},
        {"run three-way --engine mysql --bindir .", 3, "./quickstart --engine mysql"},
        {"learn three-way --engine mariadb --bindir .", 3, "apt-get install mariadb-server-core"},
        {"doctor --engine postgres --bindir .", 3, "apt-get install postgresql"},
        {"play", 2, "needs a terminal"},
        {"reports 7", 2, "there is no report 7"},
        {"list >/dev/full", 2, "could not be written"},
    };
    write_file("bad.md", "\n```sql A expect=\033[2J\nSELECT 1\n```\n");
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Run) run = shell("locklab %s", cases[i].arguments);
        expect_run(&run, cases[i].status, cases[i].words);
    }
}

static void test_list(G_GNUC_UNUSED const Target *target)
{
    g_auto(Run) run = shell("locklab list --json");
    expect_run(
        &run, 0,
        "{\"id\": \"opposite-order\", \"chapter\": \"deadlocks\", \"title\": \"Opposite "
        "order\", \"engines\": [\"postgres\", \"mysql\", \"mariadb\"], \"challenge\": false, "
        "\"completed\": false");
    g_auto(Run) progress = shell("locklab progress && locklab reports && test ! -e .local");
    expect_run(&progress, 0, "Next: locklab learn first-transaction");
}

static void test_doctor(const Target *target)
{
    g_auto(Run) run = shell("locklab doctor --json %s | grep '\"default\": true'", target->options);
    g_autoptr(json_t) engine = json_line(&run, 0);
    g_assert_cmpstr(json_string_value(json_object_get(engine, "engine")), ==, target->engine);
    g_assert_true(json_is_null(json_object_get(engine, "problem")));
    g_assert_true(g_ascii_isdigit(*json_string_value(json_object_get(engine, "version"))));
}

#define REPORTS SOURCE_FOLDER "/tests/reports/"

static void test_explain(G_GNUC_UNUSED const Target *target)
{
    g_auto(Run) run =
        shell("gzip <" REPORTS "mysql84-pk-opposite.txt | locklab explain && test ! -e .local");
    const char *const said[] = {
        "DEADLOCK    victim (2)", "transaction (2), thread 320, the victim",
        "holds      an exclusive lock on the row with key = 1001 in accounts",
        "The likely cause: the same rows", "locklab learn lock-ordering"};
    for (gsize i = 0; i < G_N_ELEMENTS(said); i++)
        expect_run(&run, 0, said[i]);
    g_auto(Run) cut = shell("head -n 45 " REPORTS "mysql84-pk-opposite.txt | locklab explain");
    expect_run(&cut, 0, "It may be cut short");
}

static void test_explain_refusals(G_GNUC_UNUSED const Target *target)
{
    static const struct {
        const char *input;
        int status;
        const char *words;
    } cases[] = {
        {"echo 'LOG: all is well'", 1, "SHOW ENGINE INNODB STATUS"},
        {"cat " LOCKLAB, 2, "binary data"},
        {"yes | tr -d '\\n'", 2, "longer than 8 MB"},
        {"echo '<deadlock>'; yes '<a>'", 2, "nested more than"},
        {"echo '<!DOCTYPE d [<!ENTITY a \"aa\">]><deadlock>&a;</deadlock>'", 2, "entities"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Run) run = shell("(%s) 2>/dev/null | locklab explain", cases[i].input);
        expect_run(&run, cases[i].status, cases[i].words);
    }
}

static void test_import(G_GNUC_UNUSED const Target *target)
{
    g_auto(Run) run =
        shell("locklab import " REPORTS "18-fk-check.* " REPORTS "mariadb1011-pk-opposite-x3.txt");
    expect_run(&run, 0, "4 stored, 2 already there");
    g_auto(Run) again =
        shell("sed 's/^/> /' " REPORTS "mariadb1011-pk-opposite-x3.txt | locklab import");
    expect_run(&again, 0, "0 stored, 3 already there");
    g_auto(Run) first = shell("locklab reports 1");
    expect_run(&first, 0, ",ERROR,40P01,\"deadlock detected\"");
}

void add_command_tests(void)
{
    add_test("/commands/refusals", test_refusals);
    add_test("/commands/explain", test_explain);
    add_test("/commands/explain-refusals", test_explain_refusals);
    add_test("/commands/import", test_import);
    add_test("/commands/list", test_list);
    add_test_on_each("/commands/doctor", test_doctor);
}
