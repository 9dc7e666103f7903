/* Whole folders, and their disks. Any thread. A failure sets errno. */
#ifndef SERVER_BASE_FOLDER_H
#define SERVER_BASE_FOLDER_H

#include <stdbool.h>
#include <stdint.h>

/* Makes a folder that only its owner can enter, and any above it, unless it is there. */
bool folder_create(const char *path);
/* Removes what there is of `name` in an open folder. It follows no link. */
void folder_delete(int parent, const char *name);
/* The free space on a folder's disk, or UINT64_MAX if that can't be told. The path may be NULL. */
uint64_t folder_free_bytes(const char *path);
/* What writes must leave free there: `chosen_bytes`, or if that is 0, the default for its size. */
uint64_t folder_reserve_bytes(const char *path, uint64_t chosen_bytes);

#endif
