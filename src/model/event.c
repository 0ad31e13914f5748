#include "model/event.h"

#include <string.h>

Event *event_new(EventKind kind, int session)
{
    Event *event = g_atomic_rc_box_new0(Event);
    event->kind = kind;
    event->session = session;
    event->time = g_get_monotonic_time();
    return event;
}

Event *event_ref(const Event *event)
{
    return g_atomic_rc_box_acquire((Event *)event);
}

static void event_clear(gpointer data)
{
    Event *event = data;
    g_free(event->text);
    g_clear_pointer(&event->instruction, instruction_unref);
    g_clear_pointer(&event->result, result_unref);
    g_clear_pointer(&event->snapshot, snapshot_unref);
}

void event_unref(Event *event)
{
    g_atomic_rc_box_release_full(event, event_clear);
}

gsize event_size(const Event *event)
{
    gsize size = 2 * sizeof *event + (event->text ? strlen(event->text) : 0);
    if (event->result)
        size += 256 + event->result->bytes;
    if (event->snapshot)
        size += 1024 + 2 * sizeof(Lock) * event->snapshot->locks->len;
    return size;
}
