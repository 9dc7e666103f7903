#include "client-c/src/engine/threads/courier.h"

#include "client-c/src/engine/base/events.h"
#include "client-c/src/engine/exchange/round.h"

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
    if (!sync->client || sync->game_wants_link || sync->link_users > 0)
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
static void run_round(saveslot_sync *sync, int64_t deadline_ms)
{
    struct schedule *schedule = &sync->schedule;
    uint64_t asked = schedule->asked;
    struct round round = plan_round(sync, saveslot_now_ms(sync));
    sync->link_users++;
    sync->link_deadline_ms = deadline_ms;
    saveslot_monitor_leave(sync->shared);

    saveslot_round_run(sync, &round);
    saveslot_traffic traffic = saveslot_get_traffic(sync->client);
    saveslot_monitor_enter(sync->shared);
    sync->link_users--;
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
        run_round(sync, INT64_MAX);
    saveslot_monitor_leave(sync->shared);
}

bool saveslot_courier_may_continue(void *handle, saveslot_phase phase, uint64_t done,
                                   uint64_t total)
{
    (void)phase, (void)done, (void)total;
    saveslot_sync *sync = handle;
    saveslot_monitor_enter(sync->shared);
    bool is_in_the_way =
        sync->closing || sync->game_wants_link || saveslot_now_ms(sync) >= sync->link_deadline_ms;
    saveslot_monitor_leave(sync->shared);
    return !is_in_the_way;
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

static void require_server(struct task *task)
{
    if (!task->sync->client)
        saveslot_task_fail(task, SAVESLOT_OFFLINE, "The store was opened without a server.");
}

/* Inside `shared`: whether the game is calling from within its own HTTP or sleep function. */
static bool is_inside_request(const saveslot_sync *sync)
{
    return sync->options.no_threads && sync->link_users > 0;
}

/* Inside `shared`. With no thread to wait for, the caller runs the round itself. */
static void work_or_wait(saveslot_sync *sync, int64_t deadline_ms)
{
    int64_t now_ms = saveslot_now_ms(sync), due_ms = saveslot_courier_due_ms(sync);
    if (!sync->options.no_threads) {
        saveslot_monitor_wait(sync->shared, deadline_ms - now_ms);
    } else if (now_ms >= due_ms) {
        run_round(sync, deadline_ms);
    } else {
        sync->link_users++;
        saveslot_monitor_leave(sync->shared);
        saveslot_host_sleep_ms(&sync->options.host, due_ms - now_ms);
        saveslot_monitor_enter(sync->shared);
        sync->link_users--;
    }
}

struct outcome saveslot_courier_await(struct task *task, bool lists, int timeout_ms)
{
    saveslot_sync *sync = task->sync;
    struct schedule *schedule = &sync->schedule;
    struct outcome outcome = {0};
    require_server(task);
    if (failed(task))
        return outcome;

    int64_t deadline_ms = saveslot_now_ms(sync) + timeout_ms;
    saveslot_monitor_enter(sync->shared);
    schedule->asked++;
    schedule->wants_list |= lists;
    schedule->next_refused_ms = 0;
    saveslot_monitor_wake_all(sync->shared);
    while (schedule->answered < schedule->asked && saveslot_now_ms(sync) < deadline_ms &&
           schedule->earliest_ms < deadline_ms && !is_inside_request(sync))
        work_or_wait(sync, deadline_ms);

    if (schedule->answered == schedule->asked)
        outcome = schedule->outcome;
    else if (schedule->earliest_ms >= deadline_ms)
        outcome.interruption = *worst_of(&schedule->outcome);
    else
        saveslot_task_fail(task, SAVESLOT_TIMED_OUT, "Syncing took more than %d ms, and goes on.",
                           timeout_ms);
    saveslot_monitor_leave(sync->shared);
    if (outcome.interruption.status)
        task->fault = outcome.interruption;
    return outcome;
}

void saveslot_courier_borrow_link(struct task *task)
{
    saveslot_sync *sync = task->sync;
    require_server(task);
    saveslot_monitor_enter(sync->shared);
    if (!is_inside_request(sync)) {
        sync->game_wants_link = true;
        while (sync->link_users > 0)
            saveslot_monitor_wait(sync->shared, INT64_MAX);
        sync->game_wants_link = false;
        sync->link_deadline_ms = INT64_MAX;
    } else if (!failed(task)) {
        saveslot_task_fail(task, SAVESLOT_RETRY_LATER, "Another call is waiting for the server.");
        PUT_TEXT(task->fault.code, "busy");
    }
    sync->link_users++;
    saveslot_monitor_leave(sync->shared);
}

void saveslot_courier_return_link(saveslot_sync *sync, bool start_over)
{
    saveslot_monitor_enter(sync->shared);
    sync->link_users--;
    if (start_over) {
        sync->schedule = (struct schedule){0};
        sync->state.online = sync->state.refreshed = sync->state.sign_in_needed = false;
    }
    saveslot_monitor_leave(sync->shared);
    saveslot_monitor_wake_all(sync->shared);
}
