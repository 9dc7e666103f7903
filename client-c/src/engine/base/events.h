/* The events that wait for the program's next poll. Any thread. */
#ifndef SAVESLOT_ENGINE_BASE_EVENTS_H
#define SAVESLOT_ENGINE_BASE_EVENTS_H

#include "client-c/src/engine/base/handle.h"

/* Inside `shared`. `name` and `reason` may be NULL. */
void saveslot_events_post(saveslot_sync *sync, saveslot_event_type type, const char *name,
                          const struct fault *reason);
/* Inside a transaction: the event is posted if that commits. */
void saveslot_events_stage(struct task *task, saveslot_event_type type, const char *name,
                           const struct fault *reason);
/* Inside `store`: posts what is staged, or drops it. */
void saveslot_events_release(saveslot_sync *sync, bool committed);
/* Inside `shared`. False if there is none. */
bool saveslot_events_take(saveslot_sync *sync, saveslot_sync_event *event);
void saveslot_events_clear(struct event_list *list);

#endif
