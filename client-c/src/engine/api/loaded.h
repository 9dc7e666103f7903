/* A copy in the form that the game gets it, in the task's memory. The game's thread. */
#ifndef SAVESLOT_ENGINE_API_LOADED_H
#define SAVESLOT_ENGINE_API_LOADED_H

#include "client-c/src/engine/store/slots.h"

/* Both inside a transaction. A copy that turns out to be damaged is discarded. */
saveslot_sync_info saveslot_info_of(struct task *task, const struct copy *copy);
bool saveslot_loaded_read(struct task *task, struct copy *copy, saveslot_sync_loaded *save);
/* Runs the game's upgrades, from the save's format to the build's. */
void saveslot_loaded_upgrade(struct task *task, saveslot_sync_loaded *save);

#endif
