/* Seeded bad luck: kill -9 at any moment, and a monkey at the keyboard. */
#include "screen/suites.h"

#include "support/pty.h"
#include "support/tmux.h"

#include <sqlite3.h>
#include <sys/wait.h>

/* For a longer or another run than the usual one. */
static guint32 number_from(const char *variable, guint32 usual)
{
    return g_getenv(variable) ? (guint32)g_ascii_strtoull(g_getenv(variable), NULL, 10) : usual;
}

/* The first value of the query, or 0 where there is no store or no table yet. */
static char *ask_store(const char *query)
{
    sqlite3 *store = NULL;
    sqlite3_stmt *statement = NULL;
    sqlite3_open_v2(".local/share/locklab/locklab.db", &store, SQLITE_OPEN_READWRITE, NULL);
    sqlite3_prepare_v2(store, query, -1, &statement, NULL);
    char *value = g_strdup(statement && sqlite3_step(statement) == SQLITE_ROW
                               ? (const char *)sqlite3_column_text(statement, 0)
                               : "0");
    sqlite3_finalize(statement);
    sqlite3_close(store);
    return value;
}

static guint64 steps_on_screen(void)
{
    g_autofree char *text = screen_text();
    const char *place = strstr(text, "· step ");
    return place ? g_ascii_strtoull(place + strlen("· step "), NULL, 10) : 0;
}

/* Each round has a lesson of its own, so that it starts at the first step. */
static void start_round(const Target *target, guint round)
{
    g_auto(Run) copied = shell("cp " SOURCE_FOLDER "/lessons/*/*-opposite-order.md %u.md", round);
    /* A kill in mid-frame leaves the cursor anywhere, and words written there could wrap. */
    screen_start(80, 24,
                 "sh -c 'echo $$ >pid; exec locklab learn %u.md %s'; "
                 "printf '\\033[12Hended with %%d\\n' $?",
                 round, target->options);
    wait_until("test -s pid");
}

/* Returns the steps that the dead program's screen shows as done. */
static guint64 kill_round(guint round)
{
    wait_until("kill -9 $(cat pid) && rm pid");
    screen_expect("ended with 137");
    guint64 shown = steps_on_screen();
    screen_stop();
    g_autofree char *query =
        g_strdup_printf("SELECT step FROM progress WHERE lesson LIKE '%%/%u.md'", round);
    g_autofree char *stored = ask_store(query);
    g_assert_cmpuint(g_ascii_strtoull(stored, NULL, 10), >=, shown);
    wait_until(NO_PROCESS_LEFT);
    return shown;
}

static void test_killed_at_random(const Target *target)
{
    enum { STEPS = 10 };
    g_autoptr(GRand) random = g_rand_new_with_seed(number_from("LOCKLAB_TEST_SEED", 8));
    guint rounds = number_from("LOCKLAB_TEST_KILLS", 200) / test_targets()->len;
    start_round(target, 0);
    screen_expect("A · idle");
    g_assert_cmpuint(kill_round(0), ==, 0);

    /* A third of the kills come while it starts, and the others among its steps. */
    guint64 steps_seen = 0;
    gint64 start_time = 0;
    for (guint round = 1; round <= rounds; round++) {
        start_round(target, round);
        gint64 started = g_get_monotonic_time();
        if (round % 3 == 0) {
            g_usleep((gulong)g_rand_double_range(random, 0, (double)start_time));
        } else {
            screen_expect("A · idle");
            start_time = g_get_monotonic_time() - started;
            g_autofree char *keys =
                g_strdup_printf("-N %d C-n", g_rand_int_range(random, 1, STEPS + 1));
            screen_keys(keys);
            g_usleep((gulong)g_rand_int_range(random, 0, 20) * G_TIME_SPAN_MILLISECOND);
        }
        steps_seen += kill_round(round);
    }
    g_assert_cmpuint(steps_seen, >, 0);
    g_autofree char *soundness = ask_store("PRAGMA integrity_check");
    g_assert_cmpstr(soundness, ==, "ok");
    g_auto(Run) run = shell(
        "locklab reports && locklab run first-transaction %s && " NO_FOLDER_LEFT, target->options);
    expect_run(&run, 0, "pass");
}

/* A slash never comes first, so that no file is saved outside the test's folder. */
static char *random_keys(GRand *random)
{
    static const char *const phrases[] = {
        "\016",
        "\016",
        "\016",
        "\016\016\016\016",
        "\020",
        "\t",
        "\r",
        "\r",
        "\033",
        "\177",
        "\033[A",
        "\033[B",
        "\033[B",
        "\033[C",
        "\033[D",
        "\033[5~",
        "\033[6~",
        "\033[H",
        "\033[F",
        "\033[Z",
        "\033[3~",
        "\0331",
        "\033\r",
        "\033b",
        "\033[99;9x",
        "\377",
        "漢e\u0301",
        "\030m/lock",
        "\033[200~SELECT 1;\nSELECT\n'\033[201~",
        "\025BEGIN;\r",
        "\025COMMIT;\r",
        "\025ROLLBACK;\r",
        "\025UPDATE bins SET items = 1 WHERE id = 1;\r",
        "\025DELETE FROM bins WHERE id = 2;\r",
        "\025SELECT * FROM parts_inventory FOR UPDATE;\r",
        "\025DROP TABLE parts_inventory;\r",
        "\025\\attempts 2\r",
        "\025\\if true\r",
        "\025SELECT 1 AS n \\gset\r",
        "\025\\learn lock-ordering\r",
        "\025\\learn stuck-database\r",
        "\025\\learn anomaly-table\r",
        "\025\\learn backoff-and-jitter\r",
        "\025\\learn gap-locks\r",
    };
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzLRSTV=,123456789 ;'\\+-<>?";
    char letter = letters[g_rand_int_range(random, 0, sizeof letters - 1)];
    int kind = g_rand_int_range(random, 0, 20);
    if (kind < 11)
        return g_strdup(phrases[g_rand_int_range(random, 0, G_N_ELEMENTS(phrases))]);
    if (kind < 15)
        return g_strdup_printf("%c", letter);
    if (kind < 18)
        return g_strdup_printf("\030%c", letter);
    if (kind < 19)
        return g_strdup_printf("%c", g_rand_int_range(random, 1, 26));
    return g_strdup_printf("\033[<%d;%d;%dM", letter % 2 ? 0 : 64 + g_rand_boolean(random),
                           g_rand_int_range(random, 1, 160), g_rand_int_range(random, 1, 48));
}

static void play_monkey(const Target *target, const char *arguments, guint32 seed)
{
    enum { KEYS = 400 };
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree char *command =
        g_strdup_printf("VISUAL=true locklab %s %s 2>errors", arguments, target->options);
    Pty pty = pty_start(command);
    /* Until it draws, the terminal itself would act on Ctrl-C. */
    g_free(pty_read_until(pty, "", "\033[?2004h"));
    gboolean alive = TRUE;
    for (int i = 0; i < KEYS && alive; i++) {
        if (g_rand_int_range(random, 0, 50) == 0)
            pty_resize(pty, g_rand_int_range(random, 55, 200), g_rand_int_range(random, 16, 60));
        g_autofree char *keys = random_keys(random);
        alive = pty_send_for(pty, keys, g_rand_int_range(random, 0, 20) ? 2 : 100);
    }
    int status = pty_stop(pty, SIGTERM);
    g_autofree char *errors = read_file("errors");
    /* The browser's key for a replay ends in a refusal if the report is another engine's. */
    gboolean refused = g_regex_match_simple("^locklab: .* cannot be replayed on .*$", errors, 0, 0);
    gboolean ended_well = status == 0 || WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGINT;
    if (!refused && (*errors || !ended_well))
        g_error("seed %u, locklab %s: status %d\n%s", seed, arguments, status, errors);
}

static void test_random_keys(const Target *target)
{
    static const char *const starts[] = {
        "",
        "play " SCRIPTS "swap.md",
        "learn three-way --present",
        "learn " SCRIPTS "four.spec",
        "learn lock-ordering --scene challenge",
        "explore " SCRIPTS "swap.md --screen",
        "stress " SCRIPTS "swap.md --screen",
        "compare first-transaction --screen",
        "reports",
    };
    wait_until("locklab import " SOURCE_FOLDER "/tests/reports/*.txt");
    guint32 seed = number_from("LOCKLAB_TEST_SEED", 8);
    guint32 rounds = number_from("LOCKLAB_TEST_MONKEYS", G_N_ELEMENTS(starts));
    for (; rounds > 0; rounds--, seed++)
        play_monkey(target, starts[seed % G_N_ELEMENTS(starts)], seed);
    wait_until(NO_FOLDER_LEFT " && " NO_PROCESS_LEFT);
}

void add_chance_tests(void)
{
    add_test_on_each("/screen/killed-at-random", test_killed_at_random);
    add_test("/screen/random-keys", test_random_keys);
}
