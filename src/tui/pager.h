/* A long text on the whole screen, and the stored reports that are read in it. */
#pragma once

#include "tui/app.h"

/* The width to lay out drawings for. Longer lines are wrapped as the terminal needs. */
int pager_width(void);

/* Takes the text. */
void pager_open(App *app, const char *title, Text *text);

void pager_open_report(App *app, const Report *report);

/* Lists the stored reports to pick one. */
void pager_choose_report(App *app);
