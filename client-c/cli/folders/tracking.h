/*
 * What this device remembers of a slot: the version that each local path last got or put, and
 * copies of the latest one's files to make deltas against. It is kept in the tool's own folder, so
 * a game's folder holds only the game's files.
 */
#ifndef SAVESLOT_CLI_FOLDERS_TRACKING_H
#define SAVESLOT_CLI_FOLDERS_TRACKING_H

#include "client-c/cli/folders/scan.h"
#include "client-c/cli/remote/session.h"
#include "client-c/src/protocol/model/version.h"

struct tracking {
    const struct place *place;
    const char *folder, *prefix;

    /* Each may be NULL. */
    const saveslot_version *held;     /* what the path last got or put */
    const saveslot_version *incoming; /* what a get was moving in when it was stopped */
    const saveslot_version *base;     /* what a put from the path continues */

    struct listing whole;  /* all that `held` has */
    struct listing synced; /* how that was on this disk, where some of it may have been left out */
    bool is_format_1;      /* so `held` may lack what the server now says of it */
};

/* Borrows the place. Waits for any other command that works on the slot; may be called again. */
struct tracking tracking_open(const struct session *session, const char *slot,
                              const struct place *place);
/* The same without waiting, only to look. */
struct tracking tracking_read(const char *owner, const char *slot, const struct place *place);
/* Takes as `held` what the path held when this device deleted the slot, if it did. */
void tracking_recall_removed(struct tracking *tracking);
/* Where a record of this kind is kept for the path. */
const char *tracking_record(const struct tracking *tracking, const char *kind);

/* Scans the place, and adds what is remembered of its files. */
struct scan tracking_scan(const struct tracking *tracking);

void tracking_note_incoming(const struct tracking *tracking, const saveslot_version *version);
/*
 * Text that changes whenever files are loaded into the path for any slot or account. It is "" if
 * none were, or if the latest were for this one.
 */
const char *tracking_foreign_landing(const struct tracking *tracking);
/* The path keeps its base, whatever this device gets elsewhere afterwards. */
void tracking_note_conflict(const struct tracking *tracking);
/* The path now holds this version. `here` is what stands for it on disk, with every hash. */
void tracking_note_held(const struct tracking *tracking, const saveslot_version *version,
                        const struct listing *here);
/* It is this device's latest too. Files that have a `disk_path` are copied from there. */
void tracking_note_latest(const struct tracking *tracking, const saveslot_version *version,
                          const struct listing *here);

/* What the base has at this path, with its bytes if they were kept. Zeroed if nothing. */
saveslot_content tracking_previous(const struct tracking *tracking, const char *path);

/* After `rm`. It keeps only what each path held, for tracking_recall_removed(). */
void tracking_forget(const struct session *session, const char *slot);
void tracking_forget_all(const struct session *session);

#endif
