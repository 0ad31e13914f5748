/* What the browser's files share. */
#pragma once

#include "report/export.h"
#include "tui/browser.h"

enum { BROWSER_PANES = 2 };

typedef struct {
    Text *text; /* NULL until it is drawn for this selection and size */
    int first;
    Rect body; /* as last drawn; empty while it is hidden */
} BrowserPane;

typedef struct {
    View view;
    char *search;             /* empty for none */
    GPtrArray *entries;       /* the ReportEntries that match it, last stored first */
    GPtrArray *groups;        /* their ShapeGroups */
    gboolean grouped;         /* the list is of shapes */
    const ShapeGroup *opened; /* or of this one's reports, or with NULL of all */
    int selected;
    int first;
    Rect list;        /* as last drawn */
    gboolean reading; /* the panes have the whole screen */
    BrowserPane panes[BROWSER_PANES];
    int focus;
    ExportFormat format; /* of the export that is being asked about */
    gboolean mask;
} Browser;

/* ShapeGroups or ReportEntries, as the list shows them. */
const GPtrArray *browser_rows(const Browser *browser);

/* Both are NULL unless the selected row is of that kind. */
const ReportEntry *browser_entry(const Browser *browser);
const ShapeGroup *browser_group(const Browser *browser);

void browser_select(Browser *browser, int row);

/* Reads the list again, and stays in the opened shape if it is still there. */
void browser_reload(Browser *browser);

/* Leaves any search or shape, and selects the report that was stored last. */
void browser_show_latest(Browser *browser);

void browser_draw(View *view, Rect area);

void browser_import_text(Browser *browser, const char *text);
void browser_ask_import(Browser *browser);
void browser_ask_export(Browser *browser);
void browser_ask_delete(Browser *browser);
