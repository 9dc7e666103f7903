/* What a new player gets of an old one's progress. Any thread, inside a transaction. */
#ifndef SAVESLOT_ENGINE_STORE_PROGRESS_OFFER_H
#define SAVESLOT_ENGINE_STORE_PROGRESS_OFFER_H

#include "client-c/src/engine/store/store.h"

/*
 * The program has chosen to give an account's data to another player. What the old player had
 * accepted is never sent again. If the server has lost that player, its last known progress is
 * offered instead.
 */
void saveslot_progress_hand_over(struct task *task, int64_t account);

#endif
