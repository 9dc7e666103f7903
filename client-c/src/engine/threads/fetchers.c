/* A fetcher has a client of its own, so that no round waits for it. */
#include "client-c/src/engine/threads/fetchers.h"

#include "client-c/src/engine/exchange/pull_slot.h"
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/exchange/session.h"
#include "client-c/src/engine/threads/link.h"
#include "client-c/src/engine/threads/rounds.h"

/* A small save takes two round trips and little else, so many are fetched at once. */
enum {
    MAX_SMALL_FETCHERS = 8,
    SLOTS_PER_FETCHER = 4 /* for fewer, a new connection costs more than it saves */
};

bool saveslot_fetchers_are_due(const saveslot_sync *sync, enum lane lane)
{
    /* A call that has the link may be changing the account. */
    bool must_wait = sync->closing || sync->link_waiters > 0 ||
                     (sync->link_in_use && (sync->link_limit || sync->options.no_threads));
    return !must_wait && saveslot_fetches_next(&sync->fetches, lane);
}

static bool is_in_the_way(const struct fetcher *fetcher)
{
    const saveslot_sync *sync = fetcher->sync;
    if (fetcher->limit)
        return saveslot_limit_is_reached(sync, fetcher->limit);
    const struct fetch *first = sync->fetches.waiting;
    return sync->closing || sync->link_waiters > 0 || sync->unstarted_calls > 0 ||
           (!fetcher->fetch->is_asked && fetcher->fetch->lane == LANE_LARGE && first &&
            first->is_asked && first->lane == LANE_LARGE);
}

static bool may_continue(void *context, saveslot_phase phase, uint64_t done, uint64_t total)
{
    const struct fetcher *fetcher = context;
    saveslot_monitor_enter(fetcher->sync->shared);
    if (phase == SAVESLOT_RECEIVING && total > 0) {
        fetcher->fetch->transfer.done_bytes = done;
        fetcher->fetch->transfer.total_bytes = total;
    }
    bool must_stop = is_in_the_way(fetcher);
    saveslot_monitor_leave(fetcher->sync->shared);
    return !must_stop;
}

static struct fault fetch_slot(struct fetcher *fetcher, struct follow_up *follow_up)
{
    const char *name = fetcher->fetch->transfer.slot;
    struct task task = {.sync = fetcher->sync};
    if (!fetcher->client)
        fetcher->client = saveslot_session_open_client(
            &task, (saveslot_options){
                       .resume_timeout_ms = -1, .on_progress = may_continue, .user = fetcher});
    task.client = fetcher->client;
    const char *token = saveslot_session_identity(&task).token;
    if (token && CALL(&task, saveslot_set_token, token))
        *follow_up = saveslot_pull_slot(&task, name);
    /* Only a round signs in. */
    if (saveslot_task_forgive(&task, "unauthorized") || (!token && !failed(&task)))
        follow_up->needs_list = true;

    struct fault fault = saveslot_task_recover(&task);
    if (fault.status != SAVESLOT_CANCELLED) {
        saveslot_store_begin(&task);
        saveslot_fetches_demote(&task, name, fault.status != SAVESLOT_OK);
        saveslot_store_end(&task);
        saveslot_store_shrink(&task);
    }
    saveslot_task_end(&task);
    return fault;
}

/* Returns whether the fetcher should go on. */
static bool fetch_next(struct fetcher *fetcher, enum lane lane)
{
    saveslot_sync *sync = fetcher->sync;
    saveslot_monitor_enter(sync->shared);
    struct fetch *fetch = fetcher->fetch =
        saveslot_fetchers_are_due(sync, lane) ? saveslot_fetches_next(&sync->fetches, lane) : NULL;
    if (fetch)
        saveslot_fetches_start(&sync->fetches, fetch);
    if (fetch && sync->options.no_threads)
        sync->link_in_use = true; /* so that a call from within the request does not wait for it */
    saveslot_monitor_leave(sync->shared);
    if (!fetch)
        return false;

    struct follow_up follow_up = {0};
    struct fault fault = fetch_slot(fetcher, &follow_up);
    /* The server may not want so many connections. The last fetcher deals with what is left. */
    bool gives_up = fetcher->is_one_of_many && fault.status && !fault.retry_after_seconds;
    bool waits_again = gives_up || fault.status == SAVESLOT_CANCELLED;

    saveslot_monitor_enter(sync->shared);
    if (sync->options.no_threads)
        sync->link_in_use = false;
    if (fetcher->client)
        saveslot_rounds_count_traffic(sync, fetcher->client, &fetcher->counted);
    saveslot_fetches_end(&sync->fetches, fetch, waits_again);
    if (!waits_again)
        saveslot_rounds_note_fetch(sync, &fault, follow_up);
    saveslot_monitor_leave(sync->shared);
    saveslot_monitor_wake_all(sync->shared);
    return !gives_up;
}

struct worker {
    struct fetcher fetcher;
    enum lane lane;
    struct saveslot_thread *thread;
};

/* An idle connection would only be a burden to the server. */
static void work(void *argument)
{
    struct worker *worker = argument;
    while (fetch_next(&worker->fetcher, worker->lane))
        continue;
    saveslot_close(worker->fetcher.client);
}

void saveslot_fetchers_run(saveslot_sync *sync, enum lane lane)
{
    size_t waiting = 0;
    saveslot_monitor_enter(sync->shared);
    for (const struct fetch *fetch = sync->fetches.waiting; fetch; fetch = fetch->next)
        waiting += lane == LANE_SMALL && fetch->lane == LANE_SMALL && fetch->transfer.total_bytes;
    saveslot_monitor_leave(sync->shared);

    size_t count = waiting / SLOTS_PER_FETCHER;
    count = count < MAX_SMALL_FETCHERS ? count : MAX_SMALL_FETCHERS;
    struct worker workers[MAX_SMALL_FETCHERS];
    for (size_t i = 0; i < count && count > 1; i++) {
        workers[i] = (struct worker){{.sync = sync, .is_one_of_many = true}, lane, NULL};
        workers[i].thread = saveslot_thread_start(work, &workers[i]);
    }
    for (size_t i = 0; i < count && count > 1; i++)
        saveslot_thread_join(workers[i].thread);
    work(&(struct worker){{.sync = sync}, lane, NULL});
}

void saveslot_fetchers_step(saveslot_sync *sync, const struct limit *limit)
{
    struct fetcher *fetcher = &sync->fetches.stepper;
    fetcher->sync = sync;
    fetcher->limit = limit;
    fetch_next(fetcher, LANE_EITHER);
}
