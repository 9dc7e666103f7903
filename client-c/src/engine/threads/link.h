/*
 * The link is the handle's own client. One user has it at a time: a round of syncing, or a call
 * that has borrowed it. Any thread.
 */
#ifndef SAVESLOT_ENGINE_THREADS_LINK_H
#define SAVESLOT_ENGINE_THREADS_LINK_H

#include "client-c/src/engine/base/handle.h"

void saveslot_link_require_server(struct task *task);
/* Fails the task with RETRY_LATER and the code `busy`: another call is in its way. */
void saveslot_link_fail_as_busy(struct task *task, const char *cause);
/* Interrupts a round and any fetches, and waits until the task's limit. Returns whether the task
 * has the link. */
bool saveslot_link_borrow(struct task *task);
void saveslot_link_return(saveslot_sync *sync);
/* The link's progress callback: it cancels a transfer that is in somebody's way. */
bool saveslot_link_may_continue(void *handle, saveslot_phase phase, uint64_t done, uint64_t total);

/* The rest are called inside `shared`. */

bool saveslot_limit_is_reached(const saveslot_sync *sync, const struct limit *limit);
/* Whether the link is in use, and there is no other thread to give it back. */
bool saveslot_link_is_blocked(const saveslot_sync *sync);
/* With `no_threads`: a short sleep, during which the game may call in as it may in a request. */
void saveslot_link_sleep(saveslot_sync *sync, int64_t ms);

#endif
