/* A deadlock as a document to pass on. */
#pragma once

#include "report/cause.h"

typedef enum { EXPORT_MARKDOWN, EXPORT_DOT } ExportFormat;

/* Appends it to `out`. With `mask`, nothing is written but what mask_report() leaves. */
void export_report(GString *out, const Report *report, const GPtrArray *causes, ExportFormat format,
                   gboolean mask);
