/*
 * A player's progress as one JSON object, which a frame can read without touching the disk:
 *
 *     {"stats": {NAME: {"": TOTAL, SCOPE: VALUE}}, "unlocked": {ID: true},
 *      "titles": {ID: NAME}, "journals": {NAME: {ENTRY: STATE}}, "settings": {NAME: JSON},
 *      "device": {NAME: JSON}}
 *
 * The store keeps what the server last said in this form. The handle's view is that, with every
 * unsent update applied. Any thread.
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
void saveslot_view_apply(struct task *task, json_t *view, const struct update *update);

/* The rest run inside a transaction. The caller of the first owns its result; the second takes it.
 */
json_t *saveslot_view_read_confirmed(struct task *task);
void saveslot_view_write_confirmed(struct task *task, json_t *confirmed);
/* Tells the game of an achievement, by its name too if the server has given that. */
void saveslot_view_announce_unlock(struct task *task, const char *id);
/* Makes the handle's view anew from the store and the queue. Returns whether it changed. */
bool saveslot_view_rebuild(struct task *task);
/* On the game's thread. Takes `view`, which may be NULL, and hands over the one that it replaces.
 */
json_t *saveslot_view_swap(saveslot_sync *sync, json_t *view);

#endif
