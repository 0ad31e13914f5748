/* The server settings that a lesson may change. Lessons come from other people, so the list is
 * closed and each value has a checked form. */
#pragma once

#include "model/scenario.h"

/* Checks a "name = value" line. If the engine has that setting, gives it to the scenario. */
gboolean setting_parse(const char *line, Dialect dialect, Scenario *scenario, GError **error);
