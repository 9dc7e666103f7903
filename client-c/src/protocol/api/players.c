/* Signing in, the profile and devices. */
#include "client-c/src/core/arguments.h"
#include "client-c/src/core/result.h"
#include "client-c/src/protocol/http/request.h"

static void read_player(void *result, const json_t *json, saveslot_player *player)
{
    const json_t *usage = json_object_get(json, "usage");
    const json_t *limits = json_object_get(json, "limits");
    *player = (saveslot_player){
        .id = saveslot_result_text(result, json, "id"),
        .game = saveslot_result_text(result, json, "game"),
        .username = saveslot_json_text(json, "username"),
        .display_name = saveslot_json_text(json, "display_name"),
        .created_at = saveslot_json_text(json, "created_at"),
        .guest = saveslot_json_flag(json, "guest"),
        .stored_bytes = (uint64_t)saveslot_json_integer(usage, "stored_bytes"),
        .stored_bytes_limit = (uint64_t)saveslot_json_integer(limits, "stored_bytes"),
        .slots = (uint64_t)saveslot_json_integer(usage, "slots"),
        .slots_limit = (uint64_t)saveslot_json_integer(limits, "slots"),
        .file_bytes_limit = (uint64_t)saveslot_json_integer(limits, "file_bytes"),
        .json = saveslot_result_dump(result, json),
    };
}

static saveslot_account *account_new(json_t *reply)
{
    saveslot_account *account = saveslot_result_new(sizeof *account, reply);
    if (!account)
        return NULL;
    read_player(account, json_object_get(reply, "player"), &account->player);
    account->token = saveslot_json_text(reply, "token");
    account->session_id = saveslot_json_text(reply, "session_id");
    account->created = saveslot_json_flag(reply, "created");
    account->recovery_codes = saveslot_result_texts(
        account, json_object_get(reply, "recovery_codes"), &account->recovery_code_count);
    account->json = saveslot_result_dump(account, reply);
    return account;
}

/* A token that no header can carry would be kept, and then fail every call. */
static bool is_token(const char *text)
{
    const char *end = text;
    while (*end > ' ' && *end <= '~')
        end++;
    return end > text && !*end;
}

static saveslot_status send_credentials(saveslot_client *client, const char *path,
                                        const saveslot_credentials *credentials,
                                        saveslot_account **out)
{
    saveslot_begin(client, out);
    if (!credentials)
        return saveslot_fail(client, SAVESLOT_INVALID, "Signing in needs credentials.");
    json_t *body = json_object();
    saveslot_put_text(client, body, "game", client->game ? client->game : "default");
    saveslot_put_text(client, body, "device_key", credentials->device_key);
    saveslot_put_text(client, body, "device", credentials->device);
    saveslot_put_text(client, body, "username", credentials->username);
    saveslot_put_text(client, body, "password", credentials->password);
    saveslot_put_text(client, body, "pairing_code", credentials->pairing_code);
    saveslot_put_text(client, body, "recovery_code", credentials->recovery_code);
    saveslot_put_text(client, body, "provider", credentials->provider);
    saveslot_put_text(client, body, "ticket", credentials->ticket);
    saveslot_put_flag(client, body, "merge", credentials->merge);
    saveslot_put_flag(client, body, "while_banned", credentials->while_banned);
    if (credentials->must_exist && !credentials->username && !credentials->pairing_code)
        saveslot_put(client, body, "create", json_false());

    struct saveslot_request request = {.client = client, .method = "POST"};
    saveslot_add_path(&request, path, NULL);
    saveslot_account *account = account_new(saveslot_exchange(&request, body));
    if (account)
        saveslot_result_expect(account, account->token && is_token(account->token));
    if (account && saveslot_ok(client) && saveslot_result_is_sound(account))
        saveslot_set_token(client, account->token);
    return saveslot_deliver(client, account, out);
}

saveslot_status saveslot_sign_in(saveslot_client *client, const saveslot_credentials *credentials,
                                 saveslot_account **account)
{
    return send_credentials(client, "/v1/sessions", credentials, account);
}

saveslot_status saveslot_register(saveslot_client *client, const saveslot_credentials *credentials,
                                  saveslot_account **account)
{
    return send_credentials(client, "/v1/players", credentials, account);
}

saveslot_status saveslot_reset_password(saveslot_client *client,
                                        const saveslot_credentials *credentials,
                                        saveslot_account **account)
{
    return send_credentials(client, "/v1/password-resets", credentials, account);
}

saveslot_status saveslot_set_credentials(saveslot_client *client, const char *username,
                                         const char *password, const char *old_password,
                                         saveslot_account **account)
{
    saveslot_begin(client, account);
    json_t *body = json_object();
    saveslot_put_text(client, body, "username", username);
    saveslot_put_text(client, body, "password", password);
    saveslot_put_text(client, body, "old_password", old_password);
    struct saveslot_request request = {.client = client, .method = "PUT"};
    saveslot_add_path(&request, "/v1/me/credentials", NULL);
    return saveslot_deliver(client, account_new(saveslot_exchange(&request, body)), account);
}

saveslot_status saveslot_new_pairing_code(saveslot_client *client, saveslot_pairing **out)
{
    saveslot_begin(client, out);
    struct saveslot_request request = {.client = client, .method = "POST"};
    saveslot_add_path(&request, "/v1/pairing-codes", NULL);
    json_t *reply = saveslot_exchange(&request, NULL);
    saveslot_pairing *pairing = saveslot_result_new(sizeof *pairing, reply);
    if (pairing)
        *pairing = (saveslot_pairing){
            .code = saveslot_result_text(pairing, reply, "pairing_code"),
            .expires_at = saveslot_result_text(pairing, reply, "expires_at"),
            .json = saveslot_result_dump(pairing, reply),
        };
    return saveslot_deliver(client, pairing, out);
}

static saveslot_status exchange_player(saveslot_client *client, const char *method, json_t *body,
                                       saveslot_player **out)
{
    struct saveslot_request request = {.client = client, .method = method};
    saveslot_add_path(&request, "/v1/me", NULL);
    json_t *reply = saveslot_exchange(&request, body);
    saveslot_player *player = saveslot_result_new(sizeof *player, reply);
    if (player)
        read_player(player, reply, player);
    return saveslot_deliver(client, player, out);
}

saveslot_status saveslot_get_player(saveslot_client *client, saveslot_player **player)
{
    saveslot_begin(client, player);
    return exchange_player(client, "GET", NULL, player);
}

saveslot_status saveslot_set_display_name(saveslot_client *client, const char *name,
                                          saveslot_player **player)
{
    saveslot_begin(client, player);
    json_t *body = json_object();
    saveslot_put(client, body, "display_name", json_null());
    saveslot_put_text(client, body, "display_name", name);
    return exchange_player(client, "PATCH", body, player);
}

saveslot_status saveslot_erase_player(saveslot_client *client)
{
    saveslot_begin(client, NULL);
    struct saveslot_request request = {.client = client, .method = "DELETE"};
    saveslot_add_path(&request, "/v1/me", NULL);
    return saveslot_exchange_nothing(&request);
}

static saveslot_session read_session(void *result, const json_t *json)
{
    const json_t *refused = json_object_get(json, "last_refused");
    return (saveslot_session){
        .id = saveslot_result_text(result, json, "id"),
        .device = saveslot_json_text(json, "device"),
        .created_at = saveslot_json_text(json, "created_at"),
        .last_seen = saveslot_json_text(json, "last_seen"),
        .current = saveslot_json_flag(json, "current"),
        .refused_at = saveslot_json_text(refused, "at"),
        .refused_slot = saveslot_json_text(refused, "slot"),
        .refused_code = saveslot_json_text(refused, "code"),
        .refused_detail = saveslot_json_text(refused, "detail"),
    };
}

saveslot_status saveslot_list_sessions(saveslot_client *client, saveslot_sessions **out)
{
    saveslot_begin(client, out);
    struct saveslot_request request = {.client = client, .method = "GET"};
    saveslot_add_path(&request, "/v1/sessions", NULL);
    json_t *reply = saveslot_exchange_pages(&request, "sessions", NULL);
    saveslot_sessions *sessions = saveslot_result_new(sizeof *sessions, reply);
    if (sessions) {
        const json_t *rows = json_object_get(reply, "sessions");
        saveslot_session *items =
            saveslot_result_array(sessions, json_array_size(rows), sizeof *items, &sessions->count);
        for (size_t i = 0; i < sessions->count; i++)
            items[i] = read_session(sessions, json_array_get(rows, i));
        sessions->items = items;
        json_object_del(reply, "etag");
        sessions->json = saveslot_result_dump(sessions, reply);
    }
    return saveslot_deliver(client, sessions, out);
}

saveslot_status saveslot_sign_out(saveslot_client *client, const char *session_id, bool abandon)
{
    saveslot_begin(client, NULL);
    struct saveslot_request request = {.client = client, .method = "DELETE"};
    saveslot_add_path(&request, "/v1/sessions/", session_id ? session_id : "current");
    saveslot_add_query(&request, "abandon", abandon ? "true" : NULL);
    return saveslot_exchange_nothing(&request);
}
