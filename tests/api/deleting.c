/* Tombstones, undeleting, purging and permadeath. */
#include "tests/api/steps.h"

static struct reply delete_slot(struct caller player, const char *target)
{
    return call(player, textf("DELETE /v1/slots/%s", target));
}

static struct caller with_two_versions(const char *query)
{
    struct caller player = new_guest();
    advance(player, "a", query, "one");
    advance(player, "a", "", "two");
    return player;
}

static void pass_days_since_delete(struct caller player, int days)
{
    sql_about(player, textf("UPDATE slots SET deleted_at = deleted_at - interval '%d days'"
                            " WHERE owner_id = $player",
                            days));
    server_maintain(shared_server());
}

TEST(a_delete_needs_the_current_base_and_leaves_a_tombstone_that_names_the_device)
{
    struct caller deck = pair_device(with_two_versions(""), "Deck");
    expect_problem(delete_slot(deck, "a"), 428, "slot_exists");
    expect_problem(delete_slot(deck, "a?base=1"), 412, "stale_base");
    expect_problem(delete_slot(deck, "b?base=1"), 404, "slot_not_found");
    const char *condition = textf("If-Match: %s", header(load(deck, "a"), "etag"));
    struct reply deleted = expect(call(deck, "DELETE /v1/slots/a", .headers = {condition}), 204);
    expect(call(deck, "DELETE /v1/slots/a", .headers = {condition}), 204);

    expect_problem(load(deck, "a"), 404, "slot_not_found");
    ck_assert_str_eq(slot_names(deck), "");
    expect_json(call(deck, "GET /v1/slots?deleted=true"), 200,
                textf("{'slots': [{'deleted': true, 'device': 'Deck', 'rev': '%s'}]}",
                      header(deleted, "save-rev")));
    ck_assert_str_eq(history(deck, "a"), "2,1");
}

TEST(a_deleted_game_does_not_come_back_and_numbers_do_not_restart)
{
    struct caller player = with_two_versions("");
    expect(delete_slot(player, "a?base=2"), 204);
    expect_json(put(player, "a?base=2", "two"), 412, "{'head': {'deleted': true}}");
    expect_json(put(player, "a", "new game"), 201, "{'version': 4}");
    expect_json(put(player, "a?base=2&on_conflict=keep", "old game"), 202, "{'conflict': true}");
    expect(delete_slot(player, "a?base=2"), 412);
    expect_text(load(player, "a"), "new game");
}

TEST(a_slot_can_be_undeleted_for_30_days)
{
    struct caller player = with_two_versions("");
    expect(delete_slot(player, "a?base=2"), 204);
    pass_days_since_delete(player, 29);
    expect_json(post(player, "a", "{'from': {'version': 'head'}}"), 201, "{'version': 4}");
    expect_text(load(player, "a"), "two");

    expect(delete_slot(player, "a?base=4"), 204);
    pass_days_since_delete(player, 31);
    expect_problem(post(player, "a", "{'from': {'version': 'head'}}"), 410, "version_gone");
    ck_assert_int_eq(stored_bytes(player), 0);
    expect_json(call(player, "GET /v1/slots?deleted=true"), 200, "{'slots': [{'deleted': true}]}");
}

TEST(a_delete_must_name_each_open_conflict)
{
    struct caller player = with_two_versions("");
    const char *rival = rev(put(player, "a?base=1&on_conflict=keep", "rival"));
    expect_json(delete_slot(player, "a?base=2&purge=true"), 409,
                textf("{'code': 'open_conflicts', 'conflicts': ['%s']}", rival));
    expect(delete_slot(player, textf("a?base=2&resolves=%s", rival)), 204);
    expect_text(load_file(player, "a", rival, "save"), "rival");
}

TEST(a_tombstone_with_a_conflict_is_listed_and_does_not_expire)
{
    struct caller player = with_two_versions("");
    expect(delete_slot(player, "a?base=2"), 204);
    struct reply edit = expect(put(player, "a?base=2&on_conflict=keep", "offline edit"), 202);
    pass_days_since_delete(player, 400);
    expect_json(call(player, "GET /v1/slots"), 200,
                "{'slots': [{'deleted': true, 'conflicts': 1}]}");
    expect(post(player, "a", textf("{'from': {'version': '%s'}, 'resolves': [4]}", rev(edit))),
           201);
    expect_text(load(player, "a"), "offline edit");
}

static const char *const policies[] = {"reject", "keep", "overwrite", "playtime", "progress"};

TEST(a_purge_erases_the_history_and_no_policy_brings_it_back)
{
    struct caller player = with_two_versions("");
    const char *first = rev(describe(player, "a", "1"));
    expect(call(player, "PATCH /v1/slots/a/versions/1", .json = "{'pinned': true}"), 200);
    expect(delete_slot(player, "a?base=2&purge=true"), 204);

    expect_problem(load_file(player, "a", first, "save"), 410, "version_gone");
    ck_assert_str_eq(history(player, "a"), "");
    ck_assert_int_eq(stored_bytes(player), 0);
    expect_problem(post_held(player, "b", bytes_of("one")), 409, "missing_content");
    for (size_t i = 0; i < COUNT(policies); i++)
        expect_problem(put(player, textf("a?base=%s&on_conflict=%s", first, policies[i]), "copy"),
                       410, "slot_purged");
    expect_json(put(player, "a", "new game"), 201, "{'version': 4}");
}

TEST(head_or_a_star_names_a_tombstone_to_purge)
{
    const struct request purges[] = {
        {.line = "DELETE /v1/slots/a?purge=true&base=head"},
        {"DELETE /v1/slots/a?purge=true", .headers = {"If-Match: *"}},
    };
    for (size_t i = 0; i < COUNT(purges); i++) {
        struct caller player = with_two_versions("");
        expect(delete_slot(player, "a?base=2"), 204);
        expect(http_call(player, &purges[i]), 204);
        ck_assert_str_eq(history(player, "a"), "");
        ck_assert_int_eq(stored_bytes(player), 0);
    }
}

TEST(tombstones_are_bounded_and_numbers_still_do_not_restart)
{
    struct caller player = guest_under("{'limits': {'tombstones': 2}}");
    for (int i = 0; i < 4; i++) {
        const char *base = rev(advance(player, textf("%d", i), "", "save"));
        expect(delete_slot(player, textf("%d?base=%s", i, base)), 204);
    }
    ck_assert_str_eq(fields(call(player, "GET /v1/slots?deleted=true"), "slots", "slot"), "2,3");
    ck_assert_int_gt(field_number(put(player, "0", "again"), "version"), 2);
}

TEST(a_forgotten_tombstone_does_not_make_an_unknown_base_look_purged)
{
    struct caller player = guest_under("{'limits': {'tombstones': 1}}");
    for (int i = 0; i < 2; i++) {
        const char *base = rev(advance(player, textf("%d", i), "", "save"));
        expect(delete_slot(player, textf("%d?base=%s", i, base)), 204);
    }
    expect(put(player, "a?base=1-00000000&on_conflict=keep", "the server lost this"), 201);
    expect(put(player, "a?base=2-00000000&on_conflict=keep", "and this"), 202);
    expect_text(load(player, "a"), "the server lost this");
}

TEST(permadeath_shows_only_the_head_and_conflicts_and_allows_no_restore_or_copy)
{
    struct caller player = with_two_versions("&permadeath=true");
    expect_json(put(player, "a?base=1&on_conflict=keep", "rival"), 202, "{'permadeath': true}");
    ck_assert_str_eq(history(player, "a"), "3,2");
    ck_assert_str_eq(history(as_operator(player), "a"), "3,2,1");

    expect_problem(load_file(player, "a", "1", "save"), 403, "permadeath");
    expect_problem(call(player, "PATCH /v1/slots/a/versions/1", .json = "{'pinned': true}"), 403,
                   "permadeath");
    expect_problem(call(player, "POST /v1/slots/a/versions/1/download",
                        .json = "{'files': [{'path': 'save'}]}"),
                   403, "permadeath");
    expect_problem(post(player, "a", "{'base': 2, 'from': {'version': 1}}"), 403, "permadeath");
    expect_problem(post(player, "b", "{'from': {'slot': 'a', 'version': 2}}"), 403, "permadeath");
    expect_problem(put(player, "a?base=2&permadeath=false", "x"), 409, "permadeath_fixed");

    expect(post(player, "a", "{'base': 2, 'from': {'version': 3}, 'resolves': [3]}"), 201);
    expect_text(load(player, "a"), "rival");
}

TEST(a_death_on_any_version_ends_the_run_and_an_offline_copy_cannot_undo_it)
{
    struct caller player = with_two_versions("&permadeath=true");
    const char *offline = rev(describe(player, "a", "head"));
    expect(put(player, "a?base=1&on_conflict=keep", "rival"), 202);
    expect(put(player, "co-op?permadeath=true", "two players"), 201);

    expect(delete_slot(player, "a?base=1"), 204);
    expect_problem(post(player, "a", "{'from': {'version': 'head'}}"), 410, "version_gone");
    ck_assert_str_eq(slot_names(player), "co-op");

    expect(put(player, "a?permadeath=true", "next run"), 201);
    for (size_t i = 0; i < COUNT(policies); i++)
        expect_problem(put(player, textf("a?base=%s&on_conflict=%s", offline, policies[i]), "two"),
                       410, "slot_purged");
    expect_problem(delete_slot(player, textf("a?base=%s", offline)), 410, "slot_purged");
    expect_text(load(player, "a"), "next run");
}

TEST(a_delete_meant_for_an_earlier_game_does_not_end_a_run)
{
    struct caller player = guest_under("{'history': {'versions': 1, 'hours': 0, 'days': 0}}");
    const char *earlier = rev(advance(player, "a", "", "an earlier game"));
    advance(player, "a", "", "two");
    advance(player, "a", "", "three");
    expect(delete_slot(player, "a?base=3"), 204);
    expect(put(player, "a?permadeath=true", "the run"), 201);
    server_maintain(shared_server());
    expect_problem(describe(player, "a", earlier), 410, "version_gone");

    expect_problem(delete_slot(player, textf("a?base=%s", earlier)), 412, "stale_base");
    expect_text(load(player, "a"), "the run");
}

TEST(a_death_spares_a_conflict_that_began_with_no_base)
{
    struct caller player = with_two_versions("&permadeath=true");
    const char *branch = rev(expect(put(player, "a?base=1&on_conflict=keep", "the run's"), 202));
    const char *other = rev(expect(put(player, "a?on_conflict=keep", "another game"), 202));
    expect(delete_slot(player, "a?base=2"), 204);
    expect_json(call(player, "GET /v1/slots"), 200,
                "{'slots': [{'deleted': true, 'conflicts': 1}]}");
    expect_text(load_file(player, "a", other, "save"), "another game");
    expect(describe(player, "a", branch), 410);
}
