/* Takes the customers' data out of a report, and leaves its structure. */
#pragma once

#include "model/report.h"

/* The statement on one line, without comments, and with a ? for each literal. */
char *mask_statement(const char *sql, ReportEngine engine);

/* A copy with masked statements and numbered stand-ins for keys, and with no source, original
 * text or timeline. */
Report *mask_report(const Report *report);
