/* One list of everything that can be done in the workbench. It feeds the keys, the typed
 * commands and the Ctrl-X menu. */
#pragma once

#include "tui/workbench.h"

/* Each returns FALSE if there is no such action. */
gboolean actions_run_key(Workbench *bench, const Input *input);
gboolean actions_run_typed(Workbench *bench, const char *name, const char *argument);
