/* The examples, played as a player would. */
#include "tests/client/steps.h"
#include "tests/games/terminal.h"

#include <saveslot_sync.h>
#include <signal.h>
#include <stdlib.h>

#define ENTER "\r"
#define DOWN "\033[B"

/* Ways through the levels. */
#define MEADOW_HALFWAY "dddddd"
#define MEADOW_ONWARD "ddddddddddddd"
#define MEADOW_INTO_THORNS "ddsdsw"
#define CAVE_SECRET_EXIT "dddddddsssssdddd"
#define GROTTO "dddddddddddddddddd"
#define KEEP "dddddsssddddwdddsdddddwsawaa"

TEST(hello_counts_its_launches_online_or_not)
{
    struct server *server = server_start_node();
    const char *folder = temp_folder(), *said = "";
    for (int launch = 1; launch <= 3; launch++) {
        struct outcome outcome =
            run_command(.argv = {built("examples/hello"), server->url}, .folder = folder);
        said = textf("%s%s", said, expect_exit(outcome, 0).out.data);
        if (launch < 3)
            (launch == 1 ? server_stop : server_restart)(server);
    }
    ck_assert_str_eq(said, "Launch 1 is on the server.\n"
                           "Launch 2 is saved here.\n"
                           "Launch 3 is on the server.\n");
}

TEST(hello_starts_no_new_game_over_a_save_that_it_cannot_load)
{
    const char *folder = temp_folder();
    saveslot_sync *sync;
    saveslot_sync_options later_build = {.folder = textf("%s/saves", folder), .format = 1};
    ck_assert_int_eq(saveslot_sync_open(&later_build, &sync), SAVESLOT_OK);
    ck_assert_int_eq(saveslot_sync_save(sync, "quick", "7", 1), SAVESLOT_OK);
    saveslot_sync_close(sync);
    struct outcome outcome = run_command(.argv = {built("examples/hello")}, .folder = folder);
    ck_assert_ptr_nonnull(strstr(expect_exit(outcome, 1).out.data, "format"));
}

static struct terminal *launch(const char *folder, const char *url)
{
    cli(new_device(), 0, "admin", "game", "apply", "--game", "burrow", "--server",
        shared_server()->url, keep(realpath("client-c/examples/burrow/game.json", NULL)));
    struct terminal *game = terminal_start(.argv = {built("examples/burrow"), folder,
                                                    url ? url : shared_server()->url});
    see(game, "Your saves");
    return game;
}

static const char *after(struct terminal *game, const char *keys, const char *text)
{
    press(game, keys);
    return see(game, text);
}

static void quit(struct terminal *game, const char *farewell)
{
    after(game, "\003", farewell);
    ck_assert_int_eq(terminal_wait(game), 0);
}

static const char *text_after(const char *screen, const char *label, int size)
{
    const char *start = strstr(screen, label) + strlen(label);
    return textf("%.*s", size, start + strspn(start, " "));
}

TEST(burrow_is_won_by_the_secret_exit_and_the_server_has_it_all)
{
    const char *folder = temp_folder();
    struct terminal *game = launch(folder, NULL);
    after(game, ENTER, "× Cave");
    ck_assert(!strstr(after(game, ENTER MEADOW_HALFWAY MEADOW_ONWARD, "○ Cave"), "Grotto"));
    after(game, ENTER CAVE_SECRET_EXIT, "Achievement: Off the map");
    see(game, "Achievement: Ratcatcher");
    quit(game, "Everything is on the server");

    game = launch(folder, NULL);
    assert_has(after(game, ENTER, "○ Grotto"), "× Keep");
    after(game, DOWN ENTER GROTTO, "○ Keep");
    after(game, DOWN DOWN ENTER KEEP, "The crown is yours");
    after(game, ENTER "qs", "★ Crowned");
    const char *player = text_after(see(game, "q back"), "for support:", 36);
    assert_has(see(game, "In all"), "In all        7      2       0");
    quit(game, "Everything is on the server");

    struct caller support = admin(shared_server());
    support.header = textf("Save-Player: %s", player);
    expect_json(call(support, "GET /v1/stats"), 200,
                "{'stats': {'kills': {'total': 7}, 'fewest_steps': {'scopes': {'Meadow': 19}}}}");
    expect_json(call(support, "GET /v1/slots"), 200,
                "{'slots': [{'label': 'Map, 3 of 4 cleared, 2 gold', 'progress': 3}]}");
}

TEST(burrow_autosaves_and_asks_before_it_overwrites_or_deletes)
{
    const char *folder = temp_folder();
    struct terminal *game = launch(folder, NULL);
    after(game, DOWN ENTER ENTER MEADOW_HALFWAY "q", "Meadow, 0 of 4 cleared, 1 gold");
    kill(game->pid, SIGKILL);
    terminal_wait(game);

    game = launch(folder, NULL);
    after(game, DOWN "n", "Overwrite your save?");
    after(game, "n" ENTER MEADOW_ONWARD "q", "Map, 1 of 4 cleared, 1 gold");
    after(game, "nyq", "Map, 0 of 4 cleared, 0 gold");
    after(game, "d", "Delete your save?");
    after(game, "y", "Slot 2    Empty");
    quit(game, "Everything is on the server");
}

TEST(burrow_ends_a_run_of_permadeath_and_keeps_the_stats)
{
    struct terminal *game = launch(temp_folder(), NULL);
    after(game, "n" ENTER MEADOW_INTO_THORNS, "You fainted");
    after(game, ENTER "q" DOWN "p" ENTER MEADOW_INTO_THORNS, "You died");
    assert_has(after(game, ENTER, "Slot 2    Empty"), "Slot 1    Map");
    after(game, "s", "In all        0      0       2");
    quit(game, "Everything is on the server");
}

TEST(burrow_plays_offline_and_lets_the_player_settle_a_conflict)
{
    struct server *train = server_start_node();
    const char *pc_folder = textf("%s/pc", temp_folder()), *deck_folder = temp_folder();
    struct terminal *pc = launch(pc_folder, NULL), *deck = launch(deck_folder, train->url);
    after(pc, "nq", "Map, 0 of 4");
    see(pc, "All saved on the server");
    const char *code = text_after(after(pc, "l", "Or enter"), "enter this code:", 9);
    after(deck, textf("l%s" ENTER, code), "played on pc");

    server_stop(train);
    after(deck, ENTER ENTER MEADOW_HALFWAY, "Saved here only");
    quit(deck, "Saved on this device");
    after(pc, ENTER ENTER ENTER MEADOW_HALFWAY MEADOW_ONWARD, "○ Cave");
    quit(pc, "Everything is on the server");

    server_restart(train);
    deck = launch(deck_folder, train->url);
    see(deck, "conflict");
    const char *chooser = after(deck, ENTER, "Enter keep this one");
    assert_has(chooser, "Yours     Meadow, 0 of 4 cleared, 1 gold");
    assert_has(chooser, "Other     Map, 1 of 4 cleared, 1 gold");
    after(deck, DOWN ENTER, "✓ Meadow");
    ck_assert(!strstr(after(deck, "q", "q quit"), "  conflict"));
    after(deck, "s", "In all        3      2       0");
    quit(deck, "Everything is on the server");
}
