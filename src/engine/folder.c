#include "engine/folder.h"

#include "engine/process.h"
#include "model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "locklab-server-"

/* A socket's whole path may have 107 bytes. */
enum { MAX_PARENT_LENGTH = 64 };

/* TMPDIR, unless a server could not work there: its start-up scripts and option parsers
 * stumble over spaces and commas. */
static const char *parent_folder(void)
{
    const char *wanted = g_get_tmp_dir();
    gboolean plain = !wanted[strspn(wanted, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-")];
    gboolean usable = plain && *wanted == '/' && strlen(wanted) <= MAX_PARENT_LENGTH &&
                      access(wanted, W_OK) == 0 && process_can_reach(wanted);
    return usable ? wanted : "/tmp";
}

void folder_remove_tree(const char *path)
{
    process_run_tool((const char *[]){"rm", "-rf", "--", path, NULL}, NULL);
}

int folder_try_lock(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    /* Whoever held the lock a moment ago may have removed the folder. */
    if (fd >= 0 && (flock(fd, LOCK_EX | LOCK_NB) != 0 || access(path, F_OK) != 0)) {
        close(fd);
        return -1;
    }
    return fd;
}

static void remove_leftovers(const char *parent, Account account)
{
    g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, PREFIX) || strlen(name) != strlen(PREFIX "XXXXXX"))
            continue;
        g_autofree char *path = g_build_filename(parent, name, NULL);
        int lock = folder_try_lock(path);
        if (lock < 0)
            continue;
        struct stat status;
        if (fstat(lock, &status) == 0 &&
            (status.st_uid == account.uid || status.st_uid == geteuid()))
            folder_remove_tree(path);
        close(lock);
    }
}

Folder *folder_new(GError **error)
{
    const char *parent = parent_folder();
    Account account = process_server_account();
    remove_leftovers(parent, account);

    /* Another locklab can take a new folder for a leftover in the moment before it is locked. */
    for (int attempt = 0; attempt < 10; attempt++) {
        g_autofree char *path = g_build_filename(parent, PREFIX "XXXXXX", NULL);
        if (!g_mkdtemp(path))
            break;
        Folder folder = {.lock = folder_try_lock(path)};
        if (folder.lock < 0)
            continue;
        if (fchown(folder.lock, account.uid, (gid_t)-1) != 0) {
            close(folder.lock);
            break;
        }
        folder.path = g_steal_pointer(&path);
        return g_memdup2(&folder, sizeof folder);
    }
    fail(error, ERROR_SERVER, "cannot make a folder for the server in %s: %s", parent,
         g_strerror(errno));
    return NULL;
}

void folder_free(Folder *folder)
{
    folder_remove_tree(folder->path);
    close(folder->lock);
    g_free(folder->path);
    g_free(folder);
}
