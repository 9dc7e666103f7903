/* High scores. */
#include "tests/api/steps.h"

static struct reply board(struct caller player, const char *target)
{
    return call(player, textf("GET /v1/leaderboards/%s", target));
}

static const char *names_on(struct caller player, const char *target)
{
    return fields(board(player, target), "entries", "player.display_name");
}

static struct caller rival(const char *game, const char *name, const char *scope, int kills)
{
    struct caller player = new_guest_of(shared_server(), game);
    expect(call(player, "PATCH /v1/me", .json = textf("{'display_name': '%s'}", name)), 200);
    slay(player, scope, kills);
    return player;
}

TEST(a_board_ranks_a_total_or_a_scope_and_a_tie_goes_to_whoever_was_first)
{
    struct caller watcher = new_adventurer();
    struct caller a = rival(watcher.game, "A", "wizard", 5);
    struct caller b = rival(watcher.game, "B", "elf", 9);
    rival(watcher.game, "C", "wizard", 7);
    slay(a, "elf", 4);
    slay(b, "elf", 0);

    ck_assert_str_eq(names_on(watcher, "slayers"), "B,A,C");
    ck_assert_str_eq(names_on(watcher, "wizards"), "C,A");
    expect_json(board(a, "slayers?limit=1"), 200,
                "{'period': null, 'entries': [{'rank': 1}], 'me': {'rank': 2, 'value': 9, "
                "'estimated': false}}");
    expect_json(board(watcher, "slayers"), 200, "{'me': null}");
    expect_json(manage(a.game, "GET", "/leaderboards/wizards", NULL), 200,
                "{'entries': [{}, {}], 'me': null}");
    expect_problem(board(watcher, "typo"), 404, "leaderboard_not_found");
}

TEST(an_ascending_board_puts_the_lowest_first)
{
    const char *game = new_adventurer().game;
    const char *times[] = {"54.25", "54.2", "100"};
    struct caller player;
    for (size_t i = 0; i < COUNT(times); i++) {
        player = new_guest_of(shared_server(), game);
        expect(report(player, textf("{'stats': [{'name': 'time_to_level', 'scope': 5, 'min': %s}]}",
                                    times[i])),
               200);
    }
    ck_assert_str_eq(fields(board(player, "fastest"), "entries", "value"), "54.2,54.25,100");
}

TEST(a_board_comes_in_pages_or_around_the_player)
{
    const char *game = new_adventurer().game;
    struct caller players[9];
    for (int i = 0; i < 9; i++)
        players[i] = rival(game, textf("%d", i + 1), "elf", 10 - i / 2);

    struct reply around = board(players[5], "slayers?around=me&limit=3");
    ck_assert_str_eq(fields(around, "entries", "rank"), "5,6,7");
    ck_assert_str_eq(fields(around, "entries", "player.display_name"), "5,6,7");
    const char *cursor = escaped(field(board(players[0], "slayers?limit=3"), "next_cursor"));
    struct reply second = board(players[0], textf("slayers?limit=3&cursor=%s", cursor));
    ck_assert_str_eq(fields(second, "entries", "rank"), "4,5,6");
    ck_assert_str_eq(fields(second, "entries", "player.display_name"), "4,5,6");
    expect(board(players[0], "slayers?cursor=x"), 400);
}

TEST(a_board_shows_no_username_and_no_banned_or_erased_player)
{
    const char *game = new_adventurer().game;
    struct caller cheat = rival(game, "Cheat", "elf", 500);
    struct caller leaver = rival(game, "Leaver", "elf", 9);
    struct caller player = signed_in(
        cheat, sign_up(shared_server(), "private@example.com", textf(", 'game': '%s'", game)));
    slay(player, "elf", 1);
    assert_lacks(board(leaver, "slayers").body.data, "private");

    const char *record = textf("/players/%s", cheat.id);
    expect(manage(game, "PATCH", record, "{'banned': true}"), 200);
    expect(call(leaver, "DELETE /v1/me"), 204);
    expect_json(board(player, "weekly"), 200, "{'entries': [{'value': 1}], 'me': {'rank': 1}}");
    expect(manage(game, "PATCH", record, "{'banned': false}"), 200);
    ck_assert_str_eq(names_on(player, "slayers"), "Cheat,null");
}

static const struct {
    const char *board, *unit;
} periods[] = {{"daily", "day"}, {"weekly", "week"}, {"monthly", "month"}};

TEST_EACH(a_board_that_resets_starts_afresh_and_keeps_the_last_period, periods)
{
    struct caller player = rival(new_adventurer().game, "A", "elf", 9);
    const char *name = periods[row].board;
    struct reply current = board(player, name);
    ck_assert_str_eq(
        sql(shared_server(), textf("SET timezone = 'UTC'; SELECT start = date_trunc('%s', start) "
                                   "AND start + interval '1 %s' = '%s'"
                                   " FROM (SELECT timestamptz '%s') period (start)",
                                   periods[row].unit, periods[row].unit,
                                   field(current, "period.end"), field(current, "period.start"))),
        "t");

    sql_about(player,
              textf("UPDATE scores SET period = period - interval '1 %s' WHERE player_id = $player",
                    periods[row].unit));
    expect_json(board(player, name), 200, "{'entries': [], 'me': null}");
    slay(player, "elf", 2);
    expect_json(board(player, name), 200, "{'me': {'value': 2}}");
    expect_json(board(player, textf("%s?period=previous", name)), 200, "{'me': {'value': 9}}");
    expect_problem(board(player, textf("%s?period=2001-01-01", name)), 400, "invalid_field");
}
