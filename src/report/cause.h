/* The likely cause of a deadlock. Causes are entries in data/causes.ini; this tests their
 * conditions against a report. */
#pragma once

#include "model/report.h"

typedef struct {
    char *name;
    char *title;
    char *why;
    char *fix;
    GStrv lessons; /* best first */
    GStrv conditions;
    GRegex *any_statement;   /* or NULL */
    GRegex *every_statement; /* or NULL */
} Cause;

/* Returns Causes, in the order in which they are tried. */
GPtrArray *causes_load(const char *data_folder, GError **error);

/* NULL if the report shows too little. */
const Cause *causes_match(const GPtrArray *causes, const Report *report);
