/* Playthroughs: each version belongs to one, a death takes only its own, and can be undone. */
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

static struct reply delete_a(struct caller player, const char *query)
{
    return call(player, textf("DELETE /v1/slots/a?%s", query));
}

/* Version 1 is the run "x" at the head, and version 2 the run "y" beside it. */
static struct caller with_two_runs(void)
{
    struct caller player = new_guest();
    expect(put(player, "a?permadeath=true&playthrough=x", "x"), 201);
    expect(put(player, "a?permadeath=true&playthrough=y&on_conflict=keep", "y"), 202);
    return player;
}

static const char *const settlements[] = {"y", "y, merged with x"};

TEST_EACH(a_choice_that_names_no_playthrough_outlives_the_run_that_lost, settlements)
{
    struct caller player = new_guest(), other = pair_device(player, "Deck");
    expect(put(other, "a?permadeath=true&playthrough=x", "x"), 201);
    expect(put(player, "a?permadeath=true&playthrough=y&on_conflict=keep", "y"), 202);
    expect(delete_a(other, "ends=x"), 204);
    expect_json(put(player, "a?base=1&resolves=2&on_conflict=keep&label=z", settlements[row]), 202,
                "{'playthrough': 'y'}");
}

TEST(a_choice_that_names_no_playthrough_brings_no_dead_run_back)
{
    struct caller player = with_two_runs();
    expect(delete_a(player, "ends=y"), 204);
    expect_problem(put(player, "a?base=1&resolves=2", "y"), 410, "slot_purged");
}

TEST(a_run_can_be_ended_by_any_of_its_versions)
{
    struct caller player = with_two_runs();
    expect(put(player, "a?base=2&on_conflict=keep", "y, later"), 202);
    expect_problem(delete_a(player, "ends=base"), 400, "invalid_field");
    expect(delete_a(player, "ends=base&base=2"), 204);
    ck_assert_str_eq(history(player, "a"), "1");
    expect_problem(put(player, "a?playthrough=y&on_conflict=keep", "y"), 410, "slot_purged");
}

TEST(every_version_shows_its_playthrough_whether_named_or_inferred)
{
    struct caller player = new_guest();
    const char *first = field(put(player, "a", "one"), "playthrough");
    ck_assert_str_eq(field(put(player, "a?base=1", "two"), "playthrough"), first);
    expect(put(player, "a?base=2&playthrough=Mine_2&permadeath=true", "a new game"), 200);
    expect_json(put(player, "a?base=3", "later"), 200,
                "{'playthrough': 'Mine_2', 'permadeath': true}");
    expect(delete_a(player, "base=4&ends=none"), 204);
    expect_json(call(player, "GET /v1/slots?deleted=true"), 200,
                "{'slots': [{'deleted': true, 'playthrough': 'Mine_2', 'permadeath': false}]}");
    ck_assert_str_eq(fields(list_versions(player, "a"), "versions", "playthrough"),
                     textf("%s,%s", first, first));
    ck_assert_str_ne(field(put(player, "a", "a third game"), "playthrough"), first);
}

static const char *const bad_ids[] = {"", "None", "a%20b", "a,b", "%C3%A9"};

TEST_EACH(a_malformed_id_is_refused, bad_ids)
{
    expect_problem(put(new_guest(), textf("a?playthrough=%s", bad_ids[row]), "x"), 400,
                   "invalid_field");
}

TEST(a_named_playthrough_is_believed_over_the_bytes_and_the_device)
{
    struct caller player = with_two_runs();
    expect_json(put(player, "a?base=1&resolves=2&playthrough=x", "y"), 200, "{'playthrough': 'x'}");
    expect(delete_a(player, "ends=y"), 204);
    expect_text(load(player, "a"), "y");
}

TEST(the_death_of_a_side_leaves_the_head)
{
    struct caller player = with_two_runs();
    for (int i = 0; i < 2; i++)
        ck_assert_ptr_null(header(expect(delete_a(player, "ends=y&base=1"), 204), "save-rev"));
    expect_json(call(player, "GET /v1/slots"), 200, "{'slots': [{'version': 1, 'conflicts': 0}]}");
    expect_json(describe(player, "a", "2"), 410, "{'code': 'version_gone', 'ended': true}");
    expect_problem(put(player, "a?base=1&playthrough=y", "y, later"), 410, "slot_purged");
    expect_problem(put(player, "a?base=2&on_conflict=keep", "y, later"), 410, "slot_purged");
    expect_text(load(player, "a"), "x");
}

TEST(the_death_of_the_head_leaves_a_side)
{
    struct caller player = with_two_runs();
    const char *tombstone = header(expect(delete_a(player, "ends=x"), 204), "save-rev");
    expect_json(call(player, "GET /v1/slots"), 200,
                textf("{'slots': [{'rev': '%s', 'playthrough': 'x', 'permadeath': true,"
                      " 'conflicts': 1}]}",
                      tombstone));
    expect_json(put(player, "a?base=3&resolves=2&playthrough=y", "y, later"), 201,
                "{'permadeath': true}");
    expect(delete_a(player, "ends=x"), 204);
    expect_text(load(player, "a"), "y, later");
}

TEST(a_run_that_was_never_sent_stays_dead)
{
    struct caller player = new_guest();
    expect(delete_a(player, "ends=x"), 204);
    expect_problem(put(player, "a?permadeath=true&playthrough=x", "x"), 410, "slot_purged");
    ck_assert_str_eq(sql_about(player, "SELECT count(*) FROM discards WHERE owner_id = $player"),
                     "0");
    expect(put(player, "b?permadeath=true&playthrough=x", "another slot's x"), 201);
    ck_assert_str_eq(fields(call(player, "GET /v1/slots?deleted=true"), "slots", "slot"), "b");
}

TEST(only_a_run_can_end_and_a_death_purges_nothing_else)
{
    struct caller player = new_guest();
    expect(put(player, "a?playthrough=x", "ordinary"), 201);
    expect_problem(delete_a(player, "ends=x"), 409, "permadeath_fixed");
    expect_problem(delete_a(player, "ends=y&purge=true"), 400, "invalid_field");
    expect_text(load(player, "a"), "ordinary");
}

TEST(a_delete_that_ends_no_run_is_an_ordinary_one)
{
    struct caller player = with_two_runs();
    expect(put(player, "a?base=1", "x, later"), 200);
    expect_problem(delete_a(player, "ends=none&base=1"), 412, "stale_base");
    expect_problem(delete_a(player, "ends=none&base=3"), 409, "open_conflicts");
    expect(delete_a(player, "ends=none&base=3&resolves=2"), 204);
    expect_json(put(player, "a?base=3&playthrough=x&on_conflict=keep", "x, offline"), 202,
                "{'conflict': true, 'permadeath': true}");
}

TEST(two_runs_with_the_same_bytes_stay_two_but_ordinary_saves_are_one)
{
    struct caller player = with_two_runs();
    expect_json(put(player, "a?permadeath=true&playthrough=z&on_conflict=keep", "x"), 202,
                "{'version': 3, 'playthrough': 'z'}");
    expect(put(player, "b?playthrough=x", "the same"), 201);
    expect_json(put(player, "b?playthrough=y&on_conflict=keep", "the same"), 200,
                "{'version': 1, 'playthrough': 'x'}");
}

TEST(a_run_is_not_copied_under_another_id)
{
    expect_problem(
        post(with_two_runs(), "a", "{'base': 1, 'from': {'version': 2}, 'playthrough': 'z'}"), 403,
        "permadeath");
}

TEST(a_run_that_its_replacer_never_saw_stays_as_a_conflict)
{
    struct caller player = new_guest();
    expect(put(player, "a?permadeath=true&playthrough=x", "x"), 201);
    expect(put(player, "a?base=head&playthrough=y", "y"), 200);
    expect_json(describe(player, "a", "1"), 200, "{'conflict': true}");
}

static const char *const losers[] = {"base=1", "base=1&playthrough=x&permadeath=true",
                                     "permadeath=true"};

TEST_EACH(a_run_that_loses_to_another_game_stays_as_a_conflict, losers)
{
    struct caller player = new_guest();
    expect(put(player, "a?permadeath=true&playthrough=x&playtime=5", "x"), 201);
    expect(put(player, "a?base=1&playthrough=y&playtime=900", "y"), 200);
    expect_json(put(player, textf("a?on_conflict=playtime&playtime=9&%s", losers[row]), "later"),
                202, "{'conflict': true}");
    expect_text(load_file(player, "a", "3", "save"), "later");
}

static struct reply revive(struct caller player, const char *query)
{
    return manage(player.game, "POST", textf("/players/%s/slots/a/revive%s", player.id, query),
                  NULL);
}

static struct caller with_dead_run(const char *document)
{
    struct caller player = guest_under(document);
    expect(put(player, "a?permadeath=true&playthrough=x", "x"), 201);
    expect(put_bytes(player, "a?base=1", random_bytes(1, 4000)), 200);
    expect(delete_a(player, "ends=x"), 204);
    return player;
}

TEST(an_operator_brings_a_dead_run_back_once_under_a_new_id)
{
    struct caller player = with_dead_run("{}");
    ck_assert_str_eq(history(player, "a"), "");
    ck_assert_str_eq(history(as_operator(player), "a"), "2");
    ck_assert_ptr_nonnull(field(describe(as_operator(player), "a", "2"), "ended_at"));
    ck_assert_int_gt(stored_bytes(player), 4000);
    expect_problem(post(as_operator(player), "a", "{'from': {'version': 2}}"), 410, "version_gone");

    struct reply revived = expect_json(revive(player, ""), 201, "{'permadeath': true}");
    ck_assert_str_ne(field(revived, "playthrough"), "x");
    expect_problem(revive(player, ""), 404, "version_not_found");
    expect(delete_a(player, "ends=x"), 204);
    expect_problem(delete_a(player, "base=2"), 410, "slot_purged");
    expect_body(load(player, "a"), 200, random_bytes(1, 4000));
}

TEST(a_revived_run_goes_beside_a_new_one)
{
    struct caller player = with_dead_run("{}");
    expect(put(player, "a?permadeath=true", "the next run"), 201);
    expect_problem(revive(player, "?version=4"), 404, "version_not_found");
    expect_json(revive(player, "?version=2"), 202, "{'conflict': true, 'permadeath': true}");
    expect_text(load(player, "a"), "the next run");
}

TEST(a_dead_run_is_the_first_to_give_way_at_the_quota)
{
    struct caller player = with_dead_run("{'limits': {'stored_bytes': 10000}}");
    for (int i = 0; i < 3; i++)
        advance(player, "b", "", textf("%d", i));
    expect(put_bytes(player, "b?base=3", random_bytes(2, 6000)), 200);
    ck_assert_str_eq(history(player, "b"), "4,3,2,1");
    expect_problem(revive(player, ""), 404, "version_not_found");
    expect_problem(put(player, "a?playthrough=x", "x"), 410, "slot_purged");
}

TEST(a_purge_removes_a_dead_run)
{
    struct caller player = with_dead_run("{}");
    expect(delete_a(player, "base=head&purge=true"), 204);
    ck_assert_int_eq(stored_bytes(player), 0);
    expect_problem(revive(player, ""), 404, "version_not_found");
}

TEST(a_dead_run_is_kept_for_displaced_days_whatever_is_played_since)
{
    struct caller player = with_dead_run(BRIEF_HISTORY);
    expect(put(player, "a", "the next game"), 201);
    const char *const kept[] = {"4,2", "4"};
    for (size_t i = 0; i < COUNT(kept); i++) {
        sql_about(player, "UPDATE deaths SET ended_at = ended_at - interval '29 days'"
                          " WHERE owner_id = $player");
        server_maintain(shared_server());
        ck_assert_str_eq(history(as_operator(player), "a"), kept[i]);
    }
}

static void merge(struct caller guest, struct caller account)
{
    const char *code = field(call(account, "POST /v1/pairing-codes"), "pairing_code");
    expect(sign_in(shared_server(), textf("{'game': '%s', 'device_key': '%s', 'merge': true,"
                                          " 'pairing_code': '%s'}",
                                          account.game, guest.device_key, code)),
           201);
}

static const struct {
    bool guest_died;
    const char *living;
    int delete_status;
} namesakes[] = {
    {true, "a?playthrough=x&permadeath=true", 204},
    {false, "a?playthrough=x&permadeath=true", 204},
    {true, "a?playthrough=x", 409},
};

TEST_EACH(a_merge_brings_no_death_upon_the_other_players_game, namesakes)
{
    struct caller dead = with_dead_run("{}");
    struct caller living = new_guest_of(shared_server(), dead.game);
    expect(put(dead, "b", "something to merge"), 201);
    expect(put(living, namesakes[row].living, "alive"), 201);
    struct caller account = namesakes[row].guest_died ? living : dead;
    merge(namesakes[row].guest_died ? dead : living, account);

    expect_text(load(account, "a"), "alive");
    expect(put(account, "a?base=head&playthrough=x", "played on"), 200);
    expect(delete_a(account, "ends=x"), namesakes[row].delete_status);
    expect(load(account, "a"), namesakes[row].delete_status == 204 ? 404 : 200);
}

TEST(a_dead_run_still_expires_when_both_merged_players_knew_of_its_death)
{
    struct caller guest = with_dead_run("{}");
    struct caller account = new_guest_of(shared_server(), guest.game);
    expect(put(guest, "b", "something to merge"), 201);
    expect(delete_a(account, "ends=x"), 204);
    expect(put(account, "a", "the next game"), 201);
    merge(guest, account);
    sql_about(
        account,
        "UPDATE deaths SET ended_at = ended_at - interval '31 days' WHERE owner_id = $player");
    server_maintain(shared_server());
    ck_assert_str_eq(history(as_operator(account), "a"), "1");
}

TEST(an_age_dates_a_save_and_makes_it_no_other_save_or_request)
{
    struct caller player = new_guest();
    const char *day = "Save-Age-Ms: 86400000", *key = "Idempotency-Key: k";
    struct reply first = call(player, "PUT /v1/slots/a", .text = "x", .headers = {day, key});
    ck_assert_str_eq(sql_about(player, textf("SELECT round(extract(epoch FROM '%s'::timestamptz"
                                             " - '%s') / 60)",
                                             field(first, "saved_at"), field(first, "played_at"))),
                     "1440");
    const char *same = textf("{'version': 1, 'played_at': '%s'}", field(first, "played_at"));
    expect_json(call(player, "PUT /v1/slots/a", .text = "x", .headers = {"Save-Age-Ms: 5", key}),
                201, same);
    expect_json(call(player, "PUT /v1/slots/a", .text = "x", .headers = {"Save-Age-Ms: 5"}), 200,
                same);
    expect_json(put(player, textf("a?played_at=%s", field(first, "played_at")), "x"), 200, same);
    expect_json(call(player, "PUT /v1/slots/b?played_at=2020-01-02T03:04:05Z", .text = "x",
                     .headers = {day}),
                201, "{'played_at': '2020-01-02T03:04:05.000Z'}");
    expect_problem(call(player, "PUT /v1/slots/c", .text = "x", .headers = {"Save-Age-Ms: -1"}),
                   400, "bad_request");
    /* The time that the body takes to arrive is added to an age, but not to a refused one. */
    expect_problem(call(player, "PUT /v1/slots/c", .body = random_bytes(1, 4 * MIB),
                        .headers = {"Save-Age-Ms: 9223372036854775807"}),
                   400, "bad_request");
}
