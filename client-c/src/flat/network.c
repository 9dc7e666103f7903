#include "client-c/src/flat/network.h"

#include <stddef.h>
#include <string.h>

#define CREDENTIALS "username:text password:text "
#define TICKET "provider:text ticket:text "

static const struct network_command {
    const char *name, *takes;
    size_t json_offset; /* of the result's `json`; 0 if the call has no result */
} commands[] = {
    [SAVESLOT_CALL_REFRESH] = {"refresh", "", 0},
    [SAVESLOT_CALL_FETCH] = {"fetch", "slot:text", 0},
    [SAVESLOT_CALL_FLUSH] = {"flush", "", 0},
    [SAVESLOT_CALL_START] = {"start", "slot:text template:text permadeath:flag", 0},
    [SAVESLOT_CALL_TEMPLATES] = {"templates", "", offsetof(saveslot_versions, json)},
    [SAVESLOT_CALL_HISTORY] = {"history", "slot:text", offsetof(saveslot_versions, json)},
    [SAVESLOT_CALL_RESTORE] = {"restore", "slot:text version:text", 0},
    [SAVESLOT_CALL_ACHIEVEMENTS] = {"achievements", "", offsetof(saveslot_achievements, json)},
    [SAVESLOT_CALL_LEADERBOARD] = {"leaderboard",
                                   "name:text around_me:flag period:text cursor:text limit:integer "
                                   "friends:object",
                                   offsetof(saveslot_leaderboard, json)},
    [SAVESLOT_CALL_PROFILE] = {"profile", "", offsetof(saveslot_player, json)},
    [SAVESLOT_CALL_SET_DISPLAY_NAME] = {"set_display_name", "name:text",
                                        offsetof(saveslot_player, json)},
    [SAVESLOT_CALL_PAIRING_CODE] = {"pairing_code", "", offsetof(saveslot_pairing, json)},
    [SAVESLOT_CALL_SIGN_IN] = {"sign_in",
                               CREDENTIALS TICKET
                               "token:text pairing_code:text recovery_code:text guest_data:text",
                               0},
    [SAVESLOT_CALL_REGISTER] = {"register", CREDENTIALS, offsetof(saveslot_account, json)},
    [SAVESLOT_CALL_SIGN_OUT] = {"sign_out", "", 0},
    [SAVESLOT_CALL_IDENTITIES] = {"identities", "", offsetof(saveslot_identities, json)},
    [SAVESLOT_CALL_LINK] = {"link", TICKET, 0},
    [SAVESLOT_CALL_UNLINK] = {"unlink", "provider:text", 0},
    [SAVESLOT_CALL_ERASE] = {"erase", "", 0},
};

static const char *const *read_texts(struct flat_request *request, const json_t *object,
                                     const char *key, size_t *count)
{
    const json_t *list = json_object_get(object, key);
    *count = json_array_size(list);
    const char **texts = saveslot_task_allocate(&request->task, *count, sizeof *texts);
    for (size_t i = 0; texts && i < *count; i++) {
        texts[i] = json_string_value(json_array_get(list, i));
        if (!texts[i] || !*texts[i])
            saveslot_task_fail(&request->task, SAVESLOT_INVALID, "\"%s\" must list ids as text.",
                               key);
    }
    return texts;
}

static const saveslot_friends *read_friends(struct flat_request *request)
{
    const json_t *json = json_object_get(request->arguments, "friends");
    saveslot_friends *friends =
        json_is_object(json) ? saveslot_task_allocate(&request->task, 1, sizeof *friends) : NULL;
    if (!friends)
        return NULL;
    saveslot_flat_check(request, "friends",
                        "players:list provider:text subjects:list external_ids:list", json);
    friends->player_ids = read_texts(request, json, "players", &friends->player_count);
    friends->provider = saveslot_json_text(json, "provider");
    friends->subjects = read_texts(request, json, "subjects", &friends->subject_count);
    friends->external_ids = read_texts(request, json, "external_ids", &friends->external_id_count);
    return friends;
}

static saveslot_sync_call read_call(struct flat_request *request, saveslot_call_type type)
{
    static const char *const guest_data[] = {[SAVESLOT_GUEST_ASK] = "ask",
                                             [SAVESLOT_GUEST_MERGE] = "merge",
                                             [SAVESLOT_GUEST_KEEP] = "keep",
                                             NULL};
    return (saveslot_sync_call){
        .type = type,
        .timeout_ms = saveslot_flat_int32(request, "timeout_ms"),
        .slot = saveslot_flat_text(request, "slot"),
        .name = saveslot_flat_text(request, type == SAVESLOT_CALL_START ? "template" : "name"),
        .version = saveslot_flat_text(request, "version"),
        .permadeath = saveslot_flat_flag(request, "permadeath"),
        .query = {.around_me = saveslot_flat_flag(request, "around_me"),
                  .period = saveslot_flat_text(request, "period"),
                  .cursor = saveslot_flat_text(request, "cursor"),
                  .limit = saveslot_flat_int32(request, "limit")},
        .friends = read_friends(request),
        .credentials = {.username = saveslot_flat_text(request, "username"),
                        .password = saveslot_flat_text(request, "password"),
                        .pairing_code = saveslot_flat_text(request, "pairing_code"),
                        .provider = saveslot_flat_text(request, "provider"),
                        .ticket = saveslot_flat_text(request, "ticket"),
                        .token = saveslot_flat_text(request, "token"),
                        .recovery_code = saveslot_flat_text(request, "recovery_code")},
        .guest_data = (saveslot_guest_data)saveslot_flat_choice(request, "guest_data", guest_data),
    };
}

int32_t saveslot_flat_start(struct flat_request *request, const char *name, const char *json,
                            size_t size)
{
    for (size_t type = 0; type < sizeof commands / sizeof *commands; type++) {
        if (strcmp(commands[type].name, name) != 0)
            continue;
        const char *takes =
            saveslot_task_format(&request->task, "timeout_ms:integer %s", commands[type].takes);
        saveslot_flat_parse(request, name, takes, json, size);
        saveslot_sync_call call = read_call(request, (saveslot_call_type)type);
        int32_t id = 0;
        (void)FLAT_CALL(request, saveslot_sync_begin, &call, &id);
        return id;
    }
    saveslot_task_fail(&request->task, SAVESLOT_INVALID, "There is no network call \"%s\".", name);
    return 0;
}

static void put_outcome(struct flat_request *request, const saveslot_sync_event *event)
{
    const struct network_command *command = &commands[event->call_type];
    void *result;
    saveslot_flat_take_status(request, saveslot_sync_finish(request->sync, event->call, &result));
    saveslot_flat_put_all(request, json_pack("{ss si ss}", "event", "finished", "call", event->call,
                                             "name", command->name));
    if (result) {
        const char *json;
        memcpy(&json, (char *)result + command->json_offset, sizeof json);
        saveslot_flat_put(request, "result", saveslot_flat_from_json(json));
    }
    saveslot_free(result);
}

void saveslot_flat_put_event(struct flat_request *request, const saveslot_sync_event *event)
{
    static const char *const types[] = {
        [SAVESLOT_EVENT_SYNCED] = "synced",
        [SAVESLOT_EVENT_CHANGED] = "changed",
        [SAVESLOT_EVENT_CONFLICT] = "conflict",
        [SAVESLOT_EVENT_UNLOCKED] = "unlocked",
        [SAVESLOT_EVENT_OFFLINE] = "offline",
        [SAVESLOT_EVENT_ONLINE] = "online",
        [SAVESLOT_EVENT_SIGN_IN_NEEDED] = "sign_in_needed",
        [SAVESLOT_EVENT_REFUSED] = "refused",
        [SAVESLOT_EVENT_DAMAGED] = "damaged",
        [SAVESLOT_EVENT_DISK_ERROR] = "disk_error",
        [SAVESLOT_EVENT_DENIED] = "denied",
        [SAVESLOT_EVENT_FIELD_DROPPED] = "field_dropped",
    };
    if (event->type == SAVESLOT_EVENT_FINISHED)
        put_outcome(request, event);
    else
        saveslot_flat_put_all(request,
                              json_pack("{ss ss ss ss}", "event", types[event->type], "name",
                                        event->name, "code", event->code, "detail", event->detail));
}
