/* When rounds of syncing run. Any thread. */
#ifndef SAVESLOT_ENGINE_THREADS_COURIER_H
#define SAVESLOT_ENGINE_THREADS_COURIER_H

#include "client-c/src/engine/base/handle.h"

/* Inside `shared`: when the next round should run, or INT64_MAX. */
int64_t saveslot_courier_due_ms(const saveslot_sync *sync);
/* Runs a round, if one is due. */
void saveslot_courier_step(saveslot_sync *sync);

/* There is something new in the store to send. */
void saveslot_courier_notify(saveslot_sync *sync);
/*
 * Has a round run now, and waits for it until the task's limit, which it must have. A round that
 * was cut short fails the task.
 */
struct outcome saveslot_courier_await(struct task *task, bool lists);
/* Holding the link: all that was known of the server and the account is out of date. */
void saveslot_courier_start_over(saveslot_sync *sync);

#endif
