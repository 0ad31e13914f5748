#include "unit/suites.h"

#include "model/graph.h"
#include "support/program.h"

static Snapshot *with_parties(int count)
{
    Snapshot *snapshot = snapshot_new();
    for (int i = 0; i < count; i++)
        snapshot_add_party(snapshot, 100 + i, session_name(i));
    return snapshot;
}

/* Each party holds the row of its own number. */
static void add_wait(Snapshot *snapshot, int waiter, int blocker)
{
    g_autofree char *key = g_strdup_printf("id = %d", blocker + 1);
    Lock lock = {.owner = waiter, .mode = "exclusive", .table = "accounts", .key = key};
    snapshot_add_wait(snapshot, waiter, blocker);
    snapshot_add_lock(snapshot, &lock);
    lock.owner = blocker;
    lock.granted = TRUE;
    snapshot_add_lock(snapshot, &lock);
}

static void expect_drawing(void (*draw)(Text *, const Snapshot *, int), const Snapshot *snapshot,
                           const char *expected)
{
    g_autoptr(Text) text = text_new();
    draw(text, snapshot, 40);
    g_autofree char *actual = text_to_string(text);
    g_assert_cmpstr(actual, ==, expected);
}

static void test_pair(void)
{
    g_autoptr(Snapshot) snapshot = with_parties(3);
    add_wait(snapshot, 0, 1);
    add_wait(snapshot, 1, 0);
    snapshot_party(snapshot, 1)->victim = TRUE;
    expect_drawing(graph_draw_waits, snapshot,
                   " ┌─────────── id = 2 ───────────┐\n"
                   " │     accounts · exclusive     ▼\n"
                   "(A)          DEADLOCK   victim (B)\n"
                   " ▲     accounts · exclusive     │\n"
                   " └─────────── id = 1 ───────────┘\n");
    g_assert_cmpint(snapshot_survivor(snapshot), ==, 0);
}

static void test_chain_and_ring(void)
{
    g_autoptr(Snapshot) snapshot = with_parties(3);
    add_wait(snapshot, 1, 0);
    add_wait(snapshot, 2, 1);
    expect_drawing(graph_draw_waits, snapshot,
                   "(C) waits for B\n"
                   " ▼ id = 2 · accounts · exclusive\n"
                   "(B) waits for A\n"
                   " ▼ id = 1 · accounts · exclusive\n"
                   "(A)\n");
    add_wait(snapshot, 0, 2);
    snapshot_party(snapshot, 2)->victim = TRUE;
    expect_drawing(graph_draw_waits, snapshot,
                   "┌▶(A) waits for C · DEADLOCK\n"
                   "│  ▼ id = 3 · accounts · exclusive\n"
                   "│ (C) victim, waits for B\n"
                   "│  ▼ id = 2 · accounts · exclusive\n"
                   "│ (B) waits for A\n"
                   "└──┘ id = 1 · accounts · exclusive\n");
}

static void test_lock_list(void)
{
    g_autoptr(Snapshot) snapshot = with_parties(2);
    const Lock locks[] = {
        {0, LOCK_TABLE, TRUE, TRUE, "write intent", "t", NULL, NULL},
        {0, LOCK_ROW, TRUE, FALSE, "exclusive", "t", NULL, "id = 10"},
        {0, LOCK_GAP, TRUE, FALSE, "shared", "t", NULL, NULL},
        {0, LOCK_ROW, TRUE, FALSE, "exclusive", "t", NULL, "id = 9"},
        {1, LOCK_TABLE, TRUE, TRUE, "read intent", "t", NULL, NULL},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(locks); i++)
        snapshot_add_lock(snapshot, &locks[i]);
    expect_drawing(graph_draw_locks, snapshot,
                   "t\n"
                   " id = 9          A holds exclusive\n"
                   " id = 10         A holds exclusive\n"
                   " gap at the end  A holds shared\n"
                   " table           B holds read intent\n");
}

/* A graph has no cycle exactly if its parties can all be served, one after another. */
static gboolean can_all_finish(const Snapshot *snapshot)
{
    int count = (int)snapshot->parties->len;
    SessionSet finished = 0;
    for (int round = 0; round < count; round++) {
        for (int party = 0; party < count; party++) {
            gboolean free = TRUE;
            for (int other = 0; other < count; other++)
                free &=
                    !snapshot_waits_for(snapshot, party, other) || finished & SESSION_BIT(other);
            finished |= free ? SESSION_BIT(party) : 0;
        }
    }
    return finished == SESSION_BIT(count) - 1;
}

static void test_random_graphs(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 2000; round++) {
        int count = g_rand_int_range(random, 2, 7);
        int width = g_rand_int_range(random, 24, 70);
        g_autoptr(Snapshot) snapshot = with_parties(count);
        for (int n = g_rand_int_range(random, 0, 7); n > 0; n--)
            add_wait(snapshot, g_rand_int_range(random, 0, count),
                     g_rand_int_range(random, 0, count));

        g_autoptr(GArray) cycle = snapshot_cycle(snapshot);
        g_assert_cmpint(cycle->len == 0, ==, can_all_finish(snapshot));
        for (guint i = 0; i < cycle->len; i++)
            g_assert_true(snapshot_waits_for(snapshot, g_array_index(cycle, int, i),
                                             g_array_index(cycle, int, (i + 1) % cycle->len)));
        g_autoptr(Text) text = text_new();
        graph_draw_waits(text, snapshot, width);
        guint labels = 0;
        for (guint i = 0; i < text->len; i++)
            labels += strstr(((Line *)text->pdata[i])->chars->str, "id = ") != NULL;
        g_assert_cmpuint(labels, ==, snapshot->waits->len);
        graph_draw_locks(text, snapshot, width);
        for (guint i = 0; i < text->len; i++)
            g_assert_cmpint(((Line *)text->pdata[i])->width, <=, width);
    }
}

void add_graph_tests(void)
{
    g_test_add_func("/graph/pair", test_pair);
    g_test_add_func("/graph/chain-and-ring", test_chain_and_ring);
    g_test_add_func("/graph/lock-list", test_lock_list);
    g_test_add_func("/graph/random", test_random_graphs);
}
