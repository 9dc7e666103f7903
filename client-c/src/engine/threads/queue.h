/* What the game hands over in mid-frame, and how it is put on disk. */
#ifndef SAVESLOT_ENGINE_THREADS_QUEUE_H
#define SAVESLOT_ENGINE_THREADS_QUEUE_H

#include "client-c/src/engine/store/updates.h"

/* On the game's thread. Both copy their input, and the update reaches the view at once. */
void saveslot_queue_update(struct task *task, struct update update);
void saveslot_queue_save(struct task *task, const char *slot, const saveslot_sync_draft *draft);

/* Any thread, outside a transaction. On failure everything stays queued. */
void saveslot_queue_drain(struct task *task);
/* The same, but only if a save is queued: stats that a full disk holds up must not stop a load. */
void saveslot_queue_drain_saves(struct task *task);
/* Inside `shared`: when the queue should next be written, or INT64_MAX. */
int64_t saveslot_queue_due_ms(const saveslot_sync *sync);
/* Writes it. A failure becomes an event. */
void saveslot_queue_step(saveslot_sync *sync);
/* Once the threads have ended. */
void saveslot_queue_clear(struct queue *queue);

#endif
