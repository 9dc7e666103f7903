/* What the console reads: search, each day's figures and the audit log's words. */
#include "tests/api/steps.h"
#include "tests/support/clock.h"

static const char *found_by(const char *game, const char *text)
{
    return fields(manage(game, "GET", textf("/players?q=%s", escaped(text)), NULL), "players",
                  "id");
}

static void change(struct caller player, const char *json)
{
    expect(manage(player.game, "PATCH", textf("/players/%s", player.id), json), 200);
}

TEST(a_player_is_found_by_any_word_without_case_or_accents)
{
    struct caller player = guest_under("{}");
    change(player, "{'display_name': '\u00c9mile of the North', 'external_id': 'Ann.Smith@x:765'}");
    const char *queries[] = {"North",     "emile",  "\u00c9MI",
                             "the nor",   "smith",  "765",
                             "ann smith", "north!", textf("Player %.8s", player.id)};
    for (size_t i = 0; i < COUNT(queries); i++)
        ck_assert_str_eq(found_by(player.game, queries[i]), player.id);
    ck_assert_str_eq(found_by(player.game, "orth"), "");

    change(player, "{'external_id': '\u00d8ystein \u0418\u0432\u0430\u043d Strau\u00df'}");
    const char *words[] = {"oystein", "\u00d8ystein", "\u0438\u0432\u0430\u043d", "strauss"};
    for (size_t i = 0; i < COUNT(words); i++)
        ck_assert_str_eq(found_by(player.game, words[i]), player.id);

    change(player, "{'display_name': 'na na nap'}");
    ck_assert_str_eq(found_by(player.game, "North"), "");
    ck_assert_str_eq(found_by(player.game, "na"), player.id);
}

TEST(players_from_before_an_upgrade_become_searchable)
{
    struct server *server = server_start(.database = database_create());
    struct caller player = new_guest_of(server, "default");
    expect(call(player, "PATCH /v1/me", .json = "{'display_name': 'Old Timer'}"), 200);
    sql(server, "DELETE FROM search_phrases; "
                "INSERT INTO search_backlog VALUES ('default') ON CONFLICT DO NOTHING");
    server_maintain(server);
    struct reply found = call(admin(server), "GET /v1/admin/games/default/players?q=timer");
    ck_assert_str_eq(fields(found, "players", "id"), player.id);
}

static void save_times(struct caller player, int count)
{
    for (int i = 0; i < count; i++)
        expect(put(player, unique_name(), "save"), 201);
}

static struct reply overview_of(struct server *server)
{
    return expect(call(admin(server), "GET /v1/admin/games/default/overview"), 200);
}

TEST(saves_stay_on_their_day_across_midnight_and_erasures)
{
    struct server *server = server_start(.database = database_create_with_clock());
    sql(server, "SELECT test_clock.set(now()::date + interval '12 hours')");
    struct caller stays = new_guest_of(server, "default");
    struct caller leaves = new_guest_of(server, "default");
    server_maintain(server);
    save_times(stays, 2);
    save_times(leaves, 3);

    /* No survey has seen those saves, as when the server stops soon after them. */
    clock_advance(server->database, 2 * DAY);
    save_times(stays, 1);
    save_times(new_guest_of(server, "default"), 1);
    const char *days = "{'days': [{'new_saves': 5, 'players': 2}, {'new_saves': 2, 'players': 3}]}";
    server_maintain(server);
    expect_json(overview_of(server), 200, days);

    save_times(leaves, 1);
    expect(call(leaves, "DELETE /v1/me"), 204);
    expect_json(overview_of(server), 200,
                "{'days': [{'new_saves': 5, 'players': 2}, {'new_saves': 3, 'players': 2}]}");
}

TEST(the_figures_do_not_fall_when_a_game_outgrows_being_counted_on_request)
{
    struct server *server = server_start(.database = database_create());
    server_maintain(server);
    save_times(new_guest_of(server, "default"), 2);
    sql(server, "WITH added AS (INSERT INTO vaults (id, game) SELECT gen_random_uuid(), 'default' "
                "FROM generate_series(1, 2000) RETURNING id, game) "
                "INSERT INTO players (id, game) SELECT * FROM added; "
                "INSERT INTO tallies VALUES ('default', '', -1, 2000); "
                "UPDATE surveys SET as_of = as_of - interval '1 minute'");
    const char *figures = "{'players': 2001, 'slots': 2, 'saves': 2}";
    expect_json(overview_of(server), 200, figures);
    server_maintain(server);
    expect_json(overview_of(server), 200, figures);
    ck_assert_str_eq(sql(server, "SELECT sum(count) FROM daily_saves"), "2");
}

TEST(the_audit_log_says_what_was_done_even_after_an_erasure)
{
    struct caller player = guest_under("{}");
    struct caller support = as_operator(player);
    expect(put(player, "a", "first"), 201);
    expect(put(player, "a?base=1", "second"), 200);
    change(player, "{'banned': true}");
    change(player, "{'banned': false}");
    expect(call(support, "PATCH /v1/slots/a/versions/1", .json = "{'pinned': true}"), 200);
    expect(call(support, "POST /v1/slots/a/versions",
                .json = "{'base': '2', 'from': {'version': '1'}}"),
           201);
    expect(call(support, "DELETE /v1/slots/a?base=3&purge=true"), 204);
    expect(call(support, "DELETE /v1/me"), 204);
    expect_json(manage(player.game, "GET", "/audit?limit=6", NULL), 200,
                "{'entries': [{'summary': 'Erased a player'}, {'summary': 'Purged all versions'}, "
                "{'summary': 'Restored a version', 'detail': null}, "
                "{'summary': 'Pinned a version'}, {'summary': 'Lifted a ban'}, "
                "{'summary': 'Banned a player'}]}");
}
