#include "lab/lab_private.h"

#include "engine/interrupt.h"
#include "model/error.h"

enum {
    /* How long a running statement holds back others when a person is involved. This only keeps
     * pasted statements in order; whether one waits is never decided by time. */
    TYPED_PATIENCE_MS = 200,
    /* While statements stream in, the picture is taken no more often than this. */
    PICTURE_INTERVAL_MS = 30,
};

void lab_emit(Lab *lab, Event *event)
{
    if (event->session != lab->options.sessions && lab->options.listener)
        lab->options.listener(event, lab->options.listener_data);
    event_unref(event);
}

static gboolean check(const Lab *lab, GError **error)
{
    if (!interrupt_check(error))
        return FALSE;
    if (lab->error)
        g_propagate_error(error, g_error_copy(lab->error));
    return !lab->error;
}

Lab *lab_new(Server *server, const LabOptions *options, GError **error)
{
    g_autoptr(Lab) lab = g_new0(Lab, 1);
    lab->server = server;
    lab->engine = server_engine(server);
    lab->options = *options;
    lab->count = options->sessions + 1;
    lab->monitor = (Monitor){.sessions = lab->connections,
                             .session_count = lab->count,
                             .is_remote = server_is_remote(server),
                             .awaits_sleep = options->pace == PACE_TIMELINE,
                             .log_path = server_log_path(server)};
    for (int i = 0; i < lab->count; i++) {
        lab->sessions[i] = (Session){.lab = lab, .index = i, .variables = variables_new()};
        program_init(&lab->sessions[i].program);
    }
    lookout_connect(lab);
    return check(lab, error) ? g_steal_pointer(&lab) : NULL;
}

/* A blocked session does not notice that its client has gone, and would keep its locks. A private
 * server ends all of the account's sessions before it is used again. */
static void end_busy_sessions(const Lab *lab)
{
    interrupt_put_off(TRUE);
    for (int i = 0; lab->monitor.connection && i < lab->count; i++)
        if (lab->connections[i] && lab->connections[i]->busy)
            connection_kill_other(lab->monitor.connection, lab->connections[i]->id, NULL);
    interrupt_put_off(FALSE);
}

void lab_free(Lab *lab)
{
    if (lab->monitor.is_remote)
        end_busy_sessions(lab);
    for (int i = 0; i < lab->count; i++) {
        Session *session = &lab->sessions[i];
        g_clear_pointer(&lab->connections[i], connection_close);
        program_clear(&session->program);
        g_hash_table_unref(session->variables);
        g_free(session->unknown_variable);
        g_clear_pointer(&session->flight.instruction, instruction_unref);
        g_clear_pointer(&session->farewell, result_unref);
        if (session->unsent) {
            result_unref(session->unsent);
            instruction_unref(session->unsent_flight.instruction);
        }
        g_clear_pointer(&session->last_state, event_unref);
    }
    g_clear_pointer(&lab->monitor.connection, connection_close);
    g_free(lab->monitor.last_report);
    g_clear_pointer(&lab->picture, snapshot_unref);
    g_clear_pointer(&lab->before_deadlock, snapshot_unref);
    g_clear_error(&lab->error);
    g_free(lab);
}

void lab_push(Lab *lab, int session, const Instruction *instruction, Origin origin)
{
    Session *target = &lab->sessions[session];
    gboolean interrupts =
        instruction->kind == INSTRUCTION_CANCEL || instruction->kind == INSTRUCTION_DISCONNECT;
    interrupts &= lab->options.pace != PACE_STEPPED;
    gboolean guarded = origin == ORIGIN_TIMELINE && !program_is_sure_to_reach_end(&target->program);
    if (interrupts && !guarded && (target->flight.instruction || origin == ORIGIN_LAB)) {
        session_interrupt(target, instruction, origin);
        return;
    }
    /* What is typed after a script has given up is meant to run. */
    if (origin == ORIGIN_TYPED && target->program.gave_up && !lab_is_busy(lab, session)) {
        g_autoptr(Instruction) reset = instruction_new(INSTRUCTION_ATTEMPTS, "off");
        program_push(&target->program, reset, origin, ++lab->pushed);
    }
    program_push(&target->program, instruction, origin, ++lab->pushed);
}

void lab_begin_script(Lab *lab, int session, const GPtrArray *script)
{
    program_abandon(&lab->sessions[session].program);
    for (guint i = 0; i < script->len; i++)
        lab_push(lab, session, script->pdata[i], ORIGIN_TIMELINE);
}

/* Whether a statement in flight has yet to answer or to wait, for the purposes of one that
 * would be sent next with this origin. */
static gboolean is_undecided(const Flight *flight, Origin next, gint64 now)
{
    if (!flight->instruction || flight->known_to_wait)
        return FALSE;
    return (flight->origin != ORIGIN_TYPED && !flight->instruction->lingers &&
            next != ORIGIN_TYPED) ||
           now - flight->active_since < TYPED_PATIENCE_MS * G_TIME_SPAN_MILLISECOND;
}

static gboolean is_quiet(const Lab *lab, Origin next)
{
    gint64 now = g_get_monotonic_time();
    for (int i = 0; i < lab->count; i++)
        if (is_undecided(&lab->sessions[i].flight, next, now))
            return FALSE;
    return TRUE;
}

const Instruction *lab_next_step(const Lab *lab, int session)
{
    const Session *own = &lab->sessions[session];
    Entry entry;
    const char *why;
    gboolean stands = lab->options.pace == PACE_STEPPED && !session_is_aside(own) &&
                      !own->may_step && !own->flight.instruction &&
                      program_peek(&own->program, &entry) && program_is_live(&own->program, &why) &&
                      instruction_is_step(entry.instruction);
    return stands ? entry.instruction : NULL;
}

void lab_step(Lab *lab, int session)
{
    lab->sessions[session].may_step = TRUE;
}

static gboolean has_unsent(const Lab *lab)
{
    for (int i = 0; i < lab->count; i++)
        if (lab->sessions[i].unsent)
            return TRUE;
    return FALSE;
}

/* The session whose next instruction was given first, of those that may go on. Until all rows have
 * been sent, that is the Lab's own alone. */
static int next_to_advance(const Lab *lab)
{
    int first = NO_SESSION;
    guint64 first_serial = G_MAXUINT64;
    for (int i = has_unsent(lab) ? lab->options.sessions : 0; i < lab->count; i++) {
        const Session *session = &lab->sessions[i];
        Entry entry;
        if (!session->flight.instruction && program_peek(&session->program, &entry) &&
            entry.serial < first_serial && is_quiet(lab, entry.origin) && !lab_next_step(lab, i)) {
            first = i;
            first_serial = entry.serial;
        }
    }
    return first;
}

gboolean lab_is_settled(const Lab *lab)
{
    return is_quiet(lab, ORIGIN_TIMELINE) && next_to_advance(lab) == NO_SESSION &&
           !lab->picture_stale && !has_unsent(lab);
}

gboolean lab_is_decided(const Lab *lab, int session)
{
    return !lab_is_busy(lab, session) || lab->sessions[session].flight.known_to_wait;
}

static gboolean is_time_to_send(const Lab *lab)
{
    return has_unsent(lab) && !lab->aside;
}

static gint64 time_to_wake(const Lab *lab, int limit_ms)
{
    if (lab->error || lab->picture_stale || next_to_advance(lab) != NO_SESSION ||
        is_time_to_send(lab))
        return 0;
    gint64 deadline = deadline_in(limit_ms);
    return lab->next_look ? MIN(lab->next_look, deadline) : deadline;
}

static struct pollfd watch(const Connection *connection)
{
    return (struct pollfd){connection ? connection->ops->fd(connection) : -1, POLLIN, 0};
}

static void wait_and_receive(Lab *lab, int wake_fd, int limit_ms)
{
    enum { MONITOR, WAKE, SESSIONS };
    struct pollfd fds[SESSIONS + MAX_SESSIONS + 1 + INTERRUPT_FDS] = {
        [MONITOR] = watch(lab->monitor.connection),
        [WAKE] = {wake_fd, POLLIN, 0},
    };
    for (int i = 0; i < lab->count; i++)
        fds[SESSIONS + i] = watch(lab->connections[i]);
    interrupt_poll(fds, SESSIONS + lab->count, time_to_wake(lab, limit_ms));

    if (fds[MONITOR].revents) {
        g_autoptr(Result) farewell = connection_collect(lab->monitor.connection);
        lookout_connect(lab);
    }
    for (int i = 0; i < lab->count && !lab->error; i++)
        if (fds[SESSIONS + i].revents)
            session_receive(&lab->sessions[i]);
}

gboolean lab_pump(Lab *lab, int wake_fd, int limit_ms, GError **error)
{
    if (!check(lab, error))
        return FALSE;
    wait_and_receive(lab, wake_fd, limit_ms);
    if (!lab->error && lab->next_look && g_get_monotonic_time() >= lab->next_look) {
        lookout_look(lab);
        /* What a session said just before it came to wait belongs before the wait. */
        wait_and_receive(lab, -1, 0);
    }
    if (!lab->error && is_time_to_send(lab)) {
        if (!lab->options.before_emit(lab->options.listener_data, error))
            return FALSE;
        for (int i = 0; i < lab->count; i++)
            session_send_unsent(&lab->sessions[i]);
    }

    int next = next_to_advance(lab);
    gint64 picture_age = (g_get_monotonic_time() - lab->picture_time) / G_TIME_SPAN_MILLISECOND;
    if (!lab->error && lab->picture_stale &&
        (next == NO_SESSION || picture_age >= PICTURE_INTERVAL_MS))
        lookout_take_picture(lab);
    if (!lab->error && next != NO_SESSION)
        session_advance(&lab->sessions[next]);
    return check(lab, error);
}

gboolean lab_settle(Lab *lab, int limit_seconds, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + limit_seconds * G_TIME_SPAN_SECOND;
    while (!lab_is_settled(lab) && (!limit_seconds || g_get_monotonic_time() < deadline))
        if (!lab_pump(lab, -1, -1, error))
            return FALSE;
    return TRUE;
}

static int check_delay_ms(const Lab *lab)
{
    return lab->connections[0] ? lab->connections[0]->check_delay_ms : 0;
}

gboolean lab_checks_late(const Lab *lab)
{
    return check_delay_ms(lab) > 0;
}

gboolean lab_set_haste(Lab *lab, gboolean haste)
{
    if (lab->haste && !haste)
        lookout_doubt(lab, NO_SESSION);
    lab->haste = haste && lab->connections[0] &&
                 (lab->connections[0]->announces_waits || check_delay_ms(lab));
    return lab->haste;
}

static gboolean refresh(Lab *lab, int first, int count, GError **error)
{
    connection_refresh_all(lab->connections + first, count);
    for (int i = first; i < first + count; i++)
        if (lab->connections[i] && lab->connections[i]->state != SESSION_IDLE)
            session_disconnect(&lab->sessions[i]);
    return check(lab, error);
}

gboolean lab_refresh_aside(Lab *lab, GError **error)
{
    return refresh(lab, lab->options.sessions, 1, error);
}

gboolean lab_release_sessions(Lab *lab, GError **error)
{
    for (int i = 0; i < lab->count; i++) {
        Session *session = &lab->sessions[i];
        session_send_unsent(session);
        program_abandon(&session->program);
        g_clear_pointer(&session->farewell, result_unref);
        if (session->flight.instruction)
            session_disconnect(session);
    }
    return refresh(lab, 0, lab->options.sessions, error);
}

void lab_forget_variables(Lab *lab)
{
    for (int i = 0; i < lab->count; i++)
        g_hash_table_remove_all(lab->sessions[i].variables);
}

gboolean lab_has_cycle(const Lab *lab)
{
    return lab->cycle_since != 0;
}

SessionState lab_state(const Lab *lab, int session)
{
    const Flight *flight = &lab->sessions[session].flight;
    if (flight->instruction)
        return flight->blockers ? SESSION_WAITING : SESSION_RUNNING;
    return lab->connections[session] ? lab->connections[session]->state : SESSION_DISCONNECTED;
}

gint64 lab_server_id(const Lab *lab, int session)
{
    return lab->connections[session] ? lab->connections[session]->id : 0;
}

SessionSet lab_blockers(const Lab *lab, int session)
{
    return lab->sessions[session].flight.blockers;
}

gboolean lab_is_busy(const Lab *lab, int session)
{
    Entry entry;
    return lab->sessions[session].flight.instruction ||
           program_peek(&lab->sessions[session].program, &entry);
}

gboolean lab_is_retrying(const Lab *lab, int session)
{
    return lab->sessions[session].program.attempt > 1 && lab_is_busy(lab, session);
}

gboolean lab_gave_up(const Lab *lab, int session)
{
    return lab->sessions[session].program.gave_up;
}

char *lab_describe(const Lab *lab)
{
    const Connection *first = lab->connections[0];
    return g_strdup_printf("%s %s · %s", dialect_title(lab->engine->dialect),
                           lab->monitor.connection->version,
                           isolation_words(first ? first->isolation : lab->options.isolation));
}

gboolean lab_open_sessions(Lab *lab, GError **error)
{
    for (int i = 0; i < lab->options.sessions; i++)
        session_connect(&lab->sessions[i]);
    return check(lab, error);
}
