/* The calls that bring the store in step with the server. */
#include "client-c/src/engine/calls/work.h"
#include "client-c/src/engine/exchange/fetches.h"
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/store/seen.h"
#include "client-c/src/engine/threads/queue.h"
#include "client-c/src/engine/threads/rounds.h"

void saveslot_call_refresh(struct call *call)
{
    struct outcome outcome = saveslot_rounds_await(&call->task, GOAL_IN_STEP, NULL);
    if (!failed(&call->task))
        call->task.fault = outcome.unfetched;
}

void saveslot_call_fetch(struct call *call)
{
    struct task *task = &call->task;
    const char *name = call->given.slot;
    saveslot_task_check_name(task, "slot", name);
    saveslot_store_begin(task);
    saveslot_fetches_ask(task, name);
    saveslot_store_end(task);
    struct outcome outcome = saveslot_rounds_await(task, GOAL_SLOT, name);

    saveslot_store_begin(task);
    saveslot_fetches_demote(task, name, false);
    bool is_behind = saveslot_slot_find(task, name).news > 0;
    saveslot_store_end(task);
    if (is_behind && !failed(task))
        task->fault = outcome.unfetched;
}

static bool has_pending(saveslot_sync *sync)
{
    saveslot_sync_state state;
    saveslot_sync_get_state(sync, &state);
    return state.pending_saves > 0 || state.pending_updates > 0;
}

/* A sign-in or a sign-out may finish during a flush, and the next account has nothing waiting. */
static void refuse_if_left_behind(struct call *call)
{
    struct task *task = &call->task;
    saveslot_store_begin(task);
    bool is_left = QUERY(task,
                         "SELECT 1 WHERE ?1 <> account() AND ?1 IN (SELECT account FROM changes"
                         "  JOIN copies c ON c.id = copy JOIN slots s ON s.id = c.slot"
                         "  UNION ALL SELECT account FROM requests WHERE state > 0)",
                         SQL_INT(call->first_account));
    saveslot_store_end(task);
    if (is_left)
        saveslot_task_fail(
            task, SAVESLOT_SIGN_IN_NEEDED,
            "The account has changed. What is unsent waits for its player's return.");
}

void saveslot_call_flush(struct call *call)
{
    struct task *task = &call->task;
    while (!failed(task) && has_pending(task->sync)) {
        saveslot_queue_drain(task); /* the game may have queued more meanwhile */
        struct outcome outcome = saveslot_rounds_await(task, GOAL_SENT, NULL);
        if (!failed(task))
            task->fault = outcome.unsent;
        /* A short wait that the server asks for is part of flushing. */
        int64_t wait_ms = 1100LL * task->fault.retry_after_seconds;
        if (!has_pending(task->sync) ||
            (wait_ms > 0 && saveslot_now_ms(task->sync) + wait_ms < call->limit.deadline_ms))
            saveslot_task_recover(task);
    }
    refuse_if_left_behind(call);
}

/* Holding the link. */
static void sync_now(struct task *task, const char *name)
{
    struct round round = {.lists = true};
    if (failed(task))
        return;
    saveslot_round_run(task->sync, &round);
    task->fault = round.outcome.interruption;
    saveslot_pull_slot(task, name);
}

void saveslot_call_start(struct call *call)
{
    struct task *task = &call->task;
    const char *name = call->given.slot;
    saveslot_task_check_name(task, "slot", name);
    saveslot_task_check_name(task, "template", call->given.name);
    sync_now(task, name); /* which sends a deletion that may have emptied the slot */

    saveslot_store_begin(task);
    struct slot slot = saveslot_slot_find(task, name);
    if (saveslot_slot_save(task, &slot))
        saveslot_task_fail(task, SAVESLOT_CONFLICT, "Slot \"%s\" holds a save. Delete it first.",
                           name);
    QUERY(task, "UPDATE seen SET played = ? WHERE slot = ?", SQL_INT(NEVER), SQL_TEXT(name));
    saveslot_store_end(task);

    saveslot_write write = {.template_name = call->given.name,
                            .permadeath = call->given.permadeath};
    if (CALL(task, saveslot_write_version, name, &write, NULL))
        sync_now(task, name);
    saveslot_store_begin(task);
    slot = saveslot_slot_find(task, name);
    saveslot_seen_note(task, &slot);
    saveslot_store_end(task);
}

static void write_restore(struct call *call)
{
    saveslot_write write = {.from_version = call->given.version, .base = "head"};
    (void)CALL(&call->task, saveslot_write_version, call->given.slot, &write, NULL);
}

/* What waits on this device goes first, so that it stays in the history and makes no conflict. */
void saveslot_call_restore(struct call *call)
{
    saveslot_task_check_name(&call->task, "slot", call->given.slot);
    saveslot_task_check_name(&call->task, "version", call->given.version);
    saveslot_rounds_await(&call->task, GOAL_SENT, NULL);
    saveslot_call_with_client(call, write_restore);
    saveslot_call_refresh(call);
}
