/* An operator finds and helps a player. */
#include "tests/api/steps.h"

static struct reply at_player(struct caller player, const char *method, const char *path,
                              const char *json)
{
    return manage(player.game, method, textf("/players/%s%s", player.id, path), json);
}

static const char *found_by(const char *game, const char *text)
{
    return fields(manage(game, "GET", textf("/players?q=%s", escaped(text)), NULL), "players",
                  "id");
}

TEST(a_player_is_found_by_the_start_of_any_of_their_names)
{
    struct caller other = guest_under("{}");
    struct caller player = signed_in(other, sign_up(shared_server(), "Zo\u00eb@example.com",
                                                    textf(", 'game': '%s'", other.game)));
    expect(call(player, "PATCH /v1/me", .json = "{'display_name': 'Wizard'}"), 200);
    expect(at_player(player, "PATCH", "", "{'external_id': 'store:1234'}"), 200);
    expect(put(player, "a", "save"), 201);

    const char *queries[] = {" ZOE\u0308@ ", "wiz", "store:12", textf("%.13s", player.id),
                             player.id};
    for (size_t i = 0; i < COUNT(queries); i++)
        ck_assert_str_eq(found_by(player.game, queries[i]), player.id);
    ck_assert_str_eq(found_by(player.game, "%"), "");
    ck_assert_str_eq(found_by("default", player.id), "");
    expect_json(at_player(player, "GET", "", NULL), 200,
                "{'slots': 1, 'conflicts': 0, 'banned': false}");

    struct reply newest = manage(player.game, "GET", "/players?limit=1", NULL);
    ck_assert_str_eq(fields(newest, "players", "id"), player.id);
    const char *next = textf("/players?limit=1&cursor=%s", escaped(field(newest, "next_cursor")));
    ck_assert_str_eq(fields(manage(player.game, "GET", next, NULL), "players", "id"), other.id);
}

TEST(a_ban_stops_a_player_at_once_and_loses_nothing)
{
    struct caller player = new_guest();
    expect(put(player, "a", "save"), 201);
    expect_json(at_player(player, "PATCH", "", "{'banned': true}"), 200, "{'banned': true}");
    expect_problem(load(player, "a"), 403, "banned");
    expect_problem(put(player, "b", "save"), 403, "banned");
    expect_problem(sign_in(shared_server(), textf("{'device_key': '%s'}", player.device_key)), 403,
                   "banned");
    expect_text(load(as_operator(player), "a"), "save");
    expect(at_player(player, "PATCH", "", "{'banned': false}"), 200);
    expect_text(load(player, "a"), "save");
}

TEST(an_operators_pairing_code_gets_a_player_back_in_for_72_hours)
{
    struct caller player = new_guest();
    const char *code = field(at_player(player, "POST", "/pairing-codes", NULL), "pairing_code");
    sql_about(player, "UPDATE pairing_codes SET expires_at = expires_at - interval '71 hours' "
                      "WHERE player_id = $player");
    struct reply back = sign_in(
        shared_server(), textf("{'pairing_code': '%s', 'device_key': '%s'}", code, unique_name()));
    ck_assert_str_eq(field(back, "player.id"), player.id);
}

TEST(a_back_end_gets_a_session_for_an_id_that_it_vouches_for)
{
    struct caller linked = guest_under("{}");
    expect(at_player(linked, "PATCH", "", "{'external_id': 'store:1'}"), 200);
    struct reply known = manage(linked.game, "POST", "/sessions", "{'external_id': 'store:1'}");
    expect_json(known, 201, textf("{'created': false, 'player': {'id': '%s'}}", linked.id));

    struct reply fresh = manage(linked.game, "POST", "/sessions", "{'external_id': 'store:2'}");
    struct caller player = signed_in(linked, expect_json(fresh, 201, "{'created': true}"));
    expect(put(player, "a", "save"), 201);
    expect_problem(at_player(player, "PATCH", "", "{'external_id': 'store:1'}"), 409, "name_taken");
}
