#include "client-c/src/engine/threads/rounds.h"

#include "client-c/src/engine/base/events.h"
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/threads/fetchers.h"
#include "client-c/src/engine/threads/link.h"
#include "client-c/src/rules/replies.h"

enum {
    SEND_PACE_MS = 2000, /* autosaves that come faster than this coalesce */
    LONGEST_RETRY_AFTER_SECONDS = 3600,
    REFUSED_RETRY_MS = 600000,
    MAX_FOLLOW_UPS = 3,
    LONG_UPLOAD_BYTES = 1 << 20,
    INTERRUPTION_GAP_MS = 10000, /* so that a long upload gets on, however often the game asks */
};

static int64_t earlier(int64_t one, int64_t other)
{
    return one < other ? one : other;
}

/* From half of it to all of it, so that devices that failed together don't return together. */
static int64_t jittered(const saveslot_sync *sync, int64_t ms)
{
    return ms / 2 + saveslot_host_random_below(&sync->options.host, (uint32_t)(ms / 2 + 1));
}

static int64_t next_list_ms(const saveslot_sync *sync)
{
    int64_t retry_ms = sync->fetches.retry_ms;
    return earlier(sync->schedule.next_list_ms, retry_ms ? retry_ms : INT64_MAX);
}

int64_t saveslot_rounds_due_ms(const saveslot_sync *sync)
{
    const struct schedule *schedule = &sync->schedule;
    if (!sync->client || sync->link_in_use || sync->link_waiters > 0)
        return INT64_MAX;
    int64_t due = next_list_ms(sync);
    if (schedule->asked > schedule->answered)
        due = 0;
    else if (schedule->has_work)
        due = earlier(due, schedule->next_send_ms);
    return due > schedule->earliest_ms ? due : schedule->earliest_ms;
}

static struct round plan_round(saveslot_sync *sync, int64_t now_ms)
{
    struct schedule *schedule = &sync->schedule;
    struct round round = {.asked = schedule->asked,
                          .probes = !sync->state.online,
                          .lists = schedule->wants_list || now_ms >= next_list_ms(sync),
                          .retries_refused = now_ms >= schedule->next_refused_ms};
    schedule->follow_ups = schedule->follow_up > schedule->answered ? schedule->follow_ups + 1 : 0;
    schedule->has_work = schedule->wants_list = false;
    if (round.lists)
        sync->fetches.retry_ms = 0;
    if (round.retries_refused)
        schedule->next_refused_ms = now_ms + REFUSED_RETRY_MS;
    return round;
}

static const struct fault *worst_of(const struct outcome *outcome)
{
    if (outcome->interruption.status)
        return &outcome->interruption;
    return outcome->unfetched.status ? &outcome->unfetched : &outcome->unsent;
}

static void show_worst(saveslot_sync *sync)
{
    struct outcome outcome = sync->schedule.outcome;
    if (!outcome.unfetched.status)
        outcome.unfetched = sync->fetches.fault;
    PUT_TEXT(sync->state.code, worst_of(&outcome)->code);
    PUT_TEXT(sync->state.detail, worst_of(&outcome)->detail);
}

static void report(saveslot_sync *sync, const struct outcome *outcome)
{
    saveslot_sync_state *state = &sync->state;
    const struct fault *interruption = &outcome->interruption;
    bool online = interruption->status == SAVESLOT_OK;
    bool sign_in_needed = interruption->status == SAVESLOT_SIGN_IN_NEEDED;
    saveslot_event_type event = online           ? SAVESLOT_EVENT_ONLINE
                                : sign_in_needed ? SAVESLOT_EVENT_SIGN_IN_NEEDED
                                : interruption->status == SAVESLOT_REFUSED ? SAVESLOT_EVENT_DENIED
                                                                           : SAVESLOT_EVENT_OFFLINE;
    if (event != sync->schedule.last_told && !(sign_in_needed && state->sign_in_needed))
        saveslot_events_post(sync, event, NULL, online ? NULL : interruption);
    sync->schedule.last_told = event;
    state->online = online;
    state->sign_in_needed = sign_in_needed || (state->sign_in_needed && !online);
    sync->schedule.outcome = *outcome;
    show_worst(sync);
}

static void honour_retry_after(saveslot_sync *sync, const struct fault *fault)
{
    int64_t wait_ms = 1000 * earlier(fault->retry_after_seconds, LONGEST_RETRY_AFTER_SECONDS);
    if (wait_ms <= 0)
        return;
    sync->schedule.earliest_ms = saveslot_now_ms(sync) + wait_ms + jittered(sync, wait_ms / 10);
    if (sync->fetches.waiting) {
        saveslot_fetches_clear(&sync->fetches);
        sync->fetches.fault = *fault;
        sync->fetches.retry_ms = sync->schedule.earliest_ms;
    }
}

/* Sending and listing back off apart, so that a download that keeps failing delays no save. */
static void schedule_next(saveslot_sync *sync, const struct round *round, bool has_sent)
{
    struct schedule *schedule = &sync->schedule;
    const struct outcome *outcome = &round->outcome;
    bool resends = outcome->interruption.status ||
                   (outcome->unsent.status && !saveslot_round_is_refusal(&outcome->unsent));
    bool relists = outcome->interruption.status || outcome->unfetched.status || round->needs_list;
    int64_t now_ms = saveslot_now_ms(sync);
    int64_t retry_ms = now_ms + jittered(sync, saveslot_backoff_ms(schedule->failures));
    if (resends || relists)
        schedule->failures++;
    else if (round->has_listed || has_sent)
        schedule->failures = 0;

    schedule->has_work |= resends || round->needs_sending;
    schedule->next_send_ms = resends ? retry_ms : now_ms + (has_sent ? SEND_PACE_MS : 0);
    int interval_ms = sync->options.refresh_interval_ms;
    if (relists)
        schedule->next_list_ms = retry_ms;
    else if (round->has_listed)
        schedule->next_list_ms = interval_ms < 0 ? INT64_MAX : now_ms + interval_ms;
    honour_retry_after(sync, worst_of(outcome));
}

void saveslot_rounds_count_traffic(saveslot_sync *sync, const saveslot_client *client,
                                   saveslot_traffic *counted)
{
    saveslot_traffic traffic = saveslot_get_traffic(client);
    sync->state.traffic.requests += traffic.requests - counted->requests;
    sync->state.traffic.sent_bytes += traffic.sent_bytes - counted->sent_bytes;
    sync->state.traffic.received_bytes += traffic.received_bytes - counted->received_bytes;
    *counted = traffic;
}

void saveslot_rounds_note_fetch(saveslot_sync *sync, const struct fault *fault,
                                struct follow_up follow_up)
{
    struct schedule *schedule = &sync->schedule;
    struct fetches *fetches = &sync->fetches;
    bool needs_round = follow_up.needs_sending || follow_up.needs_list;
    schedule->has_work |= follow_up.needs_sending;
    if (fault->status) {
        fetches->fault = *fault;
        if (saveslot_failure(fault->status, fault->http_status, fault->code) == FAILURE_GENERAL)
            saveslot_fetches_clear(fetches);
        honour_retry_after(sync, fault);
    }
    show_worst(sync);

    if (!fault->status && needs_round && schedule->follow_ups < MAX_FOLLOW_UPS) {
        schedule->follow_up = ++schedule->asked;
        schedule->wants_list |= follow_up.needs_list;
    } else if ((fault->status || needs_round) && !fetches->retry_ms) {
        fetches->retry_ms =
            saveslot_now_ms(sync) + jittered(sync, saveslot_backoff_ms(fetches->failures++));
    } else if (!fetches->retry_ms && !saveslot_fetches_find(fetches, NULL)) {
        fetches->failures = 0;
    }
}

bool saveslot_rounds_note_progress(saveslot_sync *sync, saveslot_phase phase, uint64_t done,
                                   uint64_t total)
{
    struct schedule *schedule = &sync->schedule;
    if (phase != SAVESLOT_SENDING || !*sync->upload.slot || total == 0)
        return false;
    sync->upload.done_bytes = done;
    sync->upload.total_bytes = total;
    if (total - done < LONG_UPLOAD_BYTES || schedule->slot_waiters == 0 || !schedule->wants_list ||
        saveslot_now_ms(sync) < schedule->next_interruption_ms)
        return false;
    schedule->next_interruption_ms = saveslot_now_ms(sync) + INTERRUPTION_GAP_MS;
    return true;
}

/* Inside `shared`, with the link free. It leaves `shared` while the round runs. */
static void run_round(saveslot_sync *sync, const struct limit *limit, bool only_lists)
{
    struct schedule *schedule = &sync->schedule;
    struct round round = plan_round(sync, saveslot_now_ms(sync));
    round.only_lists = round.needs_sending = only_lists;
    sync->link_in_use = true;
    sync->link_limit = limit;
    saveslot_monitor_leave(sync->shared);

    saveslot_round_run(sync, &round);
    saveslot_monitor_enter(sync->shared);
    sync->link_in_use = false;
    saveslot_monitor_wake_all(sync->shared);

    bool has_sent = saveslot_get_traffic(sync->client).sent_bytes > sync->counted.sent_bytes;
    saveslot_rounds_count_traffic(sync, sync->client, &sync->counted);
    if (round.outcome.interruption.status == SAVESLOT_CANCELLED) {
        schedule->has_work = true;
        schedule->wants_list |= round.lists || round.needs_list;
        schedule->next_refused_ms = 0;
        return;
    }
    report(sync, &round.outcome);
    schedule_next(sync, &round, has_sent);
    schedule->answered = round.asked;
}

void saveslot_rounds_step(saveslot_sync *sync)
{
    saveslot_monitor_enter(sync->shared);
    if (saveslot_now_ms(sync) >= saveslot_rounds_due_ms(sync))
        run_round(sync, NULL, false);
    saveslot_monitor_leave(sync->shared);
}

void saveslot_rounds_notify(saveslot_sync *sync)
{
    saveslot_monitor_enter(sync->shared);
    bool is_news = !sync->schedule.has_work;
    sync->schedule.has_work = true;
    saveslot_monitor_leave(sync->shared);
    if (is_news)
        saveslot_monitor_wake_all(sync->shared);
}

/* A call that waits, and what for. */
struct waiter {
    enum goal goal;
    const char *slot;
    uint64_t asked;
};

static bool is_met(const saveslot_sync *sync, const struct waiter *waiter)
{
    const struct schedule *schedule = &sync->schedule;
    uint64_t latest = schedule->follow_up > waiter->asked ? schedule->follow_up : waiter->asked;
    if (waiter->goal == GOAL_SLOT)
        return (schedule->listed >= latest || schedule->answered >= latest) &&
               !saveslot_fetches_find(&sync->fetches, waiter->slot);
    if (schedule->answered < waiter->asked)
        return false;
    if (schedule->outcome.interruption.status && sync->options.no_threads)
        return true;
    return (schedule->answered >= latest || schedule->outcome.interruption.status) &&
           (waiter->goal == GOAL_SENT ? !saveslot_fetches_have_played(&sync->fetches)
                                      : !saveslot_fetches_find(&sync->fetches, NULL));
}

/* Inside `shared`. With no thread to wait for, the caller does the work itself. */
static void work_or_wait(saveslot_sync *sync, const struct limit *limit,
                         const struct waiter *waiter)
{
    int64_t now_ms = saveslot_now_ms(sync), due_ms = saveslot_rounds_due_ms(sync);
    if (!sync->options.no_threads) {
        saveslot_monitor_wait(sync->shared, limit->deadline_ms - now_ms);
    } else if (sync->schedule.answered >= waiter->asked &&
               saveslot_fetchers_are_due(sync, LANE_EITHER)) {
        saveslot_monitor_leave(sync->shared);
        saveslot_fetchers_step(sync, limit);
        saveslot_monitor_enter(sync->shared);
    } else if (now_ms >= due_ms) {
        run_round(sync, limit, waiter->goal == GOAL_SLOT);
    } else {
        saveslot_link_sleep(sync, due_ms - now_ms);
    }
}

struct outcome saveslot_rounds_await(struct task *task, enum goal goal, const char *slot)
{
    saveslot_sync *sync = task->sync;
    struct schedule *schedule = &sync->schedule;
    const struct limit *limit = task->limit;
    struct outcome outcome = {0};
    saveslot_link_require_server(task);
    if (failed(task))
        return outcome;

    saveslot_monitor_enter(sync->shared);
    struct waiter waiter = {goal, slot, ++schedule->asked};
    schedule->wants_list |= goal != GOAL_SENT;
    schedule->follow_ups = 0;
    if (goal != GOAL_SLOT)
        schedule->next_refused_ms = 0;
    schedule->slot_waiters += goal == GOAL_SLOT;
    saveslot_monitor_wake_all(sync->shared);
    while (!is_met(sync, &waiter) && !saveslot_limit_is_reached(sync, limit) &&
           schedule->earliest_ms < limit->deadline_ms && !saveslot_link_is_blocked(sync))
        work_or_wait(sync, limit, &waiter);
    schedule->slot_waiters -= goal == GOAL_SLOT;

    if (is_met(sync, &waiter)) {
        if (goal != GOAL_SLOT || schedule->listed < waiter.asked)
            outcome = schedule->outcome;
        if (!outcome.unfetched.status)
            outcome.unfetched = sync->fetches.fault;
    } else if (schedule->earliest_ms >= limit->deadline_ms) {
        const struct fault *worst = worst_of(&schedule->outcome);
        outcome.interruption = worst->retry_after_seconds ? *worst : sync->fetches.fault;
    }
    if (!is_met(sync, &waiter) && !outcome.interruption.status)
        saveslot_task_fail(task, SAVESLOT_TIMED_OUT, "Syncing did not end in time, and goes on.");
    saveslot_monitor_leave(sync->shared);
    if (outcome.interruption.status)
        task->fault = outcome.interruption;
    return outcome;
}

void saveslot_rounds_start_over(saveslot_sync *sync)
{
    saveslot_monitor_enter(sync->shared);
    const struct schedule *old = &sync->schedule;
    sync->schedule = (struct schedule){
        .asked = old->asked, .answered = old->answered, .slot_waiters = old->slot_waiters};
    saveslot_fetches_clear(&sync->fetches);
    sync->fetches.fault = (struct fault){0};
    sync->state.online = sync->state.refreshed = sync->state.sign_in_needed = false;
    saveslot_monitor_leave(sync->shared);
}
