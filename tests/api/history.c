/* Which versions are kept, and what gives way at the quota. */
#include "tests/api/steps.h"

/* With the rules that depend on the clock switched off, so that no test straddles an hour. */
#define TIMELESS "'hours': 0, 'days': 0"

static void play(struct caller player, const char *slot, int saves)
{
    for (int i = 0; i < saves; i++)
        advance(player, slot, "", unique_name());
}

static const char *thinned(struct caller player, const char *slot)
{
    server_maintain(shared_server());
    return history(player, slot);
}

/* Dates each of the player's versions some hours before noon today, by an SQL expression. */
static void backdate(struct caller player, const char *hours)
{
    sql_about(player, textf("UPDATE versions SET saved_at = date_trunc('day', now(), 'UTC')"
                            " + (12.5 - (%s)) * interval '1 hour' WHERE owner_id = $player",
                            hours));
}

static struct reply pin(struct caller player, const char *version, const char *pinned)
{
    return call(player, textf("PATCH /v1/slots/a/versions/%s", version),
                .json = textf("{'pinned': %s}", pinned));
}

TEST(by_default_the_last_10_versions_are_kept_and_a_thinned_one_is_gone)
{
    struct caller player = new_guest();
    const char *first = rev(advance(player, "a", "", "first"));
    play(player, "a", 13);
    backdate(player, "0");
    ck_assert_str_eq(thinned(player, "a"), "14,13,12,11,10,9,8,7,6,5");
    expect_problem(describe(player, "a", first), 410, "version_gone");
    expect_problem(describe(player, "a", "1-00000000"), 404, "version_not_found");
    expect_json(put(player, textf("a?base=%s&on_conflict=keep", first), "long offline"), 202,
                "{'ancestor': null}");
}

TEST(the_last_version_of_each_recent_day_and_hour_of_play_is_kept)
{
    struct caller player = guest_under("{'history': {'versions': 1, 'hours': 3, 'days': 3}}");
    play(player, "a", 13);
    backdate(player, "(ARRAY[9600, 9600, 2401, 2400, 241, 240, 3, 2, 2, 1, 1, 0, 0])[version]");
    ck_assert_str_eq(thinned(player, "a"), "13,12,11,9,6,4");
}

TEST(a_year_away_costs_nothing)
{
    struct caller player = guest_under("{'history': {'versions': 2, " TIMELESS "}}");
    advance(player, "a", "&build=1", "before the update");
    play(player, "a", 3);
    ck_assert_str_eq(thinned(player, "a"), "4,3,1");
    sql_about(player, "UPDATE versions SET saved_at = saved_at - interval '1 year', shielded_at ="
                      " shielded_at - interval '1 year' WHERE owner_id = $player");
    ck_assert_str_eq(thinned(player, "a"), "4,3,1");
    play(player, "a", 1);
    ck_assert_str_eq(thinned(player, "a"), "5,4");
}

TEST(pins_and_open_conflicts_with_their_ancestor_are_always_kept)
{
    struct caller player = guest_under("{'history': {'versions': 1, " TIMELESS "}}");
    play(player, "a", 4);
    expect_json(pin(player, "1", "true"), 200, "{'pinned': true}");
    expect(put(player, "a?base=3&on_conflict=keep", "rival"), 202);
    play(player, "a", 3);
    ck_assert_str_eq(thinned(player, "a"), "8,7,5,3,1");
    expect(pin(player, "1", "false"), 200);
    play(player, "a", 1);
    ck_assert_str_eq(thinned(player, "a"), "9,8,5,3");
}

/* Each is sent by a second device to a slot with versions 1 and 2. */
static const struct {
    struct request request;
    const char *kept;
} displacements[] = {
    {{"DELETE /v1/slots/a?base=2", .text = NULL}, "2"},
    {{"POST /v1/slots/a/versions", .json = "{'base': 2, 'from': {'version': 1}}"}, "2"},
    {{"POST /v1/slots/a/versions", .json = "{'base': 2, 'template': 't'}"}, "2"},
    {{"PUT /v1/slots/a?base=2&build=new", .text = "x"}, "2"},
    {{"PUT /v1/slots/a?base=2&format=1", .text = "x"}, "2"},
    {{"PUT /v1/slots/a?base=1&on_conflict=overwrite", .text = "x"}, "2"},
    {{"PUT /v1/slots/a?on_conflict=overwrite", .text = "x"}, "2"},
    {{"PUT /v1/slots/a?base=head", .text = "x"}, "2"},
    {{"PUT /v1/slots/a", .text = "x", .headers = {"If-Match: *"}}, "2"},
    {{"PUT /v1/slots/a?base=1&on_conflict=playtime&playtime=9", .text = "x"}, "2"},
    {{"PUT /v1/slots/a?base=1&on_conflict=playtime&playtime=1", .text = "x"}, "3"},
};

TEST_EACH(a_displaced_head_or_a_loser_outlives_later_saves, displacements)
{
    struct caller player = guest_under("{'history': {'versions': 1, " TIMELESS "}}");
    expect(call(admin(shared_server()), textf("PUT /v1/admin/games/%s/templates/t", player.game),
                .text = "fresh"),
           201);
    advance(player, "a", "", "one");
    advance(player, "a", "&playtime=5", "two");
    ck_assert_int_lt(http_call(pair_device(player, "Deck"), &displacements[row].request).status,
                     300);
    for (int i = 0; i < 32; i++)
        advance(player, "a", "&format=1", unique_name());
    expect(describe(player, "a", "1"), 410);
    expect(load_file(player, "a", displacements[row].kept, "save"), 200);
}

TEST(only_the_latest_displaced_versions_are_kept)
{
    struct caller player =
        guest_under("{'history': {'versions': 1, 'displaced': 3, " TIMELESS "}}");
    for (int i = 1; i <= 8; i++)
        advance(player, "a", textf("&build=%d", i), "save");
    ck_assert_str_eq(thinned(player, "a"), "8,7,6,5");
}

TEST(yesterdays_save_survives_500_broken_autosaves)
{
    struct caller player = guest_under("{'limits': {'stored_bytes': 3000}}");
    play(player, "a", 2);
    advance(player, "a", "", "good");
    backdate(player, "48");
    for (int i = 0; i < 500; i++)
        expect(put(player, "a?on_conflict=overwrite", textf("broken %d", i)), 200);
    expect(post(player, "a", "{'base': 'head', 'from': {'version': 3}}"), 201);
    expect_text(load(player, "a"), "good");
}

static struct reply save_10_kb(struct caller player, const char *slot, uint64_t seed)
{
    return put_bytes(player, textf("%s?on_conflict=overwrite", slot), random_bytes(seed, 10000));
}

TEST(at_the_quota_recent_versions_give_way_before_days_of_play)
{
    struct caller player = guest_under("{'limits': {'stored_bytes': 65000}}");
    for (uint64_t i = 1; i <= 6; i++)
        save_10_kb(player, "a", i);
    backdate(player, "(ARRAY[144, 96, 48, 0, 0, 0])[version] + 48");

    expect(save_10_kb(player, "b", 7), 201);
    ck_assert_str_eq(history(player, "a"), "6,5,3,2,1");
    expect(save_10_kb(player, "c", 8), 201);
    ck_assert_str_eq(history(player, "a"), "6,5,3,2");
    expect(save_10_kb(player, "d", 9), 201);
    expect_problem(save_10_kb(player, "e", 10), 413, "quota_exceeded");
    ck_assert_str_eq(history(player, "a"), "6,5,3");
}

TEST(a_refused_write_removes_nothing_and_a_purge_makes_room)
{
    struct caller player = guest_under("{'limits': {'stored_bytes': 65000}}");
    for (uint64_t i = 1; i <= 5; i++)
        save_10_kb(player, "a", i);
    long long used = stored_bytes(player);
    struct bytes large = random_bytes(9, 50000);
    expect_problem(put_bytes(player, "b", large), 413, "quota_exceeded");
    expect_problem(put_bytes(player, "b", random_bytes(9, 2 * MIB)), 413, "quota_exceeded");
    ck_assert_str_eq(history(player, "a"), "5,4,3,2,1");
    ck_assert_int_eq(stored_bytes(player), used);

    expect(call(player, "DELETE /v1/slots/a?base=5&purge=true"), 204);
    expect(put_bytes(player, "b", large), 201);
}

TEST(the_quota_counts_compressed_content_once_and_metadata_too)
{
    struct caller player = guest_under("{'limits': {'stored_bytes': 20000}}");
    expect(put_bytes(player, "zeros", bytes_new(5 * MIB)), 201);
    expect(save_10_kb(player, "a", 1), 201);
    expect(save_10_kb(player, "copy", 1), 201);
    expect_problem(put(player, textf("b?meta={\"k\":\"%s\"}", base64(random_bytes(2, 9000))), ""),
                   413, "quota_exceeded");
}
