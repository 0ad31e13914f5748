/* Asks for one line of text at the bottom of the screen. */
#pragma once

#include "tui/app.h"

/* Called after the prompt has closed, unless it was cancelled. */
typedef void (*AnswerHandler)(const char *answer, gpointer data);

void prompt_open(App *app, const char *question, const char *suggestion, AnswerHandler handler,
                 gpointer data);

/* For a path typed on screen, which no shell has seen. */
char *expand_home(const char *path);
