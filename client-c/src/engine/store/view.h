/*
 * A player's progress as one JSON object, which a frame can read without touching the disk. It has
 * the form of the server's snapshot (see openapi.yaml), except for these members:
 *
 *     "journals": {NAME: {ENTRY: a saveslot_entry_state}}
 *     "settings": {NAME: JSON as a string}, and likewise "device" for this device's own
 *     "unlocked": {ID: true, or false if it is only foreseen}
 *     "seen_ms": {NAME: {SCOPE: the server's time}}, for stats that a later reply has given
 *     "just_reached", in a target: the stat has not moved back since it reached that
 *
 * The store keeps what the server last said in this form. The handle's view is that, with every
 * waiting update applied. Any thread.
 */
#ifndef SAVESLOT_ENGINE_STORE_VIEW_H
#define SAVESLOT_ENGINE_STORE_VIEW_H

#include "client-c/src/engine/store/updates.h"

/* Borrowed, or NULL. `part` is NULL for a section of one level. */
json_t *saveslot_view_get(const json_t *view, const char *section, const char *name,
                          const char *part);
/* Takes `value`; NULL means that memory ran out. */
void saveslot_view_put(struct task *task, json_t *view, const char *section, const char *name,
                       const char *part, json_t *value);
/* A scope's value, or for "" the total; 0 if there is none. */
double saveslot_view_stat(const json_t *view, const char *name, const char *scope);
/*
 * Returns whether a locked achievement's condition may have stopped holding. The server judges only
 * what a request leaves behind, so such an update must begin a new one.
 */
bool saveslot_view_apply(struct task *task, json_t *view, const struct update *update);
/* Once a request has been applied: unlocks what the server will award for it. */
void saveslot_view_foresee(json_t *view, const struct progress_request *request);
/* Inside `shared`. Both, for a new update and the handle's view. It tells the game of an unlock. */
bool saveslot_view_show(struct task *task, const struct update *update);

/*
 * The rest run inside a transaction. The caller of the first owns its result; the second takes it.
 */
json_t *saveslot_view_read_confirmed(struct task *task, int64_t account);
void saveslot_view_write_confirmed(struct task *task, int64_t account, json_t *confirmed);
/* Tells the game of an achievement, unless the handle's view has it already. */
void saveslot_view_announce_unlock(struct task *task, const char *id);
/*
 * Makes the handle's view anew from the store and the queue. Returns whether the game could tell.
 */
bool saveslot_view_rebuild(struct task *task);
/*
 * On the game's thread. Takes `view`, which may be NULL, and hands over the one that it replaces.
 */
json_t *saveslot_view_swap(saveslot_sync *sync, json_t *view);

#endif
