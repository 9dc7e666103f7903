/* Leaderboards that strangers see: names, what operators can do about a player, and friends. */
#include "tests/api/steps.h"

static struct reply rename_to(struct caller player, const char *name)
{
    return call(player, "PATCH /v1/me", .json = textf("{'display_name': '%s'}", name));
}

static void change(struct caller player, const char *json)
{
    expect_json(manage(player.game, "PATCH", textf("/players/%s", player.id), json), 200, json);
}

static struct caller rival_of(struct caller player, int kills)
{
    struct caller rival = new_guest_of(shared_server(), player.game);
    slay(rival, "", kills);
    return rival;
}

static const struct {
    const char *typed, *kept;
} names[] = {
    {"\\u202eevil\\u202c", "evil"},
    {"\\u200e Ann\\u200b\\u2066", "Ann"},
    {"👩‍👩‍👧‍👦 ❤️ 1️⃣", "👩‍👩‍👧‍👦 ❤️ 1️⃣"},
    {"🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
     "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"},
    {"\U0001fae9", "\U0001fae9"},
    {"می\\u200cخواهم", "می\u200cخواهم"},
    {"བསྒྲུབས ကျော် ที่ Tiếng", "བསྒྲུབས ကျော် ที่ Tiếng"},
    {"\\u200b\\u200d", NULL},
    {"\\u3164", NULL},
    {"\\u2800", NULL},
    {"a\\u2028b", NULL},
    {"\\u0301a", NULL},
    {"a\\u0301\\u0302\\u0303\\u200d\\u0304\\u0305\\u0306\\u0307", NULL},
};

TEST(a_display_name_is_visible_and_leaves_the_text_around_it_alone)
{
    struct caller player = new_guest();
    for (size_t i = 0; i < COUNT(names); i++) {
        struct reply reply = expect(rename_to(player, names[i].typed), names[i].kept ? 200 : 400);
        if (names[i].kept)
            ck_assert_str_eq(field(reply, "display_name"), names[i].kept);
    }
}

TEST(a_refused_word_counts_in_any_case_or_width_but_not_inside_an_allowed_one)
{
    struct caller player =
        guest_under("{'display_names': {'refuse': [' ＡＳＳ', 'バカ'], 'allow': ['Assassin']}}");
    const char *refused[] = {"xXaSsXx", "ａｓｓ", "a\\u200dss", "大ﾊﾞｶ者", "assassin ass"};
    for (size_t i = 0; i < COUNT(refused); i++)
        expect_problem(rename_to(player, refused[i]), 422, "name_refused");
    expect(rename_to(player, "The ASSASSIN"), 200);
    expect_json(manage(player.game, "PUT", "", "{'display_names': {'refuse': ['a', ' ']}}"), 422,
                "{'pointer': '/display_names/refuse/1'}");
    expect(manage(player.game, "PUT", "", "{'display_names': {'refuse': 'a'}}"), 422);
}

TEST(an_operator_replaces_a_name_and_locks_it)
{
    struct caller player = rival_of(new_adventurer(), 1);
    expect(rename_to(player, "Rude"), 200);
    change(player, "{'display_name': null, 'name_locked': true}");
    expect_problem(rename_to(player, "Rude"), 403, "name_locked");
    expect_json(call(player, "GET /v1/leaderboards/slayers"), 200,
                textf("{'entries': [{'player': {'display_name': 'Player %.8s'}}]}", player.id));
    change(player, "{'display_name': 'Guest', 'name_locked': false}");
    expect(rename_to(player, "Polite"), 200);
}

TEST(a_hidden_player_plays_on_unseen_whatever_happens_to_a_ban)
{
    struct caller viewer = new_adventurer(), player = rival_of(viewer, 1);
    change(player, "{'hidden': true, 'banned': true}");
    change(player, "{'banned': false}");
    expect(put(player, "a", "save"), 201);
    slay(player, "wizard", 2);
    expect_json(call(viewer, "GET /v1/leaderboards/slayers"), 200, "{'entries': []}");
    expect_json(call(viewer, "GET /v1/leaderboards/wizards"), 200, "{'entries': []}");

    expect(sign_in(shared_server(),
                   textf("{'game': '%s', 'device_key': '%s', 'pairing_code': '%s', 'merge': true}",
                         player.game, player.device_key,
                         field(call(viewer, "POST /v1/pairing-codes"), "pairing_code"))),
           201);
    expect_json(call(viewer, "GET /v1/leaderboards/slayers"), 200, "{'entries': []}");
    change(viewer, "{'hidden': false}");
    expect_json(call(viewer, "GET /v1/leaderboards/slayers"), 200, "{'entries': [{'value': 3}]}");
}

TEST(a_banned_player_can_only_see_export_and_erase_their_account)
{
    struct caller player = new_guest();
    expect(put(player, "a", "save"), 201);
    change(player, "{'banned': true}");
    assert_contains(expect(call(player, "GET /v1/me/export"), 200).body.data, "PK");
    player.token =
        field(sign_in(shared_server(),
                      textf("{'device_key': '%s', 'while_banned': true}", player.device_key)),
              "token");
    expect(call(player, "GET /v1/me"), 200);
    expect_problem(load(player, "a"), 403, "banned");
    expect_problem(rename_to(player, "Back"), 403, "banned");
    expect(call(player, "DELETE /v1/me"), 204);
    ck_assert_str_eq(sql_about(player, "SELECT count(*) FROM vaults WHERE id = $player"), "0");
}

TEST(a_board_of_friends_ranks_only_them_and_the_caller)
{
    struct caller me = rival_of(new_adventurer(), 20), by_id = rival_of(me, 30),
                  by_steam = rival_of(me, 10), by_store = rival_of(me, 5),
                  hidden = rival_of(me, 40), elsewhere = rival_of(new_adventurer(), 50);
    rival_of(me, 60);
    sql_about(
        by_steam,
        "INSERT INTO identities SELECT game, 'steam', '765', id FROM players WHERE id = $player");
    change(by_store, "{'external_id': 'store:1'}");
    change(hidden, "{'hidden': true}");
    const char *friends =
        textf("{'players': ['%s', '%s', '%s', '%s'], 'external_ids': ['store:1', 'none'],"
              " 'identities': [{'provider': ' Steam', 'subject': '765'}, {'provider': 'epic', "
              "'subject': '765'}]}",
              by_id.id, by_id.id, hidden.id, elsewhere.id);
    const char *route = "POST /v1/leaderboards/daily/friends";
    expect_json(call(me, route, .json = friends), 200,
                "{'me': {'rank': 2}, 'next_cursor': null, 'entries': [{'rank': 1, 'value': 30}, "
                "{'value': 20},"
                " {'value': 10, 'identity': {'provider': 'steam', 'subject': '765'}}, {'rank': 4, "
                "'external_id': 'store:1'}]}");
    struct reply page = expect_json(call(me, textf("%s?around=me&limit=1", route), .json = friends),
                                    200, "{'entries': [{'rank': 2}]}");
    expect_json(call(me, textf("%s?cursor=%s", route, field(page, "next_cursor")), .json = friends),
                200, "{'entries': [{'rank': 3}, {'rank': 4}]}");
    expect(call(me, textf("%s?cursor=7878", route), .json = friends), 400);
    assert_contains(field(expect(call(me, route, .json = "{'players': ['ann']}"), 400), "detail"),
                    "players[0]");
    expect(call(me, "POST /v1/leaderboards/none/friends", .json = "{}"), 404);
}
