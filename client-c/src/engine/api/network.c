/* The public calls that use the network, in the form that waits and the form that does not. */
#include "client-c/src/engine/calls/calls.h"

#include <stdlib.h>

enum {
    DEFAULT_TIMEOUT_MS = 30000
};

static const struct call_kind kinds[] = {
    [SAVESLOT_CALL_REFRESH] = {NEEDS_NOTHING, false, saveslot_call_refresh, NULL},
    [SAVESLOT_CALL_FETCH] = {NEEDS_NOTHING, false, saveslot_call_fetch, NULL},
    [SAVESLOT_CALL_FLUSH] = {NEEDS_NOTHING, false, saveslot_call_flush, NULL},
    [SAVESLOT_CALL_START] = {NEEDS_LINK, true, saveslot_call_start, NULL},
    [SAVESLOT_CALL_TEMPLATES] = {NEEDS_CLIENT, false, saveslot_call_templates, NULL},
    [SAVESLOT_CALL_HISTORY] = {NEEDS_CLIENT, false, saveslot_call_history, NULL},
    [SAVESLOT_CALL_RESTORE] = {NEEDS_NOTHING, true, saveslot_call_restore, NULL},
    [SAVESLOT_CALL_ACHIEVEMENTS] = {NEEDS_CLIENT, false, saveslot_call_achievements, NULL},
    [SAVESLOT_CALL_LEADERBOARD] = {NEEDS_CLIENT, false, saveslot_call_leaderboard, NULL},
    [SAVESLOT_CALL_PROFILE] = {NEEDS_CLIENT, false, saveslot_call_profile, NULL},
    [SAVESLOT_CALL_SET_DISPLAY_NAME] = {NEEDS_CLIENT, true, saveslot_call_set_display_name, NULL},
    [SAVESLOT_CALL_PAIRING_CODE] = {NEEDS_CLIENT, true, saveslot_call_pairing_code, NULL},
    [SAVESLOT_CALL_SIGN_IN] = {NEEDS_LINK, true, saveslot_call_sign_in,
                               saveslot_call_finish_sign_in},
    [SAVESLOT_CALL_REGISTER] = {NEEDS_LINK, true, saveslot_call_register, NULL},
    [SAVESLOT_CALL_SIGN_OUT] = {NEEDS_LINK, true, saveslot_call_sign_out,
                                saveslot_call_finish_sign_out},
    [SAVESLOT_CALL_IDENTITIES] = {NEEDS_CLIENT, false, saveslot_call_identities, NULL},
    [SAVESLOT_CALL_LINK] = {NEEDS_LINK, true, saveslot_call_link, NULL},
    [SAVESLOT_CALL_UNLINK] = {NEEDS_CLIENT, true, saveslot_call_unlink, NULL},
    [SAVESLOT_CALL_ERASE] = {NEEDS_LINK, true, saveslot_call_erase, saveslot_call_finish_erase},
};

static struct call call_of(saveslot_sync_call given, int64_t deadline_ms)
{
    return (struct call){
        .given = given, .kind = &kinds[given.type], .limit = {.deadline_ms = deadline_ms}};
}

static saveslot_status run(saveslot_sync *sync, saveslot_sync_call given, int64_t deadline_ms)
{
    struct call call = call_of(given, deadline_ms);
    return saveslot_calls_run(sync, &call);
}

saveslot_status saveslot_sync_refresh(saveslot_sync *sync, int timeout_ms)
{
    return run(sync, (saveslot_sync_call){.type = SAVESLOT_CALL_REFRESH},
               saveslot_now_ms(sync) + timeout_ms);
}

saveslot_status saveslot_sync_fetch(saveslot_sync *sync, const char *slot, int timeout_ms)
{
    return run(sync, (saveslot_sync_call){.type = SAVESLOT_CALL_FETCH, .slot = slot},
               saveslot_now_ms(sync) + timeout_ms);
}

saveslot_status saveslot_sync_flush(saveslot_sync *sync, int timeout_ms)
{
    return run(sync, (saveslot_sync_call){.type = SAVESLOT_CALL_FLUSH},
               saveslot_now_ms(sync) + timeout_ms);
}

saveslot_status saveslot_sync_start(saveslot_sync *sync, const char *slot,
                                    const char *template_name, bool permadeath)
{
    saveslot_sync_call given = {
        .type = SAVESLOT_CALL_START, .slot = slot, .name = template_name, .permadeath = permadeath};
    return run(sync, given, INT64_MAX);
}

saveslot_status saveslot_sync_sign_in(saveslot_sync *sync, const saveslot_credentials *credentials,
                                      saveslot_guest_data guest_data)
{
    saveslot_sync_call given = {.type = SAVESLOT_CALL_SIGN_IN, .guest_data = guest_data};
    if (credentials)
        given.credentials = *credentials;
    return run(sync, given, INT64_MAX);
}

saveslot_status saveslot_sync_register(saveslot_sync *sync, const char *username,
                                       const char *password, saveslot_account **account)
{
    saveslot_sync_call given = {.type = SAVESLOT_CALL_REGISTER,
                                .credentials = {.username = username, .password = password}};
    struct call call = call_of(given, INT64_MAX);
    saveslot_status status = saveslot_calls_run(sync, &call);
    if (account)
        *account = call.result;
    else
        saveslot_free(call.result);
    return status;
}

saveslot_status saveslot_sync_sign_out(saveslot_sync *sync)
{
    return run(sync, (saveslot_sync_call){.type = SAVESLOT_CALL_SIGN_OUT}, INT64_MAX);
}

saveslot_status saveslot_sync_client(saveslot_sync *sync, saveslot_client **client)
{
    static const struct call_kind kind = {NEEDS_LINK, false, saveslot_call_open_client, NULL};
    struct call call = {.kind = &kind, .limit = {.deadline_ms = INT64_MAX}};
    saveslot_status status = saveslot_calls_run(sync, &call);
    *client = call.result;
    return status;
}

static const char *const *copy_texts(struct task *task, const char *const *texts, size_t count)
{
    const char **copies = texts ? saveslot_task_allocate(task, count, sizeof *copies) : NULL;
    for (size_t i = 0; copies && i < count; i++)
        copies[i] = saveslot_task_text(task, texts[i]);
    return copies;
}

static const saveslot_friends *copy_friends(struct task *task, const saveslot_friends *friends)
{
    saveslot_friends *copy = (void *)saveslot_task_copy(task, friends, sizeof *friends);
    if (copy) {
        copy->player_ids = copy_texts(task, copy->player_ids, copy->player_count);
        copy->provider = saveslot_task_text(task, copy->provider);
        copy->subjects = copy_texts(task, copy->subjects, copy->subject_count);
        copy->external_ids = copy_texts(task, copy->external_ids, copy->external_id_count);
    }
    return copy;
}

/* Gives the call copies of the game's text, and drops the fields that no call reads. */
static void copy_arguments(struct task *task, saveslot_sync_call *given)
{
    saveslot_credentials *credentials = &given->credentials;
    credentials->device_key = credentials->device = NULL;
    const char **texts[] = {&given->slot,
                            &given->name,
                            &given->version,
                            &given->query.period,
                            &given->query.cursor,
                            &credentials->username,
                            &credentials->password,
                            &credentials->pairing_code,
                            &credentials->recovery_code,
                            &credentials->provider,
                            &credentials->ticket,
                            &credentials->token};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        *texts[i] = saveslot_task_text(task, *texts[i]);
    given->friends = copy_friends(task, given->friends);
}

saveslot_status saveslot_sync_begin(saveslot_sync *sync, const saveslot_sync_call *given,
                                    int32_t *id)
{
    struct task task = saveslot_task_begin_call(sync);
    int32_t begun = 0;
    struct call *call = NULL;
    if (!given || (size_t)given->type >= sizeof kinds / sizeof *kinds || given->timeout_ms < 0)
        saveslot_task_fail(&task, SAVESLOT_INVALID,
                           "A call needs a saveslot_call_type, and its timeout can't be negative.");
    else if (!failed(&task))
        saveslot_task_found_memory(&task, (call = malloc(sizeof *call)) != NULL);
    if (call) {
        int timeout_ms = given->timeout_ms ? given->timeout_ms : DEFAULT_TIMEOUT_MS;
        *call = call_of(*given, saveslot_now_ms(sync) + timeout_ms);
        call->task.sync = sync;
        copy_arguments(&call->task, &call->given);
        task.fault = call->task.fault;
        begun = saveslot_calls_begin(&task, call);
    }
    if (id)
        *id = begun;
    return saveslot_task_answer(&task);
}

void saveslot_sync_cancel(saveslot_sync *sync, int32_t id)
{
    saveslot_calls_cancel(sync, id);
}

saveslot_status saveslot_sync_finish(saveslot_sync *sync, int32_t id, void **result)
{
    return saveslot_calls_finish(sync, id, result);
}
