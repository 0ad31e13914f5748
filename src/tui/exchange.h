/* How a session's events read in its pane. */
#pragma once

#include "tui/board.h"

/* Fills the entry's lines, unless it has them for this width. */
void exchange_draw(LogEntry *entry, int width);

/* Adds a statement after a prompt, with its further lines indented to match. */
void exchange_add_statement(Text *text, const Line *prompt, Style style, const char *statement,
                            int width);

Line *exchange_prompt(int session);
