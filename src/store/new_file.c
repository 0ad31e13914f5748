#include "store/new_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int write_new_file(const char *path, const char *text, mode_t mode)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return errno;
    int cause = dprintf(fd, "%s", text) < 0 ? errno : 0;
    if (close(fd) != 0 && !cause)
        cause = errno;
    if (cause)
        unlink(path);
    return cause;
}
