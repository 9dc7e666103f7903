/* When rounds of syncing run. Any thread. */
#ifndef SAVESLOT_ENGINE_THREADS_ROUNDS_H
#define SAVESLOT_ENGINE_THREADS_ROUNDS_H

#include "client-c/src/engine/exchange/pull_slot.h"

/* Inside `shared`: when the next round should run, or INT64_MAX. */
int64_t saveslot_rounds_due_ms(const saveslot_sync *sync);
/* Runs a round, if one is due. */
void saveslot_rounds_step(saveslot_sync *sync);

/* There is something new in the store to send. */
void saveslot_rounds_notify(saveslot_sync *sync);

enum goal {
    GOAL_SENT,   /* what waits has been sent, and any small save that it met is here */
    GOAL_SLOT,   /* one slot is as the server has it now */
    GOAL_IN_STEP /* all has been sent and fetched */
};

/*
 * Has a round run now, and waits for the goal until the task's limit, which it must have. A round
 * that was cut short fails the task. `slot` is for GOAL_SLOT.
 */
struct outcome saveslot_rounds_await(struct task *task, enum goal goal, const char *slot);
/* Holding the link: all that was known of the server and the account is out of date. */
void saveslot_rounds_start_over(saveslot_sync *sync);

/* The rest are called inside `shared`. */

void saveslot_rounds_note_fetch(saveslot_sync *sync, const struct fault *fault,
                                struct follow_up follow_up);
/* Of the link's request. Returns whether a round should break off, to list the slots. */
bool saveslot_rounds_note_progress(saveslot_sync *sync, saveslot_phase phase, uint64_t done,
                                   uint64_t total);
/* Adds to the handle's state what the client has moved beyond `counted`. */
void saveslot_rounds_count_traffic(saveslot_sync *sync, const saveslot_client *client,
                                   saveslot_traffic *counted);

#endif
