/*
 * The same operations on Nakama's HTTP API. A slot is a storage object, whose value must be JSON.
 */
#include "tests/bench/operations.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

/* "defaultkey:", Nakama's default server key. */
#define SERVER_KEY_BASE64 "ZGVmYXVsdGtleTo="

static void ask_authenticate(struct call *call, const char *device_key)
{
    request_start(&call->request, "POST /v2/account/authenticate/device?create=true");
    request_header(&call->request, "Authorization: Basic " SERVER_KEY_BASE64);
    request_text(&call->request, "{\"id\":\"%s\"}", device_key);
    request_finish(&call->request, NULL, "");
}

static void ask_sign_in(struct call *call)
{
    ask_authenticate(call, call->player->device_key);
}

/* Reads name their owner, whose id is a claim in the token. */
static bool read_player_id(struct player *player)
{
    const char *payload = strchr(player->token, '.');
    char claims[sizeof player->token] = "";
    return payload &&
           sodium_base642bin((unsigned char *)claims, sizeof claims - 1, payload + 1,
                             strcspn(payload + 1, "."), NULL, NULL, NULL,
                             sodium_base64_VARIANT_URLSAFE_NO_PADDING) == 0 &&
           json_field(claims, "uid", player->id, sizeof player->id);
}

static bool accept_sign_in(struct call *call)
{
    struct player *player = call->player;
    return json_field(call->reply.body, "token", player->token, sizeof player->token) &&
           (player->id[0] || read_player_id(player));
}

static void ask_sign_in_new(struct call *call)
{
    char device_key[sizeof call->player->device_key];
    device_key_generate(device_key);
    ask_authenticate(call, device_key);
}

static bool accept_sign_in_new(struct call *call)
{
    return reply_count(&call->reply, "\"token\"") == 1;
}

static void ask_write(struct call *call, const char *key, size_t number, const char *version)
{
    call_start(call, "PUT /v2/storage");
    request_text(&call->request,
                 "{\"objects\":[{\"collection\":\"saves\",\"key\":\"%s%zu\",\"version\":\"%s\","
                 "\"value\":\"{\\\"data\\\":\\\"",
                 key, number, version);
    request_finish(&call->request, &call->view, "\\\"}\"}]}");
}

static void ask_save(struct call *call)
{
    bool exists = call->player->saves >= call->population->slots;
    ask_write(call, "slot", call_next_save(call, BODY_BASE64), exists ? call->player->base : "*");
}

static void ask_save_overwrite(struct call *call)
{
    ask_write(call, "slot", call_next_save(call, BODY_BASE64), "");
}

static void ask_save_first(struct call *call)
{
    call_next_save(call, BODY_BASE64);
    ask_write(call, "new", call->player->new_slots++, "*");
}

static bool accept_save_first(struct call *call)
{
    return reply_count(&call->reply, "\"version\"") == 1;
}

static bool accept_save(struct call *call)
{
    call_saved(call);
    return json_field(call->reply.body, "version", call->player->base, sizeof call->player->base);
}

static void ask_load(struct call *call)
{
    call_start(call, "POST /v2/storage");
    request_text(
        &call->request,
        "{\"object_ids\":[{\"collection\":\"saves\",\"key\":\"slot0\",\"user_id\":\"%s\"}]}",
        call->player->id);
    request_finish(&call->request, NULL, "");
}

static bool accept_load(struct call *call)
{
    return call_loaded(call, BODY_BASE64);
}

static void ask_list(struct call *call)
{
    char line[96];
    snprintf(line, sizeof line, "GET /v2/storage/saves/%s?limit=100", call->player->id);
    call_start(call, line);
    request_finish(&call->request, NULL, "");
}

static bool accept_list(struct call *call)
{
    return !call->reply.keep_body ||
           reply_count(&call->reply, "\"key\"") == call->population->slots;
}

static void ask_add(struct call *call)
{
    call_start(call, "POST /v2/leaderboard/kills");
    request_text(&call->request, "{\"score\":\"1\"}");
    request_finish(&call->request, NULL, "");
}

static bool accept_add(struct call *call)
{
    char expected[48];
    snprintf(expected, sizeof expected, "\"score\":\"%zu\"", ++call->player->kills);
    return !call->reply.keep_body || reply_count(&call->reply, expected) == 1;
}

/* With the player's own record, which saveslot always includes. */
static void ask_top(struct call *call)
{
    char line[112];
    snprintf(line, sizeof line, "GET /v2/leaderboard/kills?limit=100&owner_ids=%s",
             call->player->id);
    call_start(call, line);
    request_finish(&call->request, NULL, "");
}

static bool accept_top(struct call *call)
{
    return call_listed(call, "\"owner_id\"", 100);
}

/* Nakama has no idempotency keys, so its plain save stands beside ours with a key. */
const struct operation nakama_operations[OPERATION_COUNT] = {
    [SIGN_IN] = {ask_sign_in, accept_sign_in, .needs_body = true},
    [SIGN_IN_NEW] = {ask_sign_in_new, accept_sign_in_new, .needs_body = true},
    [SAVE] = {ask_save, accept_save, .needs_body = true},
    [SAVE_KEYED] = {ask_save, accept_save, .needs_body = true},
    [SAVE_STREAMED] = {ask_save, accept_save, .needs_body = true},
    [SAVE_AS_CLIENT] = {ask_save, accept_save, .needs_body = true},
    [SAVE_OVERWRITE] = {ask_save_overwrite, accept_save, .needs_body = true},
    [SAVE_FIRST] = {ask_save_first, accept_save_first, .needs_body = true},
    [LOAD] = {ask_load, accept_load, .needs_body = false},
    [LIST_SLOTS] = {ask_list, accept_list, .needs_body = false},
    [ADD_STAT] = {ask_add, accept_add, .needs_body = false},
    [ADD_STAT_AS_CLIENT] = {ask_add, accept_add, .needs_body = false},
    [BOARD_TOP] = {ask_top, accept_top, .needs_body = false},
};
