/* Runs a program on a terminal of its own, so that only its own delay is measured. */
#pragma once

#include <glib.h>

typedef struct {
    GPid pid;
    int fd;
} Pty;

/* A shell command, at 160x48. */
Pty pty_start(const char *command);
void pty_stop(Pty pty);

/* Sends the keys, and returns the milliseconds until the output holds `awaited`. */
double pty_time(Pty pty, const char *keys, const char *awaited);

/* Sends the keys, and reads until the output has paused for that long. */
void pty_send(Pty pty, const char *keys, int quiet_ms);

/* Over all of the process's threads. */
double pty_cpu_seconds(Pty pty);
double pty_peak_megabytes(Pty pty);
