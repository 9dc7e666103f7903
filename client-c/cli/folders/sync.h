/* Keeps a game's folder, or its one file, in step with a slot, for `sync` and `run`. */
#ifndef SAVESLOT_CLI_FOLDERS_SYNC_H
#define SAVESLOT_CLI_FOLDERS_SYNC_H

#include "client-c/cli/folders/notes.h"

enum sync_moment {
    SYNC_ALONE,
    SYNC_BEFORE_PLAY, /* SIGALRM ends the process if the server is slow to answer at all */
    SYNC_DURING_PLAY, /* of what the command left running: silent unless there is a save to send */
    SYNC_AFTER_PLAY,
};

enum {
    SYNC_TIMEOUT_SECONDS = 5
};

struct sync_job {
    struct session *session;
    const char *slot;
    const char *path; /* as it was given */
    enum sync_moment moment;
    struct ended_play ended; /* for SYNC_AFTER_PLAY */
};

/* Returns once the two sides are in step, or both are on the server. */
void sync_path(const struct sync_job *job);
void sync_refuse_half_a_save(const struct sync_job *job);
/* Makes the folder if need be, and notes that the game is starting. */
void sync_prepare_play(const struct sync_job *job);
/* The place_identity() of the job's path. */
const char *sync_identity(const struct sync_job *job);

#endif
