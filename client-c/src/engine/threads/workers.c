#include "client-c/src/engine/threads/workers.h"

#include "client-c/src/engine/threads/fetchers.h"
#include "client-c/src/engine/threads/queue.h"
#include "client-c/src/engine/threads/rounds.h"

typedef int64_t due_function(const saveslot_sync *sync);

static void repeat(saveslot_sync *sync, due_function *due_ms, void (*step)(saveslot_sync *))
{
    saveslot_monitor_enter(sync->shared);
    while (!sync->closing) {
        int64_t wait_ms = due_ms(sync) - saveslot_now_ms(sync);
        if (wait_ms > 0) {
            saveslot_monitor_wait(sync->shared, wait_ms);
            continue;
        }
        saveslot_monitor_leave(sync->shared);
        step(sync);
        saveslot_monitor_enter(sync->shared);
    }
    saveslot_monitor_leave(sync->shared);
}

static void run_writer(void *sync)
{
    repeat(sync, saveslot_queue_due_ms, saveslot_queue_step);
}

static void run_rounds(void *sync)
{
    repeat(sync, saveslot_rounds_due_ms, saveslot_rounds_step);
}

static void run_fetcher(saveslot_sync *sync, enum lane lane)
{
    saveslot_monitor_enter(sync->shared);
    while (!sync->closing) {
        if (!saveslot_fetchers_are_due(sync, lane)) {
            saveslot_monitor_wait(sync->shared, INT64_MAX);
            continue;
        }
        saveslot_monitor_leave(sync->shared);
        saveslot_fetchers_run(sync, lane);
        saveslot_monitor_enter(sync->shared);
    }
    saveslot_monitor_leave(sync->shared);
}

static void run_small_fetcher(void *sync)
{
    run_fetcher(sync, LANE_SMALL);
}

static void run_large_fetcher(void *sync)
{
    run_fetcher(sync, LANE_LARGE);
}

static struct saveslot_thread *start_thread(struct task *task, void (*run)(void *))
{
    struct saveslot_thread *thread = failed(task) ? NULL : saveslot_thread_start(run, task->sync);
    if (!thread)
        saveslot_task_fail(task, SAVESLOT_NO_MEMORY,
                           "A thread could not be started. Where there are none, set no_threads.");
    return thread;
}

void saveslot_workers_start(struct task *task)
{
    saveslot_sync *sync = task->sync;
    if (sync->options.no_threads)
        return;
    if (sync->client) {
        sync->sender = start_thread(task, run_rounds);
        sync->small_fetcher = start_thread(task, run_small_fetcher);
        sync->large_fetcher = start_thread(task, run_large_fetcher);
    }
    sync->writer = start_thread(task, run_writer);
}

static int64_t ask(saveslot_sync *sync, due_function *due_ms)
{
    saveslot_monitor_enter(sync->shared);
    int64_t answer_ms = due_ms(sync);
    saveslot_monitor_leave(sync->shared);
    return answer_ms;
}

static int64_t network_due_ms(const saveslot_sync *sync)
{
    return saveslot_fetchers_are_due(sync, LANE_EITHER) ? 0 : saveslot_rounds_due_ms(sync);
}

static int64_t round_due_ms(saveslot_sync *sync, saveslot_sync_work work)
{
    return work == SAVESLOT_ALL_WORK ? ask(sync, network_due_ms) : INT64_MAX;
}

int64_t saveslot_workers_step(saveslot_sync *sync, saveslot_sync_work work)
{
    int64_t now_ms = saveslot_now_ms(sync), disk_ms = ask(sync, saveslot_queue_due_ms);
    /* A round may take long, so nothing is left in memory to wait for it. */
    if (now_ms >= disk_ms || (disk_ms != INT64_MAX && now_ms >= round_due_ms(sync, work)))
        saveslot_queue_step(sync);
    if (work == SAVESLOT_ALL_WORK && now_ms >= ask(sync, saveslot_rounds_due_ms))
        saveslot_rounds_step(sync);
    else if (now_ms >= round_due_ms(sync, work))
        saveslot_fetchers_step(sync, NULL);
    disk_ms = ask(sync, saveslot_queue_due_ms);
    int64_t round_ms = round_due_ms(sync, work);
    return disk_ms < round_ms ? disk_ms : round_ms;
}
