/* The changes that a game makes to a slot. Each adds an unsent copy. Inside a transaction. */
#ifndef SAVESLOT_ENGINE_STORE_EDITS_H
#define SAVESLOT_ENGINE_STORE_EDITS_H

#include "client-c/src/engine/store/slots.h"

/* Checks a draft and describes it, in the task's memory. It borrows the bytes unless `queued`. */
struct copy *saveslot_edit_prepare(struct task *task, const char *slot,
                                   const saveslot_sync_draft *draft);
/* Fills in the hashes, which is too slow for mid-frame. Needs no transaction. */
void saveslot_edit_hash(struct task *task, struct copy *save);

/* Of the draft, only the flags and `continues` are read. Returns the new copy's id. */
int64_t saveslot_edit_save(struct task *task, const struct copy *save,
                           const saveslot_sync_draft *draft);
void saveslot_edit_delete(struct task *task, const char *name);
void saveslot_edit_choose(struct task *task, int64_t id);

/* Deletes the head of a server that has gone back to it, and so has lost the slot's deletion. */
void saveslot_edit_delete_head(struct task *task, struct slot *slot);
/* Saves a copy that has been read under a new name, and returns that. */
const char *saveslot_edit_move(struct task *task, const struct copy *save);
/* The game's next save after that copy starts a playthrough of its own. */
void saveslot_edit_detach(struct task *task, const struct copy *save);

#endif
