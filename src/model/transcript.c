#include "model/transcript.h"

static void call_free(gpointer data)
{
    Call *call = data;
    instruction_unref(call->instruction);
    g_free(call->sql);
    g_free(call->code);
    g_clear_pointer(&call->result, result_unref);
    g_free(call);
}

Transcript *transcript_new(gboolean keeps_results)
{
    Transcript *transcript = g_new0(Transcript, 1);
    transcript->calls = g_ptr_array_new_with_free_func(call_free);
    transcript->keeps_results = keeps_results;
    return transcript;
}

void transcript_free(Transcript *transcript)
{
    g_ptr_array_unref(transcript->calls);
    g_free(transcript);
}

static Call *add_call(Transcript *transcript, const Event *event)
{
    Call *call = g_new0(Call, 1);
    call->session = event->session;
    call->origin = event->origin;
    call->instruction = instruction_ref(event->instruction);
    call->step = transcript->step;
    call->sent_at = transcript->clock;
    g_ptr_array_add(transcript->calls, call);
    return call;
}

static void end_call(const Transcript *transcript, Call *call, const Result *result)
{
    call->ended = TRUE;
    call->ended_at = transcript->clock;
    call->outcome = result->outcome;
    call->code = g_strdup(result->code);
    const Rows *rows = result_rows(result);
    call->cut_from = rows && rows->cut ? rows->total : 0;
    if (transcript->keeps_results)
        call->result = result_ref(result);
}

static void mark_deadlock(const Transcript *transcript)
{
    for (guint i = transcript->calls->len; i-- > 0;) {
        Call *call = transcript->calls->pdata[i];
        if (call->sql) {
            call->closed_deadlock = TRUE;
            return;
        }
    }
}

void transcript_add(Transcript *transcript, const Event *event)
{
    transcript->clock++;
    Call *call = event->session == NO_SESSION ? NULL : transcript->latest[event->session];
    switch (event->kind) {
    case EVENT_STEP:
        transcript->step = event->step + 1;
        break;
    case EVENT_SENT:
        call = transcript->latest[event->session] = add_call(transcript, event);
        call->sql = g_strdup(event->text);
        call->waited_for = transcript->condition_waited[event->session];
        transcript->condition_waited[event->session] = 0;
        break;
    case EVENT_COMMAND:
    case EVENT_SKIPPED:
        add_call(transcript, event)->skipped = event->kind == EVENT_SKIPPED;
        break;
    case EVENT_WAITING:
        if (call && !call->ended) {
            call->waited_for |= event->blockers;
            call->waited_at = call->waited_at ? call->waited_at : transcript->clock;
        } else if (event->session != NO_SESSION) {
            transcript->condition_waited[event->session] |= event->blockers;
        }
        break;
    case EVENT_FINISHED:
        if (call)
            end_call(transcript, call, event->result);
        break;
    case EVENT_DEADLOCK:
        mark_deadlock(transcript);
        break;
    default:
        break;
    }
}
