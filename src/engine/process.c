#include "engine/process.h"

#include "model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534, STOP_GRACE_MS = 2000 };

typedef struct {
    Account account;
    int death_signal;
    pid_t parent;
} ChildSetup;

Account process_server_account(void)
{
    if (geteuid() != 0)
        return (Account){geteuid(), getegid()};
    struct passwd entry;
    struct passwd *found = NULL;
    char strings[1024];
    getpwnam_r("nobody", &entry, strings, sizeof strings, &found);
    return found ? (Account){found->pw_uid, found->pw_gid} : (Account){NOBODY, NOBODY};
}

gboolean process_can_reach(const char *path)
{
    Account account = process_server_account();
    g_autofree char *at = realpath(path, NULL);
    while (at && account.uid != geteuid() && !g_str_equal(at, "/")) {
        struct stat status;
        if (stat(at, &status) != 0 || !(status.st_uid == account.uid || status.st_mode & S_IXOTH))
            return FALSE;
        char *parent = g_path_get_dirname(at);
        g_free(at);
        at = parent;
    }
    return at != NULL;
}

static void prepare_child(gpointer data)
{
    const ChildSetup *setup = data;
    /* Its own session keeps the terminal's Ctrl-C and Ctrl-Z away from it. */
    setsid();
    if (setup->account.uid != geteuid() &&
        (setgroups(0, NULL) || setgid(setup->account.gid) || setuid(setup->account.uid)))
        _exit(126);
    /* After setuid, which would clear it. The parent may have died before this line. */
    prctl(PR_SET_PDEATHSIG, setup->death_signal);
    if (getppid() != setup->parent)
        _exit(126);
}

/* A server gets none of the user's PG* and MYSQL* variables, and none of their secrets. */
static GStrv server_environment(const char *folder)
{
    static const char *const passed_on[] = {"PATH", "LD_LIBRARY_PATH", "TZ"};
    GStrv environment = g_environ_setenv(NULL, "LC_ALL", "C", TRUE);
    environment = g_environ_setenv(environment, "HOME", folder, TRUE);
    environment = g_environ_setenv(environment, "TMPDIR", folder, TRUE);
    for (gsize i = 0; i < G_N_ELEMENTS(passed_on); i++)
        if (g_getenv(passed_on[i]))
            environment = g_environ_setenv(environment, passed_on[i], g_getenv(passed_on[i]), TRUE);
    return environment;
}

GPid process_start(GStrv command, const char *folder, const char *log, int death_signal,
                   GError **error)
{
    ChildSetup setup = {process_server_account(), death_signal, getpid()};
    int output = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
    g_auto(GStrv) environment = server_environment(folder);
    g_autoptr(GError) cause = NULL;
    GPid pid = 0;
    if (output < 0 || fchown(output, setup.account.uid, (gid_t)-1) != 0)
        fail(error, ERROR_SERVER, "cannot write %s: %s", log, g_strerror(errno));
    else if (!g_spawn_async_with_fds(folder, command, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                     prepare_child, &setup, &pid, -1, output, output, &cause))
        fail(error, ERROR_SERVER, "%s", cause->message);
    if (output >= 0)
        close(output);
    return pid;
}

gboolean process_has_ended(GPid *pid, gboolean *succeeded)
{
    int status = 1;
    if (*pid && waitpid(*pid, &status, WNOHANG) == 0)
        return FALSE;
    *pid = 0;
    if (succeeded)
        *succeeded = status == 0;
    return TRUE;
}

void process_stop(GPid *pid, int signal_number)
{
    /* The whole group, because an installer may be a script with children. */
    for (int waited = 0; !process_has_ended(pid, NULL); waited++) {
        if (waited == 0 || waited == STOP_GRACE_MS)
            kill(-*pid, waited ? SIGKILL : signal_number);
        g_usleep(G_TIME_SPAN_MILLISECOND);
    }
}

gboolean process_run_tool(const char *const *command, GError **error)
{
    ChildSetup setup = {{geteuid(), getegid()}, SIGKILL, getpid()};
    g_autofree char *complaint = NULL;
    g_autoptr(GError) cause = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, prepare_child, &setup,
                      NULL, &complaint, &status, &cause))
        return fail(error, ERROR_SERVER, "%s", cause->message);
    return status == 0 || fail(error, ERROR_SERVER, "%.300s", g_strchomp(complaint));
}
