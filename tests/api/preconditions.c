/* Nothing is overwritten by accident: bases, If-Match and the refusal of older formats. */
#include "tests/api/steps.h"

static struct reply put_if(struct caller player, const char *target, const char *condition)
{
    return call(player, textf("PUT /v1/slots/%s", target), .text = unique_name(),
                .headers = {condition});
}

TEST(a_blank_save_from_a_fresh_install_does_not_replace_a_long_game)
{
    struct caller player = new_guest();
    struct reply head = expect(put(player, "a", "long game"), 201);
    expect_json(put(player, "a", ""), 428,
                textf("{'code': 'slot_exists', 'head': {'rev': '%s'}}", rev(head)));
    expect(put(player, "a?on_conflict=keep", ""), 202);
    expect_text(load(player, "a"), "long game");
}

TEST(a_stale_base_keeps_the_head_whatever_the_devices_clock_says)
{
    struct caller player = new_guest();
    struct reply first = advance(player, "a", "&played_at=2099-01-01T00:00:00Z", "one");
    struct reply head = advance(player, "a", "&played_at=1970-01-01T00:00:00Z", "two");
    ck_assert_str_ge(field(head, "saved_at"), field(first, "saved_at"));
    expect_json(put(player, textf("a?base=%s&played_at=2099-01-02T00:00:00Z", rev(first)), "late"),
                412, textf("{'code': 'stale_base', 'head': {'rev': '%s'}}", rev(head)));
    ck_assert_str_eq(history(player, "a"), "2,1");
    expect_text(load(player, "a"), "two");
}

static const char *const tags[] = {"\"REV\"",        "W/\"REV\"", "\"REV-gzip\"",
                                   "W/\"REV-gzip\"", "REV",       "\"other\", \"REV\""};

TEST_EACH(our_tags_work_as_a_proxy_left_them_and_still_catch_a_conflict, tags)
{
    struct caller player = new_guest();
    const char *tag = text_replace(tags[row], "REV", rev(advance(player, "a", "", "one")));
    const char *unchanged = textf("If-None-Match: %s", tag);
    expect(call(player, "GET /v1/slots/a", .headers = {unchanged}), 304);
    expect(put_if(player, "a", textf("If-Match: %s", tag)), 200);
    expect_problem(put_if(player, "a", textf("If-Match: %s", tag)), 412, "stale_base");
    expect(call(player, "GET /v1/slots/a", .headers = {unchanged}), 200);
}

static const char *const policies[] = {"keep", "overwrite", "playtime", "progress"};

TEST_EACH(a_failed_if_match_always_rejects, policies)
{
    struct caller player = new_guest();
    advance(player, "a", "", "one");
    expect(put_if(player, textf("a?on_conflict=%s", policies[row]), "If-Match: \"1-00000000\""),
           412);
    ck_assert_str_eq(history(player, "a"), "1");
}

TEST(a_star_means_that_the_slot_must_or_must_not_exist)
{
    struct caller player = new_guest();
    expect_json(put_if(player, "a", "If-Match: *"), 412, "{'head': null}");
    expect(put_if(player, "a", "If-None-Match: *"), 201);
    expect(put_if(player, "a?on_conflict=overwrite", "If-None-Match: *"), 412);
    expect(put_if(player, "a", "If-Match: *"), 200);
}

TEST(a_base_for_a_slot_that_the_server_lacks_rejects_or_creates)
{
    struct caller player = new_guest();
    expect_json(put(player, "a?base=4-0badcafe", "x"), 412, "{'code': 'stale_base', 'head': null}");
    expect_json(put(player, "a?base=4-0badcafe&on_conflict=keep", "x"), 201, "{'conflict': false}");
}

TEST(writing_what_the_head_holds_makes_no_version_whatever_the_base)
{
    struct caller player = new_guest();
    advance(player, "a", "", "one");
    struct reply head = advance(player, "a", "&label=x&meta={\"a\":1,\"b\":2}", "two");
    const char *bases[] = {"", "&base=1", "&base=2", "&base=1&on_conflict=keep"};
    for (size_t i = 0; i < COUNT(bases); i++)
        expect_body(put(player, textf("a?label=x&meta={\"b\":2,\"a\":1}%s", bases[i]), "two"), 200,
                    head.body);
    expect_json(put(player, "a?base=2&label=y", "two"), 200, "{'version': 3}");
}

struct contest {
    struct caller at_node[2];
    const char *target;
    int statuses[50];
};

static void write_once(size_t index, void *context)
{
    struct contest *contest = context;
    contest->statuses[index] =
        put(contest->at_node[index % 2], contest->target, textf("writer %zu", index)).status;
}

static void expect_one_winner(struct contest *contest, int won, int lost)
{
    race(COUNT(contest->statuses), write_once, contest);
    int winners = 0;
    for (size_t i = 0; i < COUNT(contest->statuses); i++) {
        if (contest->statuses[i] == lost)
            continue;
        ck_assert_int_eq(contest->statuses[i], won);
        expect_text(load(contest->at_node[0], "a"), textf("writer %zu", i));
        winners++;
    }
    ck_assert_int_eq(winners, 1);
}

TEST(of_50_writers_on_two_nodes_exactly_one_wins)
{
    struct caller player = new_guest();
    struct contest contest = {{player, via(server_start_node(), player)}, .target = "a"};
    expect_one_winner(&contest, 201, 428);
    contest.target = textf("a?base=%s&label=next", rev(describe(player, "a", "head")));
    expect_one_winner(&contest, 200, 412);
    ck_assert_str_eq(history(player, "a"), "2,1");
}

TEST(an_old_build_cannot_overwrite_a_newer_format)
{
    struct caller player = new_guest();
    advance(player, "a", "&format=3&playtime=1", "new");
    expect_problem(put(player, "a?base=1&format=2", "old"), 409, "format_downgrade");
    expect_problem(put(player, "a?base=1", "old"), 409, "format_downgrade");
    expect_problem(put(player, "a?on_conflict=overwrite&format=2", "old"), 409, "format_downgrade");
    expect_problem(put(player, "a?on_conflict=playtime&playtime=9&format=2", "old"), 409,
                   "format_downgrade");
    expect_json(put(player, "a?base=1&format=2&on_conflict=keep", "old"), 202,
                "{'conflict': true}");
    expect_text(load(player, "a"), "new");
}

TEST(a_restore_or_allow_downgrade_crosses_the_fence_and_a_tombstone_has_none)
{
    struct caller player = new_guest();
    advance(player, "a", "&format=2", "two");
    advance(player, "a", "&format=3", "three");
    expect_json(post(player, "a", "{'base': 2, 'from': {'version': 1}}"), 201, "{'format': 2}");
    expect_json(put(player, "a?base=3&format=1&allow_downgrade=true", "one"), 200, "{'format': 1}");
    expect(call(player, "DELETE /v1/slots/a?base=4"), 204);
    expect_json(put(player, "a", "zero"), 201, "{'format': 0}");
}
