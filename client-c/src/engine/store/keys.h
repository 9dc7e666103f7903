/* The account's idempotency keys, in a series for each purpose. Inside a transaction. */
#ifndef SAVESLOT_ENGINE_STORE_KEYS_H
#define SAVESLOT_ENGINE_STORE_KEYS_H

#include "client-c/src/engine/store/database.h"

/* The next idempotency key of a series, and the latest (or NULL). */
const char *saveslot_keys_next(struct task *task, const char *purpose);
const char *saveslot_keys_latest(struct task *task, const char *purpose);
/* Starts a new series, because a copy of this store has been using the old one. */
void saveslot_keys_restart(struct task *task, const char *purpose);

#endif
