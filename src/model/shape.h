/* What the repeats of one deadlock have in common. */
#pragma once

#include "model/report.h"

/* Text that is equal for equal shapes: a line with the engine and the tables, then for each
 * member its masked statement and, indented, the lock that it wants. */
char *report_shape(const Report *report);
