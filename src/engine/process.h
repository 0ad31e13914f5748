/* Child processes that die with the thread that started them, and never run as root. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* The account that servers run under: locklab's own, or "nobody" when locklab is root. */
typedef struct {
    uid_t uid;
    gid_t gid;
} Account;

Account process_server_account(void);

/* Whether that account can get to `path`. */
gboolean process_can_reach(const char *path);

/* Starts a server program in `folder`, with its output added to the file `log`. It gets
 * `death_signal` when the calling thread ends, even by kill -9. Returns 0 on failure. */
GPid process_start(GStrv command, const char *folder, const char *log, int death_signal,
                   GError **error);

/* Reaps it if it has ended, and sets *pid to 0. `succeeded` may be NULL. */
gboolean process_has_ended(GPid *pid, gboolean *succeeded);

void process_stop(GPid *pid, int signal_number);

/* Runs a file tool such as cp to its end, under locklab's own account. */
gboolean process_run_tool(const char *const *command, GError **error);
