/* A file that has vanished, or looks damaged, is not the player's decision. */
#include "tests/folders/steps.h"

static const struct {
    const char *script, *words;
    bool crashes;
} accidents[] = {
    {": > world", "'world' has been emptied", false},
    {"head -c 8893 /dev/zero > world", "'world' is now blank", false},
    {"head -c 8893 /dev/zero | tr '\\0' '\\377' > world", "'world' is now blank", false},
    {"truncate -s 2000 world", "'world' has shrunk", false},
    {"rm world", "'world' has vanished", false},
    {"truncate -s 8192 world", "'world' has shrunk", true},
    {"mv world world.tmp", "'world' has vanished, and the game may have crashed", true},
};

TEST(an_accident_is_held_back_and_asked_about)
{
    struct device device = guest_device(NULL, NULL);
    change(device, "seq 2000 > world; seq 4000 > hero");
    sync_game(device, 0);
    const char *before = observed(device);
    for (size_t i = 0; i < COUNT(accidents); i++) {
        if (accidents[i].crashes)
            assert_has(run_playing(device, 139, accidents[i].script), "saveslot status");
        else
            change(device, accidents[i].script);
        assert_has(sync_game(device, 4), accidents[i].words);
        assert_has(sync_keeping(device, "server"), "version 1");
        change(device, "rm -f world.tmp");
        ck_assert_str_eq(observed(device), before);
    }
}

TEST(what_a_game_or_the_player_removes_on_purpose_goes)
{
    struct server *server = server_start_node();
    struct pair both = synced_pair(server);
    change(both.pc, "mv map auto1; echo 2 > auto2");
    sync_game(both.pc, 0);
    server_stop(server);
    run_playing(both.pc, 0, "rm auto1");
    const char *status = cli(both.pc, 0, "status");
    assert_has(status, "/game: not sent yet");
    assert_has(status, "Changed since: 'auto1'");
    assert_has(status, "Failed ");
    server_restart(server);
    sync_game(both.pc, 0);
    ck_assert_str_eq(json_text(cli(both.pc, 0, "status", "--json"), "folders.0.state"), "synced");

    change(both.pc, "rm auto2");
    run_playing(both.pc, 4, "true");
    ck_assert_str_eq(json_text(cli(both.pc, 0, "status", "--json"), "folders.0.state"), "conflict");
    sync_keeping(both.pc, "local");
    sync_game(both.deck, 0);
    expect_game(both.deck, "hero=level 40");
}

TEST(only_a_file_of_the_same_type_takes_the_place_of_one_that_vanished)
{
    struct device device = guest_device(NULL, NULL);
    change(device, "echo 1 > hero.sav; echo 1 > zelda.ss1");
    sync_game(device, 0);
    change(device, "rm zelda.ss1; echo 2 > zelda.ss2");
    sync_game(device, 0);
    change(device, "rm hero.sav; echo picture > shot.png");
    assert_has(sync_game(device, 4), "'hero.sav' has vanished");
}

TEST(merge_does_not_confirm_a_folder_that_has_shrunk)
{
    struct device device = guest_device(NULL, NULL);
    change(device, "seq 2000 > world; echo 1 > hero");
    sync_with(device, 0, "--merge");
    assert_has(run_playing(device, 0, "rm world"), "much smaller");
    sync_keeping(device, "server");
    ck_assert_str_eq(paths_on_server(device), "hero world");
    ck_assert(file_exists(path_in(device, "game/world")));
}
