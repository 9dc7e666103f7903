#include "tests/overload/trials.h"

#include "tests/support/steam.h"

#define SLOT " /v1/slots/{slot}"
#define VERSION "/versions/{version}"
#define GAME " /v1/admin/games/{game}"
#define PLAYER GAME "/players/{player}"
#define TEMPLATE GAME "/templates/{slot}"
#define OVERWRITE "?on_conflict=overwrite"
#define RESTORE "{'from': {'version': 1}, 'on_conflict': 'overwrite'}"

static const char document[] =
    "{'name': '" SECRET "',"
    " 'achievements': {'found': {'name': '" SECRET "', 'hidden': true}, 'gift': {'name': 'Gift'}},"
    " 'leaderboards': {'best': {'stat': 'kills'}}}";

const struct trial trials[] = {
    {"GET /healthz", .reach = ANYONES},
    {"GET /readyz", .reach = ANYONES},
    {"GET /openapi.yaml", .reach = ANYONES},
    {"GET /", .reach = ANYONES},
    {"GET /console", .reach = ANYONES},
    {"GET /console/", .reach = ANYONES},
    {"GET /console/{path}", .reach = ANYONES},
    {"OPTIONS /v1/uploads", .reach = ANYONES},
    {"POST /v1/sessions", ANYONES,
     .body = "{'game': '{game}', 'username': 'victim', 'password': 'x'}"},
    {"POST /v1/players", ANYONES,
     .body = "{'game': '{game}', 'username': 'VICTIM', 'password': 'taken over'}"},
    {"POST /v1/password-resets", ANYONES,
     .body =
         "{'game': '{game}', 'username': 'victim', 'recovery_code': '', 'password': 'taken over'}"},

    {"GET /v1/me", .reach = CALLERS},
    {"GET /v1/me/export", .reach = CALLERS},
    {"GET /v1/sessions", .reach = CALLERS},
    {"GET /v1/me/identities", .reach = CALLERS},
    {"GET /v1/slots", .reach = CALLERS},
    {"GET /v1/stats", .reach = CALLERS},
    {"GET /v1/achievements", .reach = CALLERS},
    {"GET /v1/journals", .reach = CALLERS},
    {"GET /v1/settings", .reach = CALLERS},
    {"GET /v1/templates", .reach = GAMES},
    {"GET /v1/leaderboards/{id}", GAMES, .id = "best"},
    {"POST /v1/leaderboards/{id}/friends", GAMES, .id = "best",
     .body = "{'players': ['{player}']}"},
    {"GET" SLOT, .reach = VICTIMS},
    {"HEAD" SLOT, .reach = VICTIMS},
    {"GET" SLOT "/versions", .reach = VICTIMS},
    {"GET" SLOT VERSION, .reach = VICTIMS},
    {"GET" SLOT VERSION "/files/{path}", .reach = VICTIMS},
    {"POST" SLOT VERSION "/download", VICTIMS, .body = "{'files': [{'path': 'save'}]}"},
    {"PATCH" SLOT VERSION, VICTIMS, .body = "{'pinned': true}"},
    {"PUT" SLOT, CALLERS, .query = OVERWRITE, .body = "defaced"},
    {"POST" SLOT "/versions", VICTIMS, .body = RESTORE},
    {"DELETE" SLOT, VICTIMS, .headers = {"If-Match: *"}},
    {"POST /v1/batch", CALLERS,
     .body = "{'requests': [{'method': 'GET', 'target': '/v1/slots/{slot}'},"
             " {'method': 'PUT', 'target': '/v1/slots/{slot}?on_conflict=overwrite', 'body': "
             "'eA=='}]}"},
    {"POST /v1/uploads", CALLERS, .headers = {TUS, "Upload-Length: 1"}},
    {"HEAD /v1/uploads/{id}", VICTIMS, "$upload", .headers = {TUS}},
    {"PATCH /v1/uploads/{id}", VICTIMS, "$upload", .body = "x",
     .headers = {TUS, "Upload-Offset: 0", "Content-Type: application/offset+octet-stream"}},
    {"DELETE /v1/uploads/{id}", VICTIMS, "$upload", .headers = {TUS}},
    {"POST /v1/progress", CALLERS, .body = "{'stats': [{'name': 'kills', 'add': 1}]}"},
    {"POST /v1/progress/snapshot", CALLERS, .body = "{}"},
    {"PATCH /v1/settings", CALLERS, .body = "{'volume': 0}"},
    {"PATCH /v1/me", CALLERS, .body = "{'display_name': 'Defaced'}"},
    {"POST /v1/pairing-codes", .reach = CALLERS},
    {"PUT /v1/me/identities/{provider}", CALLERS, "spare", .body = "{'ticket': '$ticket'}"},
    {"DELETE /v1/me/identities/{provider}", VICTIMS, .id = "steam"},
    {"DELETE /v1/sessions/{id}", VICTIMS, .id = "$session"},
    {"PUT /v1/me/credentials", CALLERS,
     .body = "{'username': '$name', 'password': 'another one', 'old_password': '" PASSWORD "'}"},

    {"GET /metrics", .reach = MONITORS},
    {"GET /v1/admin/games", .reach = KEYS},
    {"GET /v1/admin/audit", .reach = ADMINS},
    {"GET /v1/admin/keys", .reach = ADMINS},
    {"POST /v1/admin/keys", ADMINS, .body = "{'name': 'intruder'}"},
    {"DELETE /v1/admin/keys/{id}", ADMINS, .id = "$admin_key"},
    {"GET" GAME "/keys", .reach = ADMINS},
    {"POST" GAME "/keys", ADMINS, .body = "{'name': 'intruder'}"},
    {"DELETE" GAME "/keys/{id}", ADMINS, .id = "$game_key"},
    {"PUT" GAME "/providers/{name}", ADMINS, "intruder",
     .body = "{'kind': 'oidc', 'issuer': 'http://127.0.0.1:1', 'audiences': ['a']}"},
    {"DELETE" GAME "/providers/{name}", ADMINS, .id = "steam"},

    {"GET" GAME "/providers", .reach = OPERATORS},
    {"GET" GAME, .reach = OPERATORS},
    {"GET" GAME "/overview", .reach = OPERATORS},
    {"GET" GAME "/stats", .reach = OPERATORS},
    {"GET" GAME "/audit", .reach = OPERATORS},
    {"GET" GAME "/leaderboards/{id}", OPERATORS, .id = "best"},
    {"GET" GAME "/players", .reach = OPERATORS},
    {"POST" GAME "/sessions", OPERATORS, .body = "{'external_id': 'steam:1'}"},
    {"GET" PLAYER, .reach = OPERATORS},
    {"PATCH" PLAYER, OPERATORS, .body = "{'external_id': 'steam:2'}"},
    {"POST" PLAYER "/pairing-codes", .reach = OPERATORS},
    {"PUT" PLAYER "/stats/{name}", OPERATORS, "kills", "?scope=elf", .body = "{'value': 0}"},
    {"DELETE" PLAYER "/stats/{name}", OPERATORS, .id = "kills"},
    {"PUT" PLAYER "/achievements/{name}", OPERATORS, .id = "gift"},
    {"DELETE" PLAYER "/achievements/{name}", OPERATORS, .id = "found"},
    {"DELETE" PLAYER "/journals/{name}", OPERATORS, .id = "places"},
    {"POST" PLAYER "/slots/{slot}/revive", .reach = OPERATORS},
    {"GET" GAME "/rollbacks", .reach = OPERATORS},
    {"POST" GAME "/rollbacks", OPERATORS, .body = "{'build': 'bad'}"},
    {"GET" GAME "/rollbacks/{id}", OPERATORS, .id = "$rollback"},
    {"GET" GAME "/rollbacks/{id}/slots", OPERATORS, .id = "$rollback"},
    {"POST" GAME "/rollbacks/{id}/apply", OPERATORS, .id = "$rollback"},
    {"POST" GAME "/rollbacks/{id}/cancel", OPERATORS, .id = "$spare_rollback"},
    {"GET" GAME "/templates", .reach = OPERATORS},
    {"GET" TEMPLATE "/versions", .reach = OPERATORS},
    {"GET" TEMPLATE VERSION, .reach = OPERATORS},
    {"GET" TEMPLATE VERSION "/files/{path}", .reach = OPERATORS},
    {"POST" TEMPLATE VERSION "/download", OPERATORS, .body = "{'files': [{'path': 'save'}]}"},
    {"PUT" TEMPLATE, OPERATORS, .query = OVERWRITE, .body = "defaced"},
    {"POST" TEMPLATE "/versions", OPERATORS, .body = RESTORE},
    {"DELETE" TEMPLATE, OPERATORS, .headers = {"If-Match: *"}},
    {"PUT" GAME, OPERATORS, .body = "{'name': 'Defaced'}"},

    {"DELETE /v1/me", .reach = CALLERS},
    {"DELETE" GAME, ADMINS, .query = "?confirm={game}"},
    {0},
};

static struct caller player_with_everything(const char *game)
{
    const struct server *server = shared_server();
    struct caller player =
        signed_in(anonymous(server), sign_up(server, "victim", textf(", 'game': '%s'", game)));
    expect(call(player, "PATCH /v1/me", .json = "{'display_name': '" SECRET "'}"), 200);
    expect(put(player, "quick?label=" SECRET, SECRET), 201);
    expect(put(player, "quick?playthrough=dead&permadeath=true&on_conflict=keep", SECRET), 202);
    expect(call(player, "DELETE /v1/slots/quick?ends=dead"), 204);
    expect(put(player, SECRET "?build=good", "one"), 201);
    expect(put(player, SECRET "?base=1&build=bad", "two"), 200);
    expect(call(player, "PATCH /v1/settings", .json = "{'word': '" SECRET "'}"), 200);
    expect(report(player,
                  "{'stats': [{'name': 'kills', 'scope': '" SECRET "', 'add': 1}],"
                  " 'unlock': ['found'],"
                  " 'journal': [{'name': 'places', 'entry': '" SECRET "', 'state': 'new'}]}"),
           200);
    return player;
}

static const char *create(const char *game, const char *path, const char *json, const char *name)
{
    return field(expect(manage(game, "POST", path, json), 201), name);
}

static void link_identities(struct caller player)
{
    const char *settings = steam_settings(steam_start());
    const char *const names[] = {"steam", SECRET, "spare"};
    for (size_t i = 0; i < COUNT(names); i++)
        expect(manage(player.game, "PUT", textf("/providers/%s", names[i]), settings), 201);
    for (size_t i = 0; i < 2; i++)
        expect(call(player, textf("PUT /v1/me/identities/%s", names[i]),
                    .json = textf("{'ticket': '%s'}", steam_ticket(STEAM_ANN))),
               201);
}

struct victim victim_create(void)
{
    const char *game = new_game(document);
    struct caller player = player_with_everything(game);
    link_identities(player);
    expect(manage(game, "PUT", "/templates/quick?label=" SECRET, SECRET), 201);
    struct reply sessions = call(pair_device(player, SECRET), "GET /v1/sessions");
    bool is_first = strcmp(field(sessions, "sessions.0.device"), SECRET) == 0;
    struct reply admin_key =
        call(admin(shared_server()), "POST /v1/admin/keys", .json = "{'name': 'spare'}");
    return (struct victim){
        player,
        create(game, "/keys", "{'name': 'back end'}", "token"),
        {
            {"{game}", game},
            {"{player}", player.id},
            {"{slot}", "quick"},
            {"{version}", "1"},
            {"{path}", "save"},
            {"$session", field(sessions, is_first ? "sessions.0.id" : "sessions.1.id")},
            {"$upload", strrchr(upload_begin(player, 9, NULL), '/') + 1},
            {"$admin_key", field(admin_key, "id")},
            {"$game_key", create(game, "/keys", "{'name': 'spare'}", "id")},
            {"$rollback", create(game, "/rollbacks", "{'build': 'bad'}", "id")},
            {"$spare_rollback", create(game, "/rollbacks", "{'build': 'bad'}", "id")},
        },
    };
}

static const char *fill_in(const char *text, const struct victim *victim)
{
    for (size_t i = 0; text && victim->values[i][0]; i++)
        text = text_replace(text, victim->values[i][0], victim->values[i][1]);
    static atomic_int accounts;
    text = text ? text_replace(text, "$ticket", steam_ticket(textf("%d", ++accounts))) : NULL;
    return text ? text_replace(text, "$name", unique_name()) : NULL;
}

struct reply trial_make(const struct trial *trial, const struct victim *victim,
                        struct caller caller)
{
    const char *line = textf("%s%s", trial->route, trial->query ? trial->query : "");
    const char *const parameters[] = {"{id}", "{name}", "{provider}"};
    for (size_t i = 0; trial->id && i < COUNT(parameters); i++)
        line = text_replace(line, parameters[i], trial->id);
    return call(caller, fill_in(line, victim), .json = fill_in(trial->body, victim),
                .headers = {trial->headers[0], trial->headers[1], trial->headers[2]});
}
