/* Guests, accounts, pairing, recovery and erasure. */
#include "tests/api/steps.h"

static struct reply reset_password(const char *username, const char *code, const char *password)
{
    return call(anonymous(shared_server()), "POST /v1/password-resets",
                .json = textf("{'username': '%s', 'recovery_code': '%s', 'password': '%s'}",
                              username, code, password));
}

static struct reply use_pairing_code(const char *code)
{
    return sign_in(shared_server(),
                   textf("{'pairing_code': '%s', 'device_key': '%s'}", code, unique_name()));
}

TEST(a_device_key_makes_a_guest_once_and_then_signs_them_in)
{
    const char *body = textf("{'device_key': '%s'}", unique_name());
    struct reply first = expect_json(
        sign_in(shared_server(), body), 201,
        "{'created': true, 'player': {'game': 'default', 'guest': true, 'username': null}}");
    struct reply again = expect_json(sign_in(shared_server(), body), 201, "{'created': false}");
    ck_assert_str_eq(field(again, "player.id"), field(first, "player.id"));
    expect(call(signed_in(anonymous(shared_server()), first), "GET /v1/me"), 200);
    expect(call(signed_in(anonymous(shared_server()), again), "GET /v1/me"), 200);
}

static void sign_in_with_key(size_t index, void *context)
{
    struct reply *replies = context;
    replies[index] = expect(sign_in(shared_server(), replies[index].line), 201);
}

TEST(racing_first_sign_ins_make_one_guest)
{
    struct reply replies[8];
    const char *body = textf("{'device_key': '%s'}", unique_name());
    for (size_t i = 0; i < COUNT(replies); i++)
        replies[i].line = body;
    race(COUNT(replies), sign_in_with_key, replies);
    int created = 0;
    for (size_t i = 0; i < COUNT(replies); i++) {
        ck_assert_str_eq(field(replies[i], "player.id"), field(replies[0], "player.id"));
        created += strcmp(field(replies[i], "created"), "true") == 0;
    }
    ck_assert_int_eq(created, 1);
}

TEST(create_false_never_makes_a_new_player)
{
    const char *body = "{'device_key': '%s', 'create': false}";
    expect_problem(sign_in(shared_server(), text_replace(body, "%s", unique_name())), 401,
                   "unknown_device");
    expect(sign_in(shared_server(), text_replace(body, "%s", new_guest().device_key)), 201);
}

static const char *const incomplete_sign_ins[] = {
    "{}",
    "{'device_key': '0123456789012345678901234567890'}",
    "{'username': 'someone'}",
    "{'password': 'long enough'}",
    "{'pairing_code': 'ABCD-EFGH'}",
};

TEST_EACH(a_sign_in_needs_a_whole_credential, incomplete_sign_ins)
{
    expect_problem(sign_in(shared_server(), incomplete_sign_ins[row]), 400, "invalid_field");
}

TEST(an_unknown_game_is_not_created_by_a_sign_in)
{
    expect_problem(
        sign_in(shared_server(), textf("{'game': 'typo', 'device_key': '%s'}", unique_name())), 404,
        "game_not_found");
}

TEST(a_username_ignores_case_unicode_form_and_outer_spaces)
{
    const char *name = unique_name();
    struct reply account = expect_json(sign_up(shared_server(), textf("Zo\u00eb名🎮@%s", name), ""),
                                       201, "{'created': true, 'player': {'guest': false}}");
    ck_assert_str_eq(field(account, "player.username"), textf("Zo\u00eb名🎮@%s", name));
    const char *variant = textf(" zOE\u0308名🎮@%s ", name);
    ck_assert_str_eq(field(sign_in_as(shared_server(), variant, PASSWORD, ""), "player.id"),
                     field(account, "player.id"));
    expect_problem(sign_up(shared_server(), variant, ""), 409, "username_taken");
    expect_problem(sign_up(shared_server(), "  ", ""), 400, "invalid_field");
}

TEST(a_wrong_password_and_an_unknown_username_look_alike)
{
    const char *name = unique_name();
    expect(sign_up(shared_server(), name, ""), 201);
    struct reply wrong = sign_in_as(shared_server(), name, "not the password", "");
    expect_problem(wrong, 401, "invalid_credentials");
    expect_body(sign_in_as(shared_server(), unique_name(), PASSWORD, ""), 401, wrong.body);
}

TEST(a_password_is_8_to_1024_bytes)
{
    const struct {
        size_t size;
        int status;
    } cases[] = {{7, 400}, {8, 201}, {1024, 201}, {1025, 400}};
    for (size_t i = 0; i < COUNT(cases); i++)
        expect(call(anonymous(shared_server()), "POST /v1/players",
                    .json = textf("{'username': '%s', 'password': '%s'}", unique_name(),
                                  text_repeat("p", cases[i].size))),
               cases[i].status);
}

TEST(a_key_brought_to_a_password_sign_in_signs_that_device_in_again)
{
    const char *name = unique_name();
    const char *key = textf("'device_key': '%s'", unique_name());
    struct reply account = expect(sign_up(shared_server(), name, ""), 201);
    expect(sign_in_as(shared_server(), name, PASSWORD, textf(", %s", key)), 201);
    ck_assert_str_eq(field(sign_in(shared_server(), textf("{%s}", key)), "player.id"),
                     field(account, "player.id"));
}

TEST(a_pairing_code_adds_one_device_however_it_is_typed)
{
    struct caller player = new_guest();
    expect(put(player, "a", "level 3"), 201);
    const char *code = field(expect(call(player, "POST /v1/pairing-codes"), 201), "pairing_code");
    char *typed = textf(" %s ", text_replace(code, "-", " "));
    for (char *letter = typed; *letter; letter++)
        *letter |= 0x20;

    expect_text(load(signed_in(player, use_pairing_code(typed)), "a"), "level 3");
    expect_problem(use_pairing_code(code), 401, "invalid_pairing_code");
}

TEST(a_pairing_code_expires)
{
    const char *code = field(call(new_guest(), "POST /v1/pairing-codes"), "pairing_code");
    sql(shared_server(), "UPDATE pairing_codes SET expires_at = expires_at - interval '10 min'");
    expect_problem(use_pairing_code(code), 401, "invalid_pairing_code");
}

TEST(a_recovery_code_resets_the_password_once_and_signs_other_devices_out)
{
    const char *name = unique_name();
    struct reply account = sign_up(shared_server(), name, "");
    struct caller old_device = signed_in(anonymous(shared_server()), account);
    ck_assert_uint_eq(json_array_size(json_at(account.json, "recovery_codes")), 8);
    const char *code = field(account, "recovery_codes.3");

    expect(call(signed_in(old_device, reset_password(name, code, "new password")), "GET /v1/me"),
           200);
    expect_problem(call(old_device, "GET /v1/me"), 401, "unauthorized");
    expect(sign_in_as(shared_server(), name, PASSWORD, ""), 401);
    expect(sign_in_as(shared_server(), name, "new password", ""), 201);
    expect_problem(reset_password(name, code, "third password"), 401, "invalid_recovery_code");
    expect(reset_password(name, field(account, "recovery_codes.4"), "third password"), 201);
}

TEST(the_device_that_resets_a_password_keeps_its_key)
{
    const char *name = unique_name();
    const char *key = textf("'device_key': '%s'", unique_name());
    struct reply account = expect(sign_up(shared_server(), name, textf(", %s", key)), 201);
    expect(call(anonymous(shared_server()), "POST /v1/password-resets",
                .json = textf(
                    "{'username': '%s', 'recovery_code': '%s', 'password': 'new password', %s}",
                    name, field(account, "recovery_codes.0"), key)),
           201);
    expect_json(sign_in(shared_server(), textf("{%s}", key)), 201,
                textf("{'player': {'id': '%s'}}", field(account, "player.id")));
}

TEST(a_recovery_code_is_good_only_for_its_own_account)
{
    const char *name = unique_name();
    expect(sign_up(shared_server(), name, ""), 201);
    const char *code = field(sign_up(shared_server(), unique_name(), ""), "recovery_codes.0");
    expect_problem(reset_password(name, code, "new password"), 401, "invalid_recovery_code");
    expect_problem(reset_password(unique_name(), code, "new password"), 401,
                   "invalid_recovery_code");
}

TEST(an_operators_new_password_ends_the_recovery_codes_that_a_thief_took)
{
    const char *line = "PUT /v1/me/credentials", *name = unique_name();
    struct caller thief = new_guest();
    struct reply stolen = expect(
        call(thief, line, .json = textf("{'username': '%s', 'password': 'the thief'}", name)), 200);
    struct reply rescued =
        expect(call(as_operator(thief), line, .json = "{'password': '" PASSWORD "'}"), 200);

    expect_problem(reset_password(name, field(stolen, "recovery_codes.0"), "the thief again"), 401,
                   "invalid_recovery_code");
    struct caller owner = signed_in(thief, sign_in_as(shared_server(), name, PASSWORD, ""));
    expect(call(owner, line, .json = "{'password': 'my very own', 'old_password': '" PASSWORD "'}"),
           200);
    expect(reset_password(name, field(rescued, "recovery_codes.0"), "new password"), 201);
}

TEST(a_player_who_knows_their_password_replaces_their_recovery_codes)
{
    const char *line = "PUT /v1/me/credentials", *name = unique_name();
    struct reply old = sign_up(shared_server(), name, "");
    struct caller player = signed_in(anonymous(shared_server()), old);
    const char *body = "'password': '" PASSWORD "', 'new_recovery_codes': true";
    expect_problem(call(player, line, .json = textf("{%s}", body)), 403, "wrong_password");
    expect_problem(call(player, line, .json = textf("{%s, 'old_password': 'guess it'}", body)), 403,
                   "wrong_password");
    struct reply fresh = expect(
        call(player, line, .json = textf("{%s, 'old_password': '" PASSWORD "'}", body)), 200);

    expect_problem(reset_password(name, field(old, "recovery_codes.0"), "new password"), 401,
                   "invalid_recovery_code");
    expect(reset_password(name, field(fresh, "recovery_codes.0"), "new password"), 201);
}

TEST(an_operators_first_password_signs_nobody_out_and_their_second_does)
{
    const char *line = "PUT /v1/me/credentials";
    const char *body = textf("{'username': '%s', 'password': '" PASSWORD "'}", unique_name());
    struct caller guest = new_guest();
    expect(call(as_operator(guest), line, .json = body), 200);
    expect(call(guest, "GET /v1/me"), 200);
    expect(call(as_operator(guest), line, .json = body), 200);
    expect_problem(call(guest, "GET /v1/me"), 401, "unauthorized");
}

TEST(a_guest_gains_credentials_and_keeps_their_saves_and_devices)
{
    struct caller guest = new_guest();
    struct caller deck = pair_device(guest, "Deck");
    expect(put(guest, "a", "level 3"), 201);
    const char *name = unique_name();
    const char *body = textf("{'username': '%s', 'password': '" PASSWORD "'}", name);
    struct reply reply = expect_json(call(guest, "PUT /v1/me/credentials", .json = body), 200,
                                     "{'player': {'guest': false}}");

    expect_text(load(deck, "a"), "level 3");
    expect_text(load(signed_in(guest, sign_in_as(shared_server(), name, PASSWORD, "")), "a"),
                "level 3");
    expect_problem(call(new_guest(), "PUT /v1/me/credentials", .json = body), 409,
                   "username_taken");
    expect(reset_password(name, field(reply, "recovery_codes.0"), "new password"), 201);
}

TEST(a_password_change_needs_the_old_one_and_retires_other_devices)
{
    const char *name = unique_name();
    struct caller pc = signed_in(anonymous(shared_server()), sign_up(shared_server(), name, ""));
    struct caller deck = pair_device(pc, "Deck");
    const char *code = field(call(deck, "POST /v1/pairing-codes"), "pairing_code");
    const char *line = "PUT /v1/me/credentials";

    expect_problem(call(pc, line, .json = "{'password': 'new password'}"), 403, "wrong_password");
    expect_problem(
        call(pc, line, .json = "{'password': 'new password', 'old_password': 'guess it'}"), 403,
        "wrong_password");
    expect(call(deck, "GET /v1/me"), 200);
    expect(call(pc, line, .json = "{'password': 'new password', 'old_password': '" PASSWORD "'}"),
           200);

    expect(call(pc, "GET /v1/me"), 200);
    expect_problem(call(deck, "GET /v1/me"), 401, "unauthorized");
    expect_problem(sign_in(shared_server(), textf("{'device_key': '%s'}", deck.device_key)), 401,
                   "device_revoked");
    expect_problem(use_pairing_code(code), 401, "invalid_pairing_code");
    expect(sign_in_as(shared_server(), name, "new password", ""), 201);
}

TEST(the_profile_shows_a_display_name_usage_and_the_default_limits)
{
    struct caller player = new_guest();
    expect_json(call(player, "GET /v1/me"), 200,
                "{'display_name': null, 'usage': {'stored_bytes': 0, 'slots': 0}, 'limits':"
                " {'file_bytes': 268435456, 'stored_bytes': 2147483648, 'slots': 1000,"
                " 'files': 10000, 'token_idle_seconds': 7776000}}");
    expect(put(player, "a", "save"), 201);
    expect(call(player, "PATCH /v1/me", .json = "{'display_name': '勇者 🎮 e\u0301'}"), 200);
    expect_json(call(player, "PATCH /v1/me", .json = "{}"), 200,
                "{'display_name': '勇者 🎮 e\u0301', 'usage': {'slots': 1}}");
    expect_json(call(player, "PATCH /v1/me", .json = "{'display_name': null}"), 200,
                "{'display_name': null}");
}

TEST(erasing_an_account_leaves_no_row_of_it)
{
    struct server *server = server_start(.database = database_create(), .rate_limit = true);
    const char *name = unique_name();
    struct caller player = signed_in(anonymous(server), sign_up(server, name, ""));
    pair_device(player, "Deck");
    expect(call(player, "PUT /v1/slots/a", .body = random_bytes(1, 1100 * KIB),
                .headers = {"Idempotency-Key: k"}),
           201);
    expect(put(player, "a", "refused"), 428);
    expect(call(player, "POST /v1/pairing-codes"), 201);
    expect(upload_send(player, upload_begin(player, 9, NULL), 0, bytes_of("half")), 204);
    expect(call(player, "PUT /v1/me/credentials",
                .json = "{'password': 'new password', 'old_password': 'guess it'}"),
           403);

    expect(call(player, "DELETE /v1/me"), 204);
    expect_problem(call(player, "GET /v1/me"), 401, "unauthorized");
    const char *dump = expect_exit(run("pg_dump", "--data-only", server->database), 0).out.data;
    assert_lacks(dump, player.id);
    assert_lacks(dump, name);
    ck_assert_uint_lt(strlen(dump), 50 * KIB);
    expect(sign_up(server, name, ""), 201);
}
