/* `run`, with a launcher that starts the game and exits. */
#include "tests/folders/steps.h"

static const char *saving(const char *hero)
{
    return textf("printf '%s' > game/hero; touch -d @1 game game/*", hero);
}

/* The game does `before`, and once the test makes the file "go", `after`. */
static struct process launch(struct device device, const char *before, const char *after)
{
    const char *script =
        textf("%s; (until test -e go; do sleep 0.02; done; %s) & touch started", before, after);
    struct process launcher =
        cli_start(device, "", (const char *[]){"run", "a", "game", "sh", "-c", script, NULL});
    eventually(file_exists(path_in(device, "started")));
    return launcher;
}

TEST(a_session_is_sent_when_the_command_ends_and_again_when_the_game_does)
{
    struct pair both = synced_pair(shared_server());
    struct process launcher = launch(both.deck, saving("level 41"), saving("level 42"));
    eventually(strstr(file_read(launcher.err_path).data, "Saved"));
    ck_assert_str_eq(hero_of(both.pc, "head"), "level 41");
    shell(both.deck, "touch go");
    expect_exit(process_wait(launcher), 0);
    ck_assert_str_eq(hero_of(both.pc, "head"), "level 42");
}

TEST(a_save_that_is_erased_while_the_game_lives_is_no_death)
{
    struct device device = guest_device(NULL, NULL);
    place(device, "game/hero", "floor 1");
    sync_with(device, 0, "--permadeath");
    struct process launcher = launch(device, "rm game/hero", saving("floor 2"));
    assert_has(sync_game(device, 6), "a game is running");
    shell(device, "touch go");
    assert_has(expect_exit(process_wait(launcher), 0).err.data, "Saved 'a' as version 2");

    /* Nor is it when the game then crashes. */
    assert_has(
        cli(device, 0, "run", "a", "game", "sh", "-c", "rm game/hero; (sleep 0.1; exit 9) &"),
        "Loaded version 2");
    assert_has(cli(device, 0, "run", "a", "game", "sh", "-c", "(sleep 0.1; rm game/hero) &"),
               "is over");
}

TEST(get_loads_nothing_that_a_running_game_would_save_over)
{
    struct pair both = synced_pair(shared_server());
    struct process launcher = launch(both.deck, ":", saving("level 42"));
    play_to(both.pc, "level 41");
    assert_has(cli(both.deck, 6, "get", "a", "game"), "game is running");
    shell(both.deck, "touch go");
    assert_has(expect_exit(process_wait(launcher), 0).err.data, "Conflict");
    ck_assert_str_eq(hero_of(both.pc, "head"), "level 41");
}
