/*
 * Sends what is on disk as a version. A game may be in the middle of saving, so what was read goes
 * only if nothing in the save has changed from shortly before the reading until after it.
 */
#ifndef SAVESLOT_CLI_FOLDERS_SENDING_H
#define SAVESLOT_CLI_FOLDERS_SENDING_H

#include "client-c/cli/folders/scan.h"
#include "client-c/cli/folders/tracking.h"

struct source {
    const char *root; /* NULL for a stream, whose `scan` the caller fills in */
    struct scan scan;
    const saveslot_upload *uploads; /* one for each of the scan's files */
};

/*
 * Continues tracking->base, and notes what the path then holds. NULL if the write failed, or there
 * are no files.
 */
const saveslot_version *send_source(struct session *session, const char *slot,
                                    const struct tracking *tracking, struct source *source,
                                    saveslot_policy on_conflict);

#endif
