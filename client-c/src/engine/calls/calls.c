#include "client-c/src/engine/calls/calls.h"

#include "client-c/src/engine/threads/link.h"
#include "client-c/src/engine/threads/queue.h"

#include <stdlib.h>

enum {
    MAX_OPEN_CALLS = 64
};

/* A transfer knows only that it was stopped, and a wait only that it ran out. */
static void explain_stop(struct call *call)
{
    struct task *task = &call->task;
    saveslot_status status = task->fault.status;
    saveslot_monitor_enter(task->sync->shared);
    bool is_cancelled = call->limit.cancelled;
    saveslot_monitor_leave(task->sync->shared);
    if (status != (is_cancelled ? SAVESLOT_TIMED_OUT : SAVESLOT_CANCELLED))
        return;
    saveslot_task_recover(task);
    if (is_cancelled)
        saveslot_task_fail(task, SAVESLOT_CANCELLED, "The call was cancelled.");
    else
        saveslot_task_fail(task, SAVESLOT_TIMED_OUT, "The server did not answer in time.");
}

static void return_link(struct call *call)
{
    if (call->has_link)
        saveslot_link_return(call->task.sync);
    call->has_link = false;
}

static void run(struct call *call)
{
    struct task *task = &call->task;
    const struct call_kind *kind = call->kind;
    task->limit = &call->limit;
    saveslot_queue_drain(task);
    call->has_link = kind->needs == NEEDS_LINK && saveslot_link_borrow(task);
    if (kind->needs == NEEDS_CLIENT)
        saveslot_call_with_client(call, kind->run);
    else if (!failed(task))
        kind->run(call);
    if (failed(task) || !kind->finish)
        return_link(call);
    explain_stop(call);
}

static saveslot_status finish(struct call *call)
{
    if (call->has_link)
        call->kind->finish(call);
    return_link(call);
    return saveslot_task_answer(&call->task);
}

/* Only this thread adds calls and removes them, so it reads the list without the lock. */
static void refuse_beside_open_calls(struct task *task, const struct call_kind *kind, bool waits)
{
    /* A change of account keeps the link until this thread finishes it. */
    bool would_deadlock = waits && kind->needs == NEEDS_LINK;
    for (const struct call *open = task->sync->calls; open; open = open->next) {
        if (open->kind->finish && (kind->changes_player || would_deadlock))
            saveslot_link_fail_as_busy(task,
                                       "A call that changes the account has not been finished.");
        else if (kind->finish && open->kind->changes_player)
            saveslot_link_fail_as_busy(task,
                                       "A call that changes this player has not been finished.");
    }
}

saveslot_status saveslot_calls_run(saveslot_sync *sync, struct call *call)
{
    call->task = saveslot_task_begin_call(sync);
    refuse_beside_open_calls(&call->task, call->kind, true);
    run(call);
    return finish(call);
}

static void set_state(struct call *call, enum call_state state)
{
    saveslot_sync *sync = call->task.sync;
    saveslot_monitor_enter(sync->shared);
    sync->unstarted_calls -= call->state == CALL_UNSTARTED;
    call->state = state;
    saveslot_monitor_leave(sync->shared);
}

static void run_to_its_end(void *call)
{
    run(call);
    set_state(call, CALL_ENDED);
}

/* Where the call is in the list, or for none, the list's end. */
static struct call **find(saveslot_sync *sync, int32_t id)
{
    struct call **place = &sync->calls;
    while (*place && (*place)->id != id)
        place = &(*place)->next;
    return place;
}

int32_t saveslot_calls_begin(struct task *task, struct call *call)
{
    saveslot_sync *sync = task->sync;
    int count = 0;
    for (const struct call *open = sync->calls; open; open = open->next)
        count++;
    if (count == MAX_OPEN_CALLS)
        saveslot_link_fail_as_busy(task, "64 calls have been begun and not finished.");
    refuse_beside_open_calls(task, call->kind, false);
    if (!failed(task) && !sync->options.no_threads) {
        call->state = CALL_RUNNING;
        call->thread = saveslot_thread_start(run_to_its_end, call);
        saveslot_task_found_memory(task, call->thread != NULL);
    }
    if (failed(task)) {
        saveslot_task_end(&call->task);
        free(call);
        return 0;
    }
    sync->last_call_id = sync->last_call_id % INT32_MAX + 1;
    call->id = sync->last_call_id;
    saveslot_monitor_enter(sync->shared);
    *find(sync, 0) = call;
    sync->unstarted_calls += sync->options.no_threads;
    saveslot_monitor_leave(sync->shared);
    return call->id;
}

void saveslot_calls_cancel(saveslot_sync *sync, int32_t id)
{
    struct call *call = *find(sync, id);
    if (!call)
        return;
    saveslot_monitor_enter(sync->shared);
    call->limit.cancelled = true;
    bool is_unstarted = call->state == CALL_UNSTARTED;
    saveslot_monitor_wake_all(sync->shared);
    saveslot_monitor_leave(sync->shared);
    if (is_unstarted) {
        saveslot_task_fail(&call->task, SAVESLOT_CANCELLED, "The call was cancelled.");
        set_state(call, CALL_ENDED);
    }
}

static struct call *first_in(const saveslot_sync *sync, enum call_state state)
{
    struct call *call = sync->calls;
    while (call && call->state != state)
        call = call->next;
    return call;
}

bool saveslot_calls_take_event(saveslot_sync *sync, saveslot_sync_event *event)
{
    struct call *call = first_in(sync, CALL_ENDED);
    if (call) {
        call->state = CALL_ANNOUNCED;
        *event = (saveslot_sync_event){
            .type = SAVESLOT_EVENT_FINISHED, .call = call->id, .call_type = call->given.type};
    }
    return call != NULL;
}

static saveslot_status remove_call(struct call **place, void **result)
{
    struct call *call = *place;
    saveslot_sync *sync = call->task.sync;
    saveslot_thread_join(call->thread);
    saveslot_monitor_enter(sync->shared);
    *place = call->next;
    saveslot_monitor_leave(sync->shared);
    saveslot_status status = finish(call);
    if (result)
        *result = call->result;
    else
        saveslot_free(call->result);
    free(call);
    return status;
}

saveslot_status saveslot_calls_finish(saveslot_sync *sync, int32_t id, void **result)
{
    struct call **place = find(sync, id);
    saveslot_monitor_enter(sync->shared);
    bool has_ended = *place && (*place)->state >= CALL_ENDED;
    saveslot_monitor_leave(sync->shared);
    if (has_ended)
        return remove_call(place, result);
    if (result)
        *result = NULL;
    struct task task = saveslot_task_begin_call(sync);
    saveslot_task_fail(&task, SAVESLOT_INVALID, "No call with that id is waiting to be finished.");
    return saveslot_task_answer(&task);
}

static struct call *next_to_run(saveslot_sync *sync)
{
    saveslot_monitor_enter(sync->shared);
    struct call *call = sync->link_in_use ? NULL : first_in(sync, CALL_UNSTARTED);
    saveslot_monitor_leave(sync->shared);
    return call;
}

bool saveslot_calls_are_due(saveslot_sync *sync)
{
    return next_to_run(sync) != NULL;
}

bool saveslot_calls_step(saveslot_sync *sync)
{
    struct call *call = next_to_run(sync);
    if (call) {
        set_state(call, CALL_RUNNING);
        run_to_its_end(call);
    }
    return call != NULL;
}

void saveslot_calls_close(saveslot_sync *sync)
{
    while (sync->calls)
        remove_call(&sync->calls, NULL);
}
