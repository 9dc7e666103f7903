#include "client-c/src/engine/base/events.h"

#include <stdlib.h>
#include <string.h>

/* A program that never polls loses the oldest events. It can still ask for the state. */
enum {
    MAX_EVENTS = 4096
};

struct event {
    struct event *next;
    saveslot_sync_event body;
};

static struct event *take(struct event_list *list)
{
    struct event *event = list->first;
    if (event) {
        list->first = event->next;
        list->count--;
    }
    return event;
}

static void put(struct event_list *list, struct event *event)
{
    if (!event)
        return;
    if (list->count == MAX_EVENTS)
        free(take(list));
    event->next = NULL;
    *(list->first ? &list->last->next : &list->first) = event;
    list->last = event;
    list->count++;
}

static struct event *event_new(saveslot_event_type type, const char *name,
                               const struct fault *reason)
{
    struct event *event = calloc(1, sizeof *event);
    if (!event)
        return NULL;
    event->body.type = type;
    PUT_TEXT(event->body.name, name);
    if (reason) {
        PUT_TEXT(event->body.code, reason->code);
        PUT_TEXT(event->body.detail, reason->detail);
    }
    return event;
}

void saveslot_events_post(saveslot_sync *sync, saveslot_event_type type, const char *name,
                          const struct fault *reason)
{
    put(&sync->events, event_new(type, name, reason));
}

void saveslot_events_stage(struct task *task, saveslot_event_type type, const char *name,
                           const struct fault *reason)
{
    struct event *event = failed(task) ? NULL : event_new(type, name, reason);
    saveslot_task_found_memory(task, event != NULL);
    put(&task->sync->staged_events, event);
}

void saveslot_events_release(saveslot_sync *sync, bool committed)
{
    if (!committed)
        saveslot_events_clear(&sync->staged_events);
    while (sync->staged_events.first) {
        saveslot_monitor_enter(sync->shared);
        put(&sync->events, take(&sync->staged_events));
        saveslot_monitor_leave(sync->shared);
    }
}

void saveslot_events_clear(struct event_list *list)
{
    while (list->first)
        free(take(list));
}

bool saveslot_events_take(saveslot_sync *sync, saveslot_sync_event *event)
{
    struct event *next = take(&sync->events);
    if (!next)
        return false;
    *event = next->body;
    free(next);
    return true;
}
