/* The rules for slot names and file paths, shared by the server and the client. Any thread. */
#ifndef SAVESLOT_COMMON_NAMES_H
#define SAVESLOT_COMMON_NAMES_H

#include <stdbool.h>
#include <stddef.h>

enum {
    SAVESLOT_NAME_MAX_BYTES = 128,
    SAVESLOT_PATH_MAX_BYTES = 512
};

/* Whether the bytes are well-formed UTF-8 with no NUL. */
bool saveslot_is_text(const char *text, size_t size);

/* Each returns NULL for a valid input, or a static phrase that completes "the name ...". */
const char *saveslot_name_fault(const char *name, size_t size);
const char *saveslot_path_fault(const char *path, size_t size);

#endif
