/* Folds a Lab's events into one record for each statement or command, in the order sent. */
#pragma once

#include "model/event.h"

typedef struct {
    int session;
    Origin origin;
    Instruction *instruction;
    char *sql; /* as sent; NULL for a command, and for a statement that was skipped */
    gboolean skipped;
    guint step; /* the step that began last before it, counted from 1; 0 if none had */
    SessionSet waited_for;
    gboolean ended;
    Outcome outcome;
    char *code;
    guint64 cut_from;         /* how many rows there were, if not all were kept; else 0 */
    Result *result;           /* once ended, if the transcript keeps results */
    gboolean closed_deadlock; /* it was the last statement sent before a deadlock */
    /* Readings of the transcript's clock; 0 until the thing has happened. */
    guint sent_at;
    guint waited_at;
    guint ended_at;
} Call;

typedef struct {
    GPtrArray *calls; /* Call */
    guint clock;      /* how many events it has seen */
    guint step;
    gboolean keeps_results;
    Call *latest[MAX_SESSIONS];                /* each session's last statement that was sent */
    SessionSet condition_waited[MAX_SESSIONS]; /* counts as a wait of the next statement */
} Transcript;

Transcript *transcript_new(gboolean keeps_results);
void transcript_free(Transcript *transcript);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transcript, transcript_free)

void transcript_add(Transcript *transcript, const Event *event);
