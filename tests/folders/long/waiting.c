/* What takes seconds of waiting to show. */
#include "tests/folders/steps.h"

#include <signal.h>
#include <stdlib.h>

TEST(a_file_that_never_stops_changing_is_named)
{
    struct pair both = synced_pair(shared_server());
    struct process logger = process_start(&(struct command){
        .argv = {"sh", "-c", "while sleep 0.05; do echo more >> game/log.txt; done"},
        .folder = both.pc.folder});
    eventually(file_exists(path_in(both.pc, "game/log.txt")));
    place(both.pc, "game/hero", "level 41");
    assert_has(sync_game(both.pc, 6), "'log.txt' keeps changing");
    assert_has(sync_with(both.pc, 0, "--exclude", "log.txt"), "Saved");
    process_end(logger, SIGKILL);
}

TEST(a_game_that_pauses_between_two_files_is_sent_whole)
{
    struct pair both = synced_pair(shared_server());
    const char *said = cli(both.pc, 0, "run", "a", "game", "sh", "-c",
                           "(printf 'level 41' > game/hero; sleep 4; printf mapped > game/map) &");
    assert_has(said, "Saved 'a' as version 2");
    assert_has(sync_game(both.deck, 0), "version 2");
    expect_game(both.deck, "hero=level 41 map=mapped");
}

TEST(a_signal_reaches_a_game_in_the_background)
{
    struct pair both = synced_pair(shared_server());
    const char *script =
        "printf 'level 41' > game/hero; touch -d @1 game game/*;"
        "(trap 'printf \"level 42\" > game/hero; exit' TERM; while sleep 0.05; do :; done) &";
    struct process launcher =
        cli_start(both.pc, "", (const char *[]){"run", "a", "game", "sh", "-c", script, NULL});
    eventually(strstr(file_read(launcher.err_path).data, "Saved"));
    expect_exit(process_end(launcher, SIGTERM), 0);
    ck_assert_str_eq(hero_of(both.deck, "head"), "level 42");
}

TEST(a_change_that_keeps_a_files_size_and_date_is_seen)
{
    struct pair both = synced_pair(shared_server());
    sleep_ms(2100);
    sync_game(both.pc, 0);
    shell(both.pc, "printf 'level 41' > game/hero; touch -d @1 game/hero");
    assert_has(sync_game(both.pc, 0), "Saved");
}

/* /dev/shm is another file system, as a memory card is. */
TEST(a_followed_link_may_lead_to_another_disk)
{
    struct pair both = synced_pair(shared_server());
    char card[] = "/dev/shm/saveslot-XXXXXX", disk[] = "/var/tmp/saveslot-XXXXXX";
    ck_assert(mkdtemp(card) && mkdtemp(disk));
    shell(both.deck, textf("ln -s %s game/card; ln -s %s game/disk", card, disk));
    change(both.pc, "mkdir card disk; echo 1 > card/s; echo 2 > disk/s; chmod +x card/s disk/s");
    sync_game(both.pc, 0);
    sync_with(both.deck, 0, "--follow-links");
    const char *look = "cd game; stat -c '%n %a %Y' card/* disk/*; cat card/s disk/s";
    const char *seen = shell(both.deck, look);
    folder_remove(card);
    folder_remove(disk);
    ck_assert_str_eq(seen, shell(both.pc, look));
}
