/* For a command that opens the screen only at times. */
#pragma once

#include "cli/cli.h"

/* Whether there is a terminal, and no JSON is asked for. */
gboolean screen_is_possible(const Invocation *invocation);

/* The report browser, which needs no server. */
ExitStatus screen_open_reports(const Invocation *invocation, GError **error);
