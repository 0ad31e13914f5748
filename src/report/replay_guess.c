/* Which guesses to try, and whether one has worked. */
#include "report/replay.h"

/* Past this many members, only the likeliest guess of each kind is tried. */
enum { MAX_SEARCHED = 3 };

/* The victim, which is often the one that closed the cycle, goes last in the first order. */
static void set_order(Guess *guess, int count, int last, int variant)
{
    int step = variant < count ? 1 : count - 1;
    for (int i = 0; i < count; i++)
        guess->order[i] = (last + variant + (i + 1) * step) % count;
}

GArray *replay_guesses(const Report *report)
{
    GArray *guesses = g_array_new(FALSE, FALSE, sizeof(Guess));
    g_autoptr(GArray) cycle = snapshot_cycle(report->snapshot);
    int count = cycle->len <= MAX_SESSIONS ? (int)cycle->len : 0;
    int last = 0;
    for (int i = 0; i < count; i++)
        last = snapshot_party(report->snapshot, g_array_index(cycle, int, i))->victim ? i : last;
    SessionSet all = SESSION_BIT(count) - 1;
    int orders = count > MAX_SEARCHED ? 1 : count * (count - 1);

    for (int stand_ins = report->engine == REPORT_SQLSERVER; count && stand_ins <= 1; stand_ins++) {
        for (int left_out = -1; left_out < (count > MAX_SEARCHED ? 0 : count); left_out++) {
            for (int variant = 0; variant < orders * TWEAK_COUNT; variant++) {
                Guess guess = {.stand_ins = stand_ins,
                               .tweak = (Tweak)(variant % TWEAK_COUNT),
                               .holds = left_out < 0 ? all : all & ~SESSION_BIT(left_out)};
                set_order(&guess, count, last, variant / TWEAK_COUNT);
                g_array_append_val(guesses, guess);
            }
        }
    }
    return guesses;
}

static const char *secondary_index(const Lock *lock)
{
    return lock_is_in_secondary_index(lock) ? lock->index : NULL;
}

/* What the report does not tell of a lock cannot differ. */
static gboolean matches(const Lock *reported, const Lock *live)
{
    if (!reported || !live)
        return FALSE;
    if (reported->kind == LOCK_TRANSACTION)
        return live->kind == LOCK_ROW || live->kind == LOCK_OTHER || live->kind == LOCK_TRANSACTION;
    return reported->kind == live->kind && g_strcmp0(reported->mode, live->mode) == 0 &&
           (!reported->table || g_strcmp0(reported->table, live->table) == 0) &&
           g_strcmp0(secondary_index(reported), secondary_index(live)) == 0;
}

gboolean replay_is_same(const Report *report, const Snapshot *live)
{
    g_autoptr(GArray) cycle = snapshot_cycle(report->snapshot);
    g_autoptr(GArray) live_cycle = snapshot_cycle(live);
    gboolean same =
        report->engine != REPORT_SQLSERVER && cycle->len && cycle->len == live_cycle->len;
    for (guint i = 0; same && i < cycle->len; i++) {
        int member = g_array_index(cycle, int, i);
        int next = g_array_index(cycle, int, (i + 1) % cycle->len);
        /* A live report's timeline has the sessions under their own names. */
        int session = report_is_live(report) ? member : (int)i;
        int blocker = report_is_live(report) ? next : (int)((i + 1) % cycle->len);
        same = snapshot_waits_for(live, session, blocker) &&
               matches(snapshot_wanted(report->snapshot, member), snapshot_wanted(live, session));
    }
    return same;
}
