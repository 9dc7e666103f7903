/*
 * Who does a handle's background work: its threads, or the game's own calls of the step function.
 */
#ifndef SAVESLOT_ENGINE_THREADS_WORKERS_H
#define SAVESLOT_ENGINE_THREADS_WORKERS_H

#include "client-c/src/engine/base/handle.h"

/* Starts the threads, if the handle has any. They end once it is closing. */
void saveslot_workers_start(struct task *task);
/* Does what is due on the caller's thread. Returns when more will be, or INT64_MAX. */
int64_t saveslot_workers_step(saveslot_sync *sync, saveslot_sync_work work);

#endif
