/*
 * Fetches many small saves on several connections, since each takes two round trips. It is only a
 * head start: a hand stops at its first failure, and the courier then deals with what is left.
 */
#include "client-c/src/core/client.h"
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/exchange/session.h"

enum {
    MAX_HANDS = 8,
    SLOTS_PER_HAND = 4, /* for fewer, a new connection costs more than it saves */
    MAX_SAVE_BYTES = 1 << 20,
};

struct hand {
    const struct row **waiting; /* which all the hands take from, inside `shared` */
    struct task task;
    struct round round;
    struct saveslot_thread *thread;
};

static const struct row *take_slot(struct hand *hand)
{
    saveslot_monitor_enter(hand->task.sync->shared);
    const struct row *row = *hand->waiting;
    if (row)
        *hand->waiting = row->next;
    saveslot_monitor_leave(hand->task.sync->shared);
    return row;
}

static void work(void *argument)
{
    struct hand *hand = argument;
    for (const struct row *row; !failed(&hand->task) && (row = take_slot(hand));) {
        struct task step = saveslot_task_begin_step(&hand->task);
        saveslot_pull_slot(&step, &hand->round, row->at[0].text);
        saveslot_task_end_step(&step, &hand->task);
    }
}

static void start_hand(struct hand *hand)
{
    const saveslot_client *model = hand->task.sync->client;
    hand->task.client = saveslot_session_open_client(
        &hand->task, (saveslot_options){.token = model->token,
                                        .resume_timeout_ms = model->resume_timeout_ms,
                                        .on_progress = model->on_progress,
                                        .user = model->user});
    hand->thread = hand->task.client ? saveslot_thread_start(work, hand) : NULL;
}

static void end_hand(struct hand *hand, struct task *courier, struct round *round)
{
    saveslot_thread_join(hand->thread);
    /* A server that asked one hand to wait has asked them all. */
    if (hand->task.fault.retry_after_seconds > 0 && !failed(courier))
        courier->fault = hand->task.fault;
    round->needs_list |= hand->round.needs_list;
    round->needs_sending |= hand->round.needs_sending;
    if (!hand->task.client)
        return;
    saveslot_traffic *total = &hand->task.sync->client->traffic;
    total->requests += hand->task.client->traffic.requests;
    total->sent_bytes += hand->task.client->traffic.sent_bytes;
    total->received_bytes += hand->task.client->traffic.received_bytes;
    saveslot_close(hand->task.client);
}

void saveslot_pull_crew(struct task *task, struct round *round)
{
    if (task->sync->options.no_threads)
        return;
    saveslot_store_begin(task);
    /* The newest goes first whatever its size, since the player is waiting for it. */
    const struct row *waiting =
        QUERY(task,
              "SELECT name FROM (SELECT name, json_extract(remote, '$.size') AS size,"
              "    row_number() OVER (ORDER BY json_extract(remote, '$.saved_at') DESC) AS place"
              "  FROM slots s WHERE account = account() AND NOT examined AND name NOT IN troubled"
              "    AND iif(json_valid(remote), json_extract(remote, '$.rev')"
              "      IS NOT (SELECT rev FROM copies WHERE id = s.current), 0))"
              " WHERE size <= ? OR place = 1 ORDER BY place",
              SQL_INT(MAX_SAVE_BYTES));
    saveslot_store_end(task);
    size_t count = saveslot_db_count(waiting) / SLOTS_PER_HAND;
    count = count < MAX_HANDS ? count : MAX_HANDS;
    struct hand *hands = count > 1 ? saveslot_task_allocate(task, count, sizeof *hands) : NULL;
    if (!hands)
        return;

    /* The first is this thread, on the connection that it has. */
    for (size_t i = 0; i < count; i++)
        hands[i] = (struct hand){.waiting = &waiting, .task = {.sync = task->sync}};
    for (size_t i = 1; i < count; i++)
        start_hand(&hands[i]);
    work(&hands[0]);
    for (size_t i = 0; i < count; i++)
        end_hand(&hands[i], task, round);
}
