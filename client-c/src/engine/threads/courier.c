#include "client-c/src/engine/threads/courier.h"

#include "client-c/src/engine/base/events.h"
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/threads/link.h"

enum {
    SEND_PACE_MS = 2000, /* autosaves that come faster than this coalesce */
    FIRST_RETRY_MS = 1000,
    LONGEST_RETRY_MS = 120000,
    LONGEST_RETRY_AFTER_SECONDS = 3600,
    REFUSED_RETRY_MS = 600000,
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

int64_t saveslot_courier_due_ms(const saveslot_sync *sync)
{
    const struct schedule *schedule = &sync->schedule;
    if (!sync->client || sync->link_in_use || sync->link_waiters > 0)
        return INT64_MAX;
    int64_t due = schedule->next_list_ms;
    if (schedule->asked > schedule->answered)
        due = 0;
    else if (schedule->has_work)
        due = earlier(due, schedule->next_send_ms);
    return due > schedule->earliest_ms ? due : schedule->earliest_ms;
}

static struct round plan_round(saveslot_sync *sync, int64_t now_ms)
{
    struct schedule *schedule = &sync->schedule;
    struct round round = {.probes = !sync->state.online,
                          .lists = schedule->wants_list || now_ms >= schedule->next_list_ms,
                          .retries_refused = now_ms >= schedule->next_refused_ms};
    schedule->has_work = schedule->wants_list = false;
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

static void report(saveslot_sync *sync, const struct outcome *outcome)
{
    saveslot_sync_state *state = &sync->state;
    const struct fault *interruption = &outcome->interruption;
    bool online = interruption->status == SAVESLOT_OK;
    bool sign_in_needed = interruption->status == SAVESLOT_SIGN_IN_NEEDED;
    if (online && !state->online)
        saveslot_events_post(sync, SAVESLOT_EVENT_ONLINE, NULL, NULL);
    else if (sign_in_needed && !state->sign_in_needed)
        saveslot_events_post(sync, SAVESLOT_EVENT_SIGN_IN_NEEDED, NULL, interruption);
    else if (!online && !sign_in_needed && !sync->schedule.told_offline)
        saveslot_events_post(sync, SAVESLOT_EVENT_OFFLINE, NULL, interruption);
    sync->schedule.told_offline = !online && !sign_in_needed;
    state->online = online;
    state->sign_in_needed = sign_in_needed || (state->sign_in_needed && !online);
    PUT_TEXT(state->code, worst_of(outcome)->code);
    PUT_TEXT(state->detail, worst_of(outcome)->detail);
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
    int64_t backoff_ms = (int64_t)FIRST_RETRY_MS << earlier(schedule->failures, 16);
    int64_t retry_ms = now_ms + jittered(sync, earlier(backoff_ms, LONGEST_RETRY_MS));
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

    int64_t wait_ms =
        1000 * earlier(worst_of(outcome)->retry_after_seconds, LONGEST_RETRY_AFTER_SECONDS);
    if (wait_ms > 0)
        schedule->earliest_ms = now_ms + wait_ms + jittered(sync, wait_ms / 10);
}

/* Inside `shared`, with the link free. It leaves `shared` while the round runs. */
static void run_round(saveslot_sync *sync, const struct limit *limit)
{
    struct schedule *schedule = &sync->schedule;
    uint64_t asked = schedule->asked;
    struct round round = plan_round(sync, saveslot_now_ms(sync));
    sync->link_in_use = true;
    sync->link_limit = limit;
    saveslot_monitor_leave(sync->shared);

    saveslot_round_run(sync, &round);
    saveslot_traffic traffic = saveslot_get_traffic(sync->client);
    saveslot_monitor_enter(sync->shared);
    sync->link_in_use = false;
    saveslot_monitor_wake_all(sync->shared);

    bool has_sent = traffic.sent_bytes > sync->state.traffic.sent_bytes;
    sync->state.traffic = traffic;
    if (round.outcome.interruption.status == SAVESLOT_CANCELLED) {
        schedule->has_work = true;
        schedule->wants_list |= round.lists || round.needs_list;
        schedule->next_refused_ms = 0;
        return;
    }
    report(sync, &round.outcome);
    schedule_next(sync, &round, has_sent);
    schedule->outcome = round.outcome;
    schedule->answered = asked;
}

void saveslot_courier_step(saveslot_sync *sync)
{
    saveslot_monitor_enter(sync->shared);
    if (saveslot_now_ms(sync) >= saveslot_courier_due_ms(sync))
        run_round(sync, NULL);
    saveslot_monitor_leave(sync->shared);
}

void saveslot_courier_notify(saveslot_sync *sync)
{
    saveslot_monitor_enter(sync->shared);
    bool is_news = !sync->schedule.has_work;
    sync->schedule.has_work = true;
    saveslot_monitor_leave(sync->shared);
    if (is_news)
        saveslot_monitor_wake_all(sync->shared);
}

/* Inside `shared`. With no thread to wait for, the caller runs the round itself. */
static void work_or_wait(saveslot_sync *sync, const struct limit *limit)
{
    int64_t now_ms = saveslot_now_ms(sync), due_ms = saveslot_courier_due_ms(sync);
    if (!sync->options.no_threads)
        saveslot_monitor_wait(sync->shared, limit->deadline_ms - now_ms);
    else if (now_ms >= due_ms)
        run_round(sync, limit);
    else
        saveslot_link_sleep(sync, due_ms - now_ms);
}

struct outcome saveslot_courier_await(struct task *task, bool lists)
{
    saveslot_sync *sync = task->sync;
    struct schedule *schedule = &sync->schedule;
    const struct limit *limit = task->limit;
    struct outcome outcome = {0};
    saveslot_link_require_server(task);
    if (failed(task))
        return outcome;

    saveslot_monitor_enter(sync->shared);
    uint64_t asked = ++schedule->asked;
    schedule->wants_list |= lists;
    schedule->next_refused_ms = 0;
    saveslot_monitor_wake_all(sync->shared);
    while (schedule->answered < asked && !saveslot_limit_is_reached(sync, limit) &&
           schedule->earliest_ms < limit->deadline_ms && !saveslot_link_is_blocked(sync))
        work_or_wait(sync, limit);

    if (schedule->answered >= asked)
        outcome = schedule->outcome;
    else if (schedule->earliest_ms >= limit->deadline_ms)
        outcome.interruption = *worst_of(&schedule->outcome);
    else
        saveslot_task_fail(task, SAVESLOT_TIMED_OUT, "Syncing did not end in time, and goes on.");
    saveslot_monitor_leave(sync->shared);
    if (outcome.interruption.status)
        task->fault = outcome.interruption;
    return outcome;
}

void saveslot_courier_start_over(saveslot_sync *sync)
{
    saveslot_monitor_enter(sync->shared);
    sync->schedule =
        (struct schedule){.asked = sync->schedule.asked, .answered = sync->schedule.answered};
    sync->state.online = sync->state.refreshed = sync->state.sign_in_needed = false;
    saveslot_monitor_leave(sync->shared);
}
