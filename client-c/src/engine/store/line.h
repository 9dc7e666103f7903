/*
 * How a copy leaves a slot's line of unsent ones, and what that means for those behind it. Any
 * thread, inside a transaction.
 */
#ifndef SAVESLOT_ENGINE_STORE_LINE_H
#define SAVESLOT_ENGINE_STORE_LINE_H

#include "client-c/src/engine/store/slots.h"

/* Whether another unsent copy continues this one. */
bool saveslot_line_is_continued(struct task *task, const struct copy *copy);
/* Tells the copies that continue or settle this one where the server has put it. */
void saveslot_line_note_stored(struct task *task, const struct copy *copy, const char *rev,
                               bool is_head);
/* An unsent copy will never be sent; what continued it continues, and settles, what it did. */
void saveslot_line_drop(struct task *task, const struct copy *copy);
/* Gives up on a damaged copy. If only this device had it, the previous one takes its place. */
void saveslot_line_condemn(struct task *task, const struct copy *copy);

#endif
