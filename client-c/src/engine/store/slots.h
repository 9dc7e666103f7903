/* A slot on this device: which copy is current, and which are kept. Any thread, inside a
 * transaction. */
#ifndef SAVESLOT_ENGINE_STORE_SLOTS_H
#define SAVESLOT_ENGINE_STORE_SLOTS_H

#include "client-c/src/engine/store/copies.h"

struct slot {
    int64_t id; /* 0 until something is stored in it */
    const char *name;
    struct copy *current; /* what a load gives; or NULL */
    int64_t previous;
    saveslot_sync_recovery recovery;
    const saveslot_version *remote; /* its head, when the server's list was last seen; or NULL */
};

/* An empty one if it is unknown, or if the task has failed. */
struct slot saveslot_slot_find(struct task *task, const char *name);
/* Whether the server has a save that has yet to be downloaded into an empty or deleted slot. */
bool saveslot_slot_awaits_save(const struct slot *slot);
bool saveslot_slot_holds_save(const struct slot *slot);

/* The id of the copy that the game last loaded or saved, 0 if it found none, -1 if it hasn't. */
int64_t saveslot_slot_played(struct task *task, const char *name);
void saveslot_slot_set_played(struct task *task, const char *name, int64_t copy);

/* The rev from which the current copy descends by unsent saves alone; or NULL. */
const char *saveslot_slot_line_rev(struct task *task, const struct slot *slot);
/* The ids of the copies in conflict with the current one, then that of their ancestor. */
const struct row *saveslot_slot_sides(struct task *task, const struct slot *slot);
/* Tells the game of a conflict, unless it has heard of this one. */
void saveslot_slot_announce(struct task *task, const struct slot *slot);
/* Tells it of every conflict, when an account comes into use. */
void saveslot_slots_announce(struct task *task);

/* Inserts the copy into the slot. */
void saveslot_slot_add(struct task *task, struct slot *slot, struct copy *copy);
/* The copy that was current becomes the previous one. */
void saveslot_slot_set_current(struct task *task, struct slot *slot, struct copy *copy);
/* The id of the newest save that the server has too, which deltas are made against; or 0. */
int64_t saveslot_slot_newest_stored(struct task *task, int64_t slot);
/* Lets go of the files that nothing needs, and of old copies. */
void saveslot_slot_prune(struct task *task, const struct slot *slot);
/* Has the courier compare the slot with the server's again. */
void saveslot_slot_reexamine(struct task *task, int64_t slot);

#endif
