/* Finds an engine's server programs on this machine. */
#pragma once

#include "engine/engine.h"

/* The folder that has them: `bindir` if that is given, else one on PATH or in a usual place.
 * The error says how to install the engine. */
char *locate_engine(const Engine *engine, const char *bindir, GError **error);

/* Such as "15.4", from the program itself. NULL if it does not run. */
char *locate_version(const Engine *engine, const char *bindir);

/* For an Engine's lives_in(). */
gboolean locate_has_program(const char *bindir, const char *name);
