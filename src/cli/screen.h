/* For a command that opens the screen only at times. */
#pragma once

#include "cli/cli.h"
#include "model/snapshot.h"

/* Whether there is a terminal, and no JSON is asked for. */
gboolean screen_is_possible(const Invocation *invocation);

/* The report browser, which needs no server. */
ExitStatus screen_open_reports(const Invocation *invocation, GError **error);

/* Steps through the graph of a report. */
gboolean screen_walk(const Invocation *invocation, const Snapshot *snapshot, GError **error);
