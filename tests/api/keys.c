/* Operators' tokens, how far each reaches, and the audit log. */
#include "tests/api/steps.h"

static struct caller holder_of(struct reply key)
{
    return (struct caller){.url = shared_server()->url, .token = field(expect(key, 201), "token")};
}

static struct caller acting_as(struct caller operator, struct caller player)
{
    operator.header = as_operator(player).header;
    return operator;
}

TEST(an_admin_token_can_be_added_and_revoked_but_not_the_last)
{
    struct server *server = server_start(.database = database_create());
    struct reply key = call(admin(server), "POST /v1/admin/keys", .json = "{'name': 'laptop'}");
    struct caller laptop = via(server, holder_of(key));
    expect_problem(call(laptop, "POST /v1/admin/keys", .json = "{'name': 'laptop'}"), 409,
                   "name_taken");
    struct reply list = expect_json(call(laptop, "GET /v1/admin/keys"), 200, "{'keys': [{}, {}]}");
    assert_lacks(list.body.data, laptop.token);
    assert_lacks(expect_exit(run("pg_dump", server->database), 0).out.data, laptop.token);

    const char *first =
        text_replace(text_replace(fields(list, "keys", "id"), field(key, "id"), ""), ",", "");
    expect(call(laptop, textf("DELETE /v1/admin/keys/%s", first)), 204);
    expect(call(admin(server), "GET /v1/admin/games"), 401);
    expect_problem(call(laptop, textf("DELETE /v1/admin/keys/%s", first)), 404, "key_not_found");
    expect_problem(call(laptop, textf("DELETE /v1/admin/keys/%s", field(key, "id"))), 409,
                   "last_admin_token");
    expect_json(call(laptop, "GET /v1/admin/audit"), 200,
                "{'entries': [{'key': 'laptop'}, "
                "{'action': 'POST /v1/admin/keys', 'summary': 'Created a key'}]}");
}

TEST(a_server_key_reaches_its_own_game_and_cannot_make_keys)
{
    struct caller player = guest_under("{}");
    struct reply key = manage(player.game, "POST", "/keys", "{'name': 'back end'}");
    struct caller back_end = holder_of(key);
    expect(put(acting_as(back_end, player), "a", "gift"), 201);
    expect_json(call(back_end, "GET /v1/admin/games"), 200,
                textf("{'games': [{'id': '%s', 'players': 1}]}", player.game));
    expect_json(manage(player.game, "GET", "/keys", NULL), 200, "{'keys': [{'kind': 'server'}]}");

    const char *own = textf("/v1/admin/games/%s", player.game);
    expect(call(back_end, textf("POST %s/keys", own), .json = "{'name': 'another'}"), 403);
    expect(call(back_end, "POST /v1/admin/keys", .json = "{'name': 'another'}"), 403);
    expect(call(back_end, textf("GET %s/players/%s", own, new_guest().id)), 404);
    expect(call(back_end, "PUT /v1/admin/games/a-new-game", .json = "{}"), 403);
    expect(manage("default", "DELETE", textf("/keys/%s", field(key, "id")), NULL), 404);

    expect(manage(player.game, "DELETE", textf("/keys/%s", field(key, "id")), NULL), 204);
    expect(load(acting_as(back_end, player), "a"), 401);
}

TEST(operators_writes_are_audited_and_erasure_takes_the_player_out)
{
    struct caller player = guest_under("{}");
    expect(put(player, "own", "not an operator's"), 201);
    expect(load(as_operator(player), "own"), 200);
    expect(put(as_operator(player), "own", "refused"), 428);
    expect(put(as_operator(player), "gift", "audited"), 201);
    expect(
        manage(player.game, "PATCH", textf("/players/%s", player.id), "{'external_id': 'store:7'}"),
        200);
    expect_json(manage(player.game, "GET", textf("/audit?player=%s", player.id), NULL), 200,
                "{'entries': [{'action': 'PATCH /v1/admin/games/{game}/players/{player}',"
                " 'player_name': 'store:7'},"
                " {'action': 'PUT /v1/slots/{slot}', 'target': '/v1/slots/gift'}]}");

    expect(call(as_operator(player), "DELETE /v1/me"), 204);
    struct reply log = expect_json(manage(player.game, "GET", "/audit", NULL), 200,
                                   "{'entries': [{'action': 'DELETE /v1/me'}, {}, {}, {}]}");
    assert_lacks(log.body.data, player.id);
    assert_lacks(log.body.data, "store:7");
}

TEST(the_audit_log_says_what_was_restored_and_whether_a_delete_purged)
{
    struct caller player = guest_under("{}");
    expect(put(player, "a", "one"), 201);
    expect(put(player, "a?base=1", "two"), 200);
    expect(call(as_operator(player), "POST /v1/slots/a/versions",
                .json = "{'base': 2, 'from': {'version': 1}}"),
           201);
    expect(call(as_operator(player), "DELETE /v1/slots/a?base=3&purge=true"), 204);
    expect_json(manage(player.game, "GET", textf("/audit?player=%s", player.id), NULL), 200,
                "{'entries': [{'detail': {'purge': true}}, {'detail': {'from': '1'}}]}");
}
