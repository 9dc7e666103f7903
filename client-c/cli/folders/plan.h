/*
 * Decides what `get` must do to a folder for it to hold a version, and changes nothing. It exits if
 * a link, or a folder that is no part of the save, is in the way.
 */
#ifndef SAVESLOT_CLI_FOLDERS_PLAN_H
#define SAVESLOT_CLI_FOLDERS_PLAN_H

#include "client-c/cli/folders/tracking.h"

struct landing {
    struct session *session;
    const struct tracking *tracking;
    const saveslot_version *version;
    bool force;              /* files that may not be on the server are set aside */
    const struct scan *scan; /* if given, its unsyncable entries are left alone */
    struct names spared;     /* files that stay as they are, as changes to the version */
    bool removes_untracked;  /* files of the scan that were never synced are removed too */
};

/* No link lies between `root` and `path`, so a step can be taken without following any. */
struct location {
    const char *root; /* the place's, or where a followed link leads */
    const char *path; /* below it */
};

struct step {
    const char *name;
    struct location at;
    const struct entry *wanted; /* what it must hold; NULL to remove it */
    bool exists;
    struct entry there;
    mode_t mode;
    bool unsaved; /* what is there is not known to be on the server */
};

struct plan {
    struct listing wanted; /* the version, less what is left alone */
    struct step *steps;    /* removals first */
    size_t count;
    struct step *touches; /* files that have the right bytes, but another time or other bits */
    size_t touch_count;
};

struct plan plan_get(const struct landing *landing);
/* Whether loading must skip a name: it is filtered, spared or unsyncable. */
bool is_left_alone(const struct landing *landing, const char *name);
struct location locate(const struct place *place, const char *name);
const char *location_path(struct location location);

#endif
