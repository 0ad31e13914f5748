/* Builds, from a report alone, scenarios that might make its deadlock happen again, and judges
 * what a server then did. A report leaves much open, so there is one scenario for each Guess. */
#pragma once

#include "model/report.h"
#include "model/scenario.h"

typedef enum {
    TWEAK_NONE,
    TWEAK_SHARED, /* held locks whose mode the report does not give were shared */
    TWEAK_SPREAD, /* of the rows that a statement names, each member waits for a different one */
    TWEAK_UNIQUE, /* a secondary index is unique if it seemed not to be, and the other way round */
    TWEAK_COUNT,
} Tweak;

typedef struct {
    gboolean stand_ins; /* made-up statements that ask for the same locks */
    Tweak tweak;
    SessionSet holds; /* the members whose wanted lock an earlier statement of its blocker took */
    int order[MAX_SESSIONS]; /* in which the members send their last statements */
} Guess;

/* The comment of each step's statement is one of these. */
extern const char REPLAY_INFERRED[];
extern const char REPLAY_REPORTED[];
extern const char REPLAY_STAND_IN[];

/* Guesses, likeliest first. Empty if the report has no cycle to replay. */
GArray *replay_guesses(const Report *report);

/* Session n is member n of the report's cycle. The set-up of `schema` creates the real
 * tables; it may be NULL. Returns NULL if the guess makes no sense for this report. */
Scenario *replay_scenario(const Report *report, const Guess *guess, Dialect dialect,
                          const Scenario *schema);

/* Whether the live deadlock has the report's cycle, tables and lock modes. */
gboolean replay_is_same(const Report *report, const Snapshot *live);
