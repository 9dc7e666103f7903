/* What becomes of an account's slots when its player changes. Any thread, inside a transaction. */
#ifndef SAVESLOT_ENGINE_STORE_OWNERSHIP_H
#define SAVESLOT_ENGINE_STORE_OWNERSHIP_H

#include "client-c/src/engine/store/database.h"

/* Where both have a slot, the copy of `to` stays current, and that of `from` is kept as a side. */
void saveslot_slots_move(struct task *task, int64_t from, int64_t to);
/* What was learnt of one player's slots says nothing of another's. */
void saveslot_slots_forget_server(struct task *task, int64_t account);
/* Sends each slot's save again, as if it were new. */
void saveslot_slots_resend(struct task *task, int64_t account);
/* Removes them, with every save, sent or not. */
void saveslot_slots_erase(struct task *task, int64_t account);

#endif
