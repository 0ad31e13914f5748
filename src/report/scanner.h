/* Finds the deadlock reports in a file of any size and any mix of formats, in bounded memory. */
#pragma once

#include "model/report.h"

enum { SCANNER_MAX_LINE = 8 << 20 };

/* The report is lent. Returning FALSE, with the error set, ends the scan. */
typedef gboolean (*ReportHandler)(Report *report, gpointer data, GError **error);

/* `path` is NULL for standard input. Gzip is undone on the way. */
gboolean scan_file(const char *path, ReportHandler handler, gpointer data, GError **error);

/* The same for text in memory, which messages call `name`. */
gboolean scan_text(const char *text, gsize length, const char *name, ReportHandler handler,
                   gpointer data, GError **error);
