/* A long text on the whole screen, such as a report. */
#pragma once

#include "tui/app.h"

/* The width to lay out drawings for. Longer lines are wrapped as the terminal needs. */
int pager_width(void);

/* Takes the text. */
void pager_open(App *app, const char *title, Text *text);

/* "lines 1-22 of 80", or NULL if they all fit. */
char *pager_place(int first, int height, int count);

/* Adds the explanation, with its likely cause and a lesson on that. */
void pager_explain(const App *app, Text *text, const Report *report, int width);

/* The explanation, and the original under it. */
void pager_open_report(App *app, const Report *report);
