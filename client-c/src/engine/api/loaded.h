/* A copy in the form that the game gets it, in the task's memory. The game's thread. */
#ifndef SAVESLOT_ENGINE_API_LOADED_H
#define SAVESLOT_ENGINE_API_LOADED_H

#include "client-c/src/engine/store/slots.h"

/* `copy` is NULL for a version that has not been downloaded. */
saveslot_sync_info saveslot_info_of(struct task *task, const saveslot_version *version,
                                    const struct copy *copy);
/* Inside a transaction. A copy that turns out to be damaged is condemned. */
bool saveslot_loaded_read(struct task *task, struct copy *copy, saveslot_sync_loaded *save);
/* Runs the game's upgrades, from the save's format to the build's. */
void saveslot_loaded_upgrade(struct task *task, saveslot_sync_loaded *save);

#endif
