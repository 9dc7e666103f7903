/* The store's transactions, of which any may have to open, check or repair it first. Any thread. */
#ifndef SAVESLOT_ENGINE_STORE_STORE_H
#define SAVESLOT_ENGINE_STORE_STORE_H

#include "client-c/src/engine/base/handle.h"
#include "client-c/src/engine/store/database.h"

void saveslot_store_close(saveslot_sync *sync);

/* A transaction. Its end publishes its events and the handle's state, if it commits. */
void saveslot_store_begin(struct task *task);
void saveslot_store_end(struct task *task);
/* The two halves of that end, for work that must follow the commit before anyone else's. */
void saveslot_store_commit(struct task *task);
void saveslot_store_leave(struct task *task);

/* Outside a transaction: gives the disk back what deleted saves took. It never fails the task. */
void saveslot_store_shrink(struct task *task);

/* Outside a transaction: leaves no deleted bytes in any file of the store. */
void saveslot_store_remove_traces(struct task *task);

/* If the task met a corrupt database, which the next transaction repairs, forgets that it did. */
bool saveslot_store_may_retry(struct task *task);

/* Adds a guest who has yet to sign in, and returns the id. */
int64_t saveslot_store_add_account(struct task *task);

#endif
