/* Asks the server who waits for whom, and pictures the locks and deadlocks that it reports. */
#include "lab/lab_private.h"

#include "engine/interrupt.h"
#include "model/error.h"
#include "model/sql.h"

enum {
    /* While a statement runs, looks come at doubling intervals between these two. */
    FIRST_LOOK_US = 250,
    LONE_LOOK_US = 1500,
    RUNNING_LOOK_MS = 16,
    /* A known wait rarely changes without some statement ending, but a timeout can do it. */
    WAITING_LOOK_MS = 250,
    /* A running statement takes locks as it goes. */
    RUNNING_PICTURE_MS = 250,
    /* A cycle that stands this long is one that the server does not look for, or not yet. */
    LASTING_CYCLE_MS = 500,
    /* isolationtester reports no wait that ends sooner than this. */
    TESTER_PATIENCE_MS = 10,
    /* A session can switch off the notice of its deadlock check, and a signal can miss. */
    ANNOUNCEMENT_MS = 500,
    /* For a busy server to get round to a deadlock check that is due. */
    CHECK_MARGIN_MS = 300,
    MAX_FAILED_LOOKS = 100,
};

static gint64 milliseconds_since(gint64 time)
{
    return (g_get_monotonic_time() - time) / G_TIME_SPAN_MILLISECOND;
}

gboolean lookout_connect(Lab *lab)
{
    Monitor *monitor = &lab->monitor;
    if (lab->error || !interrupt_check(&lab->error))
        return FALSE;
    if (monitor->connection && monitor->connection->state != SESSION_DISCONNECTED)
        return TRUE;
    g_autoptr(GError) cause = NULL;
    Connection *fresh = server_connect(lab->server, (Login){.role = ROLE_MONITOR}, &cause);
    if (!fresh)
        return fail(&lab->error, ERROR_SERVER, "the %s server %s (%s)",
                    dialect_title(lab->engine->dialect),
                    monitor->is_remote ? "cannot be reached" : "has stopped", cause->message);
    g_clear_pointer(&monitor->connection, connection_close);
    monitor->connection = fresh;
    return TRUE;
}

static void look_in(Lab *lab, GTimeSpan interval)
{
    lab->look_interval = interval;
    lab->next_look = g_get_monotonic_time() + interval;
}

void lookout_expect(Lab *lab)
{
    int active = 0;
    for (int i = 0; i < lab->count; i++)
        active += lab_state(lab, i) > SESSION_IDLE;
    /* A session outside a transaction seldom holds anything, and a look costs as much as a step. */
    look_in(lab, active > 1 || lab->options.interactive ? FIRST_LOOK_US : LONE_LOOK_US);
}

/* A wait for sessions that do nothing cannot end by another's statement. */
static gboolean is_untouched(const Lab *lab, const Flight *flight, int session)
{
    for (int other = 0; other < lab->count; other++)
        if (flight->blockers & SESSION_BIT(other) &&
            (other == session || lab->sessions[other].flight.instruction))
            return FALSE;
    return session != NO_SESSION && flight->known_to_wait;
}

void lookout_doubt(Lab *lab, int session)
{
    lab->picture_stale = lab->options.interactive;
    lab->next_look = lab->cycle_since = 0;
    for (int i = 0; i < lab->count; i++) {
        Flight *flight = &lab->sessions[i].flight;
        if (flight->known_to_wait)
            flight->active_since = g_get_monotonic_time();
        flight->known_to_wait = is_untouched(lab, flight, session);
        if (flight->instruction && !flight->known_to_wait)
            look_in(lab, FIRST_LOOK_US);
        else if (flight->instruction && !lab->next_look)
            look_in(lab, WAITING_LOOK_MS * G_TIME_SPAN_MILLISECOND);
    }
}

static Snapshot *snapshot_of_sessions(const Lab *lab)
{
    Snapshot *snapshot = snapshot_new();
    for (int i = 0; i < lab->count; i++)
        snapshot_add_party(snapshot, lab->connections[i] ? lab->connections[i]->id : 0,
                           session_is_aside(&lab->sessions[i]) ? "locklab" : session_name(i));
    return snapshot;
}

/* A session may cancel or end the monitor, so one failure is no reason to stop. */
static Snapshot *observe(Lab *lab, gboolean detailed)
{
    g_autoptr(Snapshot) snapshot = snapshot_of_sessions(lab);
    g_autoptr(GError) cause = NULL;
    if (lab->engine->observe(&lab->monitor, snapshot, detailed, &cause)) {
        lab->failed_looks = 0;
        return g_steal_pointer(&snapshot);
    }
    if (lookout_connect(lab) && ++lab->failed_looks > MAX_FAILED_LOOKS)
        fail(&lab->error, ERROR_SERVER, "the server's locks cannot be read: %s", cause->message);
    return NULL;
}

static void remember(Snapshot **slot, const Snapshot *snapshot)
{
    g_clear_pointer(slot, snapshot_unref);
    *slot = snapshot_ref(snapshot);
}

/* A deadlock can follow from a commit, which is then no part of it. */
static gboolean has_let_go(const Connection *connection)
{
    return !connection || !connection->sql ||
           sql_starts_with(connection->sql, (const char *[]){"commit", "rollback", NULL});
}

/* A wait that ends although its blocker goes on may have ended in a deadlock, however long a busy
 * server takes to say so. */
static gboolean may_be_answering(const Lab *lab, const Flight *flight)
{
    for (int other = 0; other < lab->count; other++)
        if (flight->told & SESSION_BIT(other) && !has_let_go(lab->connections[other]))
            return TRUE;
    return milliseconds_since(flight->active_since) < RUNNING_PICTURE_MS;
}

/* The same for a blocker whose waiter has got through, and may have answered first. */
static gboolean may_be_victim(const Lab *lab, const Snapshot *now, int blocker)
{
    for (int waiter = 0; lab->before_deadlock && waiter < lab->count; waiter++)
        if (snapshot_waits_for(lab->before_deadlock, waiter, blocker) &&
            !snapshot_waits_for(now, waiter, blocker))
            return !has_let_go(lab->connections[blocker]);
    return FALSE;
}

/* The picture from just before a deadlock is the only record of what its members held. One in
 * which a statement is on its way to an answer may already be from after it. */
static void remember_if_at_rest(Lab *lab, const Snapshot *snapshot)
{
    /* A picture takes several queries, and a new cycle can be broken between them. */
    g_autoptr(GArray) cycle = snapshot_cycle(snapshot);
    if (cycle->len && (!lab->cycle_since || milliseconds_since(lab->cycle_since) < RUNNING_LOOK_MS))
        return;
    for (int i = 0; i < lab->count; i++) {
        const Flight *flight = &lab->sessions[i].flight;
        if (flight->instruction && !snapshot_is_waiting(snapshot, i) &&
            (may_be_answering(lab, flight) || may_be_victim(lab, snapshot, i)))
            return;
    }
    remember(&lab->before_deadlock, snapshot);
}

/* A wait that the server shows may be about to end, by its deadlock check or by a signal. */
static gboolean will_last(const Session *session)
{
    const Connection *connection = session->lab->connections[session->index];
    const Flight *flight = &session->flight;
    if (flight->signalled_at && milliseconds_since(flight->signalled_at) < ANNOUNCEMENT_MS)
        return FALSE;
    if (session->lab->options.outwaits_timeouts)
        return milliseconds_since(flight->blocked_since) >= TESTER_PATIENCE_MS;
    if (connection->check_delay_ms && !session->lab->haste)
        return milliseconds_since(flight->blocked_since) >
               connection->check_delay_ms + CHECK_MARGIN_MS;
    return !connection->announces_waits || session->lab->haste ||
           (connection->wait_announced && !connection->awake) ||
           milliseconds_since(flight->blocked_since) > ANNOUNCEMENT_MS;
}

static void update_flight(Session *session, const Snapshot *snapshot, gboolean fresh_cycle)
{
    Lab *lab = session->lab;
    Flight *flight = &session->flight;
    SessionSet blockers = 0;
    for (int other = 0; other < lab->options.sessions; other++)
        if (snapshot_waits_for(snapshot, session->index, other))
            blockers |= SESSION_BIT(other);
    if (!blockers)
        flight->blocked_since = 0;
    else if (!flight->blocked_since)
        flight->blocked_since = g_get_monotonic_time();

    /* The statement that closes a cycle can show as waiting just before a victim is chosen. */
    gboolean known = blockers && !fresh_cycle && will_last(session);
    if (blockers != flight->blockers || known != flight->known_to_wait)
        lab->picture_stale = lab->options.interactive;
    if (flight->known_to_wait)
        flight->active_since = g_get_monotonic_time();
    flight->known_to_wait = known;
    flight->blockers = blockers;
    if (known && blockers != flight->told) {
        flight->told = blockers;
        Event *event = event_new(EVENT_WAITING, session->index);
        event->blockers = blockers;
        lab_emit(lab, event);
    }
    session_report_state(session);
}

void lookout_look(Lab *lab)
{
    const GTimeSpan longest = RUNNING_LOOK_MS * G_TIME_SPAN_MILLISECOND;
    GTimeSpan interval = MIN(lab->look_interval * 2, longest);
    gint64 began = g_get_monotonic_time();
    g_autoptr(Snapshot) snapshot = observe(lab, FALSE);
    /* A server that is slow to answer is not helped by more questions. */
    GTimeSpan took = lab->monitor.is_remote ? g_get_monotonic_time() - began : 0;
    look_in(lab, MAX(interval, took));
    if (!snapshot)
        return;

    g_autoptr(GArray) cycle = snapshot_cycle(snapshot);
    if (!cycle->len)
        lab->cycle_since = 0;
    else if (!lab->cycle_since)
        lab->cycle_since = g_get_monotonic_time();
    int lasting = lab->options.pace == PACE_TESTER ? TESTER_PATIENCE_MS : LASTING_CYCLE_MS;
    if (cycle->len && lab->options.pace != PACE_TESTER &&
        lab->connections[g_array_index(cycle, int, 0)])
        lasting += lab->connections[g_array_index(cycle, int, 0)]->check_delay_ms;
    gboolean fresh_cycle = cycle->len && milliseconds_since(lab->cycle_since) < lasting;

    gboolean all_wait = TRUE;
    for (int i = 0; i < lab->count; i++) {
        if (!lab->sessions[i].flight.instruction)
            continue;
        update_flight(&lab->sessions[i], snapshot, fresh_cycle);
        all_wait &= lab->sessions[i].flight.known_to_wait;
    }
    if (all_wait)
        look_in(lab, WAITING_LOOK_MS * G_TIME_SPAN_MILLISECOND);
    else if (interval == longest && milliseconds_since(lab->picture_time) > RUNNING_PICTURE_MS)
        lab->picture_stale = lab->options.interactive;
    if (!lab->options.interactive)
        remember_if_at_rest(lab, snapshot);
}

void lookout_take_picture(Lab *lab)
{
    g_autoptr(Snapshot) snapshot = observe(lab, TRUE);
    lab->picture_time = g_get_monotonic_time();
    if (!snapshot)
        return;
    lab->picture_stale = FALSE;
    remember_if_at_rest(lab, snapshot);
    if (lab->picture && snapshot_equal(lab->picture, snapshot))
        return;
    remember(&lab->picture, snapshot);
    Event *event = event_new(EVENT_LOCKS, NO_SESSION);
    event->snapshot = snapshot_ref(snapshot);
    lab_emit(lab, event);
}

/* Without a report, the waits that were seen form a chain, and the statement that came last must
 * have closed it: the chain's head waits for its tail. */
static void close_chain(const Lab *lab, Snapshot *cycle, const Snapshot *before, int victim)
{
    int head = victim;
    int tail = victim;
    for (guint hop = 0; hop < before->waits->len; hop++) {
        for (guint i = 0; i < before->waits->len; i++) {
            Wait wait = g_array_index(before->waits, Wait, i);
            if (has_let_go(lab->connections[wait.blocker]))
                continue;
            snapshot_add_wait(cycle, wait.waiter, wait.blocker);
            head = wait.waiter == head ? wait.blocker : head;
            tail = wait.blocker == tail ? wait.waiter : tail;
        }
    }
    g_autoptr(GArray) seen = snapshot_cycle(cycle);
    if (seen->len || head == tail)
        return;
    snapshot_add_wait(cycle, head, tail);
    snapshot_add_lock(cycle, &(Lock){.owner = head, .kind = LOCK_UNSEEN});
}

void lookout_report_deadlock(Lab *lab, int victim, const Result *result)
{
    if (!lookout_connect(lab))
        return;
    Event *event = event_new(EVENT_DEADLOCK, victim);
    Snapshot *cycle = event->snapshot = snapshot_of_sessions(lab);
    event->result = result_ref(result);
    if (lab->options.pace != PACE_TIMELINE) {
        lab_emit(lab, event);
        return;
    }
    event->text = lab->engine->read_deadlock(&lab->monitor, victim, result, cycle);
    snapshot_party(cycle, victim)->victim = TRUE;

    const Snapshot *before = lab->before_deadlock;
    if (before && !cycle->waits->len)
        close_chain(lab, cycle, before, victim);
    for (guint i = 0; before && i < before->locks->len; i++) {
        const Lock *lock = &g_array_index(before->locks, Lock, i);
        if (lock->granted ||
            (snapshot_is_waiting(cycle, lock->owner) && !snapshot_wanted(cycle, lock->owner)))
            snapshot_add_lock(cycle, lock);
    }
    for (guint i = 0; before && i < before->records->len; i++)
        snapshot_add_record(cycle, &g_array_index(before->records, IndexRecord, i));
    for (int i = 0; i < lab->count; i++)
        if (lab->connections[i] && snapshot_is_waiting(cycle, i))
            snapshot_party(cycle, i)->statement = snapshot_keep(cycle, lab->connections[i]->sql);
    lab_emit(lab, event);
}
