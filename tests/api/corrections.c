/* An operator corrects a player's stats. */
#include "tests/api/steps.h"

static struct reply set(struct caller player, const char *stat, int value)
{
    return manage(player.game, "PUT", textf("/players/%s/stats/%s", player.id, stat),
                  textf("{'value': %d}", value));
}

static void expect_days(struct caller player, const char *yesterday, const char *today)
{
    expect_json(call(player, "GET /v1/leaderboards/daily?period=previous"), 200,
                textf("{'me': %s}", yesterday));
    expect_json(call(player, "GET /v1/leaderboards/daily"), 200, textf("{'me': %s}", today));
}

static struct caller two_days_of_kills(int yesterday, int today)
{
    struct caller player = new_adventurer();
    slay(player, "", yesterday);
    sql_about(player, "UPDATE scores SET period = period - 1 WHERE player_id = $player"
                      " AND board IN (SELECT number FROM leaderboards WHERE id = 'daily')");
    slay(player, "", today);
    return player;
}

TEST(a_slip_is_undone_on_every_board_with_what_was_earned_since)
{
    struct caller player = two_days_of_kills(400, 350);
    expect(set(player, "kills", 75), 204);
    expect_days(player, "{'value': 75}", "{'value': 75}");
    slay(player, "", 5);
    expect(set(player, "kills", 755), 204);
    expect_days(player, "{'value': 400}", "{'value': 355}");
    expect_json(call(player, "GET /v1/leaderboards/weekly"), 200, "{'me': {'value': 755}}");

    expect(manage(player.game, "DELETE", textf("/players/%s/stats/kills", player.id), NULL), 204);
    expect_days(player, "null", "null");
    expect(set(player, "kills", 755), 204);
    expect_days(player, "{'value': 400}", "{'value': 355}");
}

TEST(a_cheat_stays_off_past_boards_after_a_later_gift)
{
    struct caller player = two_days_of_kills(500, 2);
    expect(set(player, "kills", 10), 204);
    expect(set(player, "kills", 110), 204);
    expect_days(player, "{'value': 10}", "{'value': 2}");
}

TEST(a_value_that_would_not_do_what_it_says_is_refused)
{
    struct caller player = guest_under("{'strict': true, 'stats': {'kills': {}, 'gold': {}}}");
    slay(player, "elf", 500);
    assert_contains(
        field(expect_problem(set(player, "kills", 100), 422, "invalid_update"), "detail"),
        "\"elf\"");
    assert_contains(
        field(expect_problem(set(player, "glod", 100), 422, "invalid_update"), "detail"), "strict");
    expect(set(player, "kills?scope=elf", 100), 204);
    expect_json(call(player, "GET /v1/stats"), 200, "{'stats': {'kills': {'total': 100}}}");
}
