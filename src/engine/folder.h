/* The temporary 0700 folder that holds a private server's data, socket and log. It is locked
 * while in use, which is how a later start tells a leftover from another locklab's. */
#pragma once

#include <glib.h>

typedef struct {
    char *path;
    int lock;
} Folder;

/* Also removes the folders that killed runs left behind. */
Folder *folder_new(GError **error);

/* Removes it from the disk. */
void folder_free(Folder *folder);

void folder_remove_tree(const char *path);

/* Takes the lock on a folder without waiting. Returns a descriptor to close, or -1. */
int folder_try_lock(const char *path);
