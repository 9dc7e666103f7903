/*
 * What this device remembers of a slot: the version that each local path last got or put, and
 * copies of the latest one's files to make deltas against. It is kept in the tool's own folder, so
 * a game's folder holds only the game's files.
 */
#ifndef SAVESLOT_CLI_FOLDERS_TRACKING_H
#define SAVESLOT_CLI_FOLDERS_TRACKING_H

#include "client-c/cli/remote/session.h"
#include "client-c/src/protocol/model/version.h"

struct tracking {
    const char *folder, *prefix;
    const char *landing_path; /* of the note that all slots and accounts share for the path */

    /* Each may be NULL. */
    const saveslot_version *held;     /* what the path last got or put */
    const saveslot_version *incoming; /* what a get was moving in when it was stopped */
    const saveslot_version *removed;  /* what it held when this device deleted the slot */
    const saveslot_version *base;     /* what a put from the path continues */
};

/* `path` is absolute, or NULL for a stream. Waits for any other command that works on the slot. */
struct tracking tracking_open(const struct session *session, const char *slot, const char *path);

void tracking_note_incoming(const struct tracking *tracking, const saveslot_version *version);
/*
 * Text that changes whenever files are loaded into the path for any slot or account. It is "" if
 * none were, or if the latest were for this one.
 */
const char *tracking_foreign_landing(const struct tracking *tracking);
/* The path keeps its base, whatever this device gets elsewhere afterwards. */
void tracking_note_conflict(const struct tracking *tracking);
/*
 * The path now holds this version. Unless `sources` is NULL, it is the device's latest too, and
 * sources[i] is where file i can be read.
 */
void tracking_note_held(const struct tracking *tracking, const saveslot_version *version,
                        const char *const *sources);

/* What the base has at this path, with its bytes if they were kept. Zeroed if nothing. */
saveslot_content tracking_previous(const struct tracking *tracking, const char *path);

/* After `rm`. It keeps only what each path held, as `removed`. */
void tracking_forget(const struct session *session, const char *slot);
void tracking_forget_all(const struct session *session);

#endif
