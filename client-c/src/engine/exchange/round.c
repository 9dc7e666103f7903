#include "client-c/src/engine/exchange/round.h"

#include "client-c/src/engine/exchange/session.h"

#include <string.h>

enum {
    MAX_PASSES = 3
};

static bool meets_any_request(const struct fault *fault)
{
    if (fault->status == SAVESLOT_RETRY_LATER)
        return fault->http_status != 500 && fault->http_status != 507;
    if (fault->status == SAVESLOT_BAD_REPLY)
        return fault->http_status != 413;
    return (fault->status != SAVESLOT_REFUSED && fault->status != SAVESLOT_CONFLICT &&
            fault->status != SAVESLOT_NO_SAVE && fault->status != SAVESLOT_INVALID) ||
           strcmp(fault->code, "banned") == 0 || strcmp(fault->code, "unreadable_ca_file") == 0;
}

bool saveslot_round_set_aside(struct task *task, struct fault *setback)
{
    if (!failed(task) || meets_any_request(&task->fault))
        return false;
    *setback = saveslot_task_recover(task);
    return true;
}

/* A server that lacks the route is older than the game, and may be updated. */
bool saveslot_round_is_refusal(const struct fault *fault)
{
    return !meets_any_request(fault) && fault->status != SAVESLOT_RETRY_LATER &&
           strcmp(fault->code, "not_found") != 0;
}

static void exchange(struct task *task, struct round *round)
{
    saveslot_session_ensure(task);
    if (round->probes)
        saveslot_pull_list(task, round);
    bool lists = round->lists;
    for (int pass = 0; pass < MAX_PASSES && !failed(task); pass++) {
        round->needs_sending = false;
        saveslot_push_progress(task, round);
        saveslot_push_saves(task, round);
        if (round->needs_list || (lists && (round->has_sent || !round->probes)))
            saveslot_pull_list(task, round);
        if (!round->needs_sending && !round->needs_list)
            break;
    }
}

void saveslot_round_run(saveslot_sync *sync, struct round *round)
{
    struct task task = {.sync = sync};
    exchange(&task, round);
    if (saveslot_session_forgive(&task))
        exchange(&task, round);
    round->outcome.interruption = saveslot_task_end(&task);
}
