/* A file that has vanished, or looks wrecked, is not the player's decision. */
#include "tests/folders/steps.h"

static const struct {
    const char *script, *words;
    bool crashes;
} accidents[] = {
    {": > world", "'world' has been emptied", false},
    {"head -c 8893 /dev/zero > world", "'world' now holds only zeros", false},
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
