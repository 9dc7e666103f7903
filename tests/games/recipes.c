/* Runs the C of docs/recipes.md and docs/fields.md, which the build copies out of them, and the
 * commands of docs/http.md. */
#include "tests/support/steam.h"
#include "tests/support/support.h"

#include "docs/fields.inc"
#include "docs/recipes.inc"

static saveslot_sync *open_at(const char *folder)
{
    saveslot_sync *sync;
    saveslot_sync_options options = {.folder = folder, .server = shared_server()->url};
    ck_assert(!saveslot_sync_open(&options, &sync));
    return sync;
}

static const char *state_of(saveslot_sync *sync)
{
    char state[32];
    ck_assert(load_or_start(sync, state, sizeof state));
    return textf("%s", state);
}

static const char *menu_of(saveslot_sync *sync)
{
    struct bytes menu;
    FILE *stream = open_memstream(&menu.data, &menu.size);
    list_saves(sync, stream);
    fclose(stream);
    return keep(menu.data);
}

static void link_up(saveslot_sync *first, saveslot_sync *second)
{
    char code[16];
    ck_assert(!saveslot_sync_flush(first, 30000) && get_pairing_code(first, code, sizeof code));
    ck_assert(!enter_pairing_code(second, code) && !saveslot_sync_refresh(second, 30000));
}

static size_t pick_the_other(const saveslot_sync_info *sides, size_t count)
{
    ck_assert_uint_eq(count, 2);
    return sides[0].mine;
}

TEST(a_single_slot_autosaves_and_follows_the_player_to_a_second_device)
{
    const char *folder = temp_folder();
    saveslot_sync *pc = open_at(folder), *deck = open_at(temp_folder());
    ck_assert_str_eq(state_of(pc), "level 1");
    ck_assert(!autosave(pc, "main", "level 2", false) && !autosave(pc, "main", "level 3", true));
    link_up(pc, deck);
    ck_assert_str_eq(state_of(deck), "level 3");

    ck_assert(save_and_quit(pc, "level 4"));
    ck_assert(!autosave(deck, "main", "level 9", true) && !saveslot_sync_refresh(deck, 30000));
    ck_assert(!settle(deck, "main", pick_the_other));
    ck_assert_str_eq(state_of(deck), "level 4");
    saveslot_sync_close(deck);
}

TEST(a_save_manager_asks_first_and_a_death_ends_the_run)
{
    saveslot_sync *sync = open_at(temp_folder());
    ck_assert(!start_game(sync, "1", "a hut", false) && !start_run(sync));
    ck_assert(start_game(sync, "1", "a hut", false) == SAVESLOT_CONFLICT);
    ck_assert(!start_game(sync, "1", "a hut", true) && !die(sync, 7));
    ck_assert_str_eq(menu_of(sync), "1: The village, 0 min\n");
    ck_assert(saveslot_sync_stat(sync, "deepest_floor", NULL) == 7);
    saveslot_sync_close(sync);
}

TEST(an_old_format_is_upgraded)
{
    const char *folder = temp_folder();
    saveslot_sync *sync;
    ck_assert(!saveslot_sync_open(&(saveslot_sync_options){.folder = folder}, &sync));
    ck_assert(save_and_quit(sync, "level 2") &&
              !open_format_2(folder, shared_server()->url, &sync));
    saveslot_sync_loaded *save;
    ck_assert(!saveslot_sync_load(sync, "main", &save));
    ck_assert_str_eq(save->files[0].data, "sword");
    ck_assert_str_eq(save->data, "level 2");
    saveslot_free(save);
    saveslot_sync_close(sync);
}

static bool agree(void)
{
    return true;
}

TEST(a_lost_guest_carries_on_with_their_saves_and_progress)
{
    saveslot_sync *sync = open_at(temp_folder());
    saveslot_client *client;
    ck_assert(!autosave(sync, "main", "level 2", false) &&
              !saveslot_sync_update_stat(sync, "kills", NULL, SAVESLOT_ADD, 510));
    ck_assert(!saveslot_sync_flush(sync, 30000) && !saveslot_sync_client(sync, &client));
    ck_assert(!saveslot_call(client, "DELETE", "/v1/me", NULL, NULL, NULL));
    saveslot_close(client);
    ck_assert(saveslot_sync_refresh(sync, 30000) == SAVESLOT_SIGN_IN_NEEDED);
    ck_assert(!carry_on(sync, agree) && !carry_on(sync, agree));

    saveslot_sync *other = open_at(temp_folder());
    link_up(sync, other);
    ck_assert_str_eq(state_of(other), "level 2");
    ck_assert(saveslot_sync_stat(other, "kills", NULL) == 510);
    saveslot_sync_close(other);
    saveslot_sync_close(sync);
}

TEST(an_old_save_is_imported_once_and_replaces_nothing)
{
    saveslot_sync *pc = open_at(temp_folder()), *deck = open_at(temp_folder());
    ck_assert(!import_once(pc, "main", "level 40", 8));
    link_up(pc, deck);
    ck_assert(!import_once(deck, "main", "level 7", 7) && !saveslot_sync_refresh(deck, 30000));
    ck_assert_str_eq(menu_of(deck), "main: Imported, 0 min (conflict)\n");
    ck_assert(!settle(deck, "main", pick_the_other));
    ck_assert_str_eq(state_of(deck), "level 40");
    ck_assert(!saveslot_sync_delete(deck, "main") && !import_once(deck, "main", "level 7", 7));
    ck_assert_str_eq(menu_of(deck), "");
    saveslot_sync_close(pc);
    saveslot_sync_close(deck);
}

TEST(a_hero_and_an_entity_come_back)
{
    saveslot_sync *sync = open_at(temp_folder());
    struct hero hero = {.seed = UINT64_MAX, .bag = {{"key", 2}}, .bag_count = 1}, back = {0};
    ck_assert(!save_hero(sync, &hero) && !load_hero(sync, &back));
    ck_assert(back.seed == UINT64_MAX && back.bag_count == 1 && back.bag[0].count == 2);
    saveslot_sync_close(sync);

    char *json;
    struct entity chest = {true, hero.bag}, loaded;
    ck_assert(!saveslot_fields_write(entity_fields, &chest, NULL, &json, NULL));
    ck_assert(!saveslot_fields_read(entity_fields, &loaded, NULL, json, strlen(json), NULL));
    ck_assert_str_eq(((struct item *)keep(loaded.private_data))->name, "key");
    saveslot_free(json);
}

TEST(the_commands_of_the_http_page_answer_as_their_comments_say)
{
    const char *folder = temp_folder();
    file_write(textf("%s/game.sav", folder), bytes_of("level 1\n"));
    char *script = run("sed", "-n", "/^```sh$/,/^```$/{/^```/!p}", "docs/http.md").out.data;
    struct outcome outcome = run_command(.argv = {"sh", "-euc", script}, .folder = folder,
                                         .env = {textf("URL=%s", shared_server()->url)});
    char *answers = expect_exit(outcome, 0).out.data;
    for (const char *comment = script; (comment = strstr(comment + 1, " # "));)
        if (strspn(comment + 3, "0123456789") == 3)
            ck_assert_str_eq(textf("%.3s", strsep(&answers, "\n")), textf("%.3s", comment + 3));
    ck_assert_str_eq(answers, "");
    ck_assert_str_eq(file_read(textf("%s/game.sav", folder)).data,
                     "level 1\nlevel 2\nplayed elsewhere\n");
}

TEST(an_autosave_slot_takes_a_save_in_every_launch_without_being_loaded)
{
    const char *folder = temp_folder();
    for (int launch = 0; launch < 2; launch++) {
        saveslot_sync *sync = open_at(folder);
        state_of(sync);
        ck_assert(!autosave(sync, "auto", textf("launch %d", launch), true));
        saveslot_sync_loaded *save;
        ck_assert(!saveslot_sync_flush(sync, 30000) && !saveslot_sync_load(sync, "auto", &save));
        ck_assert(strcmp(save->data, textf("launch %d", launch)) == 0 && !save->info.conflict);
        saveslot_free(save);
        saveslot_sync_close(sync);
    }
}

static const char *next_result(saveslot_sync *sync)
{
    saveslot_sync_event event;
    eventually(saveslot_sync_poll(sync, &event) && event.type == SAVESLOT_EVENT_FINISHED);
    struct bytes screen;
    FILE *stream = open_memstream(&screen.data, &screen.size);
    show_result(sync, &event, stream);
    fclose(stream);
    return keep(screen.data);
}

TEST(a_steam_player_is_on_the_board_under_their_name)
{
    const char *game =
        new_game("{'stats': {'kills': {}}, 'leaderboards': {'hunters': {'stat': 'kills'}}}");
    steam_add_to(steam_start(), shared_server(), game);
    saveslot_sync *sync;
    saveslot_sync_options options = {.folder = temp_folder(),
                                     .server = shared_server()->url,
                                     .game = game,
                                     .platform_user = STEAM_ANN};
    ck_assert(!saveslot_sync_open(&options, &sync));
    ck_assert(!saveslot_sync_update_stat(sync, "kills", NULL, SAVESLOT_ADD, 12));
    ck_assert(!follow_steam(sync, steam_ticket(STEAM_ANN)) && !saveslot_sync_flush(sync, 30000));
    ck_assert(!set_name(sync, "Wizard"));
    ck_assert_str_eq(next_result(sync), "");
    ck_assert(!ask_for_board(sync));
    ck_assert_str_eq(next_result(sync), "1. Wizard 12\n");
    saveslot_sync_close(sync);
}
