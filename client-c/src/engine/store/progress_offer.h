/* What a new player gets of an old one's progress. Any thread, inside a transaction. */
#ifndef SAVESLOT_ENGINE_STORE_PROGRESS_OFFER_H
#define SAVESLOT_ENGINE_STORE_PROGRESS_OFFER_H

#include "client-c/src/engine/store/store.h"

/*
 * The program has chosen to give an account's data to another player. If the server has lost the
 * old one, the last known progress is offered. The old one's requests are kept, and are sent again
 * only if the server's marks show that they have counted for nobody.
 */
void saveslot_progress_hand_over(struct task *task, int64_t account);
/*
 * The server lacks some of the current account's requests. If an offer includes any of them, that
 * goes again first: its values may still count here, while its marks went with an erased player.
 */
void saveslot_progress_renew_offers(struct task *task);

#endif
