#include "client-c/src/flat/store.h"

#include <string.h>

saveslot_sync_options saveslot_flat_read_options(struct flat_request *request, const char *json,
                                                 size_t size)
{
    static const char *const policies[] = {"keep_both", "overwrite", "playtime", "progress", NULL};
    saveslot_flat_parse(request, "open",
                        "folder:text server:text game:text device:text build:text format:integer "
                        "seal_key:text seal_existing:flag on_conflict:text ca_file:text "
                        "refresh_interval_ms:integer allow_plain_http:flag no_threads:flag "
                        "keep_old_formats:flag platform_user:text",
                        json, size);
    const char *seal_key = saveslot_flat_text(request, "seal_key");
    int policy = SAVESLOT_KEEP_BOTH + saveslot_flat_choice(request, "on_conflict", policies);
    return (saveslot_sync_options){
        .folder = saveslot_flat_text(request, "folder"),
        .server = saveslot_flat_text(request, "server"),
        .game = saveslot_flat_text(request, "game"),
        .device = saveslot_flat_text(request, "device"),
        .build = saveslot_flat_text(request, "build"),
        .format = saveslot_flat_int32(request, "format"),
        .keep_old_formats = saveslot_flat_flag(request, "keep_old_formats"),
        .platform_user = saveslot_flat_text(request, "platform_user"),
        .seal_key = seal_key,
        .seal_key_size = seal_key ? strlen(seal_key) : 0,
        .seal_existing = saveslot_flat_flag(request, "seal_existing"),
        .on_conflict = (saveslot_policy)policy,
        .refresh_interval_ms = saveslot_flat_int32(request, "refresh_interval_ms"),
        .ca_file = saveslot_flat_text(request, "ca_file"),
        .allow_plain_http = saveslot_flat_flag(request, "allow_plain_http"),
        .no_threads = saveslot_flat_flag(request, "no_threads"),
    };
}

static void get_state(struct flat_request *request)
{
    saveslot_sync_state state;
    saveslot_sync_get_state(request->sync, &state);
    saveslot_flat_put(request, "state",
                      json_pack("{ss ss sb sb sb sb sI sI ss ss sI sI sI}", //
                                "player_id", state.player_id, "username", state.username, "guest",
                                state.guest, "online", state.online, "sign_in_needed",
                                state.sign_in_needed, "refreshed", state.refreshed, "pending_saves",
                                (json_int_t)state.pending_saves, "pending_updates",
                                (json_int_t)state.pending_updates, "code", state.code, "detail",
                                state.detail, "requests", (json_int_t)state.traffic.requests,
                                "sent_bytes", (json_int_t)state.traffic.sent_bytes,
                                "received_bytes", (json_int_t)state.traffic.received_bytes));
}

static void persist(struct flat_request *request)
{
    saveslot_flat_take_status(request, saveslot_sync_persist(request->sync));
}

const struct flat_command saveslot_flat_store_commands[] = {
    {"state", "", get_state},
    {"persist", "", persist},
    {0},
};
