/* Keeps a game's folder in step with a slot, for the commands `sync` and `run`. */
#ifndef SAVESLOT_CLI_FOLDERS_SYNC_H
#define SAVESLOT_CLI_FOLDERS_SYNC_H

#include "client-c/cli/remote/session.h"

enum sync_moment {
    SYNC_ALONE,
    SYNC_BEFORE_PLAY, /* SIGALRM ends the process if the server is slow to answer at all */
    SYNC_AFTER_PLAY,
};

enum {
    SYNC_PATIENCE_SECONDS = 5
};

struct sync_job {
    struct session *session;
    const char *slot;
    const char *root; /* from sync_root() */
    enum sync_moment moment;

    /* For SYNC_AFTER_PLAY: */
    const char *identity_before_play; /* from folder_identity() */
    bool ended_well;                  /* with exit code 0 */
};

/* The absolute path of the folder, which is made if need be. */
const char *sync_root(const char *path);
/* Marks the folder as in play until the program ends. False if it already is. */
bool sync_claim(const char *root);
/* Returns once the two sides are in step, or both are on the server. */
void sync_folder(const struct sync_job *job);

#endif
