/* Conflicts in a folder of many saves, and in a run of permadeath. */
#include "tests/folders/steps.h"

static struct pair with_two_games(void)
{
    struct pair both = synced_pair(shared_server());
    change(both.pc, "echo pc > hero; echo pc > new");
    sync_game(both.pc, 0);
    change(both.deck, "echo deck > map");
    return both;
}

TEST(the_question_names_the_files_and_merge_joins_them)
{
    struct pair both = with_two_games();
    const char *question = sync_game(both.deck, 4);
    assert_has(question, "changed here alone:  'map'");
    assert_has(question, "changed there alone: 'hero', 'new'");
    sync_with(both.deck, 0, "--merge");
    sync_game(both.pc, 0);
    expect_game(both.pc, "hero=pc map=deck new=pc");

    /* It is remembered, and an answer is for what both have changed. */
    change(both.pc, "echo pc2 > hero; echo pc2 > new");
    sync_game(both.pc, 0);
    change(both.deck, "echo deck2 > hero; echo deck2 > map");
    assert_has(sync_game(both.deck, 4), "in question:         'hero'");
    expect_game(both.deck, "hero=deck2 map=deck2 new=pc");
    sync_keeping(both.deck, "local");
    assert_lacks(sync_game(both.pc, 0), "conflict");
    expect_game(both.pc, "hero=deck2 map=deck2 new=pc2");
}

TEST(both_devices_say_that_a_conflict_is_open_until_it_is_settled)
{
    struct pair both = with_two_games();
    assert_has(sync_keeping(both.deck, "both"), "A conflict is open");
    const char *said = sync_game(both.pc, 0);
    assert_has(said, "A conflict is open");
    assert_lacks(said, "up to date");
    assert_has(cli(both.pc, 0, "status"), "a conflict is waiting");

    assert_lacks(sync_with(both.deck, 0, "--merge", "--keep", "server"), "is open");
    assert_lacks(sync_game(both.pc, 0), "conflict");
    expect_game(both.pc, "hero=pc map=deck new=pc");
}

/* The PC's run is the head, and the Deck's is an open conflict. */
static struct pair with_rival_runs(void)
{
    struct device pc = guest_device(NULL, NULL), deck = paired_device(pc);
    place(pc, "game/hero", "wizard");
    sync_with(pc, 0, "--permadeath");
    place(deck, "game/hero", "knight");
    sync_with(deck, 0, "--permadeath", "--keep", "both");
    return (struct pair){pc, deck};
}

TEST(a_run_plays_on_when_its_rival_dies)
{
    struct pair both = with_rival_runs();
    place(both.deck, "game/hero", "knight 2");
    assert_has(run_playing(both.pc, 0, "rm hero"), "is over");
    assert_lacks(sync_game(both.deck, 0), "conflict");
    sync_game(both.pc, 0);
    expect_game(both.pc, "hero=knight 2");
    assert_has(cli(both.pc, 0, "ls"), "permadeath");
}

TEST(a_run_that_dies_as_a_side_is_over)
{
    struct pair both = with_rival_runs();
    assert_has(cli(both.deck, 0, "run", "a", "game", "--keep", "both", "rm", "game/hero"),
               "is over");
    assert_has(cli(both.pc, 1, "resolve", "a", "2"), "no open conflict");
    expect_game(both.deck, "hero=wizard");

    /* Nor does a run come back from a device that played on while a new one began. */
    place(both.deck, "game/hero", "wizard 2");
    run_playing(both.pc, 0, "rm hero");
    play_to(both.pc, "thief");
    assert_has(sync_game(both.deck, 0), "has ended");
    expect_game(both.deck, "hero=thief");
    assert_has(set_aside(both.deck), "/hero=wizard 2");
}

TEST(a_dead_run_does_not_come_back_in_a_file_of_a_new_name)
{
    struct device pc = guest_device(NULL, NULL), deck = paired_device(pc);
    change(pc, "echo wizard > turn1");
    sync_with(pc, 0, "--permadeath");
    sync_game(deck, 0);
    change(deck, "rm turn1; echo 'wizard 2' > turn2");
    assert_has(run_playing(pc, 0, "rm turn1"), "is over");
    assert_has(sync_game(deck, 0), "has ended");
    expect_game(deck, "");
    assert_has(set_aside(deck), "/turn2=wizard 2");
}

TEST(taking_the_servers_side_leaves_nothing_of_the_other_to_send)
{
    struct pair both = with_two_games();
    change(both.deck, "echo deck > region");
    sync_keeping(both.deck, "server");
    expect_game(both.deck, "hero=pc map=explored new=pc");
    assert_has(set_aside(both.deck), "/region=deck");
    assert_has(sync_game(both.deck, 0), "up to date");
}
