#include "lab/lab_private.h"

#include "engine/interrupt.h"
#include "model/error.h"

#include <poll.h>

enum {
    /* How long a running statement holds back others when a person is involved. This only keeps
     * pasted statements in order; whether one waits is never decided by time. */
    TYPED_PATIENCE_MS = 200,
    /* While statements stream in, the picture is taken no more often than this. */
    PICTURE_INTERVAL_MS = 30,
};

void lab_emit(Lab *lab, Event *event)
{
    if (event->session != lab->options.sessions)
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
                             .log_path = server_log_path(server)};
    for (int i = 0; i < lab->count; i++) {
        lab->sessions[i] = (Session){.lab = lab, .index = i, .variables = variables_new()};
        program_init(&lab->sessions[i].program);
    }
    lookout_connect(lab);
    return check(lab, error) ? g_steal_pointer(&lab) : NULL;
}

void lab_free(Lab *lab)
{
    for (int i = 0; i < lab->count; i++) {
        Session *session = &lab->sessions[i];
        g_clear_pointer(&lab->connections[i], connection_close);
        program_clear(&session->program);
        g_hash_table_unref(session->variables);
        g_free(session->unknown_variable);
        g_clear_pointer(&session->flight.instruction, instruction_unref);
        g_clear_pointer(&session->farewell, result_unref);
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

/* Whether a statement in flight has yet to answer or to wait, for the purposes of one that
 * would be sent next with this origin. */
static gboolean is_undecided(const Flight *flight, Origin next, gint64 now)
{
    if (!flight->instruction || flight->known_to_wait)
        return FALSE;
    return (flight->origin != ORIGIN_TYPED && next != ORIGIN_TYPED) ||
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

/* The session whose next instruction was given first, of those that may go on. */
static int next_to_advance(const Lab *lab)
{
    int first = NO_SESSION;
    guint64 first_serial = G_MAXUINT64;
    for (int i = 0; i < lab->count; i++) {
        const Session *session = &lab->sessions[i];
        Entry entry;
        if (!session->flight.instruction && program_peek(&session->program, &entry) &&
            entry.serial < first_serial && is_quiet(lab, entry.origin)) {
            first = i;
            first_serial = entry.serial;
        }
    }
    return first;
}

gboolean lab_is_settled(const Lab *lab)
{
    return is_quiet(lab, ORIGIN_TIMELINE) && next_to_advance(lab) == NO_SESSION &&
           !lab->picture_stale;
}

static int milliseconds_to_wait(const Lab *lab, int limit_ms)
{
    if (lab->error || lab->picture_stale || next_to_advance(lab) != NO_SESSION)
        return 0;
    if (!lab->next_look)
        return limit_ms;
    gint64 until_look = (MAX(lab->next_look - g_get_monotonic_time(), 0) + 999) / 1000;
    return limit_ms < 0 ? (int)until_look : (int)MIN(until_look, limit_ms);
}

static struct pollfd watch(const Connection *connection)
{
    return (struct pollfd){connection ? connection->ops->fd(connection) : -1, POLLIN, 0};
}

static void wait_and_receive(Lab *lab, int wake_fd, int limit_ms)
{
    enum { MONITOR, INTERRUPT, WAKE, SESSIONS };
    struct pollfd fds[SESSIONS + MAX_SESSIONS + 1] = {
        [MONITOR] = watch(lab->monitor.connection),
        [INTERRUPT] = {interrupt_fd(), POLLIN, 0},
        [WAKE] = {wake_fd, POLLIN, 0},
    };
    for (int i = 0; i < lab->count; i++)
        fds[SESSIONS + i] = watch(lab->connections[i]);
    poll(fds, (nfds_t)SESSIONS + (nfds_t)lab->count, milliseconds_to_wait(lab, limit_ms));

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
    if (!lab->error && lab->next_look && g_get_monotonic_time() >= lab->next_look)
        lookout_look(lab);

    int next = next_to_advance(lab);
    gint64 picture_age = (g_get_monotonic_time() - lab->picture_time) / G_TIME_SPAN_MILLISECOND;
    if (!lab->error && lab->picture_stale &&
        (next == NO_SESSION || picture_age >= PICTURE_INTERVAL_MS))
        lookout_take_picture(lab);
    if (!lab->error && next != NO_SESSION)
        session_advance(&lab->sessions[next]);
    return check(lab, error);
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

char *lab_describe(const Lab *lab)
{
    const Connection *first = lab->connections[0];
    return g_strdup_printf("%s %s · %s", dialect_title(lab->engine->dialect),
                           lab->monitor.connection->version,
                           isolation_words(first ? first->isolation : lab->options.isolation));
}

gboolean lab_create_emitted(Lab *lab, GError **error)
{
    g_autofree char *sql = g_strconcat(
        "CREATE TABLE IF NOT EXISTS emitted (session varchar(32) NOT NULL, value text) ",
        lab->engine->client->lockless_table, NULL);
    return connection_execute(lab->monitor.connection, sql, error);
}

void aside_clear(Aside *aside)
{
    g_clear_pointer(&aside->instruction, instruction_unref);
    g_clear_pointer(&aside->result, result_unref);
}

gboolean lab_open_sessions(Lab *lab, GError **error)
{
    session_disconnect(&lab->sessions[lab->options.sessions]);
    for (int i = 0; i < lab->options.sessions; i++)
        session_connect(&lab->sessions[i]);
    return check(lab, error);
}

gboolean lab_run_aside(Lab *lab, Instruction *const *instructions, guint count, int limit_seconds,
                       Aside *aside, GError **error)
{
    Session *own = &lab->sessions[lab->options.sessions];
    program_abandon(&own->program);
    for (guint i = 0; i < count; i++)
        lab_push(lab, own->index, instructions[i], ORIGIN_TIMELINE);

    lab->aside = aside;
    gint64 deadline = g_get_monotonic_time() + limit_seconds * G_TIME_SPAN_SECOND;
    gboolean pumped = TRUE;
    while (pumped && lab_is_busy(lab, own->index)) {
        aside->blocked = own->flight.known_to_wait;
        if (aside->blocked || (limit_seconds && g_get_monotonic_time() > deadline)) {
            session_disconnect(own);
            g_clear_pointer(&aside->result, result_unref);
            aside->result = result_new();
            result_set_error(aside->result, NULL, NULL,
                             aside->blocked ? "it has to wait for a session's lock"
                                            : "it did not end in time (see --timeout)");
            break;
        }
        pumped = lab_pump(lab, -1, -1, error) &&
                 (!lab->options.is_wanted || lab->options.is_wanted(lab->options.wanted_data) ||
                  fail(error, ERROR_INTERRUPTED, "the scene was left"));
    }
    SessionState state = lab_state(lab, own->index);
    aside->left_open = state == SESSION_IN_TRANSACTION;
    if (aside->left_open || state == SESSION_FAILED)
        session_disconnect(own);
    lab->aside = NULL;
    return pumped;
}
