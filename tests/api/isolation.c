/* Nothing leaks across players or games, or into a log. overload/matrix.c tries every route. */
#include "tests/api/steps.h"

#include <signal.h>
#include <sodium.h>
#include <stdio.h>

TEST(only_an_operator_can_act_as_a_player)
{
    struct caller owner = new_guest();
    expect(put(owner, "a", "mine"), 201);
    expect_text(load(as_operator(owner), "a"), "mine");
    expect(put(as_operator(owner), "a?base=1", "repaired"), 200);
    expect_text(load(owner, "a"), "repaired");

    owner.id = "00000000-0000-4000-8000-000000000000";
    expect_problem(load(as_operator(owner), "a"), 404, "player_not_found");
    expect_problem(load(admin(shared_server()), "a"), 403, "forbidden");
}

TEST(a_player_cannot_reach_or_detect_anothers_data)
{
    struct caller owner = new_guest();
    struct caller stranger = new_guest();
    struct bytes secret = random_bytes(1, 4 * KIB);
    struct reply saved = expect(put_bytes(owner, "a", secret), 201);
    const char *session = field(call(owner, "GET /v1/sessions"), "sessions.0.id");

    expect_problem(load(stranger, "a"), 404, "slot_not_found");
    expect(describe(stranger, "a", rev(saved)), 404);
    expect(post(stranger, "b", textf("{'from': {'slot': 'a', 'version': '%s'}}", rev(saved))), 404);
    expect(call(stranger, textf("DELETE /v1/sessions/%s?abandon=true", session)), 404);
    expect_problem(post_held(stranger, "b", secret), 409, "missing_content");
    expect_problem(call(stranger, "PUT /v1/slots/b", .body = delta_between(secret, secret),
                        .headers = {"Content-Encoding: dcz"}),
                   409, "missing_content");

    struct bytes similar = random_edit(1, secret, 1);
    expect(put_bytes(stranger, "a", similar), 201);
    expect_body(call(stranger, "GET /v1/slots/a",
                     .headers = {"Accept-Encoding: dcz",
                                 textf("Available-Dictionary: :%s:", base64(sha256_raw(secret)))}),
                200, similar);
    expect(call(stranger, "DELETE /v1/me"), 204);
    expect_body(load(owner, "a"), 200, secret);
}

TEST(keys_usernames_codes_and_templates_belong_to_one_game)
{
    struct caller player = new_guest();
    const char *game = new_game("{}");
    const char *in_game = textf(", 'game': '%s'", game);
    expect_json(
        sign_in(shared_server(), textf("{'device_key': '%s'%s}", player.device_key, in_game)), 201,
        "{'created': true}");

    const char *name = unique_name();
    expect(sign_up(shared_server(), name, ""), 201);
    expect(sign_in_as(shared_server(), name, PASSWORD, in_game), 401);
    expect(sign_up(shared_server(), name, in_game), 201);

    const char *code = field(call(player, "POST /v1/pairing-codes"), "pairing_code");
    expect(sign_in(shared_server(), textf("{'pairing_code': '%s', 'device_key': '%s'%s}", code,
                                          unique_name(), in_game)),
           401);

    expect(publish(game, "island", "{'files': [{'path': 'map', 'part': 'p'}]}",
                   PARTS({"p", bytes_of("map")})),
           201);
    expect_json(call(player, "GET /v1/templates"), 200, "{'templates': []}");
    expect_problem(post(player, "a", "{'template': 'island'}"), 404, "template_not_found");
}

TEST(no_secret_reaches_a_table_or_a_log)
{
    const char *database = textf("%s&password=database-secret", database_create());
    struct server *server = server_start(.database = database, .rate_limit = true);
    const char *key = unique_name();
    struct reply account = sign_up(server, "someone", textf(", 'device_key': '%s'", key));
    struct caller player = signed_in(anonymous(server), account);
    const char *code = field(call(player, "POST /v1/pairing-codes"), "pairing_code");
    expect(sign_in_as(server, "someone", "mistyped password", ""), 401);
    struct reply broken = expect(sign_in(server, "{'password': '" PASSWORD "\n"), 400);
    assert_lacks(broken.body.data, PASSWORD);
    expect(call(admin(server), "GET /v1/admin/games/default"), 200);

    const char *dump = expect_exit(run("pg_dump", "--data-only", database), 0).out.data;
    struct outcome end = expect_exit(server_end(server, SIGTERM), 0);
    const char *kept = textf("%s%s%s", dump, end.out.data, end.err.data);
    assert_contains(dump, "$argon2id$");
    const char *recovery = field(account, "recovery_codes.0");
    const char *secrets[] = {PASSWORD,
                             "mistyped password",
                             "database-secret",
                             ADMIN_TOKEN,
                             key,
                             player.token + strlen(player.token) - 20,
                             code,
                             text_replace(code, "-", ""),
                             recovery,
                             text_replace(recovery, "-", "")};
    for (size_t i = 0; i < COUNT(secrets); i++) {
        char hex[256];
        sodium_bin2hex(hex, sizeof hex, (const unsigned char *)secrets[i], strlen(secrets[i]));
        assert_lacks(kept, secrets[i]);
        assert_lacks(kept, hex);
    }
}
