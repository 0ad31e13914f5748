/* The files that the user asks for: saved lessons and exports. */
#pragma once

#include <sys/types.h>

/* Returns 0 or an errno. It never replaces a file, and leaves no half-written one. */
int write_new_file(const char *path, const char *text, mode_t mode);
