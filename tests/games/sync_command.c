/* `saveslot sync`: whatever happens to a folder or to the server, no save is replaced unasked. */
#include "tests/games/pair.h"
#include "tests/games/terminal.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

TEST(saves_go_both_ways_and_a_sync_with_nothing_to_do_stores_nothing)
{
    struct pair both = synced_pair(shared_server());
    play_to(both.deck, "level 41");
    assert_has(sync_game(both.pc, 0), "Loaded version 2");
    expect_game(both.pc, "hero=level 41 map=explored");
    place(both.pc, "game/hero", "level 41");
    assert_has(sync_game(both.pc, 0), "up to date, at version 2");
    assert_has(cli(both.pc, 0, "sync", "b", "new/folder"), "no save yet");
    assert_has(cli(both.pc, 2, "sync", "a", "/dev/null"), "not a file or a folder");
    assert_has(cli(both.pc, 2, "sync", "a", "game", "--keep", "mine"), "local, server or both");
}

enum blank {
    FRESH_INSTALL,
    ANOTHER_FOLDER,
    NO_BYTES,
    FOLDER_REMOVED,
    FOLDER_EMPTIED_OFFLINE,
    BLANK_COUNT
};
static const char blanks[BLANK_COUNT];

TEST_EACH(a_blank_save_never_replaces_the_long_game, blanks)
{
    struct server *server = row == FOLDER_EMPTIED_OFFLINE ? server_start_node() : shared_server();
    struct pair both = synced_pair(server);
    struct device device = row == FRESH_INSTALL ? paired_device(both.pc) : both.deck;
    if (row == ANOTHER_FOLDER)
        device.folder = temp_folder();
    if (row == FOLDER_REMOVED)
        folder_remove(path_in(device, "game"));
    if (row == FOLDER_EMPTIED_OFFLINE) {
        unlink(path_in(device, "game/hero"));
        unlink(path_in(device, "game/map"));
        server_stop(server);
        sync_game(device, 6);
        server_restart(server);
    }
    place(device, "game/hero", row == NO_BYTES ? "" : "level 01");
    place(device, "game/map", row == NO_BYTES ? "" : "unvisited");
    assert_has(sync_game(device, 4), "--keep");
    ck_assert_str_eq(hero_of(both.pc, "head"), "level 40");
    sync_keeping(device, "server");
    expect_game(device, LONG_GAME);
    play_to(device, "level 41");
}

TEST(a_missing_folder_is_no_request_to_delete)
{
    struct pair both = synced_pair(shared_server());
    folder_remove(path_in(both.deck, "game"));
    assert_has(sync_game(both.deck, 0), "Loaded version 1");
    expect_game(both.deck, LONG_GAME);
    play_to(both.deck, "level 41");
}

TEST(progress_that_was_never_sent_waits_for_a_choice_and_the_loser_is_set_aside)
{
    struct pair both = conflicting_pair();
    assert_has(sync_game(both.deck, 4), "both here and on another device");
    ck_assert_str_eq(json_text(cli(both.deck, 4, "sync", "a", "game", "--json"), "code"),
                     "conflict");
    expect_game(both.deck, "hero=level 42 map=explored");
    sync_keeping(both.deck, " Server");
    expect_game(both.deck, "hero=level 41 map=explored");
    assert_has(set_aside(both.deck), "/hero=level 42");
}

TEST(a_save_that_loses_to_the_local_one_outlives_many_more_saves)
{
    struct pair both = conflicting_pair();
    sync_keeping(both.deck, "local");
    for (int level = 43; level < 56; level++)
        play_to(both.deck, textf("level %d", level));
    server_maintain(shared_server());
    sync_game(both.pc, 0);
    expect_game(both.pc, "hero=level 55 map=explored");
    ck_assert_str_eq(hero_of(both.pc, "2"), "level 41");
    ck_assert(!strstr(cli(both.pc, 0, "ls"), "conflict"));
}

static const char *const sides[] = {"local", "server", NULL};

TEST_EACH(keeping_both_grows_one_branch_until_any_device_chooses, sides)
{
    struct pair both = conflicting_pair();
    sync_keeping(both.deck, "both");
    place(both.deck, "game/hero", "level 43");
    assert_has(sync_keeping(both.deck, "both"), "beside");
    assert_has(cli(both.pc, 0, "ls"), "1 conflict");
    assert_has(sync_game(both.deck, 4), "still open");

    if (sides[row]) {
        sync_keeping(both.deck, sides[row]);
    } else {
        cli(both.pc, 0, "resolve", "a", "4");
        play_to(both.deck, "level 44");
    }
    sync_game(both.pc, 0);
    expect_game(both.pc, textf("hero=level %d map=explored", (int[]){43, 41, 44}[row]));
    expect_game(both.deck, tree(both.pc, "game"));
    ck_assert(!strstr(cli(both.pc, 0, "ls"), "conflict"));
}

TEST(at_a_terminal_the_player_sees_both_saves_and_chooses)
{
    struct pair both = synced_pair(shared_server());
    place(both.deck, "game/hero", "level 41");
    cli(both.deck, 0, "sync", "a", "game", "--label", "Before the boss");
    place(both.pc, "game/hero", "level 42");
    const char *answers[] = {"q\n", "\004", "\003", "what?\n S \n"};
    for (size_t i = 0; i < COUNT(answers); i++) {
        expect_game(both.pc, "hero=level 42 map=explored");
        struct terminal *terminal = terminal_start(.argv = {built("saveslot"), "sync", "a", "game"},
                                                   .env = {textf("SAVESLOT_HOME=%s", both.pc.home)},
                                                   .folder = both.pc.folder);
        assert_has(see(terminal, "Which?"), "on Deck; 2 files, 16 B; \"Before the boss\"");
        press(terminal, answers[i]);
        ck_assert_int_eq(terminal_wait(terminal), ((int[]){4, 4, 130, 0})[i]);
    }
    expect_game(both.pc, "hero=level 41 map=explored");
}

static const char *const deletions[] = {"--yes", "--purge"};

TEST_EACH(a_deleted_save_does_not_come_back, deletions)
{
    struct pair both = synced_pair(shared_server());
    struct device laptop = paired_device(both.pc);
    sync_game(laptop, 0);
    place(laptop, "game/hero", "level 41");

    cli(both.pc, 0, "rm", "a", "--yes", deletions[row]);
    assert_has(sync_game(both.deck, 0), "deleted");
    expect_game(both.deck, "");
    assert_has(set_aside(both.deck), "/hero=level 40");
    assert_has(sync_game(laptop, 4), "deleted elsewhere");
    assert_has(cli(both.pc, 0, "ls"), "No saves");

    folder_remove(path_in(both.pc, "game"));
    play_to(both.pc, "level 01");
    sync_game(both.deck, 0);
    expect_game(both.deck, "hero=level 01");
    sync_game(laptop, 4);
    sync_keeping(laptop, "local");
    sync_game(both.deck, 0);
    expect_game(both.deck, "hero=level 41 map=explored");
}

TEST(a_run_of_permadeath_that_has_ended_stays_ended)
{
    struct device pc = guest_device(NULL, NULL), deck = paired_device(pc);
    place(pc, "game/hero", "alive");
    cli(pc, 0, "sync", "a", "game", "--permadeath");
    sync_game(deck, 0);
    place(deck, "game/hero", "alive, and richer");
    cli(pc, 0, "rm", "a", "--yes");
    sync_keeping(deck, "local");
    expect_game(deck, "");
    assert_has(cli(pc, 0, "ls"), "No saves");
}

TEST(names_keep_their_spelling_and_a_change_of_case_is_a_change)
{
    struct pair both = synced_pair(shared_server());
    place(both.pc, "game/Profiles/Hero.sav", "upper");
    place(both.pc, "game/profiles/hero.sav", "lower");
    ck_assert(rename(path_in(both.pc, "game/map"), path_in(both.pc, "game/Map")) == 0);
    sync_game(both.pc, 0);
    sync_game(both.deck, 0);
    expect_game(both.deck,
                "Map=explored Profiles/Hero.sav=upper hero=level 40 profiles/hero.sav=lower");
}

TEST(a_cut_transfer_leaves_the_last_whole_save_on_both_sides)
{
    struct relay *relay = relay_start(shared_server());
    struct pair both = synced_pair(&(struct server){.url = relay->url});
    place(both.pc, "game/hero", "level 41");
    place_bytes(both.pc, "game/world", random_bytes(1, 12 * MIB));

    for (int download = 0; download < 2; download++) {
        *(download ? &relay->cut_down_after : &relay->cut_up_after) = 256 * KIB;
        relay->cuts = 0;
        struct process sync = cli_start(download ? both.deck : both.pc, "",
                                        (const char *[]){"sync", "a", "game", NULL});
        eventually(relay->cuts > 0);
        process_end(sync, SIGKILL);
        relay->cut_down_after = relay->cut_up_after = 0;
        if (!download)
            assert_has(sync_game(both.deck, 0), "up to date, at version 1");
        ck_assert_str_eq(file_read(path_in(both.deck, "game/hero")).data, "level 40");
        sync_game(download ? both.deck : both.pc, 0);
    }
    expect_exit(run("diff", "-r", path_in(both.pc, "game"), path_in(both.deck, "game")), 0);
}

TEST(files_that_are_no_part_of_the_save_survive_taking_the_servers)
{
    struct device pc = synced_pair(shared_server()).pc, laptop = paired_device(pc);
    place(laptop, "game/game.exe", "binary");
    place(laptop, "game/shots/1.png", "picture");
    place(laptop, "game/other", "never synced");
    assert_has(cli(laptop, 0, "sync", "a", "game", "--keep", "server", "--exclude", "*.exe",
                   "--exclude", "shots"),
               "'other' had never been synced");
    expect_game(laptop, "game.exe=binary " LONG_GAME " other=never synced shots/1.png=picture");

    /* From now on, what the filters let through is part of the local side. */
    play_to(pc, "level 41");
    sync_keeping(laptop, "server");
    expect_game(laptop, "game.exe=binary hero=level 41 map=explored shots/1.png=picture");
    assert_has(set_aside(laptop), "/other=never synced");
}

TEST(a_deletion_is_not_undone_by_the_device_that_made_it)
{
    struct pair both = synced_pair(shared_server());
    cli(both.pc, 0, "rm", "a");
    assert_has(sync_game(both.pc, 0), "was deleted");
    expect_game(both.pc, "");
    cli(both.pc, 3, "get", "a", "copy");
    place(both.pc, "game/hero", "a new game");
    cli(both.pc, 0, "put", "a", "game");
    cli(both.pc, 0, "get", "a", "copy");
}

TEST(a_folder_that_is_being_written_goes_up_only_once_it_is_whole)
{
    struct pair both = synced_pair(shared_server());
    file_write(path_in(both.pc, "game/hero"), bytes_of("lev"));
    struct process sync = cli_start(both.pc, "", (const char *[]){"sync", "a", "game", NULL});
    const char *writes[][2] = {{"hero", "level 41"}, {"map", "expl"}, {"map", "explored more"}};
    for (size_t i = 0; i < COUNT(writes); i++) {
        sleep_ms(60);
        file_write(path_in(both.pc, textf("game/%s", writes[i][0])), bytes_of(writes[i][1]));
    }
    expect_exit(process_wait(sync), 0);
    assert_has(sync_game(both.deck, 0), "version 2");
    expect_game(both.deck, "hero=level 41 map=explored more");
}

static const char *const others[] = {NULL, "level 4b"};

TEST_EACH(a_server_restored_from_a_backup_never_replaces_a_newer_save, others)
{
    struct server *server = server_start_node();
    struct pair both = synced_pair(server);
    const char *backup = database_copy(server);
    play_to(both.pc, "level 41");
    play_to(both.pc, "level 42");
    place(both.pc, "other/hero", "a second slot");
    cli(both.pc, 0, "sync", "b", "other");
    server_stop(server);
    server->options.database = server->database = backup;
    server_restart(server);

    if (others[row]) {
        play_to(both.deck, others[row]);
        assert_has(sync_game(both.pc, 4), "no longer has");
        sync_keeping(both.pc, "local");
    }
    sync_game(both.pc, 0);
    ck_assert_str_eq(hero_of(both.deck, "head"), "level 42");
    assert_has(cli(both.pc, 0, "sync", "b", "other"), "Saved");
}

TEST(a_run_of_permadeath_moves_between_devices_and_its_conflicts_settle)
{
    struct device pc = guest_device(NULL, NULL), deck = paired_device(pc);
    place(pc, "game/hero", "floor 1");
    cli(pc, 0, "sync", "a", "game", "--permadeath");
    sync_game(deck, 0);
    play_to(pc, "floor 2");
    assert_has(sync_game(deck, 0), "Loaded");
    for (int side = 0; side < 2; side++) {
        play_to(pc, textf("pc %d", side));
        place(deck, "game/hero", textf("deck %d", side));
        sync_keeping(deck, "both");
        sync_keeping(deck, sides[side]);
        sync_game(pc, 0);
        expect_game(pc, side == 0 ? "hero=deck 0" : "hero=pc 1");
        expect_game(deck, tree(pc, "game"));
    }
}

TEST(what_another_slot_or_account_loaded_into_the_folder_is_not_the_next_save)
{
    struct pair both = synced_pair(shared_server());
    struct device stranger = guest_device(NULL, NULL);
    play_to(stranger, "level 07");
    setenv("SAVESLOT_TOKEN",
           json_text(
               file_read(
                   strtok(run("find", textf("%s/accounts", stranger.home), "-type", "f").out.data,
                          "\n"))
                   .data,
               "token"),
           1);
    sync_keeping(both.deck, "server");
    unsetenv("SAVESLOT_TOKEN");
    assert_has(sync_game(both.deck, 4), "another save");
    sync_keeping(both.deck, "server");
    play_to(both.deck, "level 41");

    place(both.pc, "other/hero", "level 02");
    cli(both.pc, 0, "sync", "b", "other");
    cli(both.deck, 0, "get", "b", "game", "--force");
    assert_has(sync_game(both.deck, 4), "another save");
    sync_keeping(both.deck, "local");
    play_to(both.deck, "level 03");
}
