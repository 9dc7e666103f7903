/* Achievements: conditions, chains, hiding, rarity and an operator's corrections. */
#include "tests/api/steps.h"

#include <stdatomic.h>

static struct reply reach_level_5_in(struct caller player, const char *seconds)
{
    return report(
        player, textf("{'stats': [{'name': 'time_to_level', 'scope': '5', 'min': %s}]}", seconds));
}

static bool has(struct caller player, const char *id)
{
    return !json_is_null(json_at(achievement(player, id).json, "unlocked_at"));
}

static struct reply correct(struct caller player, const char *method, const char *path,
                            const char *json)
{
    return manage(player.game, method, textf("/players/%s/%s", player.id, path), json);
}

TEST(a_condition_unlocks_once_and_an_absent_stat_meets_none)
{
    struct caller player = new_adventurer();
    expect_json(report(player, "{'stats': [{'name': 'time_to_level', 'scope': '4', 'min': 9}]}"),
                200, "{'unlocked': []}");
    expect_json(reach_level_5_in(player, "60.000001"), 200, "{'unlocked': []}");
    expect_json(reach_level_5_in(player, "60"), 200, "{'unlocked': ['speedy']}");
    expect_json(reach_level_5_in(player, "54.2"), 200, "{'unlocked': []}");
}

struct popups {
    struct caller player;
    atomic_size_t count;
};

static void slay_and_count_popups(size_t index, void *context)
{
    struct popups *popups = context;
    popups->count +=
        json_array_size(json_at(slay(popups->player, textf("%zu", index), 40).json, "unlocked"));
}

TEST(kills_by_any_mix_of_characters_show_progress_and_give_one_popup)
{
    struct popups popups = {new_adventurer(), 0};
    slay(popups.player, "wizard", 400);
    slay(popups.player, "elf", 240);
    expect_json(achievement(popups.player, "slayer"), 200,
                "{'unlocked_at': null, 'progress': {'value': 640, 'target': 1000}}");
    race(16, slay_and_count_popups, &popups);
    ck_assert_uint_eq(popups.count, 1);
    ck_assert(has(popups.player, "slayer"));
}

TEST(a_hidden_achievement_shows_nothing_until_it_is_unlocked)
{
    struct caller player = new_adventurer();
    struct reply masked =
        expect_json(achievement(player, "hidden-3"), 200,
                    "{'name': null, 'description': null, 'progress': null, 'rarity': null}");
    assert_lacks(masked.body.data, "waterfall");
    assert_lacks(masked.body.data, "secret_exit");
    expect_json(achievement(as_operator(player), "secret_exit"), 200, "{'unlocked_at': null}");
    expect_json(report(player, "{'unlock': ['secret_exit', 'secret_exit']}"), 200,
                "{'unlocked': ['secret_exit']}");
    expect_json(report(player, "{'unlock': ['secret_exit']}"), 200, "{'unlocked': []}");
    expect_json(achievement(player, "secret_exit"), 200, "{'name': 'Off the map'}");
}

TEST(a_client_cannot_unlock_what_has_conditions_or_no_definition)
{
    struct caller player = new_adventurer();
    expect_json(report(player, "{'unlock': ['secret_exit', 'slayer']}"), 422,
                "{'pointer': '/unlock/1'}");
    expect_json(report(player, "{'unlock': ['typo']}"), 422, "{'pointer': '/unlock/0'}");
    ck_assert(!has(as_operator(player), "secret_exit"));
}

TEST(one_update_unlocks_a_whole_chain)
{
    struct caller player = new_adventurer();
    expect(report(player, "{'unlock': ['secret_exit'], 'journal': [{'name': 'bestiary', 'entry': "
                          "'goblin', 'state': 'new'},"
                          " {'name': 'bestiary', 'entry': 'bat', 'state': 'seen'}]}"),
           200);
    expect_json(achievement(player, "scholar"), 200, "{'progress': {'value': 1, 'target': 2}}");
    expect_json(reach_level_5_in(player, "30"), 200,
                "{'unlocked': ['speedy', 'scholar', 'legend']}");
}

TEST(rarity_is_the_share_of_players_who_have_it)
{
    struct caller player = new_adventurer();
    expect(reach_level_5_in(player, "30"), 200);
    struct caller other = player;
    for (int i = 0; i < 3; i++)
        other = new_guest_of(shared_server(), player.game);
    expect_json(achievement(other, "speedy"), 200, "{'rarity': 0.25}");
    expect(call(player, "DELETE /v1/me"), 204);
    expect_json(achievement(other, "speedy"), 200, "{'rarity': 0}");
}

TEST(a_later_definition_reaches_existing_players_and_removing_it_deletes_nothing)
{
    struct caller player = guest_under("{}");
    slay(player, "elf", 1000);
    const char *dungeon = file_read("docs/dungeon.json").data;
    expect(manage(player.game, "PUT", "", dungeon), 200);
    server_maintain(shared_server());
    ck_assert(has(player, "slayer"));
    expect_json(call(player, "GET /v1/leaderboards/slayers"), 200,
                "{'complete': true, 'me': {'value': 1000}}");
    expect(report(player, "{'unlock': ['secret_exit']}"), 200);

    expect(manage(player.game, "PUT", "", "{}"), 200);
    expect_json(call(player, "GET /v1/achievements"), 200, "{'achievements': []}");
    expect_json(call(player, "GET /v1/stats"), 200, "{'stats': {'kills': {'total': 1000}}}");
    expect(manage(player.game, "PUT", "", dungeon), 200);
    ck_assert(has(player, "secret_exit"));
}

TEST(a_reset_is_refused_while_its_conditions_hold_and_then_stays)
{
    struct caller player = new_adventurer();
    slay(player, "wizard", 500);
    slay(player, "elf", 500);
    expect_json(correct(player, "DELETE", "achievements/slayer", NULL), 409,
                "{'code': 'conditions_hold', 'stats': ['kills']}");
    expect(correct(player, "PUT", "stats/kills?scope=elf", "{'value': 7}"), 204);
    expect_json(call(player, "GET /v1/leaderboards/slayers"), 200, "{'me': {'value': 507}}");

    const char *before = header(call(player, "GET /v1/slots"), "save-progress");
    expect(correct(player, "DELETE", "achievements/slayer", NULL), 204);
    ck_assert_str_ne(header(call(player, "GET /v1/slots"), "save-progress"), before);
    expect_json(slay(player, "elf", 1), 200, "{'unlocked': []}");
    ck_assert(!has(player, "slayer"));
}

TEST(an_operator_can_grant_an_achievement_and_clear_a_stat_or_a_journal)
{
    struct caller player = new_adventurer();
    slay(player, "wizard", 1);
    slay(player, "elf", 2);
    expect(report(player, "{'journal': [{'name': 'bestiary', 'entry': 'bat', 'state': 'new'}]}"),
           200);
    expect(correct(player, "PUT", "achievements/slayer", NULL), 204);
    ck_assert(has(player, "slayer"));
    expect_problem(correct(player, "PUT", "achievements/typo", NULL), 404, "achievement_not_found");

    expect(correct(player, "DELETE", "stats/kills?scope=elf", NULL), 204);
    expect_json(call(player, "GET /v1/stats"), 200, "{'stats': {'kills': {'total': 1}}}");
    expect(correct(player, "DELETE", "stats/kills", NULL), 204);
    expect(correct(player, "DELETE", "journals/bestiary", NULL), 204);
    assert_lacks(call(player, "GET /v1/stats").body.data, "kills");
    assert_lacks(call(player, "GET /v1/journals").body.data, "bat");
    expect_json(call(player, "GET /v1/leaderboards/slayers"), 200, "{'entries': [], 'me': null}");
}
