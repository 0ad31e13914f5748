/* What locklab remembers in its configuration file: the engine last used on screen. It is kept
 * apart from the store so that `run` works whatever state that is in. */
#pragma once

#include "model/dialect.h"

gboolean preferences_read_engine(Dialect *dialect);

/* Does nothing if the file cannot be written. */
void preferences_save_engine(Dialect dialect);
