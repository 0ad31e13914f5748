/* Tries a report's replays on a live server, until one gives the same deadlock. */
#pragma once

#include "engine/server.h"
#include "model/report.h"
#include "model/scenario.h"

typedef enum { VERDICT_NONE, VERDICT_SIMILAR, VERDICT_SAME } Verdict;

/* The best attempt. All but the verdict is NULL if there was no deadlock. */
typedef struct {
    Verdict verdict;
    gboolean stand_ins;
    Report *live;    /* its timeline is the attempt as a lesson */
    GPtrArray *sent; /* Event: each EVENT_SENT */
} Attempt;

void attempt_clear(Attempt *attempt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

/* `schema` is as for replay_scenario(). */
gboolean replay_search(Server *server, const Report *report, const Scenario *schema, Attempt *best,
                       GError **error);
