/*
 * What the game knows of its slots, which is all that it may continue, replace or delete. It lasts
 * until the store is closed or the account changes. Any thread, inside a transaction.
 */
#ifndef SAVESLOT_ENGINE_STORE_SEEN_H
#define SAVESLOT_ENGINE_STORE_SEEN_H

#include "client-c/src/engine/store/slots.h"

enum {
    NEVER = -1
};

struct seen {
    int64_t played;   /* the copy that it last loaded or saved; 0 if it found none; or NEVER */
    int64_t latest;   /* the copy that it was last told of, likewise */
    bool knows_sides; /* it has been told of the slot's conflict, as that stands now */
    int64_t own_side; /* its own side's id, if it has been shown the sides as they stand; or 0 */
};

struct seen saveslot_seen(struct task *task, const struct slot *slot);
/*
 * What the game means when it deletes or replaces the slot's save, which is not one that has
 * arrived unseen. The server then refuses whatever would cost another's save. NULL if it has seen
 * no copy.
 */
struct copy *saveslot_seen_copy(struct task *task, const struct slot *slot);

void saveslot_seen_play(struct task *task, const char *name, int64_t copy);
/* A load counts as the game's first look at the slot, even if it then fails. */
void saveslot_seen_look(struct task *task, const struct slot *slot);
/* The game has been told what the slot holds, downloaded or not, and of its conflict. */
void saveslot_seen_note(struct task *task, const struct slot *slot);
void saveslot_seen_note_sides(struct task *task, const struct slot *slot);
/*
 * It has been given the sides to choose from. It can settle only those, and none that came later.
 */
void saveslot_seen_show_sides(struct task *task, const struct slot *slot);
/* From now on, the game takes every slot for empty until it is told otherwise. */
void saveslot_seen_forget(struct task *task);

/* Tells the game of a conflict, unless it has heard of this one. */
void saveslot_slot_announce(struct task *task, const struct slot *slot);
/* Tells it of every conflict, when an account comes into use. */
void saveslot_slots_announce(struct task *task);

#endif
