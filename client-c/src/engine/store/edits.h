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
/* Notes the sides that the game sees. It can then settle only those, and none that came later. */
void saveslot_edit_note_shown(struct task *task, const struct slot *slot);
void saveslot_edit_choose(struct task *task, int64_t id);
/* Saves a copy that has been read under a new name, and returns that. */
const char *saveslot_edit_rescue(struct task *task, const struct copy *save);

#endif
