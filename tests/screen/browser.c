/* The report browser, and the options that do the same without a terminal. */
#include "screen/suites.h"

#include "support/tmux.h"

#define REPORTS SOURCE_FOLDER "/tests/reports/"
#define OPPOSITE REPORTS "mysql84-pk-opposite.txt"

static void expect_shell(const char *command, int status, const char *words)
{
    g_auto(Run) run = shell("%s", command);
    expect_run(&run, status, words);
}

/* Reports 1 and 2 have one shape, a day apart, and 3 has another. */
static void import_three(void)
{
    expect_shell("sed 's/2027-01-02/2027-01-03/; s/=1002/=4242/; s/TRANSACTION \\([0-9]\\)/"
                 "TRANSACTION 9\\1/' " OPPOSITE " >later.txt && locklab import " OPPOSITE
                 " later.txt " REPORTS "18-three-way.txt",
                 0, "3 stored");
}

static void test_replay(const Target *target)
{
    g_auto(Run) run = shell("locklab import " REPORTS "sqlserver-keys.xml");
    expect_run(&run, 0, "1 stored");
    screen_start(80, 24, "locklab reports %s", target->options);
    screen_expect("r replay");
    screen_keys("r");
    screen_expect("[^N] BEGIN");
    screen_keys("C-n C-n C-n C-n C-n C-n");
    screen_expect("DEADLOCK");
    screen_quit();
}

static void test_walk_when_nothing_replays(const Target *target)
{
    gboolean postgres = g_str_equal(target->engine, "postgres");
    expect_shell(postgres ? "grep -m1 'blocked by' " REPORTS "18-opposite-updates.log >cut.txt"
                          : "head -n 45 " OPPOSITE " >cut.txt",
                 0, "");
    screen_start(80, 24, "locklab replay cut.txt %s", target->options);
    screen_expect("step 1 of");
    screen_keys("C-n");
    screen_expect("was in: ");
    screen_keys("C-p");
    screen_expect_gone("was in: ");
    screen_keys("q");
    screen_expect("exit 1");
    screen_stop();
}

static void test_mask_after_backslash(G_GNUC_UNUSED const Target *target)
{
    g_autofree char *text = read_file(OPPOSITE);
    g_autoptr(GString) report = g_string_new(text);
    g_assert_cmpuint(g_string_replace(report, "=1002", "='a\\' OR note='secret'", 0), >, 0);
    write_file("report.txt", report->str);
    expect_shell("locklab import report.txt", 0, "1 stored");
    expect_shell("locklab reports --export markdown --mask | grep -c secret", 1, "0");
}

static void test_paste_and_read(G_GNUC_UNUSED const Target *target)
{
    screen_start(80, 24, "locklab reports --bindir /nowhere");
    screen_expect("No deadlock has been saved yet");
    screen_paste("some words");
    screen_expect("No deadlock was found");
    g_autofree char *report = read_file(OPPOSITE);
    screen_paste(report);
    screen_expect("1 stored, 0 already there");
    screen_paste(report);
    screen_expect("0 stored, 1 already there");
    screen_keys("Enter End");
    screen_expect("locklab learn lock-ordering");
    screen_keys("Tab");
    screen_expect("What MySQL wrote");
    screen_expect_gone("Explanation");
    screen_resize(160, 48);
    screen_expect("What the report shows");
    screen_expect("What MySQL wrote");
    screen_keys("i");
    screen_type("missing.log");
    screen_expect("No such file");
    screen_keys("i");
    screen_type(REPORTS "sqlserver-keys.xml");
    screen_expect("What SQL Server wrote");
    screen_quit();
}

static void test_search_and_group(G_GNUC_UNUSED const Target *target)
{
    import_three();
    screen_start(80, 24, "locklab reports");
    screen_expect("3 reports in 2 shapes");
    screen_keys("/");
    screen_type("ACCOUNTS =4242");
    screen_expect("1 report in 1 shape");
    screen_keys("Escape");
    screen_expect("3 reports in 2 shapes");
    screen_keys("g Home");
    screen_expect("2  MySQL: accounts");
    screen_expect("2027-01-03 06:00 │━━ 1");
    screen_keys("Tab");
    screen_expect("wants: row lock, exclusive, on accounts (index PRIMARY)");
    screen_keys("Enter");
    screen_expect("Reports of one shape");
    screen_expect_gone("patients");
    screen_quit();
}

static void test_export_and_delete(G_GNUC_UNUSED const Target *target)
{
    import_three();
    screen_start(80, 24, "locklab reports");
    screen_expect("3 reports");
    screen_keys("Down x 2 Enter");
    screen_expect("Exported to deadlock-2-masked.md");
    expect_shell("! grep 4242 deadlock-2-masked.md && stat -c %a deadlock-2-masked.md", 0, "600");
    write_file("deadlock-2.dot", "mine");
    screen_keys("x 3 Enter");
    screen_expect("File exists");
    expect_shell("cat deadlock-2.dot", 0, "mine");

    screen_keys("d");
    screen_expect("Delete report 2?");
    screen_keys("Enter");
    screen_expect_gone("Delete report 2?");
    expect_shell("grep -rqa account_id=4242 .local && locklab reports 2", 0, "4242");
    screen_keys("d y");
    screen_expect("2 reports in 2 shapes");
    expect_shell("grep -rqa account_id=4242 .local", 1, "");
    screen_quit();
}

static void test_from_the_menu(const Target *target)
{
    import_three();
    screen_start(80, 24, "locklab %s", target->options);
    screen_expect("lessons done");
    screen_keys("r");
    screen_expect("3 reports in 2 shapes");
    screen_keys("q");
    screen_expect("lessons done");
    screen_quit();
}

static void test_options(G_GNUC_UNUSED const Target *target)
{
    static const struct {
        const char *arguments;
        int status;
        const char *words;
    } cases[] = {
        {"", 0, "on patients"},
        {"--search 'accounts 4242' --json", 0, "{\"id\": 2,"},
        {"--search 'acc%ts'", 0, "No report has those words"},
        {"--group", 0, "2 deadlocks, such as report 2"},
        {"--group --json", 0, "\"last\": \"2027-01-03 07:16:43\", \"ids\": [1, 2]"},
        {"2 --export markdown", 0, "## Original report"},
        {"--export dot | grep -c ^digraph", 0, "3"},
        {"--export markdown --mask | grep '100[12]\\|4242\\|later'", 1, ""},
        {"--export dot --mask | grep '100[12]\\|4242'", 1, ""},
        {"--export pdf", 2, "unknown format"},
        {"--mask", 2, "only with --export"},
        {"--delete", 2, "needs a report's number"},
        {"1 --delete --export dot", 2, "only one of"},
        {"1 --delete", 0, "Deleted report 1"},
        {"1 --delete", 2, "there is no report 1"},
    };
    import_three();
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Run) run = shell("locklab reports %s", cases[i].arguments);
        expect_run(&run, cases[i].status, cases[i].words);
    }
}

static void test_escaping(G_GNUC_UNUSED const Target *target)
{
    g_autofree char *original = read_file(OPPOSITE);
    g_autoptr(GString) report = g_string_new(original);
    g_string_replace(report, "balance+25", "'\"];\\\\&a````\033[2J'", 0);
    write_file("<b>.txt", report->str);
    expect_shell("locklab import '<b>.txt'", 0, "1 stored");
    expect_shell("locklab reports --export dot", 0, "'\\\"];\\\\\\\\&amp;a");
    g_auto(Run) markdown = shell("locklab reports --export markdown");
    expect_run(&markdown, 0, "\\<b\\>.txt");
    expect_run(&markdown, 0, "\n`````text\n");
    g_assert_null(strchr(markdown.out, '\033'));
}

void add_browser_tests(void)
{
    add_test("/browser/paste-and-read", test_paste_and_read);
    add_test("/browser/search-and-group", test_search_and_group);
    add_test("/browser/export-and-delete", test_export_and_delete);
    add_test("/browser/from-the-menu", test_from_the_menu);
    add_test("/browser/replay", test_replay);
    add_test("/browser/mask-after-backslash", test_mask_after_backslash);
    add_test("/browser/walk-when-nothing-replays", test_walk_when_nothing_replays);
    add_test("/browser/options", test_options);
    add_test("/browser/escaping", test_escaping);
}
