/*
 * Files, on POSIX and on Windows. Paths are UTF-8 on both. A call that fails leaves the cause in
 * errno. Any thread.
 */
#ifndef SAVESLOT_HOST_FILES_H
#define SAVESLOT_HOST_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#ifdef _WIN32
#define SAVESLOT_PATH_SEPARATORS "/\\:"
#else
#define SAVESLOT_PATH_SEPARATORS "/"
#endif

/*
 * Locks a file, creating it, until it is unlocked or the process ends. NULL with errno EBUSY if
 * anyone holds it, this process included. Unlocking accepts NULL.
 */
struct saveslot_file_lock *saveslot_file_lock(const char *path);
void saveslot_file_unlock(struct saveslot_file_lock *lock);

FILE *saveslot_file_open(const char *path, const char *mode);
/* For reading and writing, and gone once closed. In `folder` if any, except on Windows. */
FILE *saveslot_file_temporary(const char *folder);
bool saveslot_file_seek(FILE *file, uint64_t offset);
/* Fails with EISDIR or EINVAL unless it is a regular file. */
bool saveslot_file_size(FILE *file, uint64_t *size);
/* Has the disk start on what was written, where the system can, so that a flush waits less. */
void saveslot_file_begin_flush(FILE *file);
/* Returns once the bytes are on the disk. */
bool saveslot_file_flush(FILE *file);
bool saveslot_file_remove(const char *path);
/* Renames over `to` atomically and durably. On POSIX, `to` keeps its permissions. */
bool saveslot_file_replace(const char *from, const char *to);
/* Private to the user. One that exists is fine. */
bool saveslot_make_folder(const char *path);

#endif
