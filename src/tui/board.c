#include "tui/board.h"

/* A drawn entry takes about three times its own size again. */
enum { MAX_LOG_BYTES = 3 << 20, MAX_MOMENTS = 300 };

static void entry_free(gpointer data)
{
    LogEntry *entry = data;
    event_unref(entry->event);
    g_clear_pointer(&entry->lines, g_ptr_array_unref);
    g_free(entry);
}

static void moment_clear(gpointer data)
{
    Moment *moment = data;
    g_clear_pointer(&moment->locks, snapshot_unref);
    g_clear_pointer(&moment->deadlock, event_unref);
}

Board *board_new(void)
{
    Board *board = g_new0(Board, 1);
    board->log = g_ptr_array_new_with_free_func(entry_free);
    board->transcripts = g_ptr_array_new_with_free_func((GDestroyNotify)transcript_free);
    board->past = g_array_new(FALSE, FALSE, sizeof(Moment));
    g_array_set_clear_func(board->past, moment_clear);
    return board;
}

void board_free(Board *board)
{
    moment_clear(&board->now);
    g_array_unref(board->past);
    g_ptr_array_unref(board->transcripts);
    g_ptr_array_unref(board->log);
    g_free(board);
}

void board_mark(Board *board)
{
    Moment copy = board->now;
    copy.locks = copy.locks ? snapshot_ref(copy.locks) : NULL;
    copy.deadlock = copy.deadlock ? event_ref(copy.deadlock) : NULL;
    if (board->past->len == MAX_MOMENTS)
        g_array_remove_index(board->past, 0);
    g_array_append_val(board->past, copy);
    board->now.shows_deadlock = FALSE;
    board->now.step_start = board->now.end;
}

void board_begin_scene(Board *board, guint scene)
{
    if (board->now.transcript)
        board_mark(board);
    moment_clear(&board->now);
    Transcript *transcript = transcript_new(FALSE);
    g_ptr_array_add(board->transcripts, transcript);
    guint64 end = board->now.end;
    board->now = (Moment){.scene = scene,
                          .scene_start = end,
                          .step_start = end,
                          .end = end,
                          .transcript = transcript};
}

LogEntry *board_entry(const Board *board, guint64 position)
{
    return position < board->dropped ? NULL : board->log->pdata[position - board->dropped];
}

static void trim_log(Board *board)
{
    if (board->bytes <= MAX_LOG_BYTES)
        return;
    guint count = 0;
    for (; board->bytes > MAX_LOG_BYTES * 3 / 4 && count + 1 < board->log->len; count++)
        board->bytes -= event_size(((LogEntry *)board->log->pdata[count])->event);
    g_ptr_array_remove_range(board->log, 0, count);
    board->dropped += count;
}

static LogEntry *log_event(Board *board, const Event *event)
{
    LogEntry *entry = g_new0(LogEntry, 1);
    entry->event = event_ref(event);
    g_ptr_array_add(board->log, entry);
    board->bytes += event_size(event);
    board->now.end++;
    if (event->session != NO_SESSION)
        board->now.sessions[event->session].active_at = board->now.end;
    trim_log(board);
    return entry;
}

static void add_session_event(Board *board, SessionView *view, const Event *event)
{
    if (event->kind == EVENT_STATE) {
        /* A wait is dated from its statement's start, when the state last changed. */
        if (event->state != SESSION_WAITING)
            view->since = event->time;
        view->state = event->state;
        view->blockers = event->blockers;
        view->server_id = event->server_id;
        return;
    }
    LogEntry *entry = log_event(board, event);
    if (event->kind == EVENT_SENT) {
        view->rolled_back = FALSE;
        view->was_in_transaction = view->state == SESSION_IN_TRANSACTION;
        view->waiting_since = 0;
    } else if (event->kind == EVENT_WAITING && !view->waiting_since) {
        view->waiting_since = view->since;
    } else if (event->kind == EVENT_FINISHED) {
        entry->waited = view->waiting_since ? event->time - view->waiting_since : 0;
        view->rolled_back = view->was_in_transaction && event->result->outcome != OUTCOME_OK;
    }
}

void board_add(Board *board, const Event *event)
{
    Moment *now = &board->now;
    Transcript *transcript = board->transcripts->pdata[board->transcripts->len - 1];
    transcript_add(transcript, event);
    now->clock = transcript->clock;
    switch (event->kind) {
    case EVENT_LOCKS:
        g_clear_pointer(&now->locks, snapshot_unref);
        now->locks = snapshot_ref(event->snapshot);
        break;
    case EVENT_DEADLOCK:
        g_clear_pointer(&now->deadlock, event_unref);
        now->deadlock = event_ref(event);
        now->shows_deadlock = TRUE;
        break;
    case EVENT_STEP:
        break;
    case EVENT_STEP_DONE:
        now->stepping = FALSE;
        now->steps_done = event->step + 1;
        break;
    case EVENT_RULE:
    case EVENT_FINDING:
        log_event(board, event);
        break;
    default:
        add_session_event(board, &now->sessions[event->session], event);
    }
}
