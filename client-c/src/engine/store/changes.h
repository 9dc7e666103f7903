/*
 * The copies that wait to be sent. Each points to the copies that it follows: its parent, and any
 * sides that it settles. Their revs are looked up only when it is sent, and a slot's changes go in
 * the order in which they were made. Any thread, inside a transaction.
 *
 *     unsent --(given a key)--> frozen --(acknowledged)--> stored: it has a rev
 *        '--(superseded, refused for good, or damaged)--> dropped: it never gets one
 */
#ifndef SAVESLOT_ENGINE_STORE_CHANGES_H
#define SAVESLOT_ENGINE_STORE_CHANGES_H

#include "client-c/src/engine/store/slots.h"
#include "client-c/src/rules/changes.h"

/* Inserts the copy into the slot, to be sent after its parent and the sides that it settles. */
void saveslot_change_add(struct task *task, struct slot *slot, struct copy *copy,
                         const struct row *sides);
/* Adds the death of the run that a save belongs to. */
struct copy *saveslot_change_add_death(struct task *task, struct slot *slot,
                                       const struct copy *run);
/*
 * The server has refused a death with this code. If that says that the playthrough is no run, the
 * death is forgotten, and this returns true. Any other refusal leaves it to be sent again.
 */
bool saveslot_change_cancel_death(struct task *task, const struct copy *death, const char *code);
/* Sends a save that the server has lost again, after `parent`, which may be NULL. */
void saveslot_change_resend(struct task *task, const struct copy *save, const struct copy *parent);
/*
 * The same with its own rev as the base, which after a merge of players is a version's former rev.
 */
void saveslot_change_resend_as_is(struct task *task, struct slot *slot, const struct copy *save);

/* An unsent copy, as the rules see it. */
struct unsent saveslot_change_describe(struct task *task, const struct copy *copy);
/* Whether a later change continues, replaces, deletes or settles it. */
bool saveslot_change_is_followed(struct task *task, const struct copy *copy);
/* Whether the death of its run waits to be sent. */
bool saveslot_change_awaits_death(struct task *task, int64_t slot, const saveslot_version *save);

/* The server has it, or had nothing to do for it. `stored` has what the server said, or NULLs. */
void saveslot_change_finish(struct task *task, const struct copy *copy,
                            const saveslot_version *stored);
/* It will never be sent. What followed it now follows, and settles, what it did. */
void saveslot_change_drop(struct task *task, const struct copy *copy);
/* The server will never take it, and nothing follows it. The slot goes back to what is left. */
void saveslot_change_withdraw(struct task *task, const struct copy *copy);
/* Gives up on a damaged copy. If only this device had it, the previous one takes its place. */
void saveslot_change_discard_damaged(struct task *task, const struct copy *copy);

#endif
