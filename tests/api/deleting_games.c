/* An operator deletes a whole game. */
#include "tests/api/steps.h"

static struct reply delete_game(const char *game, const char *confirmation)
{
    return manage(game, "DELETE", textf("?confirm=%s", confirmation), NULL);
}

static const char *count_all_rows(void)
{
    return sql(shared_server(), "SELECT string_agg(tablename || (xpath('//n/text()', query_to_xml("
                                "  format('SELECT count(*) AS n FROM saveslot.%I', tablename), "
                                "false, true, '')))[1], ' ' ORDER BY tablename)"
                                " FROM pg_tables WHERE schemaname = 'saveslot' AND tablename NOT "
                                "IN ('audit_entries', 'tallies', 'surveys', 'daily_saves')");
}

TEST(a_deleted_game_leaves_no_row_and_touches_no_other)
{
    use_own_database();
    struct caller bystander = new_adventurer();
    expect(put(bystander, "a", "kept"), 201);
    const char *before = count_all_rows();

    struct caller player = new_adventurer();
    const char *game = player.game;
    expect(manage(game, "PUT", "/templates/start", "template"), 201);
    expect(post(player, "linked", "{'template': 'start'}"), 201);
    expect(put_bytes(player, "large", random_bytes(1, 33 << 20)), 201);
    expect(put(player, "later", "save"), 201);
    expect(report(player, "{'unlock': ['secret_exit'], 'journal': [{'name': 'a', 'entry': 'b'}]}"),
           200);
    for (int i = 0; i < 40; i++)
        slay(new_guest_of(shared_server(), game), "elf", 1);
    expect(manage(game, "POST", "/rollbacks", "{'build': 'bad'}"), 201);
    struct caller key = {shared_server()->url,
                         .token =
                             field(manage(game, "POST", "/keys", "{'name': 'shop'}"), "token")};

    expect(call(key, textf("DELETE /v1/admin/games/%s?confirm=%s", game, game)), 403);
    expect_problem(delete_game(game, bystander.game), 400, "invalid_field");
    expect_json(delete_game(game, game), 202, "{'players': 41}");
    server_maintain(shared_server());
    eventually(delete_game(game, game).status == 404);
    ck_assert_str_eq(count_all_rows(), before);
    ck_assert_int_eq(
        sql_number(shared_server(), textf("SELECT count(*) FROM tallies WHERE game = '%s'", game)),
        0);
    expect_text(load(bystander, "a"), "kept");
    audit_storage(shared_server());
    expect(manage(game, "PUT", "", "{}"), 201);
}

TEST(a_game_that_is_being_deleted_is_closed)
{
    struct caller player = guest_under("{}");
    struct pg_conn *held = sql_hold(
        shared_server(),
        textf("UPDATE games SET deleting_since = 'infinity' WHERE id = '%s'; COMMIT; BEGIN;"
              "SELECT FROM games WHERE id = '%s' FOR SHARE",
              player.game, player.game));
    expect_problem(sign_in(shared_server(),
                           textf("{'game': '%s', 'device_key': '%s'}", player.game, unique_name())),
                   404, "game_not_found");
    expect_problem(manage(player.game, "PUT", "", "{}"), 409, "game_deleting");
    sql_release(held);
}

TEST(a_deleted_games_tokens_stop_working_before_its_players_are_erased)
{
    struct server *server = server_start(.database = database_create(), .flags = {"--jobs", "off"});
    struct caller player = new_guest_of(server, "default");
    expect(put(player, "a", "save"), 201);
    sql(server, WITH_FUNCTIONS "UPDATE games SET deleting_since = 'infinity';"
                               "SELECT deletion_step(NULL)");
    ck_assert_int_eq(sql_number(server, "SELECT count(*) FROM tokens"), 1);
    expect_problem(load(player, "a"), 401, "unauthorized");
    expect_problem(put(player, "b", "save"), 401, "unauthorized");
}
