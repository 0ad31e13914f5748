/* A box over the screen with a list to pick from, by arrow keys, a click or each item's key. */
#pragma once

#include "tui/app.h"

typedef struct Chooser Chooser;

/* Called after the box has closed, with the item's place in the list. */
typedef void (*ChoiceHandler)(App *app, guint choice, gpointer data);

/* `free_data` may be NULL. */
Chooser *chooser_open(App *app, const char *title, ChoiceHandler handler, gpointer data,
                      GDestroyNotify free_data);

/* Adds an item, and returns its label to be filled. `key` is 0 for none. */
Line *chooser_add(Chooser *chooser, gunichar key);

/* For any list: where a key or the wheel moves the selection or the first line shown. */
int list_move(int position, int last, int page, const Input *input);
