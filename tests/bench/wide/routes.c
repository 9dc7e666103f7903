/* Every endpoint, by plain HTTP. */
#include "tests/bench/wide/world.h"
#include "tests/support/steam.h"

#include <fnmatch.h>
#include <stdio.h>

#define TUS "Tus-Resumable: 1.0.0"

/* Each "METHOD /path/{parameter}" of `saveslotd routes`, and then NULL. */
static const char **routes(void)
{
    static const char *list[256];
    if (list[0])
        return list;
    char *lines = expect_exit(run(built("saveslotd"), "routes"), 0).out.data;
    for (size_t i = 0; *lines && i + 1 < COUNT(list); i++) {
        char *line = strsep(&lines, "\n");
        *strchr(strchr(line, '/'), ' ') = '\0';
        list[i] = line;
    }
    return list;
}

static const char *route_of(const char *line)
{
    const char *path = textf("%.*s", (int)strcspn(line, "?"), line);
    for (const char **route = routes(); *route; route++) {
        char *glob = textf("%s", *route);
        for (char *open; (open = strchr(glob, '{'));)
            memset(open, '*', strcspn(open, "}") + 1);
        if (fnmatch(glob, path, FNM_PATHNAME) == 0)
            return *route;
    }
    fail_at(__FILE__, __LINE__, "no route is %s", line);
}

void require_routes(void)
{
    for (const char **route = routes(); *route; route++)
        table_require(*route);
}

static const char *link_url;

#define timed(input, caller, ...) \
    time_request(input, caller, &(struct request){.line = __VA_ARGS__})
static struct reply time_request(const char *input, struct caller caller,
                                 const struct request *request)
{
    caller.url = link_url;
    const char *route = route_of(request->line);
    timing_start();
    struct reply reply = http_call(caller, request);
    timing_stop_request(route, input);
    require(reply.status < 400, "%s: %s", request->line, reply.body.data);
    return reply;
}

static void time_reads(struct caller caller, const char *prefix, const char *paths)
{
    char *rest = textf("%s", paths);
    for (const char *path; (path = strsep(&rest, " "));)
        timed("", caller, textf("GET %s%s", prefix, path));
}

/* Sends every file in a multipart body. */
static void time_folder(const struct world *world, struct caller caller, const char *slot)
{
    struct bytes body;
    FILE *stream = open_memstream(&body.data, &body.size);
    fputs("--edge\r\nContent-Disposition: form-data; name=\"manifest\"\r\n\r\n{\"files\": [",
          stream);
    for (size_t i = 0; i < world->file_count; i++)
        fprintf(stream, "%s{\"path\": \"f%zu\", \"part\": \"%zu\"}", i ? "," : "", i, i);
    fputs("]}", stream);
    for (size_t i = 0; i < world->file_count; i++)
        fprintf(stream, "\r\n--edge\r\nContent-Disposition: form-data; name=\"%zu\"\r\n\r\n%s", i,
                world->files[i].data);
    fputs("\r\n--edge--\r\n", stream);
    fclose(stream);
    keep(body.data);
    timed(FILES, caller, textf("POST %s/versions", slot), body,
          .headers = {"Content-Type: multipart/form-data; boundary=edge"});
    timed(FILES, caller, textf("GET %s/versions", slot));
    timed(FILES, caller, textf("GET %s/versions/head", slot));
    timed(FILES, caller, textf("GET %s/versions/head/files/f2", slot));
    json_t *wanted = keep(json_array());
    for (size_t i = 0; i < world->file_count; i++)
        json_array_append_new(wanted, json_pack("{ss}", "path", textf("f%zu", i)));
    timed(FILES, caller, textf("POST %s/versions/head/download", slot),
          .text = textf("{\"files\": %s}", (char *)keep(json_dumps(wanted, 0))));
}

static void time_slots(const struct world *world)
{
    struct caller player = world->player;
    timed(BIG, player, "PUT /v1/slots/big", world->big);
    timed(BIG, player, "GET /v1/slots/big");
    timed(BIG, player, "HEAD /v1/slots/big");
    timed(BIG, player, "DELETE /v1/slots/big?base=head&purge=true");

    time_folder(world, player, "/v1/slots/world");
    timed(FILES, player, "PATCH /v1/slots/world/versions/head", .json = "{'pinned': true}");
    timed("a copy of " FILES, player, "POST /v1/slots/copy/versions",
          .json = "{'from': {'slot': 'world', 'version': 'head'}}");
    timed(FILES, player, "DELETE /v1/slots/copy?base=head&purge=true");

    timed(HISTORY, player, "PUT /v1/slots/long?base=head", world->files[0]);
    timed(HISTORY, player, "GET /v1/slots/long/versions?limit=1000");
    timed(SLOTS, player, "PUT /v1/slots/new", world->files[0]);
    timed(SLOTS, player, "GET /v1/slots");
    const char *load = "{'method': 'GET', 'target': '/v1/slots/new'}";
    timed("64 loads", player, "POST /v1/batch",
          .json = textf("{'requests': [%s%s]}", text_repeat(textf("%s,", load), 63), load));
    timed(SLOTS " and " FILES, player, "GET /v1/me/export");
    timed(HISTORY, player, "DELETE /v1/slots/long?base=head&purge=true");
}

static void time_uploads(const struct world *world)
{
    struct caller player = world->player;
    timed("", player, "OPTIONS /v1/uploads");
    const char *length = textf("Upload-Length: %zu", world->big.size);
    const char *upload =
        strstr(header(timed("", player, "POST /v1/uploads", .headers = {TUS, length}), "location"),
               "/v1/");
    timed(BIG, player, textf("PATCH %s", upload), world->big,
          .headers = {TUS, "Upload-Offset: 0", "Content-Type: application/offset+octet-stream"});
    timed("", player, textf("HEAD %s", upload), .headers = {TUS});
    timed(BIG, player, textf("DELETE %s", upload), .headers = {TUS});
}

static void time_progress(const struct world *world)
{
    timed("1,000 stats and unlocks", world->player, "POST /v1/progress",
          .text = stat_updates(world));
    timed("", world->player, "POST /v1/progress/snapshot", .json = "{}");
    timed("", world->player, "POST /v1/leaderboards/board/friends", .json = "{}");
    timed("", world->player, "PATCH /v1/settings", .json = "{'music': false}");
    time_reads(
        world->player, "/v1/",
        "stats achievements journals settings leaderboards/board?limit=1000 templates?limit=1000");
}

static void time_support(const struct world *world, const char *game)
{
    struct caller admin = world->admin;
    const char *player = textf("%s/players/%s", game, world->player.id);
    timed("", admin, textf("POST %s/sessions", game), .json = "{'external_id': 'store:1'}");
    timed("", admin, textf("GET %s", player));
    timed("", admin, textf("PATCH %s", player), .json = "{'external_id': null}");
    timed("", admin, textf("POST %s/pairing-codes", player));
    timed("", admin, textf("PUT %s/stats/s0", player), .json = "{'value': 9}");
    timed("", admin, textf("DELETE %s/stats/s0", player));
    timed("", admin, textf("PUT %s/achievements/found", player));
    timed("", admin, textf("DELETE %s/achievements/found", player));
    timed("", admin, textf("DELETE %s/journals/log", player));
    expect(call(world->player, "PUT /v1/slots/run?permadeath=true", .text = "a run"), 201);
    expect(call(world->player, "DELETE /v1/slots/run?base=head"), 204);
    timed("", admin, textf("POST %s/slots/run/revive", player));
    expect(call(world->player, "DELETE /v1/slots/run?base=head&purge=true"), 204);

    const char *id = field(
        timed(SLOTS, admin, textf("POST %s/rollbacks", game), .json = "{'build': 'bad'}"), "id");
    await_rollback(world, id, "planning");
    timed(SLOTS, admin, textf("POST %s/rollbacks/%s/cancel", game, id));
    id = field(call(admin, textf("POST %s/rollbacks", game), .json = "{'build': 'bad'}"), "id");
    await_rollback(world, id, "planning");
    timed(SLOTS, admin, textf("POST %s/rollbacks/%s/apply", game, id));
    await_rollback(world, id, "applying");
    time_reads(admin, game,
               textf("/rollbacks /rollbacks/%s /rollbacks/%s/slots?limit=1000", id, id));
}

static void time_operators(const struct world *world)
{
    struct caller admin = world->admin;
    const char *game = textf("/v1/admin/games/%s", world->game);
    timed("2,000 definitions", admin, textf("PUT %s", game), .text = world->document);
    const char *owners[] = {"/v1/admin", game};
    for (size_t i = 0; i < COUNT(owners); i++) {
        struct reply key =
            timed("", admin, textf("POST %s/keys", owners[i]), .json = "{'name': 'shop'}");
        time_reads(admin, owners[i], "/keys /audit?limit=1000");
        timed("", admin, textf("DELETE %s/keys/%s", owners[i], field(key, "id")));
    }
    timed(BIG, admin, textf("PUT %s/templates/big", game), world->big);
    timed(BIG, admin, textf("DELETE %s/templates/big?base=head&purge=true", game));
    time_folder(world, admin, textf("%s/templates/world", game));
    time_reads(admin, game,
               " /overview /stats /leaderboards/board?limit=1000 /players?limit=1000 "
               "/templates?limit=1000");
    time_reads(
        admin, "/",
        " healthz readyz openapi.yaml metrics console console/ console/main.js v1/admin/games");
    time_support(world, game);
    const char *spare = new_game("{}");
    timed("an empty one", admin, textf("DELETE /v1/admin/games/%s?confirm=%s", spare, spare));
}

static void time_providers(const struct world *world)
{
    const char *providers = textf("/v1/admin/games/%s/providers", world->game);
    struct caller player = new_guest_of(shared_server(), world->game);
    timed("", world->admin, textf("PUT %s/timed", providers),
          .json = steam_settings(steam_start()));
    timed("", world->admin, textf("GET %s", providers));
    timed("Steam on loopback", player, "PUT /v1/me/identities/timed",
          .json = textf("{'ticket': '%s'}", steam_ticket(STEAM_ANN)));
    timed("", player, "GET /v1/me/identities");
    expect(call(player, "PUT /v1/me/credentials",
                .json = "{'username': 'cy', 'password': '" PASSWORD "'}"),
           200);
    timed("", player, "DELETE /v1/me/identities/timed");
    timed("", world->admin, textf("DELETE %s/timed", providers));
}

static void time_accounts(const struct world *world)
{
    struct caller player = world->player, nobody = anonymous(shared_server());
    const char *name =
        textf("'game': '%s', 'username': 'ann', 'password': '" PASSWORD "'", world->game);
    struct reply account = timed("", nobody, "POST /v1/players", .json = textf("{%s}", name));
    timed("by password", nobody, "POST /v1/sessions", .json = textf("{%s}", name));
    timed("", nobody, "POST /v1/password-resets",
          .json = textf("{%s, 'recovery_code': '%s'}", name, field(account, "recovery_codes.0")));
    struct reply code = timed("", player, "POST /v1/pairing-codes");
    struct reply session =
        timed("by code", nobody, "POST /v1/sessions",
              .json = textf("{'game': '%s', 'device_key': '%s', 'pairing_code': '%s'}", world->game,
                            unique_name(), field(code, "pairing_code")));
    time_reads(player, "/v1/", "sessions me");
    timed("", player, textf("DELETE /v1/sessions/%s", field(session, "session_id")));
    timed("", player, "PATCH /v1/me", .json = "{'display_name': 'Bo'}");
    struct reply merged =
        timed("merging " SLOTS " and " FILES, nobody, "POST /v1/sessions",
              .json = textf("{%s, 'device_key': '%s', 'merge': true}", name, player.device_key));
    timed("", new_guest_of(shared_server(), world->game), "PUT /v1/me/credentials",
          .json = "{'username': 'bob', 'password': '" PASSWORD "'}");
    expect(call(signed_in(nobody, merged), "GET /v1/slots/0"), 200);
    timed(SLOTS " and " FILES, signed_in(nobody, merged), "DELETE /v1/me");
}

void time_routes(const struct world *world)
{
    link_url = world->url;
    time_slots(world);
    time_uploads(world);
    time_progress(world);
    time_operators(world);
    time_providers(world);
    time_accounts(world);
}
