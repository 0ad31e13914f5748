/* Turns the locks of an InnoDB report into a graph. A report has no table definitions, so keys
 * are decoded by what their bytes look like. */
#pragma once

#include "model/innodb_text.h"

/* Party n of the snapshot is transaction n of the text. `whole` says that none is missing. */
void innodb_report_add_locks(Snapshot *snapshot, const InnodbText *text, gboolean whole);
