/* `saveslot run`: the game starts on the newest save, and notices nothing else. */
#include "tests/games/pair.h"
#include "tests/games/terminal.h"

#include <signal.h>
#include <unistd.h>

#define run_game(device, exit_code, script) \
    cli(device, exit_code, "run", "a", "game", "--", "sh", "-c", script)

/*
 * A game's script. What it saves is dated in the past, so the tool need not wait for it to settle.
 */
static const char *saving(const char *hero, const char *then)
{
    return textf("printf '%s' > game/hero; touch -d @1 game game/*; %s", hero, then);
}

static struct process start_game(struct device device, const char *script)
{
    struct process game =
        cli_start(device, "", (const char *[]){"run", "a", "game", "--", "sh", "-c", script, NULL});
    eventually(strstr(file_read(game.out_path).data, "playing"));
    return game;
}

TEST(the_game_has_its_own_arguments_input_output_and_exit_code)
{
    struct pair both = synced_pair(shared_server());
    play_to(both.pc, "level 41");
    struct outcome outcome = process_wait(cli_start(
        both.deck, "keys ",
        (const char *[]){"run", "a", "game", "--", "sh", "-c",
                         "cat - game/hero; echo \"$@\"; printf 'level 42' > game/hero; exit 4",
                         "sh", "", "--json", "--", "$HOME", NULL}));
    ck_assert_str_eq(expect_exit(outcome, 4).out.data, "keys level 41 --json -- $HOME\n");
    ck_assert_str_eq(hero_of(both.pc, "head"), "level 42");
    assert_has(cli(both.pc, 127, "run", "a", "game", "--", "./no-such-game"), "no-such-game");
    cli(both.pc, 2, "run", "a", "game", "--");
}

TEST(the_game_starts_while_the_server_is_down_and_its_save_goes_up_later)
{
    struct server *server = server_start_node();
    struct pair both = synced_pair(server);
    server_stop(server);
    assert_has(run_game(both.deck, 7, saving("level 41", "exit 7")), "tries again");
    server_restart(server);
    run_game(both.deck, 0, "true");
    ck_assert_str_eq(hero_of(both.pc, "head"), "level 41");
}

TEST(a_server_that_hangs_delays_the_game_by_seconds)
{
    struct server *server = server_start_node();
    struct pair both = synced_pair(server);
    kill(server->process.pid, SIGSTOP);
    const char *said =
        run_game(both.deck, 0, saving("level 41", textf("kill -CONT %d", server->process.pid)));
    assert_has(said, "has not answered");
    ck_assert_str_eq(hero_of(both.pc, "head"), "level 41");
}

TEST(a_conflict_that_nobody_can_answer_keeps_the_game_from_starting)
{
    struct pair both = conflicting_pair();
    run_game(both.deck, 4, saving("started", ""));
    expect_game(both.deck, "hero=level 42 map=explored");
    cli(both.deck, 0, "run", "a", "game", "--keep", "both", "--", "sh", "-c",
        saving("level 43", ""));
    ck_assert_str_eq(hero_of(both.pc, "4"), "level 43");
    ck_assert_str_eq(hero_of(both.pc, "head"), "level 41");
}

TEST(a_signal_reaches_the_game_and_what_it_then_saves_goes_up)
{
    struct pair both = synced_pair(shared_server());
    const int signals[] = {SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < COUNT(signals); i++) {
        const char *hero = textf("signal %02d", signals[i]);
        const char *script = textf("trap \"%s\" %d; echo playing; while sleep 0.01; do :; done",
                                   saving(hero, "exit 9"), signals[i]);
        expect_exit(process_end(start_game(both.deck, script), signals[i]), 9);
        ck_assert_str_eq(hero_of(both.pc, "head"), hero);
    }
    run_game(both.deck, 128 + SIGKILL, saving("crashed!", "kill -KILL $$"));
    ck_assert_str_eq(hero_of(both.pc, "head"), "crashed!");
}

TEST(ctrl_c_ends_the_game_and_not_the_sync_after_it)
{
    struct pair both = conflicting_pair();
    struct terminal *terminal =
        terminal_start(.argv = {built("saveslot"), "run", "a", "game", "--", "sh", "-c",
                                saving("level 43", "echo playing; exec sleep 60")},
                       .env = {textf("SAVESLOT_HOME=%s", both.deck.home)},
                       .folder = both.deck.folder);
    see(terminal, "Which?");
    press(terminal, "l\n");
    see(terminal, "playing");
    press(terminal, "\003");
    ck_assert_int_eq(terminal_wait(terminal), 128 + SIGINT);
    ck_assert_str_eq(hero_of(both.pc, "head"), "level 43");
}

TEST(nothing_is_fetched_or_sent_under_a_running_game)
{
    struct pair both = synced_pair(shared_server());
    struct process game = start_game(both.deck, "echo playing; exec sleep 60");
    place(both.deck, "game/hero", "level 41");
    assert_has(sync_game(both.deck, 6), "has changed, but a game is running");
    assert_has(cli(both.deck, 0, "status"), "a game is running");
    play_to(both.pc, "level 42");
    assert_has(sync_game(both.deck, 6), "a game is running");
    assert_has(run_game(both.deck, 6, "true"), "already running");
    place(both.deck, "game/hero", "level 43");
    assert_has(process_end(game, SIGTERM).err.data, "Conflict");
    ck_assert_str_eq(hero_of(both.pc, "head"), "level 42");
    expect_game(both.deck, "hero=level 43 map=explored");
}

TEST(a_game_may_save_by_swapping_in_a_new_folder)
{
    struct pair both = synced_pair(shared_server());
    run_game(both.deck, 0, saving("level 41", "cp -a game new; rm -r game; mv new game"));
    ck_assert_str_eq(hero_of(both.pc, "head"), "level 41");
}

TEST(a_download_that_was_stopped_half_way_is_finished_before_any_game_starts)
{
    struct server *server = server_start_node();
    struct pair both = synced_pair(server);
    place(both.pc, "game/map", "explored more");
    place(both.pc, "game/hero", "level 41");
    const char *second = cli(both.pc, 0, "sync", "a", "game", "--json");
    char *held = run("find", both.deck.home, "-name", "*.held").out.data;
    file_write(text_replace(held, ".held\n", ".incoming"), bytes_of(second));
    place(both.deck, "game/hero", "level 41");

    server_stop(server);
    assert_has(run_game(both.deck, 1, saving("started", "")), "half way");
    server_restart(server);
    assert_has(run_game(both.deck, 0, "cat game/hero game/map"), "level 41explored more");
}

TEST(what_follows_the_command_is_the_games_even_without_two_dashes)
{
    struct device device = guest_device(NULL, NULL);
    assert_has(cli(device, 0, "run", "a", "--label", "ours", "game", "echo", "--label", "x", "-c"),
               "--label x -c\n");
}

TEST(a_roguelike_that_erases_its_save_ends_the_run_unless_it_crashed)
{
    struct server *server = server_start_node();
    struct device device = guest_device(server->url, NULL);
    for (int offline = 0; offline < 2; offline++) {
        cli(device, 0, "run", "a", "game", "--permadeath", "sh", "-c", saving("floor 1", ""));
        run_game(device, 1, "rm game/hero; exit 1");
        expect_game(device, "hero=floor 1");
        if (offline)
            server_stop(server);
        run_game(device, 0, "rm game/hero");
        if (offline)
            server_restart(server);
        assert_has(sync_game(device, 0), "no save yet");
        expect_game(device, "");
    }
    play_to(device, "not permadeath");
    run_game(device, 0, "rm game/hero");
    expect_game(device, "hero=not permadeath");
}
