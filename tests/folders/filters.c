/* What one folder leaves out is neither sent from it, nor lost to the others. */
#include "tests/folders/steps.h"

TEST(an_excluded_path_is_carried_forward_untouched)
{
    struct pair both = synced_pair(shared_server());
    place(both.deck, "game/map", "the Deck's own");
    place(both.deck, "game/hero", "level 41");
    sync_with(both.deck, 0, "--exclude", "map");
    sync_game(both.pc, 0);
    expect_game(both.pc, "hero=level 41 map=explored");

    /* A change to it alone is no rival to the Deck's next save. */
    place(both.pc, "game/map", "explored more");
    sync_game(both.pc, 0);
    play_to(both.deck, "level 42");
    place(both.deck, "game/hero", "level 43");
    cli(both.deck, 0, "put", "a", "game");
    sync_game(both.pc, 0);
    expect_game(both.pc, "hero=level 43 map=explored more");

    assert_has(sync_with(both.deck, 4, "--forget"), "'map' was left out");
    expect_game(both.deck, "hero=level 43 map=the Deck's own");
}

TEST(filters_are_remembered_and_a_path_can_be_dropped_on_purpose)
{
    struct pair both = synced_pair(shared_server());
    change(both.pc, "echo rom > zelda.gba; echo oops > big.iso");
    sync_with(both.pc, 0, "--exclude", "*.gba");
    change(both.pc, "echo log > log.txt; echo 'level 41' > hero");
    sync_with(both.pc, 0, "--exclude", "*.txt");
    ck_assert_str_eq(paths_on_server(both.pc), "big.iso hero map");

    sync_with(both.deck, 0, "--include", "hero");
    expect_game(both.deck, "hero=level 41 map=explored");
    assert_has(sync_with(both.deck, 0, "--forget"), "Loaded");
    sync_with(both.pc, 0, "--drop", "*.iso");
    assert_has(sync_game(both.pc, 0), "up to date");
    assert_has(tree(both.pc, "game"), "big.iso=oops");
    assert_has(sync_game(both.deck, 0), "Removed 'big.iso'");
}

TEST(what_changed_elsewhere_while_a_file_was_left_out_is_not_undone)
{
    struct pair both = synced_pair(shared_server());
    sync_with(both.deck, 0, "--exclude", "map", "--exclude", "hero");
    change(both.pc, "echo more > map; chmod +x hero");
    sync_game(both.pc, 0);
    sync_game(both.deck, 0);
    change(both.deck, "chmod +x map");
    assert_has(sync_with(both.deck, 4, "--forget"), "'map' was left out");
    change(both.deck, "chmod -x map");
    sync_game(both.deck, 0);
    ck_assert_str_eq(observed(both.deck), observed(both.pc));
}

TEST(junk_is_no_change)
{
    struct pair both = synced_pair(shared_server());
    change(both.deck, "touch .DS_Store ._hero THUMBS.DB; mkdir .Trash-1000; touch .Trash-1000/x");
    play_to(both.pc, "level 41");
    assert_has(sync_game(both.deck, 0), "Loaded version 2");
    play_to(both.deck, "level 42");
    ck_assert_str_eq(paths_on_server(both.pc), "hero map");
}

TEST(slots_can_share_a_folder_by_including_their_own_files)
{
    struct device pc = guest_device(NULL, NULL), deck = paired_device(pc);
    change(pc, "echo 1 > 'Zelda [!].srm'; echo 1 > mario.srm; echo rom > mario.sfc");
    for (int i = 0; i < 2; i++) {
        cli(i ? deck : pc, 0, "sync", "a", "game", "--include", "Zelda [!].srm");
        cli(i ? deck : pc, 0, "sync", "b", "game", "--include", "mario.srm");
    }
    change(deck, "echo 2 > 'Zelda [!].srm'");
    sync_game(deck, 0);
    sync_game(pc, 0);
    expect_game(pc, "Zelda [!].srm=2 mario.sfc=rom mario.srm=1");
    expect_game(deck, "Zelda [!].srm=2 mario.srm=1");
}

TEST(a_save_may_be_one_file_among_others)
{
    struct device pc = guest_device(NULL, NULL), deck = paired_device(pc);
    change(pc, "echo rom > zelda.gba");
    cli(pc, 0, "run", "a", "game/zelda.sav", "sh", "-c", "echo 1 > game/zelda.sav");
    ck_assert_str_eq(paths_on_server(pc), "zelda.sav");
    cli(deck, 0, "run", "a", "game/Zelda (E).sav", "sh", "-c", "echo 2 >> 'game/Zelda (E).sav'");
    cli(pc, 0, "sync", "a", "game/zelda.sav");
    expect_game(pc, "zelda.gba=rom zelda.sav=1\n2");
    change(pc, "rm zelda.sav");
    cli(pc, 0, "sync", "a", "game/zelda.sav");
    expect_game(pc, "zelda.gba=rom zelda.sav=1\n2");
}

TEST(a_save_past_a_limit_is_refused_for_that_limit)
{
    struct device device =
        guest_device(NULL, new_game("{\"limits\": {\"files\": 1100, \"file_bytes\": 20971520}}"));
    change(device, "truncate -s 500G disk.img");
    assert_has(sync_game(device, 1), "up to 20.0 MiB in this game, and 'disk.img' is 500.0 GiB");
    assert_has(cli(device, 1, "admin", "template", "put", "t", "game"), "up to 20.0 MiB");
    assert_has(cli(device, 1, "put", "a", "/dev/zero"), "up to 20.0 MiB");
    change(device, "rm disk.img; seq 1101 | xargs touch");
    assert_has(sync_game(device, 1), "up to 1100 files in this game, and this one has 1101");
}

/* As release 0.1 and the library can store it. */
static void store_junk(saveslot_client *library, const char *text)
{
    saveslot_upload files[] = {{.path = "hero", .content = {.data = "1", .size = 1}},
                               {.path = "desktop.ini", .content = {.data = text, .size = 1}}};
    saveslot_write write = {
        .files = files, .file_count = text ? 2 : 1, .on_conflict = SAVESLOT_OVERWRITE};
    expect_ok(library, saveslot_write_version(library, "a", &write, NULL));
}

TEST(junk_in_a_save_is_loaded_until_it_changes_here_and_blocks_nothing)
{
    struct device device = guest_device(NULL, NULL);
    saveslot_client *library = library_beside(device);
    store_junk(library, "1");
    cli(device, 0, "get", "a", "game");
    store_junk(library, "2");
    cli(device, 0, "get", "a", "game");
    expect_game(device, "desktop.ini=2 hero=1");

    place(device, "game/desktop.ini", "mine");
    store_junk(library, NULL);
    sync_game(device, 0);
    expect_game(device, "desktop.ini=mine hero=1");
}

TEST(the_folder_that_a_followed_link_leads_to_is_never_removed)
{
    struct pair both = synced_pair(shared_server());
    shell(both.deck, "mkdir card; ln -s ../card game");
    sync_with(both.deck, 0, "--follow-links");
    sync_game(both.pc, 0);
    change(both.pc, "rmdir card");
    sync_game(both.pc, 0);
    sync_game(both.deck, 0);
    shell(both.deck, "test -d card");
}

TEST(status_goes_on_past_a_path_that_it_cannot_read)
{
    struct device device = guest_device(NULL, NULL);
    change(device, "mkdir a b; echo 1 > a/hero; echo 1 > b/hero");
    cli(device, 0, "sync", "a", "game/a");
    cli(device, 0, "sync", "b", "game/b");
    shell(device, "mv game/a moved; ln -s ../moved game/a");
    const char *status = cli(device, 0, "status");
    assert_has(status, "/game/b: synced");
    assert_lacks(status, "/game/a: synced");
}
