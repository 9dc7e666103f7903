/* Saving, loading and going back with the tool. */
#include "tests/client/steps.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

TEST(successive_files_make_a_history_to_go_back_in)
{
    struct device device = guest_device(NULL, NULL);
    for (int i = 1; i <= 3; i++) {
        place(device, textf("%d.sav", i), textf("level %d", i));
        cli(device, 0, "put", "a", textf("%d.sav", i), "--label", textf("L%d", i));
    }
    assert_has(cli(device, 0, "history", "a"), "L3     head");
    cli(device, 0, "pin", "a", "2");
    assert_has(cli(device, 0, "history", "a"), "L2     pinned");
    cli(device, 0, "unpin", "a", "2");
    ck_assert_ptr_null(strstr(cli(device, 0, "history", "a"), "pinned"));
    ck_assert_str_eq(cli(device, 0, "get", "a", "--version", "2"), "level 2");
    cli(device, 0, "restore", "a", "1");
    cli(device, 0, "get", "a", "3.sav");
    cli(device, 0, "get", "a", "new/4.sav");
    ck_assert_str_eq(tree(device, "."),
                     "1.sav=level 1 2.sav=level 2 3.sav=level 1 new/4.sav=level 1");
}

TEST(a_deleted_slot_comes_back_until_it_is_purged)
{
    struct device device = guest_device(NULL, NULL);
    cli_with_input(device, "one", 0, "put", "a", "-");
    cli(device, 0, "copy", "a", "b");
    cli_with_input(device, "other", 0, "put", "c", "-");
    cli(device, 4, "copy", "c", "b");
    cli(device, 0, "rm", "a");
    cli(device, 3, "get", "a");
    assert_has(cli(device, 0, "ls", "--deleted"), "deleted");
    cli(device, 0, "restore", "a");
    ck_assert_str_eq(cli(device, 0, "get", "a"), "one");

    cli(device, 0, "rm", "a");
    cli(device, 2, "rm", "a", "--purge");
    cli(device, 0, "rm", "a", "--purge", "--yes");
    cli(device, 1, "restore", "a");
    cli_with_input(device, "new game", 0, "put", "a", "-");
    ck_assert_str_eq(cli(device, 0, "get", "b"), "one");
}

TEST(two_devices_conflict_honestly_and_settle_it)
{
    struct device pc = guest_device(NULL, NULL), deck = paired_device(pc);
    place(pc, "save", "start");
    cli(pc, 0, "put", "a", "save", "--format", "3");
    cli(deck, 0, "get", "a", "save");
    place(pc, "save", "pc");
    place(deck, "save", "deck");
    cli(pc, 0, "put", "a", "save");

    assert_has(cli(deck, 4, "put", "a", "save"), "is at version 2");
    assert_has(cli(deck, 4, "get", "a", "save"), "--force");
    cli(deck, 0, "get", "a", "a-look");
    cli(deck, 4, "put", "a", "save");
    assert_has(cli(deck, 0, "put", "a", "save", "--on-conflict", "keep"), "Both are kept");
    assert_has(cli(pc, 0, "ls"), "1 conflict");
    cli(pc, 4, "rm", "a");

    cli(pc, 0, "resolve", "a", "3");
    cli(pc, 0, "get", "a", "save");
    ck_assert_str_eq(tree(pc, "."), "save=deck");
    cli(pc, 1, "resolve", "a", "2");
}

TEST(a_fresh_install_does_not_replace_the_real_save)
{
    struct device pc = guest_device(NULL, NULL), deck = paired_device(pc);
    cli_with_input(pc, "long game", 0, "put", "a", "-");
    place(deck, "save", "blank");
    cli(deck, 4, "put", "a", "save");
    ck_assert_str_eq(cli(deck, 0, "get", "a"), "long game");
    cli(deck, 4, "put", "a", "save");
    cli(deck, 0, "put", "a", "save", "--force");
    ck_assert_str_eq(cli(pc, 0, "get", "a", "--version", "1"), "long game");
}

TEST(a_save_that_the_server_lost_is_not_replaced_by_an_older_one)
{
    struct relay *relay = relay_start(shared_server());
    struct device device = guest_device(relay->url, NULL);
    place(device, "save", "older");
    cli(device, 0, "put", "a", "save");
    struct server *restored = server_start(.database = database_copy(shared_server()));
    place(device, "save", "newer");
    cli(device, 0, "put", "a", "save");

    relay->server_port = restored->port;
    cli(device, 4, "get", "a", "save");
    ck_assert_str_eq(tree(device, "."), "save=newer");
}

TEST(an_interrupted_upload_continues_when_the_command_is_repeated)
{
    struct relay *relay = relay_start(shared_server());
    struct device device = guest_device(relay->url, NULL);
    struct bytes bytes = random_bytes(1, 9 * MIB);
    place_bytes(device, "save", bytes);
    relay->cut_up_after = 5 * MIB;
    struct process put = cli_start(device, "", (const char *[]){"put", "a", "save", NULL});
    eventually(relay->cuts > 0);
    relay->cut_up_after = 1;
    expect_exit(process_end(put, SIGINT), 130);

    relay->cut_up_after = relay->bytes_up = 0;
    const char *reply = cli(device, 0, "put", "a", "save", "--json");
    ck_assert_str_eq(json_text(reply, "files.0.sha256"), sha256_hex(bytes));
    ck_assert_uint_lt(relay->bytes_up, 8 * MIB);
}

TEST(the_largest_file_passes_through_little_memory)
{
    struct device device = guest_device(NULL, NULL);
    place(device, "in", "a world, mostly empty");
    ck_assert(truncate(path_in(device, "in"), 256 * MIB) == 0);
    cli(device, 0, "put", "a", "in");
    cli(device, 0, "get", "a", "out");
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    ck_assert_int_lt(usage.ru_maxrss, 100 * KIB);
    expect_exit(run("cmp", path_in(device, "in"), path_in(device, "out")), 0);
}

static const char *shared_paths(struct device device)
{
    const char *paths = "";
    char *listing = textf("%s", cli(device, 0, "admin", "template", "ls", "start"));
    for (char *line; (line = strsep(&listing, "\n"));)
        if (strstr(line, "shared"))
            paths = textf("%s%s", paths, strsep(&line, " "));
    return paths;
}

TEST(a_template_shares_what_its_globs_match_or_else_what_it_shared_before)
{
    struct device device = guest_device(NULL, new_game("{}"));
    place(device, "source/maps/1", "v1");
    place(device, "source/old/maps/1", "v0");
    assert_has(
        cli(device, 2, "admin", "template", "put", "start", "source", "--shared", "source/maps"),
        "matches no file");
    assert_has(cli(device, 3, "admin", "template", "history", "start"), "no template");
    cli(device, 0, "admin", "template", "put", "start", "source", "--shared", "./maps");
    ck_assert_str_eq(shared_paths(device), "maps/1");

    place(device, "source/maps/1", "v2");
    place(device, "source/hero", "new");
    cli(device, 0, "admin", "template", "put", "start", "source");
    ck_assert_str_eq(shared_paths(device), "maps/1");
    cli(device, 0, "admin", "template", "put", "start", "source", "--shared", "");
    ck_assert_str_eq(shared_paths(device), "");
}

TEST(a_shared_file_follows_its_template_until_the_player_edits_it)
{
    struct device device = guest_device(NULL, new_game("{}"));
    place(device, "source/hero", "weak");
    place(device, "source/maps/1", "v1");
    place(device, "source/maps/2", "v1");
    cli(device, 0, "admin", "template", "put", "start", "source", "--shared", "maps/");
    assert_has(cli(device, 0, "templates"), "start");
    cli(device, 0, "new", "a", "start");
    cli(device, 0, "get", "a", "game");
    place(device, "source/hero", "strong");
    place(device, "source/maps/1", "v2");
    place(device, "source/maps/2", "v2");
    cli(device, 0, "admin", "template", "put", "start", "source", "--shared", "maps");
    place(device, "game/maps/2", "mine");
    cli(device, 0, "put", "a", "game");
    place(device, "game/hero", "hurt");
    cli(device, 0, "put", "a", "game");
    cli(device, 0, "get", "a", "game");
    ck_assert_str_eq(tree(device, "game"), "hero=hurt maps/1=v2 maps/2=mine");

    assert_has(cli(device, 0, "admin", "template", "ls", "start"), "shared");
    assert_has(cli(device, 0, "admin", "template", "history", "start"), "head");
    cli(device, 0, "admin", "template", "restore", "start", "1");
    cli(device, 0, "admin", "template", "get", "start", "copy");
    ck_assert_str_eq(tree(device, "copy"), "hero=weak maps/1=v1 maps/2=v1");
    cli(device, 0, "admin", "template", "put", "spare", "copy");
    cli(device, 0, "admin", "template", "rm", "spare");
    ck_assert(!strstr(cli(device, 0, "admin", "template", "ls"), "spare"));
}
