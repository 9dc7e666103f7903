/*
 * A slot, as three observations: the copy that is current here, the head that the server last
 * showed, and the sides of a conflict. Any thread, inside a transaction.
 */
#ifndef SAVESLOT_ENGINE_STORE_SLOTS_H
#define SAVESLOT_ENGINE_STORE_SLOTS_H

#include "client-c/src/engine/store/copies.h"

struct slot {
    int64_t id; /* 0 until something is stored in it */
    const char *name;
    struct copy *current; /* what a load gives; or NULL */
    struct copy *head;    /* or NULL. Its version's `conflicts` is set */
    int64_t previous;     /* what a load gives if the current copy is damaged */
    saveslot_sync_recovery recovery;
    bool has_lost_current; /* its row is gone from a damaged store */
    int64_t news;          /* counts what has happened since the two ends were last found in step */
};

/* An empty one if it is unknown, or if the task has failed. */
struct slot saveslot_slot_find(struct task *task, const char *name);
/* Whether the server has a save that has yet to be downloaded into an empty or deleted slot. */
bool saveslot_slot_awaits_save(struct task *task, const struct slot *slot);
/* The save that the slot holds, downloaded or not; or NULL. */
struct copy *saveslot_slot_save(struct task *task, const struct slot *slot);
/* The newest copy that the server has, of those from which the current one descends; or NULL. */
struct copy *saveslot_slot_common(struct task *task, const struct slot *slot);
/* The newest save here that the server has too, which deltas are made against; or NULL. */
struct copy *saveslot_slot_delta_base(struct task *task, const struct slot *slot);
/* The ids of the copies in conflict with the current one, then that of their ancestor. */
const struct row *saveslot_slot_sides(struct task *task, const struct slot *slot);
/* Whether the copy, which may be NULL, is a save of a run that is known to have died. */
bool saveslot_slot_is_dead(struct task *task, const struct slot *slot,
                           const saveslot_version *version);

/* Inserts the copy into the slot. */
void saveslot_slot_add(struct task *task, struct slot *slot, struct copy *copy);
/* The copy of a version that the server has shown. It is added, with no files, if need be. */
struct copy *saveslot_slot_copy_of(struct task *task, struct slot *slot,
                                   const saveslot_version *version);
/* The copy that was current becomes the previous one. */
void saveslot_slot_set_current(struct task *task, struct slot *slot, struct copy *copy);
void saveslot_slot_set_head(struct task *task, struct slot *slot, struct copy *head,
                            int64_t conflicts);
void saveslot_slot_note_death(struct task *task, const struct slot *slot, const char *playthrough);
/* Has the slot compared with the server's again. */
void saveslot_slot_reexamine(struct task *task, int64_t slot);
/* Lets go of the files that nothing needs, and of old copies. */
void saveslot_slot_prune(struct task *task, const struct slot *slot);

#endif
