/* The store by itself, with no server. */
#include "tests/sync/local/kit.h"

#include <math.h>

TEST(a_save_comes_back_in_the_next_run)
{
    const char *folder = textf("%s/セーブ/é 🎮", temp_folder());
    saveslot_sync *sync = open_store(.folder = folder);
    expect_load(sync, "quick", "no_save");
    ok(sync, write_text(sync, "quick", "one", .label = "洞窟 🎮", .playtime = 0.1));
    save(sync, "empty", "");
    saveslot_sync_close(sync);

    sync = open_store(.folder = folder);
    struct loaded_text loaded = load(sync, "quick");
    ck_assert_str_eq(loaded.text, "one");
    ck_assert_str_eq(loaded.info.label, "洞窟 🎮");
    ck_assert(loaded.info.playtime == 0.1 && !loaded.info.rev &&
              loaded.recovery == SAVESLOT_INTACT);
    expect_load(sync, "empty", "");
    ck_assert_str_eq(slot_names(sync), "empty,quick");
    saveslot_sync_close(sync);
}

TEST(several_files_keep_their_spelling_and_come_back_sorted)
{
    saveslot_sync *sync = open_store(.folder = temp_folder());
    saveslot_sync_file files[] = {
        {"profiles/hero.sav", "b", 1}, {"Profiles/Hero.sav", "a\0", 2}, {"empty #1", NULL, 0}};
    ok(sync, saveslot_sync_write(sync, "world",
                                 &(saveslot_sync_draft){.files = files, .file_count = 3}, NULL));
    saveslot_sync_loaded *loaded;
    ok(sync, saveslot_sync_load(sync, "world", &loaded));
    ck_assert(loaded->file_count == 3 && !loaded->data && loaded->info.size == 3);
    ck_assert_str_eq(loaded->files[0].path, "Profiles/Hero.sav");
    ck_assert(loaded->files[0].size == 2 && loaded->files[1].size == 0);
    ck_assert_str_eq(loaded->files[2].data, "b");
    saveslot_free(loaded);
    saveslot_sync_close(sync);
}

TEST(a_new_game_replaces_a_save_only_when_it_says_so)
{
    const char *folder = temp_folder();
    saveslot_sync *sync = open_store(.folder = folder);
    save(sync, "quick", "long game");
    saveslot_sync_close(sync);

    sync = open_store(.folder = folder);
    expect_status(sync, write_text(sync, "quick", "blank", 0), SAVESLOT_CONFLICT);
    ok(sync, write_text(sync, "quick", "new game", .replace = true));
    save(sync, "quick", "new game, later");
    expect_status(sync, write_text(sync, "quick", "blank", .new_game = true), SAVESLOT_CONFLICT);
    expect_load(sync, "quick", "new game, later");
    ok(sync, write_text(sync, "quick", "imported", .new_game = true, .keep_both = true));
    ck_assert_str_eq(side_texts(sync, "quick"), "imported,new game, later");
    ok(sync, write_text(sync, "free", "blank", .new_game = true));
    saveslot_sync_close(sync);
}

TEST(a_queued_new_game_is_kept_beside_the_save_that_it_met)
{
    const char *folder = temp_folder();
    saveslot_sync *sync = open_store(.folder = folder);
    save(sync, "quick", "long game");
    saveslot_sync_close(sync);

    sync = open_store(.folder = folder);
    ok(sync, write_text(sync, "quick", "blank", .queued = true));
    ck_assert_str_eq(side_texts(sync, "quick"), "blank,long game");
    ck_assert_str_eq(events(sync, SAVESLOT_EVENT_CONFLICT), "quick:");
    choose(sync, "quick", "long game");
    expect_load(sync, "quick", "long game");
    ck_assert_str_eq(side_texts(sync, "quick"), "");
    saveslot_sync_close(sync);
}

TEST(a_queued_save_is_copied_seen_at_once_and_written_by_closing)
{
    const char *folder = temp_folder();
    saveslot_sync *sync = open_store(.folder = folder);
    char text[] = "one";
    ok(sync, write_text(sync, "a", text, .queued = true));
    text[0] = 'X';
    expect_load(sync, "a", "one");
    for (int i = 0; i < 100; i++)
        ok(sync, write_text(sync, "a", textf("save %d", i), .queued = true));
    saveslot_sync_close(sync);

    sync = open_store(.folder = folder);
    expect_load(sync, "a", "save 99");
    ck_assert_int_eq(state_of(sync).pending_saves, 1);
    saveslot_sync_close(sync);
}

TEST(one_slot_can_be_described_without_continuing_it)
{
    const char *folder = temp_folder();
    saveslot_sync *sync = open_store(.folder = folder);
    ok(sync, write_text(sync, "a", "one", .label = "Cave", .queued = true));
    saveslot_sync_close(sync);
    sync = open_store(.folder = folder);
    saveslot_sync_info *info;
    expect_status(sync, saveslot_sync_describe(sync, "b", &info), SAVESLOT_NO_SAVE);
    ok(sync, saveslot_sync_describe(sync, "a", &info));
    ck_assert_str_eq(info->label, "Cave");
    saveslot_free(info);
    expect_status(sync, write_text(sync, "a", "two", 0), SAVESLOT_CONFLICT);
    saveslot_sync_close(sync);
}

TEST(a_deleted_slot_is_empty_and_takes_a_new_game)
{
    saveslot_sync *sync = open_store(.folder = temp_folder());
    save(sync, "a", "one");
    ok(sync, saveslot_sync_delete(sync, "a"));
    expect_load(sync, "a", "no_save");
    ck_assert_str_eq(slot_names(sync), "");
    expect_status(sync, saveslot_sync_delete(sync, "a"), SAVESLOT_NO_SAVE);
    save(sync, "a", "two");
    expect_load(sync, "a", "two");
    saveslot_sync_close(sync);
}

TEST(autosaves_take_no_more_room_than_two_saves_and_a_death_leaves_none)
{
    const char *folder = temp_folder();
    saveslot_sync *sync = open_store(.folder = folder);
    for (int i = 0; i < 100; i++) {
        save(sync, "a", textf("a %d", i));
        ok(sync, write_text(sync, "run", textf("run %d", i), .permadeath = true));
    }
    ok(sync, saveslot_sync_delete(sync, "run"));
    saveslot_sync_close(sync);
    ck_assert_int_eq(tamper(folder, "SELECT count(*) FROM contents"), 2);
    ck_assert_int_lt(tamper(folder, "SELECT count(*) FROM copies"), 140);
}

TEST(a_store_without_a_server_does_not_grow_with_every_new_game)
{
    const char *folder = temp_folder();
    saveslot_sync *sync = open_store(.folder = folder);
    for (int i = 0; i < 40; i++) {
        ok(sync, write_text(sync, "a", textf("a %d", i), .replace = true));
        save(sync, textf("slot %d", i), textf("gone %d", i));
        ok(sync, saveslot_sync_delete(sync, textf("slot %d", i)));
    }
    saveslot_sync_close(sync);
    ck_assert_int_le(tamper(folder, "SELECT count(*) FROM contents"), 12);
}

TEST(bad_input_is_refused_with_its_cause)
{
    saveslot_sync *sync = open_store(.folder = temp_folder());
    const struct {
        const char *slot;
        saveslot_sync_draft draft;
        const char *cause;
    } cases[] = {
        {"a/b", {0}, "slot"},
        {NULL, {0}, "missing"},
        {"a", {.resolve = true, .queued = true}, "resolve"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        expect_status(sync, write_text_with(sync, cases[i].slot, "x", cases[i].draft),
                      SAVESLOT_INVALID);
        ck_assert_ptr_nonnull(strstr(saveslot_sync_problem(sync)->detail, cases[i].cause));
    }
    const char *clashes[][2] = {{"a", "a"}, {"a", "a/b"}, {"a", "../b"}};
    for (size_t i = 0; i < COUNT(clashes); i++) {
        saveslot_sync_file files[] = {
            {clashes[i][0], "", 0}, {"a.txt", "", 0}, {clashes[i][1], "", 0}};
        saveslot_sync_draft draft = {.files = files, .file_count = COUNT(files)};
        expect_status(sync, saveslot_sync_write(sync, "a", &draft, NULL), SAVESLOT_INVALID);
    }
    expect_status(sync, saveslot_sync_save(sync, "a", NULL, 5), SAVESLOT_INVALID);
    expect_status(sync, saveslot_sync_update_stat(sync, "a", NULL, SAVESLOT_ADD, NAN),
                  SAVESLOT_INVALID);
    expect_status(sync, saveslot_sync_set_setting(sync, "language", "fr", false), SAVESLOT_INVALID);
    ck_assert_str_eq(slot_names(sync), "");
    saveslot_sync_close(sync);
}

static void expect_refusal(saveslot_sync_options options, saveslot_status wanted, const char *cause)
{
    saveslot_sync *sync;
    saveslot_status status = saveslot_sync_open(&options, &sync);
    expect_status(sync, status, wanted);
    ck_assert_ptr_nonnull(strstr(saveslot_sync_problem(sync)->detail, cause));
    expect_status(sync, saveslot_sync_save(sync, "a", "x", 1), wanted);
    expect_status(sync, saveslot_sync_load(sync, "a", NULL), wanted);
    expect_status(sync, saveslot_sync_unlock(sync, "a"), wanted);
    expect_status(sync, saveslot_sync_sign_out(sync), wanted);
    saveslot_sync_close(sync);
}

TEST(a_store_that_is_not_ours_to_use_is_refused)
{
    const char *folder = temp_folder();
    saveslot_sync *sync = open_store(.folder = folder, .game = "chess");
    expect_refusal((saveslot_sync_options){.folder = folder, .game = "chess"}, SAVESLOT_IN_USE,
                   "Another copy");
    saveslot_sync_close(sync);
    expect_refusal((saveslot_sync_options){.folder = folder, .game = "go"}, SAVESLOT_INCOMPATIBLE,
                   "chess");
    saveslot_sync_close(open_store(.folder = folder, .game = "Chess"));
    tamper(folder, "PRAGMA user_version = 99");
    expect_refusal((saveslot_sync_options){.folder = folder, .game = "chess"},
                   SAVESLOT_INCOMPATIBLE, "newer");
    expect_refusal((saveslot_sync_options){0}, SAVESLOT_INVALID, "folder");
    expect_refusal((saveslot_sync_options){.folder = textf("%s/saves.db/x", folder)},
                   SAVESLOT_FILE_ERROR, "saves.db");
}

TEST(progress_works_from_the_first_launch_and_lasts)
{
    const char *folder = temp_folder();
    saveslot_sync *sync = open_store(.folder = folder);
    for (int i = 0; i < 1000; i++) {
        ok(sync, saveslot_sync_update_stat(sync, "time", NULL, SAVESLOT_ADD, 0.1));
        ok(sync, saveslot_sync_update_stat(sync, "depth", NULL, SAVESLOT_SET, i));
    }
    ok(sync, saveslot_sync_update_stat(sync, "kills", "elf", SAVESLOT_ADD, 3));
    ok(sync, saveslot_sync_update_stat(sync, "kills", "wizard", SAVESLOT_ADD, 4));
    ok(sync, saveslot_sync_update_stat(sync, "lap", NULL, SAVESLOT_MIN, 54.2));
    ok(sync, saveslot_sync_update_stat(sync, "lap", NULL, SAVESLOT_MIN, 60));
    ok(sync, saveslot_sync_note(sync, "bestiary", "goblin", SAVESLOT_ENTRY_SEEN));
    ok(sync, saveslot_sync_note(sync, "bestiary", "goblin", SAVESLOT_ENTRY_NEW));
    ok(sync, saveslot_sync_unlock(sync, "exit"));
    ok(sync, saveslot_sync_unlock(sync, "exit"));
    ck_assert_str_eq(events(sync, SAVESLOT_EVENT_UNLOCKED), "exit:");
    ok(sync, saveslot_sync_set_setting(sync, "volume", " 0.10 ", false));
    ok(sync, saveslot_sync_set_setting(sync, "fullscreen", "false", false));
    ok(sync, saveslot_sync_set_setting(sync, "fullscreen", "true", true));

    for (int run = 0; run < 2; run++) {
        ck_assert(saveslot_sync_stat(sync, "time", NULL) == 100);
        ck_assert(saveslot_sync_stat(sync, "depth", NULL) == 999);
        ck_assert(saveslot_sync_stat(sync, "kills", NULL) == 7);
        ck_assert(saveslot_sync_stat(sync, "kills", "elf") == 3);
        ck_assert(saveslot_sync_stat(sync, "lap", NULL) == 54.2);
        ck_assert(saveslot_sync_entry(sync, "bestiary", "goblin") == SAVESLOT_ENTRY_SEEN);
        ck_assert(saveslot_sync_is_unlocked(sync, "exit") && !saveslot_sync_is_unlocked(sync, "x"));
        ck_assert_str_eq(saveslot_sync_setting(sync, "volume", "1"), "0.10");
        ck_assert_str_eq(saveslot_sync_setting(sync, "fullscreen", NULL), "true");
        ck_assert_str_eq(saveslot_sync_setting(sync, "music", "1"), "1");
        saveslot_sync_close(sync);
        ck_assert_int_lt(tamper(folder, "SELECT count(*) FROM updates"), 300);
        sync = open_store(.folder = folder);
    }
    ok(sync, saveslot_sync_set_setting(sync, "fullscreen", NULL, true));
    ck_assert_str_eq(saveslot_sync_setting(sync, "fullscreen", NULL), "false");
    saveslot_sync_close(sync);
}

static const struct {
    saveslot_sync_draft draft;
    const char *label, *meta, *event;
} odd_fields[] = {
    {{.label = "Caf\xe9 \xe2\x82\xac \xe2\x82"}, "Café € â\xc2\x82", "{}", ""},
    {{.meta = "{\"hero\":\"Zo\xeb\"}"}, NULL, "{\"hero\":\"Zoë\"}", ""},
    {{.meta = "[1]"}, NULL, "{}", "a:meta"},
    {{.meta = "{", .queued = true}, NULL, "{}", "a:meta"},
    {{.meta = "{\"hero\":\"Zoe\\u0000\"}"}, NULL, "{}", "a:meta"},
    {{.meta = "{\"path\":\"\\\\u0000\"}"}, NULL, "{\"path\":\"\\\\u0000\"}", ""},
    {{.playtime = NAN}, NULL, "{}", "a:playtime"},
    {{.progress = -1}, NULL, "{}", "a:progress"},
};

TEST_EACH(a_field_that_only_describes_a_save_never_costs_it, odd_fields)
{
    saveslot_sync *sync = open_store(.folder = temp_folder(), .device = "Ren\xe9's PC");
    ok(sync, write_text_with(sync, "a", "kept", odd_fields[row].draft));
    saveslot_sync_loaded *loaded;
    ok(sync, saveslot_sync_load(sync, "a", &loaded));
    ck_assert_str_eq(loaded->data, "kept");
    ck_assert_pstr_eq(loaded->info.label, odd_fields[row].label);
    ck_assert_str_eq(loaded->info.meta, odd_fields[row].meta);
    ck_assert_str_eq(loaded->info.device, "René's PC");
    ck_assert_str_eq(events(sync, SAVESLOT_EVENT_FIELD_DROPPED), odd_fields[row].event);
    saveslot_free(loaded);

    ok(sync, write_text(sync, "a", "kept", .label = textf("x%s", text_repeat("é", 300))));
    ck_assert_str_eq(load(sync, "a").info.label, textf("x%s", text_repeat("é", 255)));
    saveslot_sync_close(sync);
}

static size_t store_bytes(const char *folder)
{
    const char *log = textf("%s/saves.db-wal", folder);
    return file_read(textf("%s/saves.db", folder)).size +
           (file_exists(log) ? file_read(log).size : 0);
}

TEST(the_store_shrinks_when_a_large_save_is_deleted)
{
    const char *folder = temp_folder();
    saveslot_sync *sync = open_store(.folder = folder);
    ok(sync, saveslot_sync_save(sync, "large", bytes_new(10 * MIB).data, 10 * MIB));
    save(sync, "small", "kept");
    ok(sync, saveslot_sync_delete(sync, "large"));
    ck_assert_uint_lt(store_bytes(folder), MIB);
    expect_load(sync, "small", "kept");
    saveslot_sync_close(sync);

    /* As the first release made it. */
    tamper(folder, "PRAGMA auto_vacuum = NONE; VACUUM;"
                   "CREATE TABLE t AS SELECT zeroblob(10000000); DROP TABLE t");
    ck_assert_uint_gt(store_bytes(folder), 9 * MIB);
    sync = open_store(.folder = folder);
    expect_load(sync, "small", "kept");
    ck_assert_uint_lt(store_bytes(folder), MIB);
    saveslot_sync_close(sync);
}

TEST(old_formats_can_be_left_to_the_game)
{
    const char *folder = temp_folder();
    saveslot_sync *sync = open_store(.folder = folder, .format = 1);
    save(sync, "a", "old");
    saveslot_sync_close(sync);
    for (int format = 0; format < 3; format += 2) {
        sync = open_store(.folder = folder, .format = format, .keep_old_formats = true);
        expect_load(sync, "a", format ? "old" : "incompatible");
        saveslot_sync_close(sync);
    }
}
