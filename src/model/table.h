/* Lays out a result's rows as text. */
#pragma once

#include "model/result.h"
#include "model/text.h"

/* A table if that fits in `width` and `vertical` is not asked for; else one field a line. */
void table_draw(Text *text, const Rows *rows, gboolean vertical, int width);
