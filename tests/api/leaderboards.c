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
    assert_contains(field(board(players[0], "slayers?cursor=2d30"), "detail"), "next_cursor");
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
    ck_assert_str_eq(names_on(player, "slayers"), textf("Cheat,Player %.8s", player.id));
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
    assert_contains(field(board(player, textf("%s?period=2027-02-30", name)), "detail"), "period");
}

TEST(one_call_fills_1000_scopes_of_a_stat_with_boards_that_reset)
{
    struct caller player = new_adventurer();
    const char *items = "{'name': 'kills', 'scope': 'wizard', 'add': 2}";
    for (int scope = 1; scope < 1000; scope++)
        items = textf("%s, {'name': 'kills', 'scope': %d, 'add': 2}", items, scope);
    expect(report(player, textf("{'stats': [%s]}", items)), 200);
    for (size_t i = 0; i < COUNT(periods); i++)
        expect_json(board(player, periods[i].board), 200, "{'me': {'value': 2000}}");
    expect_json(board(player, "wizards"), 200, "{'me': {'value': 2}}");
}

static struct reply score(struct caller player, const char *operation)
{
    return expect(report(player, textf("{'stats': [{'name': 's', %s}]}", operation)), 200);
}

static const struct {
    const char *order, *ignored;
} cheats[] = {{"desc", "'min': 1000000"}, {"asc", "'max': -1000000"}};

TEST_EACH(an_operand_that_the_stat_ignored_does_not_rank_above_it, cheats)
{
    struct caller player =
        guest_under(textf("{'stats': {'s': {'min': 0, 'max': 100}}, 'leaderboards':"
                          " {'b': {'stat': 's', 'order': '%s', 'reset': 'monthly'}}}",
                          cheats[row].order));
    score(player, "'set': 50");
    sql_about(player, "UPDATE scores SET period = period - interval '1 month'"
                      " WHERE player_id = $player");
    expect_json(score(player, cheats[row].ignored), 200, "{'stats': [{'value': 50}]}");
    expect_json(board(player, "b"), 200, "{'entries': [], 'me': null}");
}

TEST(changing_a_stats_total_rule_totals_the_current_period_again)
{
    const char *summed = "{'stats': {'s': {'total': 'sum'}},"
                         " 'leaderboards': {'b': {'stat': 's', 'reset': 'monthly'}}}";
    struct caller player = guest_under(summed);
    score(player, "'scope': 'elf', 'add': 3");
    score(player, "'scope': 'wizard', 'add': 4");
    expect_json(board(player, "b"), 200, "{'me': {'value': 7}}");
    expect(manage(player.game, "PUT", "", text_replace(summed, "sum", "max")), 200);
    expect_json(board(player, "b"), 200, "{'me': {'value': 4}}");
}

/* Among rivals whose scores are 1, 2 and so on. */
static struct reply take_rank(struct caller player, int rank)
{
    score(player, textf("'set': %d.5", rank - 1));
    return expect(board(player, "b?around=me&limit=3"), 200);
}

TEST(ranks_are_exact_through_10000_and_estimated_far_past_it)
{
    struct caller player = guest_under("{'leaderboards': {'b': {'stat': 's', 'order': 'asc'}}}");
    sql(shared_server(),
        textf("INSERT INTO scores SELECT md5(n::text)::uuid, number, '1970-01-01', n, now(), false"
              " FROM leaderboards, generate_series(1, 30000) n WHERE game = '%s'",
              player.game));
    for (int rank = 9999; rank <= 10001; rank++) {
        struct reply around = expect_json(take_rank(player, rank), 200,
                                          textf("{'me': {'rank': %d, 'estimated': false}}", rank));
        ck_assert_str_eq(fields(around, "entries", "rank"),
                         textf("%d,%d,%d", rank - 1, rank, rank + 1));
    }

    long long ahead = 10001;
    for (int rank = 10200; rank < 30000; rank += 9800) {
        struct reply around = take_rank(player, rank);
        long long estimate = field_number(around, "me.rank");
        require(estimate > ahead && estimate > rank * 0.7 && estimate < rank * 1.3,
                "rank %d is given as %lld", rank, estimate);
        ck_assert_str_eq(field(around, "me.estimated"), "true");
        ck_assert_str_eq(fields(around, "entries", "estimated"), "true,true,true");
        ck_assert_str_eq(fields(around, "entries", "value"),
                         textf("%d,%d.5,%d", rank - 1, rank - 1, rank));
        ahead = estimate;
    }
}
