/* The screen when things go wrong, and in terminals that can do little. */
#include "screen/suites.h"

#include "support/tmux.h"

static void test_server_dies(const Target *target)
{
    screen_start(80, 24, "locklab learn first-transaction %s", target->options);
    screen_expect("A · idle");
    screen_keys("C-n");
    screen_expect("A · in transaction");
    /* The server is locklab's only child. */
    wait_until("kill -9 $(grep -l '^PPid:.%d$' /proc/[0-9]*/status | cut -d/ -f3)", screen_pid());
    screen_expect("server has stopped");
    screen_keys("C-x s C-n C-n");
    screen_expect("A holds exclusive");
    screen_quit();
}

static void test_resizing(const Target *target)
{
    screen_start(80, 24, "locklab learn opposite-order %s", target->options);
    screen_expect("A · idle");
    screen_keys("-N 6 C-n");
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int i = 0; i < 60; i++)
        screen_resize(g_rand_int_range(random, 2, 220), g_rand_int_range(random, 2, 70));
    screen_resize(50, 12);
    screen_expect("too small: 50x12");
    screen_resize(160, 48);
    screen_expect("┼─ C · idle");
    screen_expect("DEADLOCK");
    screen_quit();
}

static void expect_terminal_restored(void)
{
    g_autofree char *modes = screen_property("#{alternate_on} #{mouse_any_flag} #{cursor_flag}");
    g_assert_cmpstr(modes, ==, "0 0 1");
    g_autofree char *terminal = screen_property("#{pane_tty}");
    g_auto(Run) run = shell("stty -a -F %s", terminal);
    expect_run(&run, 0, "\nisig icanon iexten echo ");
}

static void test_terminal_is_restored(const Target *target)
{
    static const char *const signals[] = {"TERM", "INT", "ABRT"};
    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++) {
        screen_start(80, 24, "ulimit -c 0; locklab play %s", target->options);
        screen_expect("A · idle");
        wait_until("kill -%s %d", signals[i], screen_pid());
        screen_expect("exit 1");
        expect_terminal_restored();
        screen_stop();
    }
}

static void test_suspend(const Target *target)
{
    screen_start(80, 24, "PS1='shell: ' sh -i");
    g_autofree char *command = g_strconcat("locklab play ", target->options, NULL);
    screen_type(command);
    screen_expect("A · idle");
    screen_keys("C-z");
    screen_expect("Stopped");
    expect_terminal_restored();
    screen_type("fg");
    screen_expect("A · idle");
    screen_paste("SELECT 40 +\t2;\n");
    screen_expect(" 42");
    screen_keys("C-d");
    screen_expect_gone("A · idle");
    wait_until("! ls -d locklab-server-*");
    expect_terminal_restored();
    screen_stop();
}

static void test_terminal_closed(const Target *target)
{
    screen_start(80, 24, "locklab play %s", target->options);
    screen_expect("A · idle");
    wait_until("ls -d locklab-server-*");
    screen_stop();
    wait_until("! ls -d locklab-server-*");
}

static void test_plain_terminal(const Target *target)
{
    screen_start(80, 24, "NO_COLOR=1 locklab learn opposite-order --ascii %s", target->options);
    screen_expect("A - idle");
    screen_keys("-N 6 C-n");
    screen_expect("+-------- part_id = 1 --------");
    g_autofree char *text = screen_text_with_colours();
    g_assert_true(g_str_is_ascii(text));
    g_assert_false(g_regex_match_simple("\\x1b\\[([0-9;]*;)?3[0-8][;m]", text, 0, 0));
    screen_quit();
}

static void test_damaged_store(const Target *target)
{
    g_auto(Run) made = shell("mkdir -p .local/share/locklab");
    write_file(".local/share/locklab/locklab.db", "Not a database, and not to be replaced.");
    screen_start(80, 24, "locklab learn opposite-order %s", target->options);
    screen_expect("Nothing is being saved");
    screen_keys("-N 6 C-n");
    screen_expect("DEADLOCK");
    screen_expect("not saving");
    screen_quit();
    g_autofree char *text = read_file(".local/share/locklab/locklab.db");
    g_assert_cmpstr(text, ==, "Not a database, and not to be replaced.");
    g_auto(Run) run = shell("locklab progress");
    expect_run(&run, 2, "locklab.db is damaged");
}

void add_fault_tests(void)
{
    add_test_on_each("/screen/server-dies", test_server_dies);
    add_test("/screen/resizing", test_resizing);
    add_test("/screen/terminal-is-restored", test_terminal_is_restored);
    add_test("/screen/suspend", test_suspend);
    add_test("/screen/terminal-closed", test_terminal_closed);
    add_test("/screen/plain-terminal", test_plain_terminal);
    add_test("/screen/damaged-store", test_damaged_store);
}
