/* explore, compare and specs on real servers. */
#include "live/suites.h"

#include "support/program.h"

static json_t *explore(const Target *target, int status, const char *arguments)
{
    g_auto(Run) run = shell("locklab explore %s --json %s", arguments, target->options);
    expect_run(&run, status, "\"schedules\"");
    return json_line(&run, 0);
}

enum { ROWS = 3, UPDATES = 2, STEPS = UPDATES + 2 };

/* Two transactions that lock rows, as plainly as it can be put. Step 0 begins, the last commits. */
typedef struct {
    int rows[2][UPDATES];
    int next[2];
    int owner[ROWS];
    gboolean waits[2];
} Model;

static void count_schedules(const Model *start, int *schedules, int *deadlocks)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Model));
    g_array_append_val(open, *start);
    while (open->len) {
        Model before = g_array_index(open, Model, open->len - 1);
        g_array_set_size(open, open->len - 1);
        *schedules += before.next[0] == STEPS && before.next[1] == STEPS;
        for (int own = 0; own < 2; own++) {
            Model model = before;
            int other = 1 - own;
            if (model.waits[own] || model.next[own] == STEPS)
                continue;
            int step = model.next[own]++;
            int *owner =
                step > 0 && step <= UPDATES ? &model.owner[model.rows[own][step - 1]] : NULL;
            if (owner && *owner == other && model.waits[other]) {
                /* Whichever survives has only one way to go on. */
                ++*schedules;
                ++*deadlocks;
                continue;
            }
            if (owner && *owner == other)
                model.waits[own] = TRUE;
            else if (owner)
                *owner = own;
            for (int row = 0; step == STEPS - 1 && row < ROWS; row++)
                model.owner[row] = model.owner[row] == own ? -1 : model.owner[row];
            model.waits[other] &= step != STEPS - 1;
            g_array_append_val(open, model);
        }
    }
}

static void test_counts_match_a_model(const Target *target)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    int all_deadlocks = 0;
    for (int round = 0; round < 5; round++) {
        Model model = {.owner = {-1, -1, -1}};
        g_autoptr(GString) lesson =
            g_string_new("```sql setup\nCREATE TABLE t (id int PRIMARY KEY, v int);"
                         "INSERT INTO t VALUES (0, 0), (1, 0), (2, 0)\n```\n");
        for (int own = 0; own < 2; own++) {
            g_string_append_printf(lesson, "```sql %c\nBEGIN;", 'A' + own);
            for (int i = 0; i < UPDATES; i++) {
                model.rows[own][i] = round ? g_rand_int_range(random, 0, ROWS) : (own + i) % 2;
                g_string_append_printf(lesson, "UPDATE t SET v = v + 1 WHERE id = %d;",
                                       model.rows[own][i]);
            }
            g_string_append(lesson, "COMMIT\n```\n");
        }
        write_file("random.md", lesson->str);
        int schedules = 0;
        int deadlocks = 0;
        count_schedules(&model, &schedules, &deadlocks);
        g_autoptr(json_t) found = explore(target, deadlocks > 0, "random.md");
        g_assert_cmpint(json_count(found, "schedules"), ==, schedules);
        g_assert_cmpint(json_count(found, "deadlocks"), ==, deadlocks);
        g_assert_true(json_is_true(json_object_get(found, "complete")));
        all_deadlocks += deadlocks;
    }
    g_assert_cmpint(all_deadlocks, >, 0);
}

static void test_same_start(const Target *target)
{
    static const struct {
        const char *scene;
        int schedules;
    } scenes[] = {{"rows-and-counters", 20}, {"sessions", 10}, {"definitions", 3}};
    for (gsize i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_autofree char *arguments =
            g_strconcat(SCRIPTS "fresh.md --scene ", scenes[i].scene, NULL);
        g_autoptr(json_t) found = explore(target, 0, arguments);
        g_assert_cmpint(json_count(found, "schedules"), ==, scenes[i].schedules);
        g_assert_cmpint(json_count(found, "errors"), ==, 0);
    }
}

static void test_findings_are_saved(const Target *target)
{
    static const struct {
        const char *scene;
        const char *key;
        int count;
        const char *saved;
    } scenes[] = {{"lost-update", "violations", 4, "invariant expect=broken"},
                  {"duplicate", "errors", 4, "expect=error"},
                  {"never-ends", "stuck", 1, "expect=waits"},
                  {"half-done", "violations", 1, "always expect=broken"},
                  {"marked-before-sent", "violations", 1, "always expect=broken"},
                  {"retried", "deadlocks", -1, "expect=deadlock"}};
    for (gsize i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_autofree char *arguments = g_strdup_printf(SCRIPTS "faults.md --scene %s --save %s.md",
                                                     scenes[i].scene, scenes[i].scene);
        g_autoptr(json_t) found = explore(target, 1, arguments);
        if (scenes[i].count < 0)
            g_assert_cmpint(json_count(found, scenes[i].key), >, json_count(found, "unrecovered"));
        else
            g_assert_cmpint(json_count(found, scenes[i].key), ==, scenes[i].count);
        g_autofree char *name = g_strconcat(scenes[i].scene, ".md", NULL);
        g_autofree char *saved = read_file(name);
        assert_contains(saved, scenes[i].saved);
    }
    g_auto(Run) run = shell("locklab run *.md %s", target->options);
    expect_run(&run, 0, "6 passed");
}

/* Two wait for one row here, which PostgreSQL serves in either order. The count is that of a
 * queue in which the first to ask is served first. */
static void test_server_chooses(const Target *target)
{
    g_autoptr(json_t) found = explore(target, 0, SCRIPTS "faults.md --scene one-row --jobs 2");
    g_assert_cmpint(json_count(found, "schedules"), ==, 636);
    g_assert_cmpint(json_count(found, "final_states"), ==, 1);
}

static void test_partial(const Target *target)
{
    g_auto(Run) limited = shell("locklab explore " SCRIPTS "swap.md --limit 2 %s", target->options);
    expect_run(&limited, 0, "not complete");
    g_assert_null(strcasestr(limited.out, "safe"));
    assert_contains(limited.out, " 2  schedules ran");

    write_file("big.md", "```sql A\nSELECT 1;SELECT 1;SELECT 1;SELECT 1;SELECT 1;SELECT 1\n```\n"
                         "```sql B\nSELECT 1;SELECT 1;SELECT 1;SELECT 1;SELECT 1;SELECT 1\n```\n"
                         "```sql C\nSELECT 1;SELECT 1;SELECT 1;SELECT 1;SELECT 1;SELECT 1\n```\n");
    g_auto(Run) stopped =
        shell("timeout -s INT 1 locklab explore big.md --json %s", target->options);
    expect_run(&stopped, 124, "\"complete\": false");
    g_auto(Run) left = shell("ls -d locklab-server-*");
    g_assert_cmpstr(left.out, ==, "");
}

static void test_bad_input(const Target *target)
{
    write_file("a.spec",
               "setup { SELECT 1; }\nsession s\nstep one { SELECT 1; }\npermutation two\n");
    g_auto(Run) broken = shell("locklab explore a.spec %s", target->options);
    expect_run(&broken, 2, "a.spec:4: there is no step 'two'");
    write_file("b.spec", "session s\nsetup { SELEC; }\nstep one { SELECT 1; }\n");
    write_file("c.spec", "\nsetup { SELEC; }\nsession s\nstep one { SELECT 1; }\n");
    g_auto(Run) opening = shell("locklab explore b.spec %s", target->options);
    expect_run(&opening, 2, "b.spec:2: the set-up of session s fails with ERROR");
    g_auto(Run) setup = shell("locklab explore c.spec --json %s", target->options);
    expect_run(&setup, 2, "c.spec:2: the set-up failed: ERROR");
    g_assert_cmpstr(setup.out, ==, "");
    g_auto(Run) tester = shell("locklab run c.spec --format=isolationtester %s", target->options);
    expect_run(&tester, 2, "setup failed: ERROR:  ");
}

static void expect_tester_output(const Target *target, const char *name)
{
    g_auto(Run) run = shell("locklab run " SCRIPTS "%s.spec --trust --format=isolationtester "
                            "--output-dir out %s && diff " SCRIPTS "%s.out out/%s.out",
                            name, target->options, name, name);
    expect_run(&run, 0, "Wrote 1 file");
}

/* The expected files are what PostgreSQL's isolationtester printed. */
static void test_specs(const Target *target)
{
    expect_tester_output(target, "four");
    if (g_str_equal(target->engine, "postgres"))
        expect_tester_output(target, "notices");
    g_auto(Run) run = shell("locklab run " SCRIPTS "four.spec --json %s", target->options);
    expect_run(&run, 0, "\"session\": \"the waiter\"");
    assert_contains(run.out, "\"waited_for\": [\"holder\"]");
}

static void test_compare(const Target *target)
{
    write_file("x.md", "```sql setup\nCREATE TABLE t (v int); INSERT INTO t VALUES (1)\n```\n"
                       "```sql A\nBEGIN; SELECT v FROM t\n```\n```sql B\nUPDATE t SET v = 2\n```\n"
                       "```sql A\nSELECT v + 10 FROM t\n```\n```result\n99\n```\n");
    g_auto(Run) run = shell("locklab compare x.md --json %s", target->options);
    expect_run(&run, 0,
               "\"differs\": true, \"outcomes\": [\"(12)\", \"(12)\", \"(11)\", \"(11)\"]");
    assert_contains(run.out, "\"what\": \"BEGIN\", \"differs\": false");
    g_auto(Run) text = shell("locklab compare x.md %s", target->options);
    expect_run(&text, 0, "» A SELECT v + 10 FROM t");
}

void add_explore_tests(void)
{
    add_test_on_each("/explore/counts-match-a-model", test_counts_match_a_model);
    add_test_on_each("/explore/same-start", test_same_start);
    add_test_on_each("/explore/findings-are-saved", test_findings_are_saved);
    add_test_on_each("/explore/server-chooses", test_server_chooses);
    add_test("/explore/partial", test_partial);
    add_test("/explore/bad-input", test_bad_input);
    add_test_on_each("/explore/specs", test_specs);
    add_test_on_each("/explore/compare", test_compare);
}
