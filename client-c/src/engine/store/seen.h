/*
 * What the game knows of its slots, which is all that it may continue, replace or delete. It lasts
 * until the store is closed or the account changes. Any thread, inside a transaction.
 */
#ifndef SAVESLOT_ENGINE_STORE_SEEN_H
#define SAVESLOT_ENGINE_STORE_SEEN_H

#include "client-c/src/engine/store/slots.h"

/* The game has been told what the slot holds, downloaded or not, and of its conflict. */
void saveslot_seen_note(struct task *task, const struct slot *slot);
void saveslot_seen_note_sides(struct task *task, const struct slot *slot);
/* From now on, the game takes every slot for empty until it is told otherwise. */
void saveslot_seen_forget(struct task *task);

/* Whether the game knows of the save that the slot holds, if any; and of every side. */
bool saveslot_seen_save(struct task *task, const struct slot *slot);
bool saveslot_seen_sides(struct task *task, const struct slot *slot);
/*
 * What the game means when it deletes or replaces a slot: not a save that has arrived unseen, and
 * for a death, the run that was played. The server then refuses whatever would cost another's save.
 * NULL if it has seen no copy.
 */
struct copy *saveslot_seen_copy(struct task *task, const struct slot *slot);

#endif
