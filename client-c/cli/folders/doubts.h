/* Finds the changes that look accidental, which must not be sent without asking the player. */
#ifndef SAVESLOT_CLI_FOLDERS_DOUBTS_H
#define SAVESLOT_CLI_FOLDERS_DOUBTS_H

#include "client-c/cli/folders/notes.h"

struct doubts {
    struct names files;
    const char *sentence; /* about the first of them, or all; NULL if there is none */
};

/* Judges the folder against what it held `before`. */
struct doubts doubts_find(const struct changes *changes, const struct notes *notes,
                          const struct listing *before);

#endif
