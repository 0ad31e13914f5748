/* Panes: how rows are shared among them, and the lines that frame them. A pane's first row is its
 * title. */
#pragma once

#include "tui/terminal.h"

/* What is left under the title; with `padded`, less a column on each side. */
Rect layout_body(Rect pane, gboolean padded);

/* A rule with `title` at its left and `note`, if there is one, at its right. */
void layout_draw_title(Rect pane, const Line *title, const char *note, gboolean focused);
void layout_draw_named(Rect pane, const char *name, const char *note);

/* The line in the column to the left of a pane, with `corner` at its top. */
void layout_draw_divider(Rect pane, const char *corner);

/* One pane's claim on the rows of a stack. */
typedef struct {
    int least;
    int wanted;
    guint64 priority; /* the highest is served first */
    int rows;         /* the answer */
} Claim;

/* Gives each its least, then what it wants by priority, and spreads what is left. */
void layout_share(Claim *claims, int count, int rows);
