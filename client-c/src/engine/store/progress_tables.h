/* What the store as a whole needs of the tables of progress. Any thread, inside a transaction. */
#ifndef SAVESLOT_ENGINE_STORE_PROGRESS_TABLES_H
#define SAVESLOT_ENGINE_STORE_PROGRESS_TABLES_H

#include "client-c/src/engine/store/database.h"

/* Creates those that last only until the store is closed. */
void saveslot_progress_open(struct task *task);
/* After a salvage, from which any row may be missing. */
void saveslot_progress_repair(struct task *task);
/* How many of the current account's updates the server lacks. */
int64_t saveslot_progress_waiting(struct task *task);

#endif
