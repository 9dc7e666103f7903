/* Burrow's save format. Each call tells the player if it fails. */
#ifndef BURROW_SAVING_H
#define BURROW_SAVING_H

#include "world.h"

#include <saveslot_sync.h>

enum {
    SAVE_FORMAT = 1
};

struct run {
    saveslot_sync *sync;
    const char *slot;
    bool permadeath;
    struct game game;
};

/* Replaces whatever the slot holds. */
bool start_run(struct run *run);
bool load_run(struct run *run);
/* On disk when it returns. */
bool save_run(const struct run *run);
/* Returns at once, so it can follow every move. */
void autosave_run(const struct run *run);

#endif
