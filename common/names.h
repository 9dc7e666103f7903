/* The rules for names, paths and texts, which the server and the client share. Any thread. */
#ifndef SAVESLOT_COMMON_NAMES_H
#define SAVESLOT_COMMON_NAMES_H

#include <stdbool.h>
#include <stddef.h>

enum {
    SAVESLOT_NAME_MAX_BYTES = 128,
    SAVESLOT_PATH_MAX_BYTES = 512,
    SAVESLOT_DEVICE_MAX_BYTES = 128,
    SAVESLOT_BUILD_MAX_BYTES = 128,
    SAVESLOT_LABEL_MAX_BYTES = 512,
    SAVESLOT_META_MAX_BYTES = 16 << 10
};

/* Whether the bytes are well-formed UTF-8 with no NUL. */
bool saveslot_is_text(const char *text, size_t size);

/* Each returns NULL for a valid input, or a static phrase that completes "the name ...". */
const char *saveslot_name_fault(const char *name, size_t size);
const char *saveslot_path_fault(const char *path, size_t size);

/*
 * A line is short text that people type, such as the name of a stat, a scope, an achievement, a
 * journal, an entry or a leaderboard. The spaces of any script at its ends are no part of it.
 * Returns where it starts, and sets its size.
 */
const char *saveslot_line_trim(const char *text, size_t *size);
/* For a trimmed line, and for one that names a piece of progress. As saveslot_name_fault(). */
const char *saveslot_line_fault(const char *line, size_t size);
const char *saveslot_progress_name_fault(const char *line, size_t size);

/*
 * A disk cannot hold a file and a folder of the same name. Returns how much of `path` names both a
 * folder and one of the files, or 0 if none does. The files are sorted by path, and each is a
 * struct that starts with its path.
 */
size_t saveslot_path_clash(const char *path, const void *files, size_t count, size_t file_size);
/* For sorting such structs. */
int saveslot_path_order(const void *one, const void *other);

#endif
