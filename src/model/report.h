/* A deadlock that is kept: what the server said about it, its graph, and how it came about. */
#pragma once

#include "model/event.h"
#include "model/text.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef struct {
    gint64 id;   /* in the store */
    gint64 time; /* seconds since 1970 */
    Dialect dialect;
    char *source; /* the lesson in which it happened */
    Snapshot *snapshot;
    char *text;     /* the server's own words */
    char *timeline; /* a lesson that makes it happen again */
} Report;

/* From an EVENT_DEADLOCK. If the server wrote no report, the victim's error stands in for it. */
Report *report_from_event(const Event *event, Dialect dialect);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* One line: "A, B (victim) on parts_inventory". */
char *report_summary(const Report *report);

/* "2027-01-02 09:30:00" in local time. */
char *report_time(const Report *report);

/* How the report's text refers to each session: "A is process 4711; B is process 4712". */
char *report_legend(const Report *report);

/* The graph, the legend and the server's text. */
void report_draw(Text *text, const Report *report, int width);

/* The object that `reports --json` prints. */
json_t *report_to_json(const Report *report);
