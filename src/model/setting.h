/* The server settings that a lesson may change. Lessons come from other people, so the list is
 * closed and each value has a checked form. */
#pragma once

#include "model/dialect.h"

/* Checks a "name = value" line. If the engine has that setting, adds "name=value" to `settings`. */
gboolean setting_parse(const char *line, Dialect dialect, GPtrArray *settings, GError **error);
