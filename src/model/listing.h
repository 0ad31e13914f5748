/* Stored reports as a list shows them, without their graphs and texts, and grouped by shape. */
#pragma once

#include "model/report.h"

typedef struct {
    gint64 id;
    gint64 time; /* as in Report */
    gboolean live;
    ReportEngine engine;
    char *summary;
    char *shape;
} ReportEntry;

void report_entry_free(gpointer entry);

/* As report_time(). */
char *report_entry_time(const ReportEntry *entry);

/* The entries are borrowed. */
typedef struct {
    const char *shape;
    GPtrArray *entries;
    const ReportEntry *earliest; /* of those with a time; both NULL if none has one */
    const ReportEntry *latest;
} ShapeGroup;

/* Returns ShapeGroups, the largest first. */
GPtrArray *listing_group(const GPtrArray *entries);

/* The shape's tables, statements and locks. */
void group_draw_shape(Text *text, const ShapeGroup *group, int width);

/* A bar for each period from its first deadlock to its last, in at most `rows` bars. */
void group_draw_plot(Text *text, const ShapeGroup *group, int width, int rows);
