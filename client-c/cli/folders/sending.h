/*
 * Sends what is on disk as a version. A game may be in the middle of saving, so what was read goes
 * only if nothing in the save has changed from shortly before the reading until after it.
 */
#ifndef SAVESLOT_CLI_FOLDERS_SENDING_H
#define SAVESLOT_CLI_FOLDERS_SENDING_H

#include "client-c/cli/folders/tracking.h"

struct sending {
    struct session *session;
    const char *slot;
    const struct tracking *tracking;
    struct scan *scan; /* gains the hashes of what was sent */

    const saveslot_version *base;      /* NULL if the write names none */
    const saveslot_version *continued; /* whose playthrough it is; NULL to let the server say */
    const saveslot_version *carried;   /* the files that the scan leaves out come from this one */
    saveslot_policy on_conflict;
    const char *lone_name; /* for a save of one file, if no earlier version has named it */

    const char *changing; /* set to a file that changed, if that is why nothing was sent */
};

/* Notes what the path then holds. NULL if the write failed, or a file was changing. */
const saveslot_version *send_scan(struct sending *sending);

/* Waits until the save has been still for a moment. Returns a file that was not, or NULL. */
const char *find_changing(const struct place *place, const struct scan *scan);
/*
 * Call before each new scan, after a file was changing. Exits once files have kept changing for too
 * long.
 */
void refuse_endless_change(const struct place *place, const char *name);

#endif
