/* What the scanner needs of each kind of report, and the helpers that their parsers share. */
#pragma once

#include "model/report.h"

/* No server prints a longer cycle. */
enum { MAX_MEMBERS = 250 };

typedef struct {
    Report *report; /* NULL if there is none; the scanner adds its text and source */
    gsize start;
    gsize end;
    gboolean may_go_on; /* more text could change what was found */
} Finding;

void finding_clear(Finding *finding);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Finding, finding_clear)

typedef struct {
    const char *word; /* in every such report, however it is wrapped */
    int lines_before; /* how many lines above that word may belong to the report */
    gsize usual_size; /* how much after it to try first */
    /* A quick look at the raw bytes around a hit, to spare most of them the parser. */
    gboolean (*is_likely)(const char *all, const char *hit);
    /* Finds the first report from `from` on. It fails only for text that must be refused. */
    gboolean (*parse)(const char *text, gsize from, Finding *finding, GError **error);
} Format;

extern const Format POSTGRES_FORMAT;
extern const Format INNODB_FORMAT;
extern const Format SQLSERVER_FORMAT;

/* Compiles a pattern once, for good. */
const GRegex *format_regex(GRegex **slot, const char *pattern);

/* Where the pattern first matches, or NULL. */
const char *format_search(GRegex **slot, const char *pattern, const char *start, const char *end);

/* The first time in the text, as a log or InnoDB writes it; 0 if there is none. */
gint64 format_find_time(const char *start, const char *end);

/* Where a date and time first stand in the text, or its end. */
const char *format_find_timestamp(const char *start, const char *end);

const char *format_line_start(const char *text, const char *at);

/* What follows `prefix` on this line, where any number stands for any other. NULL if the line
 * does not start with it. */
const char *format_skip_prefix(const char *line, const char *prefix, gsize prefix_length);

/* A statement without the prefix of its further lines, and without blank lines. NULL if empty. */
char *format_statement(const char *start, const char *end, const char *prefix, gsize prefix_length);
