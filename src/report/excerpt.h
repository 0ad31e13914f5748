/* Undoes what happens to a report on its way: colours, odd spaces, escapes, and the JSON or CSV
 * of a structured log. Line prefixes stay; each parser knows where its own lines start. */
#pragma once

#include <glib.h>

typedef struct {
    GString *text;   /* plain UTF-8 with plain newlines */
    GArray *records; /* where each raw line or CSV record ends, in `text` and in the raw bytes */
} Excerpt;

/* `word` is one that the report has, which tells the wrapping from the wrapped. */
Excerpt excerpt_new(const char *raw, gsize length, const char *word);
void excerpt_clear(Excerpt *excerpt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Excerpt, excerpt_clear)

/* The bounds of the raw record in which a stretch of the text starts, or ends. */
gsize excerpt_raw_start(const Excerpt *excerpt, gsize start);
gsize excerpt_raw_end(const Excerpt *excerpt, gsize end);

/* Whether `word` comes again after `end`, in the same raw record. */
gboolean excerpt_has_more_on_line(const Excerpt *excerpt, gsize end, const char *word);
