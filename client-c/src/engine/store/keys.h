/*
 * The account's idempotency keys. The server remembers only the latest key of a series, so each
 * change whose answer is still to come has a series to itself. Inside a transaction.
 */
#ifndef SAVESLOT_ENGINE_STORE_KEYS_H
#define SAVESLOT_ENGINE_STORE_KEYS_H

#include "client-c/src/engine/store/database.h"

/* Whether the server would still know a repeat of this key. It accepts NULL. */
bool saveslot_keys_is_latest(struct task *task, const char *key);
/* The next key of a series that no change is using. */
const char *saveslot_keys_next(struct task *task);
/* Drops every series that no change is using, because a copy of this store has been using them. */
void saveslot_keys_restart(struct task *task);

#endif
