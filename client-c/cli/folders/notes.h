/*
 * What has happened to a folder since it last synced. It is noted before the server is asked
 * anything, as that may be out of reach until after the game has saved again.
 */
#ifndef SAVESLOT_CLI_FOLDERS_NOTES_H
#define SAVESLOT_CLI_FOLDERS_NOTES_H

#include "client-c/cli/folders/changes.h"

/* A play session of `run` that has just ended, with all that it started. */
struct ended_play {
    const char *identity_before; /* from place_identity() */
    bool ended_well;             /* every process with exit code 0 */
};

struct notes {
    bool is_same_folder;          /* it has not been emptied, made anew or loaded over */
    bool after_crash;             /* a play session ended badly, or was never seen to end */
    struct names removed_by_game; /* in play sessions that ended well */
};

/* Call before the game starts. */
void notes_begin_play(const struct tracking *tracking);
/* Notes what the scan shows. `ended` is NULL, unless this sync follows a play session. */
void notes_take(const struct changes *changes, const struct ended_play *ended);
struct notes notes_read(const struct tracking *tracking);
/* The server has what the folder holds. If only as a side of a conflict, a crash still matters. */
void notes_clear(const struct tracking *tracking, bool is_a_side);

/* The rev of a run whose game erased its save, until the server has been told; or NULL. */
const char *notes_death(const struct tracking *tracking);
void notes_clear_death(const struct tracking *tracking);

#endif
