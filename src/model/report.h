/* A deadlock that is kept: what the server said about it, its graph, and how it came about. */
#pragma once

#include "model/event.h"
#include "model/text.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef enum {
    REPORT_POSTGRES = DIALECT_POSTGRES,
    REPORT_MYSQL = DIALECT_MYSQL,
    REPORT_MARIADB = DIALECT_MARIADB,
    REPORT_SQLSERVER = DIALECT_COUNT,
} ReportEngine;

typedef struct {
    gint64 id; /* in the store, or 0 */
    /* Seconds since 1970. For one that was read, it is its log's clock taken as UTC; 0 if none. */
    gint64 time;
    ReportEngine engine;
    char *source; /* the lesson in which it happened, or the file that it was read from */
    Snapshot *snapshot;
    char *text;     /* the server's own words */
    char *timeline; /* for one that happened in a Lab: a lesson that makes it happen again */
    char *identity; /* for one that was read: the same in every copy of it, and in no other's */
} Report;

const char *report_engine_name(ReportEngine engine); /* as it is stored */
const char *report_engine_title(ReportEngine engine);

/* With an empty snapshot. */
Report *report_new(ReportEngine engine);

/* From an EVENT_DEADLOCK. If the server wrote no report, the victim's error stands in for it. */
Report *report_from_event(const Event *event, Dialect dialect);
Report *report_copy(const Report *report);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

static inline gboolean report_is_live(const Report *report)
{
    return report->identity == NULL;
}

/* A live deadlock's snapshot has the bystanders too. */
gboolean report_has_member(const Report *report, int party);

/* The rules by which to cut its statements into tokens. */
Dialect report_dialect(const Report *report);

/* The bare names of the tables involved, each once. */
GPtrArray *report_tables(const Report *report);

/* One line: "A, B (victim) on parts_inventory". */
char *report_summary(const Report *report);

/* "2027-01-02 09:30:00" or NULL if it is not known. */
char *report_time(const Report *report);

/* How the report's text refers to each session: "A is process 4711; B is process 4712". */
char *report_legend(const Report *report);

/* The server's text under a heading, with the legend of a live one. */
void report_draw_original(Text *text, const Report *report, int width);

/* The object that --json prints, with a null pattern. */
json_t *report_to_json(const Report *report);
