#include "lab/stress.h"

#include "engine/interrupt.h"
#include "lab/inspection.h"
#include "lab/stage.h"
#include "model/error.h"

#include <sys/eventfd.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    LOOK_US = 2 * LANE_TICK_US,
    OWN_CONNECTIONS = 10, /* besides the clients', with those that a server keeps for its admin */
    MOST_THREADS = 3,
};

typedef struct {
    const StressOptions *options;
    GMutex *lock;
    Score *score;
    gint requests_taken;
    gint64 began;
    Stopper *stopper;
    int finished; /* an eventfd that counts the threads that are done */
} Run;

/* A thread, and the clients that it polls for. */
typedef struct {
    Run *run;
    Workload workload;
    GPtrArray *clients;
    GThread *thread;
    GError *error;
    gint64 next_look;
    Doing doing[LOAD_MAX_CLIENTS]; /* only with lanes, when this thread has all the clients */
} Pool;

static void log_attempt(const Run *run, const AttemptEnd *attempt)
{
    const double millisecond = G_TIME_SPAN_MILLISECOND;
    gboolean retried = !attempt->committed && attempt->decision.retry != RETRY_NOT;
    json_t *object =
        json_pack("{s:i, s:i, s:s, s:I, s:f, s:f, s:s, s:s?, s:b, s:f}", "request",
                  attempt->request, "client", attempt->client + 1, "session",
                  scenario_session_name(run->options->scenario, attempt->session), "attempt",
                  (json_int_t)attempt->number, "start_ms",
                  (double)(attempt->began - run->began) / millisecond, "ms",
                  (double)(attempt->ended - attempt->began) / millisecond, "outcome",
                  attempt->committed ? "committed" : failure_name(attempt->failure), "code",
                  attempt->result ? attempt->result->code : NULL, "retried", retried, "pause_ms",
                  retried ? (double)attempt->decision.pause / millisecond : 0.0);
    json_dumpf(object, run->options->log, JSON_REAL_PRECISION(10));
    fputc('\n', run->options->log);
    json_decref(object);
}

static void on_attempt(const AttemptEnd *attempt, gpointer data)
{
    const Pool *pool = data;
    const Run *run = pool->run;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(run->lock);
    if (!attempt->committed)
        run->score->failures[attempt->failure]++;
    if (attempt->committed || attempt->first_code)
        score_add_request(run->score, attempt->number, attempt->ended - attempt->request_began,
                          attempt->first_code, attempt->first_words);
    run->score->elapsed = MAX(run->score->elapsed, attempt->ended - run->began);
    if (run->options->log)
        log_attempt(run, attempt);
    Lanes *lanes = run->options->lanes;
    if (lanes)
        lanes_count(lanes, attempt->committed);
    if (lanes && !attempt->committed)
        lanes_note(lanes, attempt->client, attempt->first_code ? DOING_GAVE_UP : DOING_FAILED);
}

/* Asks the server which clients wait for a lock. */
static void look(Pool *pool)
{
    Connection *connections[LOAD_MAX_CLIENTS];
    g_autoptr(Snapshot) snapshot = snapshot_new();
    for (guint i = 0; i < pool->clients->len; i++) {
        connections[i] = client_connection(pool->clients->pdata[i]);
        snapshot_add_party(snapshot, connections[i] ? connections[i]->id : 0, NULL);
    }
    Monitor monitor = {.connection = pool->workload.outside,
                       .sessions = connections,
                       .session_count = (int)pool->clients->len,
                       .in_passing = TRUE};
    gint64 began = g_get_monotonic_time();
    server_engine(pool->workload.server)->observe(&monitor, snapshot, FALSE, NULL);
    for (guint i = 0; i < snapshot->waits->len; i++)
        pool->doing[g_array_index(snapshot->waits, Wait, i).waiter] = DOING_WAITING;
    /* No client is served meanwhile, so looks take a tenth of the time at most. */
    gint64 now = g_get_monotonic_time();
    pool->next_look = now + MAX(LOOK_US, 10 * (now - began));
}

static void paint(Pool *pool, const struct pollfd *fds)
{
    for (guint i = 0; i < pool->clients->len; i++) {
        Doing doing = client_doing(pool->clients->pdata[i]);
        if (pool->doing[i] != DOING_WAITING || doing != DOING_RUNNING || fds[i].revents)
            pool->doing[i] = doing;
    }
    if (g_get_monotonic_time() >= pool->next_look)
        look(pool);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(pool->run->lock);
    for (guint i = 0; i < pool->clients->len; i++)
        lanes_note(pool->run->options->lanes, (int)i, pool->doing[i]);
}

/* Returns FALSE when no client has anything left to do. */
static gboolean wait_for_clients(Pool *pool, struct pollfd *fds)
{
    Lanes *lanes = pool->run->options->lanes;
    gint64 alarm = lanes ? pool->next_look : NO_DEADLINE;
    gboolean any = FALSE;
    for (guint i = 0; i < pool->clients->len; i++) {
        const Client *client = pool->clients->pdata[i];
        const Connection *connection = client_connection(client);
        fds[i] = (struct pollfd){
            connection && connection->busy ? connection->ops->fd(connection) : -1, POLLIN, 0};
        any |= client_doing(client) != DOING_NOTHING;
        if (client_alarm(client) || client_can_go_on(client))
            alarm = MIN(alarm, client_alarm(client));
    }
    if (!any)
        return FALSE;
    interrupt_poll(fds, (int)pool->clients->len, alarm);
    if (lanes) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(pool->run->lock);
        lanes_advance(lanes, g_get_monotonic_time() - pool->run->began, pool->doing);
    }
    return TRUE;
}

static gpointer serve(gpointer data)
{
    Pool *pool = data;
    interrupt_adopt(pool->run->stopper);
    g_autofree struct pollfd *fds = g_new(struct pollfd, pool->clients->len + INTERRUPT_FDS);
    while (!pool->error && wait_for_clients(pool, fds) && interrupt_check(NULL)) {
        gint64 now = g_get_monotonic_time();
        for (guint i = 0; i < pool->clients->len && !pool->error; i++) {
            Client *client = pool->clients->pdata[i];
            gint64 alarm = client_alarm(client);
            gboolean due = fds[i].revents || (alarm && alarm <= now) || client_can_go_on(client);
            if (due && client_work(client, fds[i].revents != 0, &pool->error) &&
                client_can_go_on(client))
                client_work(client, FALSE, &pool->error);
        }
        if (pool->run->options->lanes)
            paint(pool, fds);
    }
    if (pool->error)
        stopper_raise(pool->run->stopper);
    eventfd_write(pool->run->finished, 1);
    return NULL;
}

static void pool_free(gpointer data)
{
    Pool *pool = data;
    g_ptr_array_unref(pool->clients);
    g_clear_pointer(&pool->workload.outside, connection_close);
    for (int i = 0; i < pool->workload.script_count; i++)
        g_ptr_array_unref(pool->workload.scripts[i]);
    g_clear_error(&pool->error);
    g_free(pool);
}

static Pool *pool_new(Run *run, Server *server)
{
    const StressOptions *options = run->options;
    const Scenario *scenario = options->scenario;
    Pool *pool = g_new0(Pool, 1);
    pool->run = run;
    pool->clients = g_ptr_array_new_with_free_func((GDestroyNotify)client_free);
    pool->workload =
        (Workload){.server = server,
                   .load = &options->load,
                   .isolation = options->isolation ? options->isolation : scenario->isolation,
                   .limit_seconds = options->limit_seconds,
                   .requests_taken = &run->requests_taken,
                   .on_attempt = on_attempt,
                   .data = pool};
    for (int session = 0; session < scenario->sessions; session++) {
        g_autoptr(GPtrArray) script = scenario_script(scenario, session, PART_OPENING);
        g_ptr_array_extend_and_steal(script, scenario_script(scenario, session, PART_BODY));
        g_ptr_array_extend_and_steal(script, scenario_script(scenario, session, PART_CLOSING));
        if (!script->len)
            continue;
        pool->workload.sessions[pool->workload.script_count] = session;
        pool->workload.scripts[pool->workload.script_count++] = g_steal_pointer(&script);
    }
    return pool;
}

static gboolean check_room(Connection *connection, int clients, GError **error)
{
    g_autoptr(Result) result = connection_query(connection, connection->ops->room_sql, error);
    gint64 room = result ? rows_integer(result_rows(result), 0, 0) - OWN_CONNECTIONS : 0;
    return result && (clients <= room ||
                      fail(error, ERROR_INPUT,
                           "--clients %d is more than this server's max_connections allows; the "
                           "most is %" G_GINT64_FORMAT,
                           clients, MAX(room, 0)));
}

static gboolean open_pools(Run *run, Server *server, GPtrArray *pools, GError **error)
{
    const StressOptions *options = run->options;
    int cores = options->jobs ? options->jobs : (int)g_get_num_processors();
    int threads = options->lanes ? 1 : MIN(MIN(cores, MOST_THREADS), options->load.clients);
    for (int i = 0; i < threads; i++) {
        Pool *pool = pool_new(run, server);
        g_ptr_array_add(pools, pool);
        if (!pool->workload.script_count)
            return fail(error, ERROR_INPUT, "%s:1: no session has a script to run",
                        options->scenario->origin);
        pool->workload.outside = server_connect(server, (Login){.role = ROLE_KEEPER}, error);
        if (!pool->workload.outside ||
            (i == 0 && !check_room(pool->workload.outside, options->load.clients, error)))
            return FALSE;
    }
    for (int number = 0; number < options->load.clients; number++) {
        Pool *pool = pools->pdata[(guint)number % pools->len];
        Client *client = client_new(&pool->workload, number, error);
        if (!client && number > 0 && (*error)->code == ERROR_SERVER) {
            (*error)->code = ERROR_INPUT;
            g_prefix_error(error, "the server took only %d of --clients %d: ", number,
                           options->load.clients);
        }
        if (!client)
            return FALSE;
        g_ptr_array_add(pool->clients, client);
    }
    return TRUE;
}

/* Meanwhile, this thread checks the invariants that must always hold. */
static gboolean run_pools(Run *run, const GPtrArray *pools, const Inspection *inspection,
                          GError **error)
{
    run->began = g_get_monotonic_time();
    for (guint i = 0; i < pools->len; i++)
        ((Pool *)pools->pdata[i])->thread = g_thread_new("clients", serve, pools->pdata[i]);
    gboolean fine = TRUE;
    for (eventfd_t done = 0, count; fine && done < pools->len; done += count) {
        count = 0;
        fine = interrupt_wait(run->finished, TICK_MS, error) &&
               (eventfd_read(run->finished, &count) == 0 ||
                inspection_check_rules(inspection, FALSE, error));
        if (run->options->tick)
            run->options->tick(run->options->tick_data);
    }
    stopper_raise(run->stopper);
    for (guint i = 0; i < pools->len; i++) {
        Pool *pool = pools->pdata[i];
        g_thread_join(pool->thread);
        if (pool->error && fine)
            g_propagate_error(error, g_steal_pointer(&pool->error));
        fine &= !*error;
    }
    return fine;
}

static Stage *open_stage(Server *server, const StressOptions *options, Scenario *scenario,
                         GError **error)
{
    const Engine *engine = server_engine(server);
    g_ptr_array_extend(scenario->settings, options->scenario->settings, NULL, NULL);
    for (const char *const *setting = engine->deadlock_logging; options->logs_deadlocks && *setting;
         setting++)
        g_ptr_array_add(scenario->settings, (char *)*setting);
    LabOptions lab = {.scenario = scenario, .pace = PACE_STEPPED};
    return stage_new(server, &lab, options->limit_seconds, FALSE, error);
}

gboolean stress_run(Server *server, const StressOptions *options, Score *score, GError **error)
{
    static GMutex own_lock;
    g_autoptr(GPtrArray) settings = g_ptr_array_new();
    Scenario scenario = *options->scenario;
    scenario.settings = settings;
    g_autoptr(Stage) stage = open_stage(server, options, &scenario, error);
    if (!stage)
        return FALSE;
    Run run = {.options = options,
               .lock = options->lock ? options->lock : &own_lock,
               .score = score,
               .stopper = stopper_new(),
               .finished = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    g_autoptr(Schedule) found = schedule_new();
    Inspection inspection = {stage_lab(stage), &scenario, options->limit_seconds, found};
    GPtrArray *pools = g_ptr_array_new_with_free_func(pool_free);
    g_autoptr(GError) cause = NULL;
    gboolean complete =
        open_pools(&run, server, pools, &cause) && run_pools(&run, pools, &inspection, &cause);

    interrupt_put_off(TRUE);
    g_ptr_array_unref(pools);
    if (complete || cause->code == ERROR_INTERRUPTED)
        inspection_conclude(&inspection, complete ? &cause : NULL);
    interrupt_put_off(FALSE);
    stopper_free(run.stopper);
    close(run.finished);
    if (!cause && found->marks & MARK_GAVE_UP)
        fail(&cause, ERROR_INPUT, "%s:1: %s", scenario.origin,
             schedule_reason(found, MARK_GAVE_UP));

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(run.lock);
    score->complete = complete;
    score->violations = found->broken->len;
    if (score->violations)
        string_copy_whole(score->violation, schedule_reason(found, MARK_VIOLATION),
                          sizeof score->violation);
    if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    return !*error;
}
