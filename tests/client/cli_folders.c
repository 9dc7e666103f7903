/* Folders: the tool touches only its own files, and never sends or leaves half a save. */
#include "tests/client/steps.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct pair {
    struct device pc, deck;
};

/* Both hold the first version of the slot "a" in "game". */
static struct pair two_devices(void)
{
    struct device pc = guest_device(NULL, NULL), deck = paired_device(pc);
    place(pc, "game/hero", "1");
    place(pc, "game/世界 #1/é=map", "1");
    cli(pc, 0, "put", "a", "game");
    cli(deck, 0, "get", "a", "game");
    return (struct pair){pc, deck};
}

TEST(get_replaces_and_removes_only_the_files_that_it_tracks)
{
    struct pair both = two_devices();
    place(both.deck, "game/game.exe", "binary");
    place(both.deck, "game/世界 #1/shot.png", "picture");
    folder_remove(path_in(both.pc, "game/世界 #1"));
    place(both.pc, "game/hero", "2");
    cli(both.pc, 0, "put", "a", "game");
    cli(both.deck, 0, "get", "a", "game");
    ck_assert_str_eq(tree(both.deck, "game"), "game.exe=binary hero=2 世界 #1/shot.png=picture");
    cli(both.deck, 0, "put", "a", "game", "--exclude", "*.png", "--exclude", "*.exe");
    ck_assert_str_eq(cli(both.pc, 0, "get", "a"), "2");
}

TEST(a_save_that_was_never_synced_stops_get_and_survives_force)
{
    struct pair both = two_devices();
    place(both.pc, "game/hero", "2");
    place(both.pc, "game/slot2", "pc");
    cli(both.pc, 0, "put", "a", "game");
    place(both.deck, "game/slot2", "deck");
    assert_has(cli(both.deck, 4, "get", "a", "game"), "slot2");
    ck_assert_str_eq(tree(both.deck, "game"), "hero=1 slot2=deck 世界 #1/é=map=1");

    assert_has(cli(both.deck, 0, "get", "a", "game", "--force"), "set-aside");
    ck_assert_str_eq(tree(both.deck, "game"), tree(both.pc, "game"));
    assert_has(tree((struct device){.folder = both.deck.home}, "set-aside"), "/slot2=deck");
}

TEST(files_and_folders_can_trade_places)
{
    struct pair both = two_devices();
    folder_remove(path_in(both.pc, "game"));
    place(both.pc, "game/hero/stats", "2");
    place(both.pc, "game/世界 #1", "2");
    cli(both.pc, 0, "put", "a", "game");
    cli(both.deck, 0, "get", "a", "game");
    ck_assert_str_eq(tree(both.deck, "game"), "hero/stats=2 世界 #1=2");
}

static const char *const linked[] = {"game/hero", "game/世界 #1"};

TEST_EACH(get_follows_no_link_out_of_the_folder, linked)
{
    struct pair both = two_devices();
    place(both.deck, "outside/hero", "theirs");
    place(both.deck, "outside/é=map", "1");
    folder_remove(path_in(both.deck, linked[row]));
    ck_assert(
        symlink(row == 0 ? "../outside/hero" : "../outside", path_in(both.deck, linked[row])) == 0);
    assert_has(cli(both.deck, 1, "get", "a", "game", "--force"), "is a link");
    assert_has(cli(both.deck, 0, "put", "a", "game"), "--follow-links");
    assert_has(cli(both.pc, 0, "get", "a", "game"), "already holds version 1");

    folder_remove(path_in(both.pc, "game"));
    place(both.pc, "game/other", "2");
    cli(both.pc, 0, "put", "a", "game");
    cli(both.deck, 0, "get", "a", "game");
    ck_assert_str_eq(tree(both.deck, "outside"), "hero=theirs é=map=1");
}

TEST(names_that_differ_in_case_are_kept_apart_or_refused)
{
    struct device device = guest_device(NULL, NULL);
    place(device, "in/Profiles/Hero.sav", "upper");
    place(device, "in/profiles/hero.sav", "lower");
    cli(device, 0, "put", "a", "in");
    cli(device, 0, "get", "a", "out");
    ck_assert_str_eq(tree(device, "out"), "Profiles/Hero.sav=upper profiles/hero.sav=lower");

    const char *shim = path_in(device, "case_blind.so");
    expect_exit(run("cc", "-shared", "-fPIC", "tests/client/fixtures/case_blind.c", "-o", shim), 0);
    setenv("ASAN_OPTIONS", textf("%s:verify_asan_link_order=0", getenv("ASAN_OPTIONS")), 1);
    setenv("LD_PRELOAD", shim, 1);
    assert_has(cli(device, 1, "get", "a", "blind"), "case");
    unsetenv("LD_PRELOAD");
    ck_assert_str_eq(tree(device, "blind"), "");
}

static const char *const renamed_contents[] = {"1", "2"};

/*
 * A copy with the same time stands in for the spelling that a disk which ignores case answers to.
 */
TEST_EACH(a_file_whose_name_changes_case_is_written_afresh, renamed_contents)
{
    struct pair both = two_devices();
    expect_exit(run("cp", "-p", path_in(both.deck, "game/hero"), path_in(both.deck, "game/Hero")),
                0);
    struct stat before;
    ck_assert(stat(path_in(both.deck, "game/Hero"), &before) == 0);
    unlink(path_in(both.pc, "game/hero"));
    place(both.pc, "game/Hero", renamed_contents[row]);
    cli(both.pc, 0, "put", "a", "game");
    cli(both.deck, 0, "get", "a", "game");
    ck_assert_str_eq(tree(both.deck, "game"), tree(both.pc, "game"));

    struct stat now;
    ck_assert(stat(path_in(both.deck, "game/Hero"), &now) == 0 && now.st_ino != before.st_ino);
}

TEST(an_empty_folder_is_not_a_save_and_the_tools_own_folder_is_no_part_of_one)
{
    struct device device = new_device();
    device.home = path_in(device, "state");
    cli(device, 0, "login", "--server", shared_server()->url);
    assert_has(cli(device, 1, "put", "a", "."), "holds no files");
    place(device, "hero", "1");
    assert_has(cli(device, 0, "put", "a", "."), "1 file,");
}

TEST(only_changes_cross_the_network)
{
    struct relay *relay = relay_start(shared_server());
    struct device device = guest_device(relay->url, NULL);
    for (size_t i = 0; i < 40; i++)
        place_bytes(device, textf("game/%zu", i), random_bytes(i, 50 * KIB));
    cli(device, 0, "put", "a", "game");
    cli(device, 0, "get", "a", "copy");
    place_bytes(device, "game/7", random_edit(1, random_bytes(7, 50 * KIB), 3));

    relay->bytes_up = 0;
    relay->cut_down_after = 8 * KIB;
    cli(device, 0, "put", "a", "game");
    ck_assert_uint_lt(relay->bytes_up, 6 * KIB);
    cli(device, 0, "get", "a", "copy");
    ck_assert_int_eq(relay->cuts, 0);
    expect_exit(run("diff", "-r", path_in(device, "game"), path_in(device, "copy")), 0);
}

/* One save, written slowly: a file at a time, and each in two halves. */
static void *save_slowly(void *device)
{
    for (int i = 0; i < 8; i++) {
        sleep_ms(100);
        file_write(path_in(*(struct device *)device, textf("game/%d", i / 2)),
                   bytes_of(i % 2 ? "new" : "n"));
    }
    return NULL;
}

TEST(a_folder_that_is_being_written_is_saved_only_once_it_is_whole)
{
    struct device device = guest_device(NULL, NULL);
    for (int i = 0; i < 4; i++)
        place(device, textf("game/%d", i), "old");
    file_write(path_in(device, "game/0"), bytes_of(""));
    pthread_t game;
    ck_assert(pthread_create(&game, NULL, save_slowly, &device) == 0);
    cli(device, 0, "put", "a", "game");
    pthread_join(game, NULL);
    cli(device, 0, "get", "a", "copy", "--version", "1");
    ck_assert_str_eq(tree(device, "copy"), "0=new 1=new 2=new 3=new");
}

TEST(a_get_that_was_stopped_half_way_must_finish_before_a_put)
{
    struct pair both = two_devices();
    place(both.pc, "game/hero", "2");
    place(both.pc, "game/世界 #1/é=map", "2");
    const char *second = cli(both.pc, 0, "put", "a", "game", "--json");
    char *held = run("find", both.deck.home, "-name", "*.held").out.data;
    file_write(text_replace(held, ".held\n", ".incoming"), bytes_of(second));
    place(both.deck, "game/hero", "2");

    assert_has(cli(both.deck, 1, "put", "a", "game", "--force"), "half way");
    place(both.pc, "game/hero", "3");
    cli(both.pc, 0, "put", "a", "game");
    cli(both.deck, 0, "get", "a", "game");
    ck_assert_str_eq(tree(both.deck, "game"), tree(both.pc, "game"));
    assert_has(cli(both.deck, 0, "put", "a", "game"), "unchanged");
}
