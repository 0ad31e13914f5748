#include "lab/explore.h"

#include "engine/interrupt.h"

/* With fewer interleavings than this, one server is done before a second has started. */
enum { WORTH_SHARING = 300, IDLE_MS = 20 };

typedef struct {
    const ExploreOptions *options;
    GMutex *lock; /* for all below */
    GCond changed;
    Tally *tally;
    Frontier *frontier;
    guint running;
    gint64 began;
} Search;

static gboolean has_had_enough(const Search *search)
{
    const ExploreOptions *options = search->options;
    return (options->limit && search->tally->schedules + search->running >= options->limit) ||
           (options->budget_seconds && search->tally->schedules &&
            g_get_monotonic_time() - search->began >
                options->budget_seconds * G_TIME_SPAN_SECOND) ||
           (options->stops_at_failure && search->tally->failed);
}

/* Returns FALSE when there is nothing more to do, and on an error. */
static gboolean take_prefix(Search *search, Prefix *prefix, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(search->lock);
    while (!frontier_length(search->frontier) && search->running && interrupt_check(NULL))
        g_cond_wait_until(&search->changed, search->lock, deadline_in(IDLE_MS));
    if (!frontier_length(search->frontier) || has_had_enough(search) ||
        !frontier_pop(search->frontier, prefix, error))
        return FALSE;
    search->running++;
    return TRUE;
}

/* Its own prefix's forks are known already, from the schedules that led to it. */
static gboolean add_branches(Frontier *frontier, const Schedule *schedule, guint known,
                             GError **error)
{
    Prefix prefix = {0};
    int switches = 0;
    for (guint i = 0; i < schedule->forks->len; i++) {
        Fork fork = g_array_index(schedule->forks, Fork, i);
        prefix.course = course_extend(prefix.course, fork.able);
        prefix.length = (guint16)(i + 1);
        prefix.has_deadlock = fork.after_deadlock;
        for (int other = 0; i >= known && other < MAX_SESSIONS; other++) {
            if (other == fork.session || !(fork.able & SESSION_BIT(other)))
                continue;
            prefix.sessions[i] = (guint8)other;
            prefix.switches = (guint16)(switches + (i > 0 && other != prefix.sessions[i - 1]) +
                                        __builtin_popcount(fork.unfinished) - 1);
            if (!frontier_push(frontier, &prefix, error))
                return FALSE;
        }
        prefix.sessions[i] = (guint8)fork.session;
        switches += i > 0 && fork.session != prefix.sessions[i - 1];
    }
    return TRUE;
}

static gboolean hand_in(Search *search, const Prefix *prefix, const Schedule *schedule,
                        GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(search->lock);
    if (!add_branches(search->frontier, schedule, prefix->length, error))
        return FALSE;
    tally_add(search->tally, schedule);
    search->running--;
    search->tally->to_come = frontier_length(search->frontier) + search->running;
    search->tally->complete = !search->tally->to_come;
    search->tally->elapsed = g_get_monotonic_time() - search->began;
    g_cond_broadcast(&search->changed);
    return TRUE;
}

static gboolean work(Server *server, gpointer data, GError **error)
{
    Search *search = data;
    g_autoptr(Rig) rig = rig_new(server, &search->options->rig, error);
    Prefix prefix;
    while (rig && take_prefix(search, &prefix, error)) {
        g_autoptr(Schedule) schedule = rig_run(rig, &prefix, error);
        if (!schedule || !hand_in(search, &prefix, schedule, error))
            return FALSE;
    }
    return !*error && interrupt_check(error);
}

static gboolean is_worth_sharing(const Scenario *scenario)
{
    guint lengths[MAX_SESSIONS] = {0};
    for (int session = 0; session < scenario->sessions; session++) {
        g_autoptr(GPtrArray) script = scenario_script(scenario, session, PART_BODY);
        for (guint i = 0; i < script->len; i++)
            lengths[session] += (guint)instruction_is_step(script->pdata[i]);
    }
    return count_interleavings(lengths) > WORTH_SHARING;
}

gboolean explore(Crew *crew, const ExploreOptions *options, Tally *tally, GError **error)
{
    static GMutex own_lock;
    g_autoptr(Frontier) frontier = frontier_new();
    Search search = {.options = options,
                     .lock = options->lock ? options->lock : &own_lock,
                     .tally = tally,
                     .frontier = frontier,
                     .began = g_get_monotonic_time()};
    g_cond_init(&search.changed);
    gboolean searched = frontier_push(frontier, &(Prefix){0}, error) &&
                        crew_run(crew, is_worth_sharing(options->rig.scenario) ? CREW_MAX_SIZE : 1,
                                 work, &search, error);
    g_cond_clear(&search.changed);
    return searched;
}
