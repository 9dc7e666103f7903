/* A fetcher has a client of its own, so that no round waits for it. */
#include "client-c/src/engine/threads/fetchers.h"

#include "client-c/src/engine/exchange/batches.h"
#include "client-c/src/engine/exchange/pull_slot.h"
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/exchange/session.h"
#include "client-c/src/engine/threads/link.h"
#include "client-c/src/engine/threads/rounds.h"

#include <stdlib.h>

/* A small save, or a batch, takes two round trips and little else, so many are fetched at once. */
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

/* Whether the download should stop, because something more urgent is waiting for it to. */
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
    if (phase == SAVESLOT_RECEIVING && total > 0 && !fetcher->client->batch) {
        fetcher->fetch->transfer.done_bytes = done;
        fetcher->fetch->transfer.total_bytes = total;
    }
    bool must_stop = is_in_the_way(fetcher);
    saveslot_monitor_leave(fetcher->sync->shared);
    return !must_stop;
}

/* A slot that a fetcher has taken from the queue. */
struct pull {
    struct fetch *fetch;
    int64_t news;
    struct follow_up follow_up;
    bool was_tried;
    struct fault fault;
};

static void pull_slot(struct task *task, void *subject)
{
    struct pull *pull = subject;
    struct follow_up follow_up =
        saveslot_pull_slot_in_batch(task, pull->fetch->transfer.slot, &pull->news);
    pull->follow_up.needs_sending |= follow_up.needs_sending;
    pull->follow_up.needs_list |= follow_up.needs_list;
}

/* Returns whether the device is signed in. */
static bool prepare_client(struct task *task, struct fetcher *fetcher)
{
    if (!fetcher->client)
        fetcher->client = saveslot_session_open_client(
            task, (saveslot_options){
                      .resume_timeout_ms = -1, .on_progress = may_continue, .user = fetcher});
    task->client = fetcher->client;
    const char *token = saveslot_session_identity(task).token;
    return token && CALL(task, saveslot_set_token, token);
}

/* It tries no slot alone after a failure, which would probably meet that one too. */
static void pull_all(struct task *task, struct fetcher *fetcher, struct pull *pulls, size_t count)
{
    bool is_signed_in = prepare_client(task, fetcher);
    struct job *jobs = saveslot_task_allocate(task, count, sizeof *jobs);
    for (size_t i = 0; jobs && i < count; i++)
        jobs[i].subject = &pulls[i];
    if (jobs && is_signed_in)
        saveslot_batch_run(task, jobs, count, pull_slot);

    bool has_failed = false;
    for (size_t i = 0; i < count; i++) {
        struct pull *pull = &pulls[i];
        bool is_done = jobs && jobs[i].is_done;
        if (!is_done && has_failed)
            continue;
        struct task step = saveslot_task_begin_step(task);
        if (is_done) {
            step.fault = jobs[i].fault;
        } else if (is_signed_in) {
            fetcher->fetch = pull->fetch;
            pull->news = 0;
            pull_slot(&step, pull);
        }
        /* Only a round signs in. */
        if (saveslot_task_ignore(&step, "unauthorized") || (!is_signed_in && !failed(&step)))
            pull->follow_up.needs_list = true;
        pull->was_tried = true;
        pull->fault = saveslot_task_end(&step);
        has_failed |= !is_done && pull->fault.status;
    }
    saveslot_task_recover(task);
}

static bool was_interrupted(const struct pull *pull)
{
    return !pull->was_tried || pull->fault.status == SAVESLOT_CANCELLED;
}

static void fetch_slots(struct fetcher *fetcher, struct pull *pulls, size_t count)
{
    struct task task = {.sync = fetcher->sync};
    pull_all(&task, fetcher, pulls, count);
    if (count > 1 || !was_interrupted(pulls)) {
        saveslot_store_begin(&task);
        for (const struct pull *pull = pulls; pull < pulls + count; pull++) {
            if (!was_interrupted(pull))
                saveslot_fetches_demote(&task, pull->fetch->transfer.slot, pull->fault.status);
        }
        saveslot_store_end(&task);
        saveslot_store_shrink(&task);
    }
    saveslot_task_end(&task);
}

/* A slot that the game is waiting for goes alone. */
static bool may_join_batch(const struct fetch *fetch, uint64_t batch_bytes)
{
    return fetch && fetch->lane == LANE_SMALL && !fetch->is_asked &&
           saveslot_batch_has_room(batch_bytes, fetch->transfer.total_bytes);
}

/*
 * Inside `shared`. Starts the next slot, and up to `most` that may go in a batch. Returns how many.
 */
static size_t take_slots(saveslot_sync *sync, enum lane lane, struct pull *pulls, size_t most)
{
    struct fetches *fetches = &sync->fetches;
    struct fetch *fetch =
        saveslot_fetchers_are_due(sync, lane) ? saveslot_fetches_next(fetches, lane) : NULL;
    bool is_batch = may_join_batch(fetch, 0);
    size_t count = 0;
    for (uint64_t bytes = 0; fetch && count < most;) {
        saveslot_fetches_start(fetches, fetch);
        pulls[count++] = (struct pull){.fetch = fetch};
        bytes += fetch->transfer.total_bytes;
        fetch = is_batch ? saveslot_fetches_next(fetches, lane) : NULL;
        if (!may_join_batch(fetch, bytes))
            break;
    }
    return count;
}

/* Inside `shared`. Returns whether the fetcher should go on. */
static bool return_slots(struct fetcher *fetcher, const struct pull *pulls, size_t count)
{
    saveslot_sync *sync = fetcher->sync;
    bool goes_on = true, waits_again[MAX_BATCH_JOBS];
    for (size_t i = count; i-- > 0;) {
        /* The server may not want so many connections. The last fetcher deals with what is left. */
        const struct fault *fault = &pulls[i].fault;
        bool gives_up = fetcher->is_one_of_many && fault->status && !fault->retry_after_seconds;
        goes_on &= !gives_up;
        waits_again[i] = gives_up || was_interrupted(&pulls[i]);
        saveslot_fetches_end(&sync->fetches, pulls[i].fetch, waits_again[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (!waits_again[i])
            saveslot_rounds_note_fetch(sync, &pulls[i].fault, pulls[i].follow_up);
    }
    return goes_on;
}

/* Returns whether the fetcher should go on. */
static bool fetch_next(struct fetcher *fetcher, enum lane lane)
{
    saveslot_sync *sync = fetcher->sync;
    struct pull only, *many = malloc(MAX_BATCH_JOBS * sizeof *many), *pulls = many ? many : &only;
    saveslot_monitor_enter(sync->shared);
    size_t count = take_slots(sync, lane, pulls, many ? MAX_BATCH_JOBS : 1);
    if (count > 0 && sync->options.no_threads)
        sync->link_in_use = true; /* so that a call from within the request does not wait for it */
    saveslot_monitor_leave(sync->shared);
    bool goes_on = count > 0;
    if (goes_on) {
        fetcher->fetch = pulls->fetch;
        fetch_slots(fetcher, pulls, count);

        saveslot_monitor_enter(sync->shared);
        if (sync->options.no_threads)
            sync->link_in_use = false;
        if (fetcher->client)
            saveslot_rounds_count_traffic(sync, fetcher->client, &fetcher->counted);
        goes_on = return_slots(fetcher, pulls, count);
        saveslot_monitor_leave(sync->shared);
        saveslot_monitor_wake_all(sync->shared);
    }
    free(many);
    return goes_on;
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
