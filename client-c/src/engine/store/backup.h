/*
 * The device keys, in a file of their own. A guest has no other way in, so they must outlive the
 * loss of the database. Any thread, inside a transaction.
 */
#ifndef SAVESLOT_ENGINE_STORE_BACKUP_H
#define SAVESLOT_ENGINE_STORE_BACKUP_H

#include "client-c/src/engine/store/database.h"

void saveslot_backup_accounts(struct task *task);
/* Adds those that the database lacks. */
void saveslot_backup_restore(struct task *task);

#endif
