/* The store's folder: opening it, its transactions, and repairing it. Any thread. */
#ifndef SAVESLOT_SYNC_STORE_STORE_H
#define SAVESLOT_SYNC_STORE_STORE_H

#include "client-c/src/sync/base/handle.h"
#include "client-c/src/sync/store/database.h"

/* Locks the folder, and creates or checks the store. */
void saveslot_store_open(struct task *task);
void saveslot_store_close(saveslot_sync *sync);

/* A transaction. Its end publishes its events and the handle's state, if it commits. */
void saveslot_store_begin(struct task *task);
void saveslot_store_end(struct task *task);
/* The two halves of that end, for work that must follow the commit before anyone else's. */
void saveslot_store_commit(struct task *task);
void saveslot_store_leave(struct task *task);

/* If the task met a corrupt database, which the next transaction repairs, forgets that it did. */
bool saveslot_store_may_retry(struct task *task);

/* Adds a guest who has yet to sign in, and returns the id. */
int64_t saveslot_store_add_account(struct task *task);
/*
 * Copies the device keys to a file of their own. A guest has no other way in, so they must outlive
 * the loss of the database.
 */
void saveslot_store_back_up_accounts(struct task *task);

#endif
