/* Who works through the queue of fetches: a thread for each lane, or the game's own steps. */
#ifndef SAVESLOT_ENGINE_THREADS_FETCHERS_H
#define SAVESLOT_ENGINE_THREADS_FETCHERS_H

#include "client-c/src/engine/exchange/fetches.h"

/* Inside `shared`: whether the lane has a slot that it may fetch now. */
bool saveslot_fetchers_are_due(const saveslot_sync *sync, enum lane lane);
/* On the lane's thread: fetches until it has none. */
void saveslot_fetchers_run(saveslot_sync *sync, enum lane lane);
/* With `no_threads`: fetches one slot or one batch, until `limit` if there is one. */
void saveslot_fetchers_step(saveslot_sync *sync, const struct limit *limit);

#endif
