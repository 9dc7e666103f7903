/* Several games in one slot: each version belongs to one, and a death takes only its own. */
#include "tests/api/steps.h"

#define BRIEF_HISTORY "{'history': {'versions': 1, 'hours': 0, 'days': 0}}"

/* Version 1 is another device's run at the head, and version 2 this one's game beside it. */
static struct caller with_two_games(const char *others_query)
{
    struct caller player = guest_under(BRIEF_HISTORY);
    expect(put(pair_device(player, "Deck"), "a?permadeath=true", "the run"), 201);
    expect(put(player, textf("a?on_conflict=keep%s", others_query), "the other"), 202);
    return player;
}

static const struct {
    const char *others_query, *line, *body;
    const char *head;
} takeovers[] = {
    {"", "POST /v1/slots/a/versions",
     "{\"base\": 1, \"from\": {\"version\": 2}, \"resolves\": [2]}", "{'permadeath': false}"},
    {"&permadeath=true", "POST /v1/slots/a/versions", "{\"base\": 1, \"from\": {\"version\": 2}}",
     "{'permadeath': true}"},
    {"", "PUT /v1/slots/a?base=1&resolves=2", "the other", "{'permadeath': false}"},
    {"&permadeath=true", "PUT /v1/slots/a?base=1&resolves=2", "both, merged",
     "{'permadeath': true}"},
    {"", "PUT /v1/slots/a?base=2&on_conflict=overwrite", "the other, later",
     "{'permadeath': false}"},
};

TEST_EACH(a_game_that_takes_the_head_outlives_the_run_that_had_it, takeovers)
{
    struct caller player = with_two_games(takeovers[row].others_query);
    ck_assert_int_le(call(player, takeovers[row].line, .text = takeovers[row].body).status, 201);
    expect_problem(call(player, "DELETE /v1/slots/a?base=1"), 412, "stale_base");
    expect_json(describe(player, "a", "head"), 200, takeovers[row].head);
}

static const char *const dismissals[] = {"the run", "the run, later"};

TEST_EACH(a_run_that_is_kept_over_another_game_can_still_die_of_an_earlier_version, dismissals)
{
    struct caller player = pair_device(with_two_games(""), "Laptop");
    expect_problem(put(player, "a?base=1&resolves=2&permadeath=false", dismissals[row]), 409,
                   "permadeath_fixed");
    expect(put(player, "a?base=1&resolves=2&label=kept", dismissals[row]), 200);
    expect(call(player, "DELETE /v1/slots/a?base=1"), 204);
}

TEST(a_side_that_was_dismissed_and_is_then_chosen_is_still_its_own_game)
{
    struct caller player = with_two_games("");
    expect_json(put(player, "a?base=1&resolves=2", "the run"), 200, "{'version': 1}");
    expect_json(put(player, "a?base=1&resolves=2", "the other"), 200, "{'permadeath': false}");
    expect_problem(call(player, "DELETE /v1/slots/a?base=1"), 412, "stale_base");
}

TEST(a_merge_that_comes_too_late_for_the_head_outlives_its_run)
{
    struct caller player = with_two_games("");
    expect(put(pair_device(player, "Laptop"), "a?base=1", "the run, later"), 200);
    expect(put(player, "a?base=1&resolves=2&on_conflict=keep", "both, merged"), 202);
    expect(call(player, "DELETE /v1/slots/a?base=3"), 204);
    expect_text(load_file(player, "a", "4", "save"), "both, merged");
}

TEST(a_run_that_an_earlier_game_displaces_can_still_be_chosen)
{
    struct caller player = new_guest();
    expect(put(player, "a?playtime=900", "an earlier game"), 201);
    expect(call(player, "DELETE /v1/slots/a?base=1"), 204);
    expect(put(player, "a?permadeath=true&playtime=50", "the run"), 201);
    expect(put(player, "a?base=1&on_conflict=playtime&playtime=950", "played offline"), 200);
    expect_json(post(player, "a", "{'base': 4, 'from': {'version': 3}, 'resolves': [3]}"), 201,
                "{'permadeath': true}");
    expect_text(load(player, "a"), "the run");
}

TEST(a_thinned_version_still_belongs_to_its_own_game)
{
    struct caller player = with_two_games("&permadeath=true");
    expect(put(player, "a?base=2", "the other, later"), 202);
    server_maintain(shared_server());
    expect(describe(as_operator(player), "a", "2"), 410);
    expect_problem(call(player, "DELETE /v1/slots/a?base=2"), 412, "stale_base");

    expect(call(player, "DELETE /v1/slots/a?base=1"), 204);
    expect_json(put(player, "a?base=2&on_conflict=keep", "the other, elsewhere"), 202,
                "{'permadeath': true}");
}

TEST(a_deaths_tombstone_is_no_purged_version_even_once_it_is_thinned)
{
    struct caller player = guest_under(BRIEF_HISTORY);
    expect(put(player, "a?permadeath=true", "the run"), 201);
    expect(call(player, "DELETE /v1/slots/a?base=1"), 204);
    expect(put(player, "a?base=2&permadeath=true", "the next"), 201);
    advance(player, "a", "", "the next, later");
    server_maintain(shared_server());
    expect(put(player, "a?base=2&permadeath=true&on_conflict=keep", "the next, elsewhere"), 202);
}

TEST(a_run_is_not_copied_to_a_conflict_of_its_own)
{
    struct caller player = with_two_games("");
    expect_problem(
        post(player, "a", "{'from': {'version': 'head'}, 'on_conflict': 'keep', 'label': 'x'}"),
        403, "permadeath");
    expect_problem(post(player, "a", "{'from': {'version': 'head'}, 'base': 2, 'label': 'x'}"), 403,
                   "permadeath");
}
