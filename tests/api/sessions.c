/* A player's devices, and how long their tokens last. */
#include "tests/api/steps.h"

#include <unistd.h>

/* The device that is asking, or else the other of two. */
static struct reply device(struct caller player, bool current)
{
    struct reply list = expect(call(player, "GET /v1/sessions"), 200);
    bool first_is_current = json_is_true(json_at(list.json, "sessions.0.current"));
    list.json = json_at(list.json, first_is_current == current ? "sessions.0" : "sessions.1");
    return list;
}

TEST(devices_are_listed_in_pages)
{
    struct caller player = new_guest();
    expect_json(device(pair_device(player, "Deck"), true), 200, "{'device': 'Deck'}");
    struct reply first = call(player, "GET /v1/sessions?limit=1");
    struct reply second = call(
        player, textf("GET /v1/sessions?limit=1&cursor=%s", escaped(field(first, "next_cursor"))));
    expect_json(second, 200, "{'sessions': [{}], 'next_cursor': null}");
    ck_assert_str_ne(fields(first, "sessions", "id"), fields(second, "sessions", "id"));
}

TEST(signing_a_device_out_works_at_once_on_every_node_and_retires_its_key)
{
    struct caller pc = new_guest();
    struct caller deck = via(server_start_node(), pair_device(pc, "Deck"));
    expect(call(deck, "GET /v1/me"), 200);
    const char *line = textf("DELETE /v1/sessions/%s", field(device(pc, false), "id"));

    expect(call(pc, line), 204);
    expect_problem(call(deck, "GET /v1/me"), 401, "unauthorized");
    expect_problem(sign_in(shared_server(), textf("{'device_key': '%s'}", deck.device_key)), 401,
                   "device_revoked");
    expect_json(call(pc, "GET /v1/sessions"), 200, "{'sessions': [{'current': true}]}");
    expect_problem(call(pc, line), 404, "session_not_found");
    expect_problem(call(pc, "DELETE /v1/sessions/nonsense"), 404, "session_not_found");
}

TEST(a_guests_last_device_is_signed_out_only_on_purpose)
{
    struct caller guest = new_guest();
    expect_problem(call(guest, "DELETE /v1/sessions/current"), 409, "last_device");
    expect(call(guest, "DELETE /v1/sessions/current?abandon=true"), 204);
    expect(call(guest, "GET /v1/me"), 401);
}

TEST(an_account_can_sign_out_everywhere_and_come_back_with_its_password)
{
    const char *name = unique_name();
    const char *key = textf(", 'device_key': '%s'", unique_name());
    struct caller player =
        signed_in(anonymous(shared_server()), sign_up(shared_server(), name, key));
    expect(call(player, "DELETE /v1/sessions/current"), 204);
    expect(sign_in_as(shared_server(), name, PASSWORD, key), 201);
    expect_problem(call(player, "GET /v1/me"), 401, "unauthorized");
}

static struct caller move_to(struct caller player, struct caller moving)
{
    const char *code = field(call(player, "POST /v1/pairing-codes"), "pairing_code");
    struct reply reply =
        sign_in(shared_server(), textf("{'device_key': '%s', 'pairing_code': '%s', 'merge': true}",
                                       moving.device_key, code));
    return signed_in(moving, expect(reply, 201));
}

static void expect_ended(struct caller old, struct caller player)
{
    expect_problem(call(old, "GET /v1/slots"), 401, "unauthorized");
    old.token = text_replace(old.token, old.id, player.id);
    expect_problem(call(old, "GET /v1/slots"), 401, "unauthorized");
}

static struct caller new_account(void)
{
    return signed_in(anonymous(shared_server()), sign_up(shared_server(), unique_name(), ""));
}

TEST(a_key_that_moves_between_players_keeps_its_session_id_and_none_of_its_tokens)
{
    struct caller guest = new_guest(), phone = pair_device(guest, "Phone");
    struct caller one = new_account(), other = new_account();
    const char *id = field(device(guest, true), "id");
    expect(put(guest, "a", "guest"), 201);

    struct caller merged = move_to(one, guest);
    expect_ended(guest, one);
    struct caller moved = move_to(other, merged);
    expect_ended(merged, other);
    expect_problem(call(one, textf("DELETE /v1/sessions/%s", id)), 404, "session_not_found");
    ck_assert_str_eq(slot_names(moved), "");

    struct caller back = move_to(one, moved);
    ck_assert_str_eq(field(device(back, true), "id"), id);
    expect_ended(merged, one);
    expect_ended(moved, one);
    expect_text(load(move_to(one, move_to(other, phone)), "a"), "guest");
    expect_ended(phone, one);
}

TEST(a_retired_key_stays_retired_after_100_sign_ins)
{
    const char *name = unique_name();
    struct caller pc = signed_in(anonymous(shared_server()), sign_up(shared_server(), name, ""));
    struct caller stolen = pair_device(pc, "Deck");
    expect(call(stolen, "DELETE /v1/sessions/current"), 204);
    /* Stands in for the sign-ins, each of which would hash the password. */
    sql_about(pc, "INSERT INTO sessions (player_id, game)"
                  " SELECT $player, 'default' FROM generate_series(1, 100)");
    pc = signed_in(pc, sign_in_as(shared_server(), name, PASSWORD, ""));

    ck_assert_str_eq(
        sql_about(pc, "SELECT count(*) FROM sessions WHERE player_id = $player AND NOT revoked"),
        "100");
    expect_problem(sign_in(shared_server(), textf("{'device_key': '%s'}", stolen.device_key)), 401,
                   "device_revoked");
}

TEST(the_device_that_was_used_longest_ago_makes_room)
{
    struct caller pc = new_guest(), idle = pair_device(pc, "Idle");
    for (int i = 2; i < 100; i++)
        pair_device(pc, "Browser");
    pc = signed_in(pc, sign_in(shared_server(), textf("{'device_key': '%s'}", pc.device_key)));
    pair_device(pc, "One too many");
    expect(call(pc, "GET /v1/me"), 200);
    expect_problem(call(idle, "GET /v1/me"), 401, "unauthorized");
}

TEST(a_session_shows_the_last_write_that_it_was_refused)
{
    struct caller pc = guest_under("{'limits': {'file_bytes': 100}}");
    struct caller deck = pair_device(pc, "Deck");
    expect(put(pc, "a", "one"), 201);
    expect(put(deck, "a", "two"), 428);
    expect_json(device(pc, true), 200, "{'last_refused': null}");
    expect_json(device(pc, false), 200, "{'last_refused': {'slot': 'a', 'code': 'slot_exists'}}");
    expect(put_bytes(deck, "b", bytes_new(101)), 413);
    expect_json(device(pc, false), 200, "{'last_refused': {'slot': 'b', 'code': 'too_large'}}");
}

TEST(a_token_lasts_while_it_is_used_and_is_judged_when_a_request_starts)
{
    const char *game = new_game("{'limits': {'token_idle_seconds': 2}}");
    struct caller busy = new_guest_of(shared_server(), game);
    struct caller idle = new_guest_of(shared_server(), game);
    const char *first_seen = field(device(busy, true), "last_seen");
    const size_t sizes[] = {4, 2 * MIB};
    int slow[COUNT(sizes)];
    for (size_t i = 0; i < COUNT(sizes); i++) {
        struct caller sender = new_guest_of(shared_server(), game);
        slow[i] = wire_connect(shared_server()->port);
        wire_send(slow[i],
                  bytes_of(textf("%s\r\n", request_head(sender, "PUT /v1/slots/a", sizes[i]))));
    }

    for (int i = 0; i < 10; i++) {
        sleep_ms(260);
        expect(call(busy, "GET /v1/slots"), 200);
    }
    ck_assert_str_gt(field(device(busy, true), "last_seen"), first_seen);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        wire_send(slow[i], bytes_new(sizes[i]));
        assert_contains(wire_receive(slow[i], "\r\n").data, " 201 ");
        close(slow[i]);
    }
    expect_problem(put(idle, "a", "late"), 401, "unauthorized");
    expect_json(sign_in(shared_server(),
                        textf("{'game': '%s', 'device_key': '%s'}", game, idle.device_key)),
                201, "{'created': false}");
}

TEST(a_device_that_signs_in_again_and_again_keeps_only_its_latest_tokens)
{
    struct caller first = new_guest();
    struct caller last = first;
    const char *again = textf("{'device_key': '%s'}", first.device_key);
    /* Stands in for earlier sign-ins. One in 32 prunes, so 1,000 all miss once in 10^13 runs. */
    sql_about(first,
              "INSERT INTO tokens SELECT player_id, sha256(int4send(n)), session_id, game, device,"
              " now(), renew_at, expires_at FROM tokens, generate_series(1, 64) n"
              " WHERE player_id = $player");
    for (int i = 0; i < 1000 && call(first, "GET /v1/me").status == 200; i++)
        last = signed_in(first, sign_in(shared_server(), again));
    expect_problem(call(first, "GET /v1/me"), 401, "unauthorized");
    expect(call(last, "GET /v1/me"), 200);
    ck_assert_str_eq(sql_about(first, "SELECT count(*) FROM tokens WHERE player_id = $player"),
                     "64");
}
