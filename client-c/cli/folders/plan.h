/*
 * Decides what `get` must do to a folder for it to hold a version, and changes nothing. It ends
 * the program if a link, or a file that is no part of the save, is in the way.
 */
#ifndef SAVESLOT_CLI_FOLDERS_PLAN_H
#define SAVESLOT_CLI_FOLDERS_PLAN_H

#include "client-c/cli/folders/tracking.h"

#include <sys/stat.h>

/* Where a version goes: all of it below `root`, or its one file to `root`/`name`. */
struct place {
    const char *root, *name;
};

struct step {
    const char *path;          /* below the root */
    const saveslot_file *file; /* what it must hold; NULL to remove it */
    bool exists;
    struct stat status; /* of what is there */
    char sha256[65];
    bool unsaved; /* what is there is not known to be on the server */
};

struct plan {
    struct step *steps; /* removals first */
    size_t count;
};

struct plan plan_get(struct session *session, const struct tracking *tracking,
                     const saveslot_version *version, struct place place);

/* Where a file of the version goes, below the root. */
const char *place_path(struct place place, const saveslot_file *file);

#endif
