#include "client-c/src/engine/threads/link.h"

#include "client-c/src/engine/threads/rounds.h"

enum {
    LONGEST_SLEEP_MS = 100 /* so that a cancelled call ends soon */
};

bool saveslot_limit_is_reached(const saveslot_sync *sync, const struct limit *limit)
{
    return sync->closing || limit->cancelled || saveslot_now_ms(sync) >= limit->deadline_ms;
}

bool saveslot_link_is_blocked(const saveslot_sync *sync)
{
    return sync->options.no_threads && sync->link_in_use;
}

void saveslot_link_sleep(saveslot_sync *sync, int64_t ms)
{
    sync->link_in_use = true;
    saveslot_monitor_leave(sync->shared);
    saveslot_host_sleep_ms(&sync->options.host, ms < LONGEST_SLEEP_MS ? ms : LONGEST_SLEEP_MS);
    saveslot_monitor_enter(sync->shared);
    sync->link_in_use = false;
}

void saveslot_link_require_server(struct task *task)
{
    if (!task->sync->client)
        saveslot_task_fail(task, SAVESLOT_OFFLINE, "The store was opened without a server.");
}

void saveslot_link_fail_as_busy(struct task *task, const char *cause)
{
    if (failed(task))
        return;
    saveslot_task_fail(task, SAVESLOT_RETRY_LATER, "%s", cause);
    PUT_TEXT(task->fault.code, "busy");
}

bool saveslot_link_borrow(struct task *task)
{
    saveslot_sync *sync = task->sync;
    saveslot_link_require_server(task);
    if (failed(task))
        return false;
    saveslot_monitor_enter(sync->shared);
    sync->link_waiters++;
    while ((sync->link_in_use || sync->fetches.active) && !saveslot_link_is_blocked(sync) &&
           !saveslot_limit_is_reached(sync, task->limit))
        saveslot_monitor_wait(sync->shared, task->limit->deadline_ms - saveslot_now_ms(sync));
    sync->link_waiters--;
    bool is_free = !sync->link_in_use && !sync->fetches.active;
    if (is_free) {
        sync->link_in_use = true;
        sync->link_limit = task->limit;
    } else if (saveslot_link_is_blocked(sync)) {
        saveslot_link_fail_as_busy(task, "Another call is waiting for the server.");
    } else {
        saveslot_task_fail(task, SAVESLOT_CANCELLED, "The call was stopped.");
    }
    saveslot_monitor_leave(sync->shared);
    if (!is_free)
        saveslot_monitor_wake_all(sync->shared);
    return is_free;
}

void saveslot_link_return(saveslot_sync *sync)
{
    saveslot_monitor_enter(sync->shared);
    sync->link_in_use = false;
    saveslot_monitor_wake_all(sync->shared);
    saveslot_monitor_leave(sync->shared);
}

bool saveslot_link_may_continue(void *handle, saveslot_phase phase, uint64_t done, uint64_t total)
{
    saveslot_sync *sync = handle;
    saveslot_monitor_enter(sync->shared);
    bool delays_list = saveslot_rounds_note_progress(sync, phase, done, total);
    bool must_stop = sync->link_limit ? saveslot_limit_is_reached(sync, sync->link_limit)
                                      : sync->closing || sync->link_waiters > 0 ||
                                            sync->unstarted_calls > 0 || delays_list;
    saveslot_monitor_leave(sync->shared);
    return !must_stop;
}
