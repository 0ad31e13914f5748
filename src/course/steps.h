/* Turns a session's block into steps: one for each statement, with the commands around it. */
#pragma once

#include "course/fence.h"

/* Adds the block's steps to the scenario. Those that `expect` speaks of get the number `claim`
 * in their Step; returns them. */
GPtrArray *steps_add_block(Scenario *scenario, const Fence *fence, const GPtrArray *instructions,
                           int claim);

/* Gives a step what its block's info string expects. */
void steps_set_expectation(Step *step, const Fence *fence);

/* Checks that branches nest, and that \retry has a limit. Sets *line to a mistake's. */
gboolean steps_check_scripts(const Scenario *scenario, int *line, GError **error);
