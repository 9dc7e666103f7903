#include "client-c/src/engine/threads/queue.h"

#include "client-c/src/engine/base/events.h"
#include "client-c/src/engine/store/edits.h"
#include "client-c/src/engine/store/view.h"
#include "client-c/src/engine/threads/rounds.h"

#include <stdlib.h>
#include <string.h>

enum {
    UPDATE_DELAY_MS = 400, /* so that a frame's worth of updates doesn't cost a disk flush */
    DISK_RETRY_MS = 1000,
    MAX_QUEUED_UPDATES = 1 << 20,
    MAX_QUEUED_SAVES = 4096,
};

struct queued_save {
    struct queued_save *next; /* the list is newest first */
    struct task memory;       /* which owns this too */
    struct copy *save;
    saveslot_sync_draft draft;
};

static void free_save(struct queued_save *queued)
{
    struct task memory = queued->memory;
    saveslot_task_end(&memory);
}

void saveslot_queue_clear(struct queue *queue)
{
    while (queue->saves) {
        struct queued_save *queued = queue->saves;
        queue->saves = queued->next;
        free_save(queued);
    }
    while (queue->first_update) {
        struct queued_update *queued = queue->first_update;
        queue->first_update = queued->next;
        free(queued);
    }
}

/* Leaves `shared`. Waking is a system call, so it is done only if the writer would be late. */
static void leave_with_work_due(saveslot_sync *sync, int64_t delay_ms)
{
    int64_t due_ms = saveslot_now_ms(sync) + delay_ms;
    bool is_sooner = due_ms < sync->queue.due_ms && !sync->queue.stuck;
    if (is_sooner)
        sync->queue.due_ms = due_ms;
    saveslot_monitor_leave(sync->shared);
    if (is_sooner)
        saveslot_monitor_wake_all(sync->shared);
}

static void refuse_if_full(struct task *task, int64_t count, int64_t limit)
{
    if (count >= limit)
        saveslot_task_fail(task, SAVESLOT_RETRY_LATER, "Too much is waiting for the disk.");
}

void saveslot_queue_update(struct task *task, struct update update)
{
    if (failed(task))
        return;
    size_t name_size = strlen(update.name) + 1, part_size = strlen(update.part) + 1;
    struct queued_update *queued = malloc(sizeof *queued + name_size + part_size);
    saveslot_task_found_memory(task, queued != NULL);
    if (!queued)
        return;
    queued->next = NULL;
    queued->update = update;
    queued->update.name = memcpy(queued->texts, update.name, name_size);
    queued->update.part = memcpy(queued->texts + name_size, update.part, part_size);

    struct queue *queue = &task->sync->queue;
    saveslot_monitor_enter(task->sync->shared);
    refuse_if_full(task, queue->update_count, MAX_QUEUED_UPDATES);
    if (!failed(task))
        queued->update.begins_request = saveslot_view_show(task, &update);
    if (failed(task)) {
        free(queued);
    } else {
        *(queue->first_update ? &queue->last_update->next : &queue->first_update) = queued;
        queue->last_update = queued;
        queue->update_count++;
    }
    leave_with_work_due(task->sync, UPDATE_DELAY_MS);
}

static bool is_plain(const saveslot_sync_draft *draft)
{
    return !draft->new_game && !draft->replace && !draft->continues;
}

/* Takes out the slot's latest queued save, if `newer` leaves no reason to write it. */
static struct queued_save *take_superseded(struct queue *queue, const struct queued_save *newer)
{
    struct queued_save **link = &queue->saves;
    while (*link && strcmp((*link)->save->version.slot, newer->save->version.slot) != 0)
        link = &(*link)->next;
    struct queued_save *older = *link;
    if (!older || !is_plain(&older->draft) || !is_plain(&newer->draft) ||
        older->draft.permadeath != newer->draft.permadeath ||
        older->draft.replace_own != newer->draft.replace_own)
        return NULL;
    *link = older->next;
    queue->save_count--;
    return older;
}

void saveslot_queue_save(struct task *task, const char *slot, const saveslot_sync_draft *draft)
{
    struct task memory = saveslot_task_begin_step(task);
    struct copy *save = saveslot_edit_prepare(&memory, slot, draft);
    struct queued_save *queued = saveslot_task_allocate(&memory, 1, sizeof *queued);
    if (!queued) {
        saveslot_task_end_step(&memory, task);
        return;
    }
    *queued = (struct queued_save){.memory = memory, .save = save, .draft = *draft};

    struct queue *queue = &task->sync->queue;
    saveslot_monitor_enter(task->sync->shared);
    struct queued_save *spare = take_superseded(queue, queued);
    if (!spare)
        refuse_if_full(task, queue->save_count, MAX_QUEUED_SAVES);
    if (failed(task)) {
        spare = queued;
    } else {
        queued->next = queue->saves;
        queue->saves = queued;
        queue->save_count++;
    }
    leave_with_work_due(task->sync, 0);
    if (spare)
        free_save(spare);
}

static struct queued_save *reversed(struct queued_save *list)
{
    struct queued_save *result = NULL;
    while (list) {
        struct queued_save *next = list->next;
        list->next = result;
        result = list;
        list = next;
    }
    return result;
}

static void write_all(struct task *task, struct queue *taken)
{
    saveslot_sync *sync = task->sync;
    taken->saves = reversed(taken->saves);
    for (const struct queued_save *queued = taken->saves; queued; queued = queued->next) {
        struct task step = saveslot_task_begin_step(task);
        saveslot_edit_hash(&step, queued->save);
        saveslot_edit_save(&step, queued->save, &queued->draft);
        saveslot_task_end_step(&step, task);
        sync->saves_leaving_queue++;
    }
    taken->saves = reversed(taken->saves);
    saveslot_updates_store(task, taken->first_update);
    for (const struct queued_update *queued = taken->first_update; queued; queued = queued->next)
        sync->updates_leaving_queue++;
}

/* Inside `shared`. What was taken is older than anything that has been queued since. */
static void put_back(struct task *task, struct queue *taken)
{
    struct queue *queue = &task->sync->queue;
    struct queued_save **end = &queue->saves;
    while (*end)
        end = &(*end)->next;
    *end = taken->saves;
    if (taken->first_update) {
        if (!queue->first_update)
            queue->last_update = taken->last_update;
        taken->last_update->next = queue->first_update;
        queue->first_update = taken->first_update;
    }
    *taken = (struct queue){0};
    queue->due_ms = saveslot_now_ms(task->sync) + DISK_RETRY_MS;
    if (!queue->stuck)
        saveslot_events_post(task->sync, SAVESLOT_EVENT_DISK_ERROR, NULL, &task->fault);
    saveslot_monitor_wake_all(task->sync->shared);
}

/* The queue is taken and put back under the store's lock, so nobody sees it half written. */
static void try_drain(struct task *task)
{
    saveslot_sync *sync = task->sync;
    saveslot_store_begin(task);
    saveslot_monitor_enter(sync->shared);
    struct queue taken = sync->queue;
    sync->queue.saves = NULL;
    sync->queue.first_update = NULL;
    sync->queue.due_ms = INT64_MAX;
    saveslot_monitor_leave(sync->shared);

    bool has_work = taken.saves || taken.first_update;
    write_all(task, &taken);
    saveslot_store_commit(task);
    saveslot_monitor_enter(sync->shared);
    if (has_work && failed(task))
        put_back(task, &taken);
    sync->queue.stuck = has_work && failed(task);
    saveslot_monitor_leave(sync->shared);
    saveslot_store_leave(task);

    saveslot_queue_clear(&taken);
    if (has_work && !failed(task))
        saveslot_rounds_notify(sync);
}

void saveslot_queue_drain(struct task *task)
{
    if (failed(task))
        return;
    try_drain(task);
    if (saveslot_store_may_retry(task))
        try_drain(task);
}

void saveslot_queue_drain_saves(struct task *task)
{
    saveslot_monitor_enter(task->sync->shared);
    bool has_saves = task->sync->queue.save_count > 0;
    saveslot_monitor_leave(task->sync->shared);
    if (has_saves)
        saveslot_queue_drain(task);
}

void saveslot_queue_step(saveslot_sync *sync)
{
    struct task task = {.sync = sync};
    saveslot_queue_drain(&task);
    saveslot_task_end(&task);
}

int64_t saveslot_queue_due_ms(const saveslot_sync *sync)
{
    return sync->queue.due_ms;
}
