/* Writes what happened in a Lab as a lesson that runs, and expects what was seen. */
#pragma once

#include "model/scenario.h"
#include "model/transcript.h"

/* `scenario` gives the settings and the set-up that the transcript started from, and
 * `isolation` the level that was asked for on top of them. */
char *recorder_write(const char *title, const Scenario *scenario, const Transcript *transcript,
                     Dialect dialect, Isolation isolation);
