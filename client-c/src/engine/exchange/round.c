#include "client-c/src/engine/exchange/round.h"

#include "client-c/src/engine/exchange/session.h"
#include "client-c/src/rules/replies.h"

enum {
    MAX_PASSES = 3
};

static enum failure failure_of(const struct fault *fault)
{
    return saveslot_failure(fault->status, fault->http_status, fault->code);
}

bool saveslot_round_set_aside(struct task *task, struct fault *fault)
{
    if (!failed(task) || failure_of(&task->fault) == FAILURE_GENERAL)
        return false;
    *fault = saveslot_task_recover(task);
    return true;
}

bool saveslot_round_is_refusal(const struct fault *fault)
{
    return failure_of(fault) == FAILURE_REFUSAL;
}

static void exchange(struct task *task, struct round *round)
{
    saveslot_session_ensure(task);
    if (round->probes || round->lists)
        saveslot_pull_list(task, round);
    for (int pass = 0; pass < MAX_PASSES && !round->only_lists && !failed(task); pass++) {
        round->needs_sending = false;
        saveslot_push_progress(task, round);
        saveslot_push_saves(task, round);
        if (round->needs_list || (round->lists && round->has_sent))
            saveslot_pull_list(task, round);
        if (!round->needs_sending && !round->needs_list)
            break;
    }
}

void saveslot_round_run(saveslot_sync *sync, struct round *round)
{
    struct task task = {.sync = sync};
    exchange(&task, round);
    if (saveslot_session_drop_refused_token(&task))
        exchange(&task, round);
    saveslot_store_shrink(&task);
    round->outcome.interruption = saveslot_task_end(&task);
}
