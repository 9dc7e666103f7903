#include "tests/noisy/requests.h"

#include "tests/support/steam.h"

#define SLOT " /v1/slots/{slot}"
#define VERSION "/versions/{version}"

static void send_file(struct account *account, struct request *request)
{
    request->body = random_bytes(2, account->file.size);
}

static void send_folder(struct account *account, struct request *request)
{
    request->body = account->folder;
    request->headers[0] = MULTIPART;
}

static void ask_for_every_file(struct account *account, struct request *request)
{
    request->json = textf("{'files': [%s]}",
                          numbered("{'path': '" FOLDER_PATH "'}", 0, scaled(account, 10000)));
}

/* Each differs from the one before, or it would store nothing. */
static void restore_many_times(struct account *account, struct request *request)
{
    (void)account;
    const char *manifest =
        "{\"from\": {\"version\": 1}, \"on_conflict\": \"overwrite\", \"label\": \"#\"}";
    const char *restore = "{'method': 'POST', 'target': '/v1/slots/folder/versions',"
                          " 'headers': {'Content-Type': 'application/json'}, 'body': 'BODY'}";
    const char *pair =
        textf("%s,%s", text_replace(restore, "BODY", base64(bytes_of(numbered(manifest, 0, 1)))),
              text_replace(restore, "BODY", base64(bytes_of(numbered(manifest, 1, 1)))));
    request->json = textf("{'requests': [%s]}", numbered(pair, 0, 32));
}

static void pin_large_versions(struct account *account, struct request *request)
{
    account->id = unique_name();
    account_pin_copies(account, account->id, "folder", account->divisor > 10 ? 5 : 500);
    request->headers[0] = "If-Match: *";
}

static void declare_upload(struct account *account, struct request *request)
{
    (void)account;
    request->headers[0] = TUS;
    request->headers[1] = "Upload-Length: 0";
}

static void leave_upload_a_byte_short(struct account *account, struct request *request)
{
    const char *upload = upload_begin(account->player, account->file.size, NULL);
    expect(upload_send(account->player, upload, 0,
                       random_bytes(++account->uploads + 2, account->file.size - 1)),
           204);
    account->id = strrchr(upload, '/') + 1;
    request->headers[0] = TUS;
}

static void finish_upload(struct account *account, struct request *request)
{
    leave_upload_a_byte_short(account, request);
    request->headers[1] = textf("Upload-Offset: %zu", account->file.size - 1);
    request->headers[2] = "Content-Type: application/offset+octet-stream";
    request->text = "!";
}

static void update_every_scope(struct account *account, struct request *request)
{
    request->json = textf("{'stats': [%s]}", numbered("{'name': 'kills', 'scope': 's#', 'add': 1}",
                                                      0, scaled(account, 1000)));
}

static void change_every_setting(struct account *account, struct request *request)
{
    request->json = textf("{%s}", numbered("'key#': @", 0, scaled(account, 3900)));
}

static void name_the_board(struct account *account, struct request *request)
{
    (void)request;
    account->id = "best";
}

static void name_every_friend(struct account *account, struct request *request)
{
    account->id = "best";
    const char *ids =
        sql_about(account->player, textf("SELECT json_agg(id) FROM (SELECT id FROM players WHERE "
                                         "game = '%s' LIMIT 2000) some_of",
                                         account->game));
    request->json =
        textf("{'players': %s, 'identities': [%s], 'external_ids': [%s]}", ids,
              numbered("{'provider': 'steam', 'subject': '#'}", 0, scaled(account, 2000)),
              numbered("'#'", 0, scaled(account, 2000)));
}

static void name_another_device(struct account *account, struct request *request)
{
    (void)request;
    struct caller device = pair_device(account->player, "spare");
    account->id =
        sql_about(device, "SELECT id FROM sessions WHERE player_id = $player AND device = 'spare'");
}

/* A sign-in is no player's route, but it is how a guest's data is made to move. */
static void join_another_player(struct account *account, struct request *request)
{
    struct caller other = new_guest_of(shared_server(), account->game);
    request->json = textf("{'game': '%s', 'device_key': '%s', 'merge': true, 'pairing_code': '%s'}",
                          account->game, account->player.device_key,
                          field(call(other, "POST /v1/pairing-codes"), "pairing_code"));
    account->must_sign_in = true;
}

static void choose_a_username(struct account *account, struct request *request)
{
    request->json =
        textf("{'username': '%s', 'password': '" PASSWORD "', 'old_password': '" PASSWORD "'}",
              unique_name());
    (void)account;
}

/* Steam is asked about each of the provider's apps in turn. */
static void bring_a_ticket(struct account *account, struct request *request)
{
    if (!account->has_steam)
        steam_add_to(steam_start(), shared_server(), account->game);
    account->has_steam = true;
    request->json =
        textf("{'ticket': '%s'}", steam_ticket_for(STEAM_ANN, STEAM_DEMO_APP, "saveslot"));
}

static void link_an_identity(struct account *account, struct request *request)
{
    (void)request;
    struct request link = {.line = "PUT /v1/me/identities/steam"};
    bring_a_ticket(account, &link);
    ck_assert_int_eq(http_call(account->player, &link).status / 100, 2);
}

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const struct costly_request costly_requests[] = {
    {"GET /v1/me"},
    {"GET /v1/me/export", .status_after = 503},
    {"GET /v1/sessions", .query = "?limit=1000"},
    {"GET /v1/slots", .query = "?limit=1000&deleted=true"},
    {"GET /v1/templates", .query = "?limit=1000"},
    {"GET /v1/stats"},
    {"GET /v1/achievements"},
    {"GET /v1/journals"},
    {"GET /v1/settings"},
    {"GET /v1/leaderboards/{id}", .prepare = name_the_board, .query = "?limit=1000"},
    {"POST /v1/leaderboards/{id}/friends", .prepare = name_every_friend, .query = "?limit=1000"},
    {"GET" SLOT, "file"},
    {"HEAD" SLOT, "file"},
    {"GET" SLOT "/versions", "history", .query = "?limit=1000"},
    {"GET" SLOT VERSION, "folder"},
    {"GET" SLOT VERSION "/files/{path}", "folder"},
    {"POST" SLOT VERSION "/download", "folder", ask_for_every_file},

    {"PATCH" SLOT VERSION, "folder", .json = "{'pinned': true}"},
    {"PUT" SLOT, "file", send_file, "?on_conflict=overwrite&label=@"},
    {"POST" SLOT "/versions", "folder", send_folder},
    {"POST" SLOT "/versions", "folder",
     .json = "{'from': {'version': 1}, 'on_conflict': 'overwrite', 'label': '@'}"},
    {"DELETE" SLOT, "{id}", pin_large_versions, "?purge=true", .status_after = 412},
    {"POST /v1/batch", .prepare = restore_many_times},
    {"POST /v1/uploads", .prepare = declare_upload},
    {"HEAD /v1/uploads/{id}", .prepare = leave_upload_a_byte_short},
    {"PATCH /v1/uploads/{id}", .prepare = finish_upload, .status_after = 409},
    {"DELETE /v1/uploads/{id}", .prepare = leave_upload_a_byte_short, .status_after = 404},
    {"POST /v1/progress", .prepare = update_every_scope},
    {"POST /v1/progress/snapshot", .json = "{}"},
    {"PATCH /v1/settings", .prepare = change_every_setting},
    {"PATCH /v1/me", .json = "{'display_name': 'Player @'}"},
    {"POST /v1/pairing-codes"},
    {"DELETE /v1/sessions/{id}", .prepare = name_another_device, .status_after = 404},
    {"POST /v1/sessions", .prepare = join_another_player, .status_after = 401},
    {"PUT /v1/me/credentials", .prepare = choose_a_username},
    {"PUT /v1/me/identities/{provider}", .prepare = bring_a_ticket},
    {"GET /v1/me/identities"},
    {"DELETE /v1/me/identities/{provider}", .prepare = link_an_identity, .status_after = 404},
    {"DELETE /v1/me", .status_after = 401},
    {0},
};

struct request costly_request_prepare(const struct costly_request *costly, struct account *account)
{
    struct request request = {.json = costly->json};
    if (account->must_sign_in)
        account->player.token =
            field(sign_in(shared_server(), textf("{'game': '%s', 'device_key': '%s'}",
                                                 account->game, account->player.device_key)),
                  "token");
    account->must_sign_in = false;
    if (costly->prepare)
        costly->prepare(account, &request);
    const char *values[][2] = {
        {"{slot}", costly->slot},
        {"{version}", "head"},
        {"{path}", text_replace(numbered(FOLDER_PATH, scaled(account, 10000) - 1, 1), " ", "%20")},
        {"{provider}", "steam"},
        {"{id}", account->id}};
    request.line = textf("%s%s", costly->route, costly->query ? costly->query : "");
    for (size_t i = 0; i < COUNT(values); i++)
        if (values[i][1])
            request.line = text_replace(request.line, values[i][0], values[i][1]);
    return request;
}
