/* Progress, through the library and the tool. */
#include "tests/client/steps.h"

static const char dungeon[] =
    "{'settings': {'music': true},"
    " 'stats': {'kills': {'max_change': 500}},"
    " 'achievements': {"
    "   'slayer': {'name': 'Slayer', 'when': [{'stat': 'kills', 'at_least': 10}]},"
    "   'secret': {'name': 'Off the map', 'hidden': true}},"
    " 'leaderboards': {'slayers': {'stat': 'kills', 'order': 'desc'}}}";

static saveslot_client *player_of(const char *game)
{
    return open_client(.token = new_guest_of(shared_server(), game).token);
}

static const saveslot_applied *add_kills(saveslot_client *client, int64_t kills, const char *key)
{
    saveslot_stat_update stat = {"kills", "wizard", SAVESLOT_ADD,
                                 saveslot_number_from_integer(kills)};
    saveslot_updates updates = {.stats = &stat, .stat_count = 1};
    saveslot_applied *applied;
    expect_ok(client, saveslot_update_progress(client, &updates, key, &applied));
    return keep(applied);
}

TEST(stats_count_once_and_unlock_achievements)
{
    saveslot_client *client = player_of(new_game(dungeon));
    ck_assert_uint_eq(add_kills(client, 6, "k")->unlocked_count, 0);
    ck_assert_str_eq(add_kills(client, 6, "k")->stats[0].value.text, "6");

    saveslot_achievements *list;
    expect_ok(client, saveslot_get_achievements(client, &list));
    ck_assert_uint_eq(list->count, 2);
    const saveslot_achievement *slayer = &list->items[list->items[0].hidden];
    ck_assert_str_eq(textf("%s %s/%s", slayer->name, slayer->progress.text, slayer->target.text),
                     "Slayer 6/10");
    ck_assert_ptr_null(slayer->unlocked_at);
    ck_assert_str_eq(add_kills(client, 6, NULL)->unlocked[0], "slayer");

    saveslot_stats *stats;
    expect_ok(client, saveslot_get_stats(client, &stats));
    ck_assert(stats->count == 2 && !stats->items[0].scope);
    ck_assert_str_eq(stats->items[0].value.text, "12");
    ck_assert_str_eq(stats->items[1].scope, "wizard");
    saveslot_free(stats);
    saveslot_free(list);
}

TEST(a_save_and_its_updates_commit_together_or_not_at_all)
{
    saveslot_client *client = player_of(new_game(dungeon));
    saveslot_stat_update stats[] = {{"seed", NULL, SAVESLOT_SET, {"9223372036854775807"}},
                                    {"kills", NULL, SAVESLOT_ADD, {"501"}}};
    saveslot_updates updates = {.stats = stats,
                                .stat_count = 2,
                                .unlocks = (const char *[]){"secret"},
                                .unlock_count = 1,
                                .entries = &(saveslot_journal_entry){"bestiary", "goblin", "new"},
                                .entry_count = 1};
    saveslot_write write = {
        .files = &(saveslot_upload){.content.data = ""}, .file_count = 1, .updates = &updates};
    saveslot_status status = saveslot_write_version(client, "a", &write, NULL);
    assert_has(expect_status(client, status, SAVESLOT_REFUSED)->pointer, "/stats/1");
    expect_status(client, saveslot_load(client, "a", NULL), SAVESLOT_NO_SAVE);

    updates.stat_count = 1;
    const saveslot_applied *applied = write_with(client, "a", write)->applied;
    ck_assert(saveslot_number_to_integer(applied->stats[0].value) == INT64_MAX);
    ck_assert_str_eq(applied->unlocked[0], "secret");
    ck_assert_str_eq(applied->discovered[0].entry, "goblin");
    saveslot_journals *journals;
    expect_ok(client, saveslot_get_journals(client, &journals));
    ck_assert_uint_eq(journals->count, 1);
    ck_assert_str_eq(journals->items[0].state, "new");
    saveslot_free(journals);
}

TEST(settings_merge_over_the_defaults_and_change_the_progress_tag)
{
    saveslot_client *client = player_of(new_game(dungeon));
    saveslot_versions *slots;
    expect_ok(client, saveslot_list_slots(client, false, NULL, &slots));
    const char *tag = textf("%s", saveslot_progress_tag(client));
    expect_ok(client, saveslot_patch_settings(client, "{\"volume\": 0.1}", NULL, NULL));
    saveslot_list_slots(client, false, slots->etag, NULL);
    ck_assert_str_ne(saveslot_progress_tag(client), tag);

    saveslot_settings *settings;
    expect_ok(client, saveslot_get_settings(client, &settings));
    ck_assert_uint_eq(settings->count, 2);
    assert_has(settings->object, "\"music\":true");
    assert_has(settings->object, "\"volume\":0.1");
    saveslot_free(settings);
    saveslot_free(slots);
}

TEST(a_leaderboard_shows_the_top_and_me)
{
    const char *game = new_game(dungeon);
    saveslot_client *best = player_of(game), *client = player_of(game);
    expect_ok(best, saveslot_set_display_name(best, "勇者", NULL));
    add_kills(best, 9, NULL);
    add_kills(client, 4, NULL);
    saveslot_leaderboard *board;
    saveslot_leaderboard_query query = {.limit = 1};
    expect_ok(client, saveslot_get_leaderboard(client, "slayers", &query, &board));
    ck_assert(board->count == 1 && board->items[0].rank == 1 && board->me->rank == 2);
    ck_assert_str_eq(board->items[0].display_name, "勇者");
    ck_assert_str_eq(board->me->value.text, "4");
    saveslot_friends friends = {.player_ids = &board->items[0].player_id, .player_count = 1};
    saveslot_leaderboard *among;
    expect_ok(client, saveslot_get_friends_leaderboard(client, "slayers", &friends, NULL, &among));
    ck_assert(among->count == 2 && among->me->rank == 2);
    saveslot_free(among);
    expect_ok(client, saveslot_get_friends_leaderboard(client, "slayers", NULL, NULL, &among));
    ck_assert(among->count == 1 && among->me->rank == 1);
    saveslot_free(among);
    saveslot_free(board);
}

TEST(the_tool_applies_a_game_and_plays_it)
{
    struct device device = new_device();
    const char *game = unique_name(), *server = textf("--server=%s", shared_server()->url);
    place(device, "game.json", textf("\xef\xbb\xbf%s\r\n", text_replace(dungeon, "'", "\"")));
    place(device, "typo.json", "{\"stat\": {}}");
    assert_has(cli(device, 0, "admin", "game", "apply", "game.json", "--game", game, server),
               "Created");
    cli(device, 0, "login", "--game", game, server);
    assert_has(cli(device, 1, "admin", "game", "apply", "typo.json"), "/stat");
    assert_has(cli(device, 0, "admin", "game", "get"), "Off the map");
    assert_has(cli(device, 0, "admin", "call", "get", textf("/v1/admin/games/%s", game)), "Slayer");

    assert_has(cli(device, 0, "progress", "--add", "kills:elf=7", "--min", "time=-1.5", "--journal",
                   "bestiary:goblin=seen"),
               "kills:elf = 7");
    assert_has(cli(device, 0, "achievements"), "7/10");
    assert_has(cli_with_input(device, "{\"stats\": [{\"name\": \"kills\", \"add\": 3}]}", 0,
                              "progress", "-"),
               "Unlocked slayer");
    assert_has(cli(device, 1, "progress", "--add", "kills=501"), "500");
    assert_has(cli(device, 0, "stats"), "-1.5");
    assert_has(cli(device, 0, "journals"), "goblin  seen");
    cli(device, 0, "settings", "language=fr", "music=false");
    assert_has(cli(device, 0, "settings"), "language  \"fr\"");
    assert_has(cli(device, 0, "settings", "music=null", "--json"), "\"music\":true");
    assert_has(cli(device, 0, "leaderboard", "slayers", "--around-me"), "10     you");
}
