/* The operator's commands. */
#include "tests/client/steps.h"

#include <stdlib.h>

static const char game_document[] =
    "{'stats': {'kills': {'increment_only': true}},"
    " 'achievements': {'secret': {'name': 'Secret'},"
    "                  'slayer': {'name': 'Slayer', 'when': [{'stat': 'kills', 'at_least': 10}]}},"
    " 'leaderboards': {'slayers': {'stat': 'kills'}}}";

/* The operator works at the player's own device, which supplies the server and the game. */
static struct device device_of_ann(void)
{
    struct device device = guest_device(NULL, new_game(game_document));
    cli_with_input(device, "open sesame", 0, "register", "Ann");
    return device;
}

static const char *id_at(struct device device)
{
    return json_text(cli(device, 0, "whoami", "--json"), "id");
}

TEST(an_operator_finds_a_player_and_brings_a_save_back)
{
    struct device ann = device_of_ann(), desk = new_device();
    const char *game = json_text(cli(ann, 0, "whoami", "--json"), "game");
    cli_with_input(ann, "good", 0, "put", "a", "-");
    cli_with_input(ann, "bad", 0, "put", "a", "-");
    setenv("SAVESLOT_SERVER", shared_server()->url, 1);
    setenv("SAVESLOT_GAME", game, 1);

    assert_has(cli(desk, 0, "admin", "player", "ls", "an"), id_at(ann));
    assert_has(cli(desk, 1, "history", "a", "--as", "an"), "no player");
    assert_has(cli(desk, 0, "history", "a", "--as", " ann "), "head");
    cli(desk, 0, "restore", "a", "1", "--as", id_at(ann));
    ck_assert_str_eq(cli(ann, 0, "get", "a"), "good");
    assert_has(cli(desk, 0, "admin", "audit", "ann"), "/v1/slots/a/versions");
    assert_has(cli(desk, 0, "admin", "audit", "--all-games"), game);
    assert_has(cli(desk, 0, "admin", "overview"), "PLAYERS             1");
    assert_has(cli(desk, 0, "admin", "game", "ls", "--limit", "5000"), game);

    const char *code =
        json_text(cli(desk, 0, "admin", "player", "pair", "ann", "--json"), "pairing_code");
    cli(desk, 0, "login", "--code", code);
    ck_assert_str_eq(id_at(desk), id_at(ann));
}

TEST(an_operator_renames_and_hides_a_player_and_friends_rank_alone)
{
    struct device ann = device_of_ann();
    struct device bob = guest_device(NULL, json_text(cli(ann, 0, "whoami", "--json"), "game"));
    cli(ann, 0, "progress", "--add", "kills=5");
    cli(ann, 0, "admin", "player", "rename", "ann", "Player One", "--lock");
    assert_has(cli(ann, 1, "name", "Rude"), "locked");
    assert_has(cli(bob, 0, "leaderboard", "slayers", "--friend", "steam:1"), "Nobody");
    assert_has(cli(bob, 0, "leaderboard", "slayers", "--friend", id_at(ann)), "Player One");
    cli(ann, 0, "admin", "player", "hide", "ann");
    assert_has(cli(bob, 0, "leaderboard", "slayers"), "Nobody");
    cli(ann, 0, "admin", "player", "unhide", "ann");
    cli(ann, 0, "admin", "player", "unlock-name", "ann");
    cli(ann, 0, "name", "Polite");
    assert_has(cli(bob, 0, "leaderboard", "slayers"), "Polite");
}

TEST(a_banned_player_exports_and_erases_from_a_new_device)
{
    struct device ann = device_of_ann(), desk = new_device();
    setenv("SAVESLOT_GAME", json_text(cli(ann, 0, "whoami", "--json"), "game"), 1);
    setenv("SAVESLOT_SERVER", shared_server()->url, 1);
    cli(ann, 0, "admin", "player", "ban", "ann");
    cli_with_input(desk, "open sesame", 0, "login", "ann");
    assert_has(cli(desk, 1, "stats"), "banned");
    cli(desk, 0, "export", "all.zip");
    cli(desk, 0, "erase", "--yes");
    assert_has(cli(ann, 1, "admin", "player", "show", "ann"), "no player");
}

TEST(a_game_is_deleted_only_once_its_id_is_given_again)
{
    struct device ann = device_of_ann();
    const char *game = json_text(cli(ann, 0, "whoami", "--json"), "game");
    assert_has(cli(ann, 2, "admin", "game", "delete"), "--confirm");
    assert_has(cli(ann, 1, "admin", "game", "delete", "--confirm", "default"),
               "Nothing was changed");
    cli(ann, 0, "admin", "game", "get");
    cli(ann, 0, "admin", "game", "delete", "--confirm", game);
    assert_has(cli(ann, 1, "admin", "game", "get"), "no game");
}

TEST(an_operator_brings_a_dead_run_back)
{
    struct device device = device_of_ann();
    cli_with_input(device, "floor 9", 0, "put", "a", "-", "--permadeath");
    cli(device, 0, "rm", "a", "--yes");
    assert_has(cli(device, 0, "admin", "player", "revive", "ann", "a"), "The run is back");
    ck_assert_str_eq(cli(device, 0, "get", "a"), "floor 9");
    assert_has(cli(device, 1, "admin", "player", "revive", "ann", "a"), "no such dead run");
}

TEST(a_player_is_banned_linked_and_erased)
{
    struct device device = device_of_ann();
    const char *id = id_at(device);
    assert_has(cli(device, 0, "admin", "player", "ban", "ann"), "BANNED");
    cli(device, 1, "ls");
    cli(device, 0, "admin", "player", "unban", "ann");
    cli(device, 0, "ls");

    cli(device, 0, "admin", "player", "link", "ann", "steam:76 5/#");
    assert_has(cli(device, 0, "admin", "player", "show", "steam:76 5/#"), id);
    assert_has(cli(device, 0, "admin", "player", "session", "steam:76 5/#"), id);
    cli(device, 0, "admin", "player", "unlink", "ann");
    ck_assert(!strstr(cli(device, 0, "admin", "player", "session", "ann"), id));
    assert_has(cli(device, 2, "admin", "player", "erase", "ann", "--yes"), "more than one");
    assert_has(cli(device, 0, "admin", "player", "ls", "--limit", "1"), "--limit");

    assert_has(cli(device, 2, "admin", "player", "erase", id), "Ann");
    cli(device, 1, "admin", "player", "erase", id, "--yes", "--game", "default");
    cli(device, 0, "admin", "player", "erase", id, "--yes");
    cli(device, 5, "ls");
}

TEST(progress_is_set_and_reset)
{
    struct device device = device_of_ann();
    cli(device, 0, "progress", "--add", "kills:elf=12", "--journal", "bestiary:goblin");
    assert_has(cli(device, 0, "admin", "leaderboard", "slayers"), id_at(device));
    assert_has(cli(device, 1, "admin", "achievement", "reset", "ann", "slayer"), "kills");
    cli(device, 0, "admin", "stat", "set", "ann", "kills:elf=-0.1");
    cli(device, 2, "admin", "stat", "set", "ann", "kills=many");
    assert_has(cli(device, 0, "admin", "stats"), "kills  -0.1");
    cli(device, 0, "admin", "achievement", "reset", "ann", "slayer");
    cli(device, 0, "admin", "achievement", "unlock", "ann", "secret");
    const char *achievements = cli(device, 0, "achievements");
    assert_has(achievements, "Slayer  no");
    assert_has(achievements, "Secret  2");

    cli(device, 2, "admin", "journal", "reset", "ann", "..");
    cli(device, 0, "admin", "journal", "reset", "ann", "bestiary");
    cli(device, 0, "admin", "stat", "reset", "ann", "kills");
    assert_has(cli(device, 0, "journals"), "No entries");
    assert_has(cli(device, 0, "stats"), "No stats");
}

static const char *const key_groups[] = {"key", "token"};

TEST_EACH(a_key_works_until_it_is_revoked, key_groups)
{
    struct device device = guest_device(NULL, new_game("{}"));
    const char *name = unique_name();
    const char *made = cli(device, 0, "admin", key_groups[row], "add", name, "--json");
    struct caller holder = {.url = shared_server()->url, .token = json_text(made, "token")};
    expect(call(holder, "GET /v1/admin/games"), 200);
    assert_has(cli(device, 0, "admin", key_groups[row], "ls"), name);
    cli(device, 0, "admin", key_groups[row], "rm", json_text(made, "id"));
    expect(call(holder, "GET /v1/admin/games"), 401);
}

TEST(a_bad_release_is_rolled_back_after_a_dry_run)
{
    struct device device = guest_device(NULL, new_game("{}"));
    cli_with_input(device, "good", 0, "put", "a", "-", "--build", "1.0");
    cli_with_input(device, "broken", 0, "put", "a", "-", "--build", "1.1", "--format", "2");
    cli_with_input(device, "broken", 0, "put", "new", "-", "--build", "1.1");
    cli(device, 2, "admin", "rollback", "plan");
    cli(device, 1, "admin", "rollback", "plan", "--since", "2020-02-30");

    setenv("TZ", "JST-9", 1);
    const char *plan = cli(device, 0, "admin", "rollback", "plan", "--build", "1.1", "--since",
                           "2020-01-01 09:00");
    assert_has(plan, "PLANNED             1");
    assert_has(plan, "cannot be helped");
    assert_has(cli(device, 0, "admin", "rollback", "ls", "--json"), "2020-01-01T00:00:00");
    ck_assert_str_eq(cli(device, 0, "get", "a"), "broken");

    const char *id = textf("%ld", strtol(plan + strlen("ID"), NULL, 10));
    assert_has(cli(device, 0, "admin", "rollback", "cancel", id), "cancelled");
    assert_has(cli(device, 0, "admin", "rollback", "apply", id), "RESTORED            1");
    ck_assert_str_eq(cli(device, 0, "get", "a"), "good");
    assert_has(cli(device, 0, "admin", "rollback", "show", id), "done");
    assert_has(cli(device, 0, "admin", "rollback", "slots", id, "--outcome", "no_earlier_version"),
               " new ");
}

TEST(an_export_is_a_whole_zip_or_nothing)
{
    struct relay *relay = relay_start(shared_server());
    struct device device = guest_device(relay->url, NULL);
    place_bytes(device, "game/map", random_bytes(1, 300 * KIB));
    cli(device, 0, "put", "a", "game");
    place(device, "out/all.zip", "old");
    relay->cut_down_after = 100 * KIB;
    cli(device, 6, "export", "out/all.zip");
    saveslot_client *fooled = open_client(.server = nginx_start("return 200 'PK, cut short';"));
    expect_status(fooled, saveslot_export(fooled, path_in(device, "out/all.zip")),
                  SAVESLOT_BAD_REPLY);
    ck_assert_str_eq(tree(device, "out"), "all.zip=old");

    relay->cut_down_after = 0;
    assert_has(cli(device, 1, "export", "game/map"), "Name a .zip");
    ck_assert(bytes_equal(file_read(path_in(device, "game/map")), random_bytes(1, 300 * KIB)));
    cli(device, 0, "export", "out/all.zip", "--as", id_at(device));
    struct outcome map = run("unzip", "-p", path_in(device, "out/all.zip"), "*map");
    ck_assert(bytes_equal(expect_exit(map, 0).out, random_bytes(1, 300 * KIB)));
}

TEST(a_slip_in_a_file_of_updates_is_named_with_its_line)
{
    struct device ann = device_of_ann();
    place(ann, "updates.json", "{\n  \"unlock\": [\"secret_exit\"],\n}");
    const char *expected = "'updates.json' is not valid JSON at line 3, column 1";
    assert_has(cli(ann, 2, "progress", "updates.json"), expected);
    assert_has(cli(ann, 2, "put", "a", "updates.json", "--updates", "updates.json"), expected);
}
