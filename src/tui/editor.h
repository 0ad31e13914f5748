/* A session's line editor: several lines, history and the usual Emacs keys. */
#pragma once

#include "model/text.h"
#include "tui/input.h"

typedef struct {
    GString *text;
    gsize cursor;       /* a byte offset, always between characters */
    GPtrArray *history; /* oldest first */
    guint recalled;     /* the entry on show, or the history's length */
    char *draft;        /* what was there before the history was opened */
    char *killed;
} Editor;

Editor *editor_new(void);
void editor_free(Editor *editor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Editor, editor_free)

/* Returns FALSE for a key that is not the editor's. */
gboolean editor_handle(Editor *editor, const Input *input);
void editor_insert(Editor *editor, const char *text);
void editor_set(Editor *editor, const char *text);
void editor_remember(Editor *editor, const char *entry);

/* Adds the text around the cursor after `prompt`, and tells the cursor's line and column. */
void editor_draw(const Editor *editor, Text *text, const Line *prompt, int width, int *cursor_line,
                 int *cursor_column);
