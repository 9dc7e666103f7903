/*
 * The life of a network call. One that the game waits for runs on the game's thread. One that it
 * begins has a thread of its own, or with `no_threads` runs in a step. The game's thread.
 */
#ifndef SAVESLOT_ENGINE_CALLS_CALLS_H
#define SAVESLOT_ENGINE_CALLS_CALLS_H

#include "client-c/src/engine/calls/work.h"

/* Runs a call whose `given`, `kind` and `limit` are set, and answers the game. */
saveslot_status saveslot_calls_run(saveslot_sync *sync, struct call *call);
/* Takes a call from calloc(), whose task has begun. Returns its id, or 0 after failing `task`. */
int32_t saveslot_calls_begin(struct task *task, struct call *call);
void saveslot_calls_cancel(saveslot_sync *sync, int32_t id);
saveslot_status saveslot_calls_finish(saveslot_sync *sync, int32_t id, void **result);

/* Inside `shared`, on any thread: the event of a call that has ended, if one is still to come. */
bool saveslot_calls_take_event(saveslot_sync *sync, saveslot_sync_event *event);

/* With `no_threads`: whether a step would run a call; and that step, which says if it did. */
bool saveslot_calls_are_due(saveslot_sync *sync);
bool saveslot_calls_step(saveslot_sync *sync);

/* Once the handle is closing: waits for each call to stop, and finishes it. */
void saveslot_calls_close(saveslot_sync *sync);

#endif
