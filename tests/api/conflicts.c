/* Two devices write on one base: each on_conflict policy, and settling. */
#include "tests/api/steps.h"

/* Slot "a" has the common version 1, and version 2 on top with a playtime and progress of 10. */
static struct caller moved_on(void)
{
    struct caller player = new_guest();
    advance(player, "a", "", "common");
    advance(player, "a", "&playtime=10&progress=10", "ours");
    return pair_device(player, "Deck");
}

static const char *open_conflicts(struct caller player)
{
    return fields(call(player, "GET /v1/slots"), "slots", "conflicts");
}

TEST(keep_shows_both_sides_and_their_ancestor)
{
    struct caller deck = moved_on();
    expect(put(deck, "b", "another slot"), 201);
    struct reply kept = expect_json(put(deck, "a?base=1&on_conflict=keep", "theirs"), 202,
                                    "{'version': 3, 'conflict': true, 'head': {'version': 2}}");
    expect_text(load(deck, "a"), "ours");
    expect_text(load_file(deck, "a", rev(kept), "save"), "theirs");
    expect_text(load_file(deck, "a", field(kept, "ancestor"), "save"), "common");
    ck_assert_str_eq(fields(list_versions(deck, "a"), "versions", "conflict"), "true,false,false");
    ck_assert_str_eq(open_conflicts(deck), "1,0");
}

static const struct {
    const char *query;
    int status;
    const char *conflict;
} outcomes[] = {
    {"overwrite", 200, "false"},
    {"playtime&playtime=10.5&progress=0", 200, "false"},
    {"playtime&playtime=9&progress=99", 202, "false"},
    {"playtime&playtime=10", 202, "true"},
    {"playtime&progress=99", 202, "true"},
    {"progress&progress=11&playtime=0", 200, "false"},
    {"progress&progress=9&playtime=99", 202, "false"},
    {"progress&progress=10", 202, "true"},
    {"progress&playtime=99", 202, "true"},
};

TEST_EACH(a_policy_picks_the_head_and_the_loser_is_kept, outcomes)
{
    struct caller deck = moved_on();
    struct reply reply = put(deck, textf("a?base=1&on_conflict=%s", outcomes[row].query), "theirs");
    ck_assert_str_eq(field(expect(reply, outcomes[row].status), "conflict"),
                     outcomes[row].conflict);
    expect_text(load(deck, "a"), reply.status == 200 ? "theirs" : "ours");
    expect_text(load_file(deck, "a", "2", "save"), "ours");
    expect_text(load_file(deck, "a", "3", "save"), "theirs");
}

TEST(a_policy_does_nothing_while_the_base_is_the_head)
{
    expect(put(moved_on(), "a?base=2&on_conflict=playtime&playtime=1", "a new game"), 200);
}

TEST(a_conflict_stays_until_a_write_resolves_it)
{
    struct caller deck = moved_on();
    expect(put(deck, "a?base=1&on_conflict=keep", "theirs"), 202);
    expect(put(deck, "a?on_conflict=keep", "a third"), 202);
    advance(deck, "a", "", "plays on");
    ck_assert_str_eq(open_conflicts(deck), "2");

    expect(put(deck, "a?base=2&resolves=3,4", "from a stale base"), 412);
    expect(put(deck, "a?base=5&resolves=3,77", "a typo"), 404);
    ck_assert_str_eq(open_conflicts(deck), "2");
    expect(put(deck, "a?base=5&resolves=3,4", "merged"), 200);
    ck_assert_str_eq(open_conflicts(deck), "0");
    expect_text(load_file(deck, "a", "3", "save"), "theirs");
}

TEST(either_side_can_be_chosen_without_sending_it_again)
{
    struct caller deck = moved_on();
    expect(put(deck, "a?base=1&on_conflict=keep", "theirs"), 202);
    expect_json(post(deck, "a", "{'base': 2, 'from': {'version': 'head'}, 'resolves': [3]}"), 200,
                "{'version': 2}");
    ck_assert_str_eq(open_conflicts(deck), "0");

    expect(put(deck, "a?base=1&on_conflict=keep", "theirs again"), 202);
    expect(post(deck, "a", "{'base': 2, 'from': {'version': 4}, 'resolves': [4]}"), 201);
    expect_text(load(deck, "a"), "theirs again");
    ck_assert_str_eq(open_conflicts(deck), "0");
}

TEST(autosaves_on_a_conflict_move_its_tip_and_do_not_pile_up)
{
    struct caller deck = moved_on();
    const char *common = rev(describe(deck, "a", "1"));
    const char *tip = common;
    for (int i = 0; i < 20; i++) {
        struct reply reply = put(deck, textf("a?base=%s&on_conflict=keep", tip), textf("%d", i));
        tip =
            rev(expect_json(reply, 202, textf("{'parent': '%s', 'ancestor': '%s'}", tip, common)));
    }
    ck_assert_str_eq(open_conflicts(deck), "1");
    expect_text(load_file(deck, "a", common, "save"), "common");

    expect(put(deck, textf("a?base=%s&on_conflict=playtime&playtime=11", tip), "ahead"), 200);
    ck_assert_str_eq(open_conflicts(deck), "0");
}

TEST(a_base_that_is_an_open_conflict_continues_its_branch_under_the_default_policy)
{
    struct caller deck = moved_on();
    const char *tip = rev(put(deck, "a?base=1&on_conflict=keep", "theirs"));
    expect(call(deck, "PUT /v1/slots/a", .text = "x", .headers = {textf("If-Match: \"%s\"", tip)}),
           412);
    expect(put(deck, textf("a?base=%s&resolves=%s", tip, tip), "x"), 412);
    expect_json(put(deck, textf("a?base=%s", tip), "plays on"), 202,
                textf("{'conflict': true, 'parent': '%s'}", tip));
    expect(put(deck, textf("a?base=%s", tip), "no longer the tip"), 412);
    ck_assert_str_eq(open_conflicts(deck), "1");
    expect_text(load(deck, "a"), "ours");
}

TEST(resolving_an_old_tip_does_not_settle_what_came_after_it)
{
    struct caller deck = moved_on();
    expect(put(deck, "a?base=1&on_conflict=keep", "seen by the chooser"), 202);
    expect(put(deck, "a?base=3&on_conflict=keep", "played since"), 202);
    expect(put(deck, "a?base=2&resolves=3", "chosen"), 200);
    expect_json(describe(deck, "a", "4"), 200, "{'conflict': true}");
}

TEST(a_repeated_request_opens_no_second_conflict)
{
    struct caller deck = moved_on();
    struct reply first = put(deck, "a?base=1&on_conflict=keep", "theirs");
    expect_body(put(deck, "a?base=1&on_conflict=keep", "theirs"), 202, first.body);
}

TEST(a_slot_holds_at_most_100_conflicts)
{
    struct caller deck = moved_on();
    for (int i = 0; i < 100; i++)
        expect(put(deck, "a?on_conflict=keep", textf("%d", i)), 202);
    expect_problem(put(deck, "a?on_conflict=keep", "one more"), 409, "too_many_conflicts");
    expect(put(deck, "a?base=3&on_conflict=keep", "continues a branch"), 202);
    advance(deck, "a", "", "the head moves on");
    ck_assert_str_eq(open_conflicts(deck), "100");
}
