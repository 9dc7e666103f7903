/* What a game can observe of its folder comes back the same. */
#include "tests/folders/steps.h"

#include "common/names.h"

#include <stdlib.h>
#include <unistd.h>

static const char *const odd_names[] = {
    "\x83\x5a\x81\x5b\x83\x75.dat", /* Shift-JIS */
    "back\\slash/100%41",
    "line\nbreak\t\xc2\x85",
    "looks~0123456789abcdef",
};

static void place_odd_names(struct device device)
{
    for (size_t i = 0; i < COUNT(odd_names); i++)
        place(device, textf("game/%s", odd_names[i]), textf("%zu", i));
    place(device, textf("game/%s", text_repeat("あ", 85)), "255 bytes");
    place(device, textf("game/%s1", text_repeat("あ", 84)), "the same start");
    place(device, textf("game/%sdeep", text_repeat(textf("%s/", text_repeat("d", 99)), 9)), "deep");
}

TEST(names_times_bits_and_empty_folders_travel_and_outlive_a_device_that_knows_none)
{
    struct device pc = guest_device(NULL, NULL), deck = paired_device(pc);
    place_odd_names(pc);
    change(
        pc,
        "mkdir -p shots \"$(printf 'a/\\377')\" old new; echo 1 > old/s; echo 2 > new/s;"
        "echo 3 > run.sh; chmod +x run.sh; chmod a-w old/s; touch -d 1960-01-01T00:00:00.5 run.sh;"
        "touch -d 2001-02-03T04:05:06.789012 old/s; touch -d 2002-02-02 new/s");
    sync_game(pc, 0);
    sync_game(deck, 0);
    ck_assert_str_eq(observed(deck), observed(pc));
    shell(deck, "test game/new -nt game/old");

    saveslot_client *client = library_beside(pc);
    saveslot_version *head;
    expect_ok(client, saveslot_get_version(client, "a", NULL, &head));
    keep(head);
    saveslot_upload uploads[16] = {{.path = "added", .content = content_of(bytes_of("new"))}};
    for (size_t i = 0; i < head->file_count; i++) {
        ck_assert_ptr_null(saveslot_path_fault(head->files[i].path, strlen(head->files[i].path)));
        uploads[i + 1] =
            (saveslot_upload){.path = head->files[i].path, .content.sha256 = head->files[i].sha256};
    }
    write_slot(client, "a", .files = uploads, .file_count = head->file_count + 1,
               .base = head->rev);
    sync_game(deck, 0);
    shell(deck, "rm game/added");
    ck_assert_str_eq(observed(deck), observed(pc));
}

TEST(a_short_name_is_told_from_its_path_alone)
{
    struct device device = guest_device(NULL, NULL);
    place(device, textf("game/100%%/%s", odd_names[0]), "1");
    sync_game(device, 0);
    saveslot_upload upload = {.path = paths_on_server(device),
                              .content = content_of(bytes_of("1"))};
    write_slot(library_beside(device), "b", .files = &upload, .file_count = 1);
    cli(device, 0, "get", "b", "copy");
    shell(device, "diff -r game copy");
}

TEST(times_and_empty_folders_make_no_conflict)
{
    struct pair both = synced_pair(shared_server());
    change(both.deck, "touch -d 2010-01-01 hero map");
    assert_has(sync_game(both.deck, 0), "up to date, at version 1");
    change(both.deck, "mkdir shots");
    change(both.pc, "chmod +x map; mkdir mods");
    assert_has(sync_game(both.pc, 0), "version 2");
    assert_has(sync_game(both.deck, 0), "Saved 'a' as version 3");
    sync_game(both.pc, 0);
    change(both.pc, "rmdir mods");
    sync_game(both.pc, 0);
    sync_game(both.deck, 0);
    ck_assert_str_eq(observed(both.deck), observed(both.pc));
    shell(both.deck, "test -d game/shots -a ! -e game/mods -a -x game/map");
}

TEST(a_disk_that_stores_no_bits_changes_none_for_other_devices)
{
    struct pair both = synced_pair(shared_server());
    change(both.pc, "chmod +x map");
    sync_game(both.pc, 0);
    const char *shim = path_in(both.deck, "no_bits.so");
    file_write(path_in(both.deck, "no_bits.c"),
               bytes_of("int fchmod(int file, unsigned mode) { return 0; }"));
    shell(both.deck, "cc -shared -fPIC no_bits.c -o no_bits.so");
    setenv("ASAN_OPTIONS", textf("%s:verify_asan_link_order=0", getenv("ASAN_OPTIONS")), 1);
    setenv("LD_PRELOAD", shim, 1);
    sync_game(both.deck, 0);
    unsetenv("LD_PRELOAD");
    shell(both.deck, "test ! -x game/map");
    assert_has(sync_game(both.deck, 0), "up to date");
    play_to(both.deck, "level 41");
    sync_game(both.pc, 0);
    shell(both.pc, "test -x game/map");
}

TEST(a_file_takes_the_place_of_empty_folders_but_not_of_a_trash_can)
{
    struct pair both = synced_pair(shared_server());
    change(both.pc, "echo 1 > old");
    sync_game(both.pc, 0);
    change(both.deck, "mkdir -p old/empty old/.Trash-1000; echo 1 > old/.Trash-1000/hero");
    assert_has(sync_game(both.deck, 1), "is a folder in the way of 'old'");
    change(both.deck, "rm old/.Trash-1000/hero");
    sync_game(both.deck, 0);
    expect_game(both.deck, LONG_GAME " old=1");
}

TEST(a_stored_name_that_leads_outside_is_not_used)
{
    struct device device = guest_device(NULL, NULL);
    saveslot_client *client = library_beside(device);
    const char *names[] = {"../out", "%2e%2e/out", path_in(device, "out"), "a%00", "%", "2"};
    saveslot_upload uploads[COUNT(names)];
    for (size_t i = 0; i < COUNT(names); i++)
        uploads[i] = (saveslot_upload){.path = textf("%zu", i),
                                       .content = content_of(bytes_of("x")),
                                       .attributes.name = names[i]};
    write_slot(client, "a", .files = uploads, .file_count = COUNT(names), .empty_folders = names,
               .empty_folder_count = 3);
    cli(device, 0, "get", "a", "game");
    ck_assert_str_eq(shell(device, "echo * game/*"),
                     "game game/0 game/1 game/2 game/3 game/4 game/5\n");
}

TEST(an_odd_entry_is_named_and_blocks_nothing)
{
    struct pair both = synced_pair(shared_server());
    change(both.deck, "rm map; ln -s nowhere map; mkfifo pipe; ln -s . loop");
    const char *said = run_playing(both.deck, 0, "printf 'level 41' > hero");
    assert_has(said, "'map' is a link that leads nowhere");
    assert_has(said, "'pipe' is not a file");
    assert_has(cli(both.deck, 0, "status"), "'loop' is a link to what the folder already holds");
    sync_game(both.pc, 0);
    expect_game(both.pc, "hero=level 41 map=explored");
    change(both.pc, "echo more > map; echo 'level 42' > hero");
    sync_game(both.pc, 0);
    sync_game(both.deck, 0);
    expect_game(both.deck, "hero=level 42");
}

TEST(links_are_followed_by_choice_and_never_by_get)
{
    struct pair both = synced_pair(shared_server());
    shell(both.deck, "mkdir card; mv game/hero .; echo 1 > card/s; ln -s ../card ../hero game");
    assert_has(sync_game(both.deck, 0), "'card' is a link, which --follow-links would follow");
    assert_has(sync_with(both.deck, 0, "--follow-links"), "Saved");
    sync_game(both.pc, 0);
    change(both.pc, "echo 2 > card/s; echo 'level 41' > hero");
    sync_game(both.pc, 0);
    assert_has(cli(both.deck, 1, "get", "a", "game", "--force"), "is a link in the way");

    /* The card is out for one sync. */
    shell(both.deck, "mv card out");
    sync_game(both.deck, 0);
    shell(both.deck, "mv out card");
    sync_game(both.deck, 0);
    ck_assert_str_eq(tree(both.deck, "."), "card/s=2 game/map=explored hero=level 41");
}

TEST(a_read_only_subfolder_takes_a_download_and_stays_read_only)
{
    struct pair both = synced_pair(shared_server());
    change(both.pc, "mkdir -p old/gone; echo 1 > old/a; echo 1 > old/gone/b.x");
    sync_game(both.pc, 0);
    sync_game(both.deck, 0);
    change(both.pc,
           "rm -r old/gone; mkdir old/new old/empty; echo 2 > old/a; echo 2 > old/new/c.x");
    sync_game(both.pc, 0);

    shell(both.deck, "chmod 555 game/old game/old/gone");
    shell(both.deck,
          textf("SAVESLOT_HOME='%s' %s '%s' sync a game", both.deck.home,
                geteuid() == 0 ? "setpriv --bounding-set=-dac_override" : "", built("saveslot")));
    ck_assert_str_eq(shell(both.deck, "stat -c %a game/old; chmod 755 game/old"), "555\n");
    ck_assert_str_eq(observed(both.deck), observed(both.pc));
}
