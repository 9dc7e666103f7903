/* How a folder differs from what it last synced. Contents and bits decide; no file's date does. */
#ifndef SAVESLOT_CLI_FOLDERS_CHANGES_H
#define SAVESLOT_CLI_FOLDERS_CHANGES_H

#include "client-c/cli/folders/tracking.h"

struct changes {
    const struct tracking *tracking;
    struct scan scan;
    struct listing synced; /* the tracking's, less what the scan leaves out */
    struct names files;    /* added, changed or removed here; never what a stopped get put there */
    bool has_new_folders;  /* an empty one has come or gone */
    bool is_incomplete;    /* the held version has something that is not here yet */
};

struct changes changes_find(const struct tracking *tracking);
/* A version's files, less those that the scan leaves out. */
struct listing changes_narrow(const struct changes *changes, const saveslot_version *version);

#endif
