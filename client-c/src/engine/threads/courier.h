/* When rounds of syncing run, and who has the link to the server. */
#ifndef SAVESLOT_ENGINE_THREADS_COURIER_H
#define SAVESLOT_ENGINE_THREADS_COURIER_H

#include "client-c/src/engine/base/handle.h"

/* Inside `shared`: when the next round should run, or INT64_MAX. */
int64_t saveslot_courier_due_ms(const saveslot_sync *sync);
/* Runs a round, if one is due. */
void saveslot_courier_step(saveslot_sync *sync);
/* The client's progress callback: it cancels a transfer that is in somebody's way. */
bool saveslot_courier_may_continue(void *handle, saveslot_phase phase, uint64_t done,
                                   uint64_t total);

/* There is something new in the store to send. */
void saveslot_courier_notify(saveslot_sync *sync);
/* Has a round run now, and waits for it. A round that was cut short fails the task. */
struct outcome saveslot_courier_await(struct task *task, bool lists, int timeout_ms);

/* Lends the link to the game's thread, interrupting the courier. Fails if there is no server. */
void saveslot_courier_borrow_link(struct task *task);
/* With `start_over`, all that was known of the server and the account is out of date. */
void saveslot_courier_return_link(saveslot_sync *sync, bool start_over);

#endif
