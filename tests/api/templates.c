/* New games from a template, with files that are copied and files that stay linked. */
#include "tests/api/steps.h"

static struct reply publish_island(const char *game, const char *map, const char *hero)
{
    return publish(game, "island",
                   "{'on_conflict': 'overwrite', 'label': 'Island', 'format': 2, 'files': ["
                   "{'path': 'map', 'part': 'm', 'shared': true}, {'path': 'hero', 'part': 'h'}]}",
                   PARTS({"m", bytes_of(map)}, {"h", bytes_of(hero)}));
}

/* A player whose slot "a" began from the template. */
static struct caller islander(void)
{
    struct caller player = guest_under("{}");
    expect(publish_island(player.game, "map 1", "hero 1"), 201);
    expect_json(post(player, "a", "{'template': 'island'}"), 201,
                "{'label': 'Island', 'format': 2, 'template': 'island', 'files':"
                " [{'path': 'hero'}, {'path': 'map', 'shared': true}]}");
    return player;
}

TEST(a_template_has_no_run_to_end)
{
    const char *game = new_game("{}");
    struct reply made =
        publish(game, "island", "{'playthrough': 'p', 'files': [{'path': 'map', 'part': 'm'}]}",
                PARTS({"m", bytes_of("map")}));
    expect(made, 201);
    expect_problem(call(admin(shared_server()),
                        textf("DELETE /v1/admin/games/%s/templates/island?ends=p", game)),
                   409, "permadeath_fixed");
}

TEST(a_template_takes_no_progress)
{
    expect_problem(publish(new_game("{}"), "island",
                           "{'files': [{'path': 'map', 'part': 'm'}],"
                           " 'updates': {'stats': [{'name': 'kills', 'add': 1}]}}",
                           PARTS({"m", bytes_of("map")})),
                   400, "invalid_field");
}

TEST(an_update_reaches_shared_files_only_and_changes_etags_but_no_rev)
{
    struct caller player = islander();
    struct reply before = load_file(player, "a", "head", "map");
    const char *list_etag = header(call(player, "GET /v1/slots"), "etag");
    struct reply update = expect(publish_island(player.game, "the second map", "hero 2"), 201);

    struct reply after = call(player, "GET /v1/slots/a/versions/head/files/map",
                              .headers = {textf("If-None-Match: %s", header(before, "etag"))});
    expect_text(after, "the second map");
    ck_assert_pstr_eq(header(after, "save-rev"), header(before, "save-rev"));
    expect_text(load_file(player, "a", "head", "hero"), "hero 1");
    expect_json(call(player, "GET /v1/slots", .headers = {textf("If-None-Match: %s", list_etag)}),
                200, textf("{'slots': [{'template_rev': '%s', 'size': 20}]}", rev(update)));

    /* A tag from before the update still names the same version as a base. */
    expect(call(player, "PUT /v1/slots/a?format=2", .text = "own",
                .headers = {textf("If-Match: %s", header(before, "etag"))}),
           200);
}

TEST(a_versions_etag_follows_its_template)
{
    struct caller player = islander();
    struct reply before = describe(player, "a", "1");
    struct reply update = expect(publish_island(player.game, "map 2", "hero 2"), 201);
    struct reply after = describe(player, "a", "1");
    ck_assert_str_ne(header(after, "etag"), header(before, "etag"));
    ck_assert_str_eq(header(after, "etag"), textf("\"%s.%s\"", rev(before), rev(update)));
    ck_assert_str_eq(header(after, "save-rev"), rev(before));
}

TEST(a_link_lasts_across_saves_and_copies_until_the_player_writes_that_file)
{
    struct caller player = islander();
    expect(post_parts(player, "a",
                      "{'base': 1, 'format': 2, 'files': [{'path': 'map', 'shared': true},"
                      " {'path': 'hero', 'part': 'p'}]}",
                      PARTS({"p", bytes_of("levelled up")})),
           201);
    expect(post(player, "b", "{'from': {'slot': 'a', 'version': 2}}"), 201);
    expect_json(post_parts(player, "a",
                           "{'base': 2, 'format': 2, 'files': [{'path': 'map', 'part': 'p'}]}",
                           PARTS({"p", bytes_of("map 1")})),
                201, "{'template': null, 'template_rev': null}");

    expect(publish_island(player.game, "map 2", "hero 2"), 201);
    expect_text(load_file(player, "a", "head", "map"), "map 1");
    expect_text(load_file(player, "a", "2", "map"), "map 2");
    expect_text(load_file(player, "b", "head", "map"), "map 2");
}

TEST(only_what_the_slots_template_shares_can_be_linked)
{
    struct caller player = islander();
    expect_problem(
        post(player, "a", "{'base': 1, 'format': 2, 'files': [{'path': 'hero', 'shared': true}]}"),
        422, "invalid_link");
    expect_problem(post(player, "b", "{'files': [{'path': 'map', 'shared': true}]}"), 422,
                   "invalid_link");
    expect_problem(post(player, "a", "{'template': 'island', 'label': 'Again'}"), 428,
                   "slot_exists");
}

TEST(a_template_cannot_drop_a_file_that_a_slot_links_to)
{
    struct caller player = islander();
    const char *unshared = "{'base': 1, 'format': 2, 'files': [{'path': 'map', 'part': 'p'}]}";
    const struct part *parts = PARTS({"p", bytes_of("map 2")});
    expect_problem(publish(player.game, "island", unshared, parts), 409, "shared_file_in_use");
    expect_problem(manage(player.game, "DELETE", "/templates/island?base=1", NULL), 409,
                   "shared_file_in_use");
    expect_text(load_file(player, "a", "head", "map"), "map 1");

    expect(call(player, "DELETE /v1/slots/a?base=1&purge=true"), 204);
    expect(publish(player.game, "island", unshared, parts), 201);
}

TEST(copied_files_are_the_players_own_and_shared_ones_cost_nothing)
{
    struct caller player = guest_under("{'limits': {'stored_bytes': 3000000}}");
    struct bytes large = random_bytes(1, 2 * MIB);
    expect(publish(player.game, "linked", "{'files': [{'path': 'w', 'part': 'p', 'shared': true}]}",
                   PARTS({"p", large})),
           201);
    expect(post(player, "a", "{'template': 'linked'}"), 201);
    expect_body(load(player, "a"), 200, large);
    ck_assert_int_lt(stored_bytes(player), 2000);

    expect(call(admin(shared_server()),
                textf("PUT /v1/admin/games/%s/templates/copied", player.game), .body = large),
           201);
    expect_json(post(player, "b", "{'template': 'copied'}"), 201, "{'template': null}");
    expect(call(player, "DELETE /v1/slots/a?base=1&purge=true"), 204);
    expect(manage(player.game, "DELETE", "/templates/copied?base=1&purge=true", NULL), 204);
    expect(manage(player.game, "DELETE", "/templates/linked?base=1&purge=true", NULL), 204);
    expect_body(load(player, "b"), 200, large);
    expect_problem(post(player, "c", "{'template': 'copied'}"), 404, "template_not_found");
}

TEST(a_template_is_listed_and_keeps_its_own_history)
{
    struct caller player = islander();
    expect(publish_island(player.game, "a bad map", "hero 1"), 201);
    const char *listing = "{'templates': [{'slot': 'island', 'version': 2, 'files': [{}, {}]}]}";
    expect_json(call(player, "GET /v1/templates"), 200, listing);
    expect_json(manage(player.game, "GET", "/templates", NULL), 200, listing);
    ck_assert_str_eq(fields(manage(player.game, "GET", "/templates/island/versions", NULL),
                            "versions", "version"),
                     "2,1");
    expect_json(manage(player.game, "GET", "/templates/island/versions/1", NULL), 200,
                "{'label': 'Island'}");
    expect_text(manage(player.game, "GET", "/templates/island/versions/1/files/map", NULL),
                "map 1");

    expect(publish(player.game, "island", "{'from': {'version': 1}}", NULL), 428);
    expect(publish(player.game, "island", "{'base': 2, 'from': {'version': 1}}", NULL), 201);
    expect_text(load_file(player, "a", "head", "map"), "map 1");
    expect_problem(publish("no-such-game", "island", "{'from': {'version': 1}}", NULL), 404,
                   "game_not_found");
}

TEST(an_edit_of_a_shared_file_may_be_a_delta_on_it)
{
    struct caller player = islander();
    struct bytes shared = random_text(1, 20 * KIB);
    struct bytes edited = random_edit(2, shared, 3);
    expect(publish_island(player.game, shared.data, "hero 1"), 201);
    expect(call(player, "PUT /v1/slots/a?base=1&format=2", .body = delta_between(shared, edited),
                .headers = {"Content-Encoding: dcz"}),
           200);
    expect(publish_island(player.game, "map 3", "hero 1"), 201);
    expect_body(load(player, "a"), 200, edited);
}

struct link_race {
    struct caller player;
    struct reply replies[2];
};

static void link_or_withdraw(size_t index, void *context)
{
    struct link_race *both = context;
    both->replies[index] =
        index ? manage(both->player.game, "DELETE", "/templates/island?base=head", NULL)
              : post(both->player, "a", "{'template': 'island'}");
}

TEST(a_new_link_and_a_withdrawal_never_both_succeed)
{
    const char *game = new_game("{}");
    for (int round = 0; round < 15; round++) {
        struct link_race both = {.player = new_guest_of(shared_server(), game)};
        expect(publish_island(game, unique_name(), "hero"), 201);
        race(2, link_or_withdraw, &both);
        bool linked = both.replies[0].status == 201;
        expect(both.replies[0], linked ? 201 : 404);
        expect(both.replies[1], linked ? 409 : 204);
        expect(call(both.player, "DELETE /v1/me"), 204);
    }
}
