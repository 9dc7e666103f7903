/* The calls that are one request of saveslot.h, and leave the store alone. */
#include "client-c/src/engine/calls/work.h"
#include "client-c/src/engine/exchange/session.h"
#include "client-c/src/engine/threads/link.h"

static bool may_continue(void *context, saveslot_phase phase, uint64_t done, uint64_t total)
{
    (void)phase, (void)done, (void)total;
    const struct task *task = context;
    saveslot_monitor_enter(task->sync->shared);
    bool must_stop = saveslot_limit_is_reached(task->sync, task->limit);
    saveslot_monitor_leave(task->sync->shared);
    return !must_stop;
}

static void try_request(struct call *call, call_function *request)
{
    struct task *task = &call->task;
    saveslot_link_require_server(task);
    const char *token = saveslot_session_identity(task).token;
    if (token && !task->sync->options.no_threads) {
        task->client = saveslot_session_open_client(
            task, (saveslot_options){.token = token, .on_progress = may_continue, .user = task});
        request(call);
        saveslot_close(task->client);
        task->client = NULL;
    } else if (saveslot_link_borrow(task)) {
        saveslot_session_ensure(task);
        request(call);
        saveslot_link_return(task->sync);
    }
}

void saveslot_call_with_client(struct call *call, call_function *request)
{
    try_request(call, request);
    if (saveslot_session_drop_refused_token(&call->task))
        try_request(call, request);
}

void saveslot_call_templates(struct call *call)
{
    saveslot_versions *result;
    if (CALL(&call->task, saveslot_list_templates, &result))
        call->result = result;
}

void saveslot_call_history(struct call *call)
{
    saveslot_versions *result;
    if (CALL(&call->task, saveslot_list_versions, call->given.slot, &result))
        call->result = result;
}

void saveslot_call_achievements(struct call *call)
{
    saveslot_achievements *result;
    if (CALL(&call->task, saveslot_get_achievements, &result))
        call->result = result;
}

void saveslot_call_leaderboard(struct call *call)
{
    saveslot_leaderboard *result;
    saveslot_task_check_name(&call->task, "leaderboard", call->given.name);
    const saveslot_sync_call *given = &call->given;
    if (given->friends
            ? CALL(&call->task, saveslot_get_friends_leaderboard, given->name, given->friends,
                   &given->query, &result)
            : CALL(&call->task, saveslot_get_leaderboard, given->name, &given->query, &result))
        call->result = result;
}

void saveslot_call_profile(struct call *call)
{
    saveslot_player *result;
    if (CALL(&call->task, saveslot_get_player, &result))
        call->result = result;
}

void saveslot_call_set_display_name(struct call *call)
{
    saveslot_player *result;
    if (CALL(&call->task, saveslot_set_display_name, call->given.name, &result))
        call->result = result;
}

void saveslot_call_pairing_code(struct call *call)
{
    saveslot_pairing *result;
    if (CALL(&call->task, saveslot_new_pairing_code, &result))
        call->result = result;
}

void saveslot_call_identities(struct call *call)
{
    saveslot_identities *result;
    if (CALL(&call->task, saveslot_list_identities, &result))
        call->result = result;
}

void saveslot_call_unlink(struct call *call)
{
    (void)CALL(&call->task, saveslot_unlink_identity, call->given.credentials.provider);
}
