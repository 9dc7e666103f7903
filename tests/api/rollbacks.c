/* Undoing a bad release. */
#include "tests/api/steps.h"

#include <unistd.h>

static void play_both_builds(struct caller player, const char *slot)
{
    advance(player, slot, "&build=1.0&format=1", "older");
    advance(player, slot, "&build=1.0&format=1", "good");
    advance(player, slot, "&build=1.1&format=2", "broken");
    advance(player, slot, "&build=1.1&format=2", "more broken");
}

static const char *plan(const char *game, const char *selection)
{
    return field(expect(manage(game, "POST", "/rollbacks", selection), 201), "id");
}

/* Takes a step, lets the background work end, and returns the rollback. */
static struct reply after(const char *game, const char *id, const char *step)
{
    if (step)
        expect(manage(game, "POST", textf("/rollbacks/%s/%s", id, step), NULL), 200);
    server_maintain(shared_server());
    return manage(game, "GET", textf("/rollbacks/%s", id), NULL);
}

TEST(a_rollback_restores_across_the_fence_skips_what_moved_on_and_reports_the_rest)
{
    struct caller player = guest_under("{}");
    struct caller of_another_game = new_guest();
    play_both_builds(player, "hit");
    play_both_builds(player, "moves");
    play_both_builds(of_another_game, "hit");
    advance(player, "born-broken", "&build=1.1", "broken");
    advance(player, "untouched", "&build=1.0", "good");

    const char *id = plan(player.game, "{'build': '1.1'}");
    expect_json(after(player.game, id, NULL), 200,
                "{'state': 'planned', 'slots': {'planned': 2, 'no_earlier_version': 1}}");
    expect_text(load(player, "hit"), "more broken");

    advance(player, "moves", "&build=1.2&format=2", "fixed");
    expect_json(after(player.game, id, "apply"), 200,
                "{'state': 'done', 'slots': {'planned': 0, 'restored': 1, 'moved_on': 1}}");
    expect_json(describe(player, "hit", "head"), 200, "{'version': 5, 'format': 1}");
    expect_text(load(player, "hit"), "good");
    expect_text(load_file(player, "hit", "4", "save"), "more broken");
    expect_text(load(player, "moves"), "fixed");
    expect_text(load(of_another_game, "hit"), "more broken");
    expect_json(manage(player.game, "GET",
                       textf("/rollbacks/%s/slots?outcome=no_earlier_version", id), NULL),
                200, "{'slots': [{'slot': 'born-broken', 'good_rev': null}]}");
    expect_problem(manage(player.game, "POST", textf("/rollbacks/%s/apply", id), NULL), 409,
                   "rollback_state");
    expect_problem(manage("default", "GET", textf("/rollbacks/%s", id), NULL), 404,
                   "rollback_not_found");
}

TEST(a_rollback_of_a_time_range_can_be_cancelled_and_resumed)
{
    struct caller player = guest_under("{}");
    play_both_builds(player, "a");
    sql_about(player, "UPDATE versions SET saved_at = timestamptz '2020-01-01Z' + version * "
                      "interval '1 day' WHERE owner_id = $player");
    expect(manage(player.game, "POST", "/rollbacks", "{}"), 400);
    const char *too_early =
        plan(player.game, "{'since': '2020-01-03T12:00:00Z', 'until': '2020-01-04T12:00:00Z'}");
    expect_json(after(player.game, too_early, NULL), 200, "{'slots': {'planned': 0}}");

    const char *id = plan(player.game, "{'since': '2020-01-03T12:00:00Z'}");
    expect_json(after(player.game, id, NULL), 200, "{'slots': {'planned': 1}}");
    expect_json(after(player.game, id, "cancel"), 200, "{'state': 'cancelled'}");
    expect_text(load(player, "a"), "more broken");
    expect_json(after(player.game, id, "apply"), 200, "{'state': 'done'}");
    expect_text(load(player, "a"), "good");
    expect_json(manage(player.game, "GET", "/rollbacks", NULL), 200, "{'rollbacks': [{}, {}]}");
}

TEST(a_large_rollback_goes_on_in_the_background_across_a_restart)
{
    use_own_database();
    /* More players than one step of the plan takes. One in five has met the bad build. */
    struct caller player;
    for (int i = 1; i <= 210; i++) {
        player = new_guest();
        if (i % 5)
            continue;
        expect(put(player, "a?build=1.0", "good"), 201);
        expect(put(player, "a?build=1.1&base=1", "broken"), 200);
    }
    const char *path = textf("/rollbacks/%s", plan("default", "{'build': '1.1'}"));
    eventually(strcmp(field(manage("default", "GET", path, NULL), "state"), "planned") == 0);

    /* However fast the machine, the work must outlast the call. */
    sql(shared_server(), "CREATE FUNCTION public.dawdle() RETURNS trigger LANGUAGE plpgsql AS"
                         " 'BEGIN PERFORM pg_sleep(0.05); RETURN NULL; END';"
                         "CREATE TRIGGER dawdle AFTER UPDATE ON rollback_slots"
                         " FOR EACH ROW EXECUTE FUNCTION public.dawdle()");
    expect_json(manage("default", "POST", textf("%s/apply", path), NULL), 200,
                "{'state': 'applying'}");
    server_kill(shared_server());
    ck_assert_str_eq(sql(shared_server(), "DROP TRIGGER dawdle ON rollback_slots;"
                                          "SELECT DISTINCT outcome FROM rollback_slots ORDER BY 1"),
                     "planned\nrestored");

    server_restart(shared_server());
    eventually(strcmp(sql(shared_server(), "SELECT state FROM rollbacks"), "done") == 0);
    expect_json(manage("default", "GET", path, NULL), 200,
                "{'players_seen': 210, 'slots': {'planned': 0, 'restored': 42, 'moved_on': 0}}");
    ck_assert_str_eq(sql(shared_server(), "SELECT version, build, count(*) FROM versions"
                                          " GROUP BY 1, 2 ORDER BY 1"),
                     "1|1.0|42\n2|1.1|42\n3|1.0|42");
    expect_text(load(player, "a"), "good");
    audit_storage(shared_server());
}

TEST(a_rollback_follows_the_heads_own_branch)
{
    struct caller player = guest_under("{}");
    expect(put(player, "a?build=1", "start"), 201);
    expect(put(player, "a?build=1&base=1&playtime=1", "short game"), 200);
    expect(put(player, "a?build=1&base=1&playtime=50&on_conflict=keep", "long game"), 202);
    expect(put(player, "a?build=2&base=3&playtime=51&on_conflict=playtime", "broken"), 200);
    expect_json(after(player.game, plan(player.game, "{'build': '2'}"), "apply"), 200,
                "{'slots': {'restored': 1}}");
    expect_text(load(player, "a"), "long game");
}

/* Chooses, by time, all that is written from now on. */
static const char *from_now_on(void)
{
    struct caller witness = new_guest();
    usleep(2000);
    return textf("{'since': '%s'}", field(expect(put(witness, "now", "x"), 201), "saved_at"));
}

TEST(a_planned_version_outlasts_thinning_and_a_second_plan_spares_later_play)
{
    struct caller player = guest_under("{}");
    advance(player, "a", "", "good");
    const char *selection = from_now_on();
    for (int i = 0; i < 11; i++)
        advance(player, "a", "", textf("broken %d", i));
    expect_json(after(player.game, plan(player.game, selection), NULL), 200,
                "{'slots': {'planned': 1}}");
    expect_json(after(player.game, plan(player.game, selection), "apply"), 200,
                "{'slots': {'restored': 1}}");

    advance(player, "a", "", "played on");
    expect_json(after(player.game, plan(player.game, selection), "apply"), 200,
                "{'slots': {'restored': 0, 'moved_on': 1}}");
    expect_text(load(player, "a"), "played on");
}

TEST(a_restore_that_the_bad_build_overwrites_is_planned_again)
{
    struct caller player = guest_under("{}");
    expect(put(player, "a?build=1.0", "good"), 201);
    expect(put(player, "a?build=1.1&base=1", "broken"), 200);
    for (int i = 0; i < 2; i++) {
        expect_json(after(player.game, plan(player.game, "{'build': '1.1'}"), "apply"), 200,
                    "{'slots': {'restored': 1}}");
        expect_text(load(player, "a"), "good");
        expect(put(player, "a?build=1.1&base=2&on_conflict=overwrite", "still broken"), 200);
    }
}

TEST(a_rollback_never_replaces_a_permadeath_run_by_an_ordinary_game)
{
    struct caller player = guest_under("{}");
    expect(put(player, "a", "ordinary"), 201);
    const char *selection = from_now_on();
    expect(call(player, "DELETE /v1/slots/a?base=1"), 204);
    expect(put(player, "a?permadeath=true", "run"), 201);
    expect_json(after(player.game, plan(player.game, selection), "apply"), 200,
                "{'slots': {'restored': 0, 'no_earlier_version': 1}}");
    expect_text(load(player, "a"), "run");
}

TEST(a_rollback_goes_back_within_the_game_that_the_player_chose)
{
    struct caller player = guest_under("{}");
    expect(put(player, "a?build=1.0", "rejected"), 201);
    expect(put(player, "a?build=1.0&on_conflict=keep", "chosen"), 202);
    expect(put(player, "a?build=1.1&base=2", "chosen, and broken"), 202);
    expect(post(player, "a", "{'base': 1, 'from': {'version': 3}, 'resolves': [3]}"), 201);
    after(player.game, plan(player.game, "{'build': '1.1'}"), "apply");
    expect_text(load(player, "a"), "chosen");
}
