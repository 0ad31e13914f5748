/* Keys in the workbench, and what happens to the text that is typed at a prompt. */
#pragma once

#include "tui/workbench.h"

/* Runs statements and commands as if they had been typed in the focused session. */
void console_run(Workbench *bench, const char *script);
