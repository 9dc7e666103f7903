/* Paths on this device. A call that fails leaves the cause in errno. Any thread. */
#ifndef SAVESLOT_BASE_PATHS_H
#define SAVESLOT_BASE_PATHS_H

#include <stdbool.h>
#include <stddef.h>

/* Creates a folder and its parents, private to the user. One that exists is fine. */
bool saveslot_make_folders(const char *path);

/*
 * Where a file waits to be verified, for free(); or NULL. It is beside `path`, so that renaming is
 * atomic, and a random `tag` makes it unique.
 */
char *saveslot_partial_path(const char *path, const char *tag, size_t index);

#endif
