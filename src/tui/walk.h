/* A report's own graph, one wait at a time, for a deadlock that no server would repeat. */
#pragma once

#include "tui/app.h"

/* The snapshot must outlive the view. Closing it leaves locklab. */
void walk_open(App *app, const Snapshot *snapshot);
