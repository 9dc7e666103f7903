/* saveslot_sync.h, with no server. A call that fails must leave the store as it was. */
#include "tests/allocations/stores.h"

static saveslot_sync *open_starved(const saveslot_sync_options *options)
{
    saveslot_sync *sync;
    if (survives(saveslot_sync_open(options, &sync), SAVESLOT_OK))
        return sync;
    saveslot_sync_close(sync);
    return open_store(options);
}

TEST(creating_a_store)
{
    saveslot_sync_options options = {.folder = textf("%s/a/b", temp_folder()), .device = "PC"};
    while (next_trial()) {
        saveslot_sync *sync = open_starved(&options);
        expect_save(sync, "a", NULL);
        expect_no_alarm(sync);
        saveslot_sync_close(sync);
        folder_remove(options.folder);
    }
}

static void fill(const saveslot_sync_options *options)
{
    saveslot_sync *sync = open_store(options);
    save_text(sync, "a", "precious");
    must(saveslot_sync_update_stat(sync, "kills", NULL, SAVESLOT_ADD, 3));
    saveslot_sync_close(sync);
}

static void expect_filled(saveslot_sync *sync)
{
    expect_save(sync, "a", "precious");
    ck_assert(saveslot_sync_stat(sync, "kills", NULL) == 3);
    saveslot_sync_close(sync);
}

/* Puts back the store's database, and nothing else. */
static void restore(const char *folder, struct bytes database)
{
    folder_remove(folder);
    file_write(textf("%s/saves.db", folder), database);
}

TEST(reopening_and_sealing_a_store)
{
    saveslot_sync_options options = {.folder = temp_folder()};
    fill(&options);
    struct bytes unsealed = file_read(textf("%s/saves.db", options.folder));
    options.seal_key = "sixteen bytes ok";
    options.seal_key_size = 16;
    options.seal_existing = true;
    while (next_trial()) {
        restore(options.folder, unsealed);
        saveslot_sync *sync = open_starved(&options);
        expect_no_alarm(sync);
        expect_filled(sync);
    }
}

TEST(salvaging_a_corrupt_store)
{
    saveslot_sync_options options = {.folder = temp_folder()};
    fill(&options);
    /* The third page is the root of the first table, which is read on opening. */
    struct bytes corrupt = file_read(textf("%s/saves.db", options.folder));
    memset(corrupt.data + 16 * KIB, 0xff, 8 * KIB);
    while (next_trial()) {
        restore(options.folder, corrupt);
        expect_filled(open_starved(&options));
        ck_assert(file_exists(textf("%s/damaged.db", options.folder)));
    }
}

TEST(saving_loading_and_deleting)
{
    saveslot_sync_options options = {
        .folder = temp_folder(), .seal_key = "sixteen bytes ok", .seal_key_size = 16};
    saveslot_sync *sync = open_store(&options);
    while (next_trial()) {
        const char *text = trial_text("pc");
        saveslot_sync_file files[] = {{"save", text, strlen(text)}, {"art/cover", "hut", 3}};
        saveslot_sync_draft draft = {files, 2, "Harbour", "{\"gold\":5}", .playtime = 1.5};
        save_text(sync, "a", "before");
        if (!survives(saveslot_sync_write(sync, "a", &draft, NULL), SAVESLOT_OK)) {
            expect_save(sync, "a", "before");
            must(saveslot_sync_write(sync, "a", &draft, NULL));
        }
        saveslot_sync_loaded *save;
        call_and_retry(saveslot_sync_load(sync, "a", &save));
        ck_assert(save->file_count == 2 && save->recovery == SAVESLOT_INTACT);
        ck_assert_str_eq(save->data, text);
        ck_assert_str_eq(save->info.meta, draft.meta);
        saveslot_sync_infos *slots;
        call_and_retry(saveslot_sync_list(sync, &slots));
        ck_assert_uint_eq(slots->count, 1);
        ck_assert_str_eq(slots->items->label, "Harbour");
        call_and_retry(saveslot_sync_delete(sync, "a"));
        call_and_retry_for(saveslot_sync_describe(sync, "a", NULL), SAVESLOT_NO_SAVE);
        expect_no_alarm(sync);
        saveslot_free(save);
        saveslot_free(slots);
    }
    saveslot_sync_close(sync);
}

static bool add_bag(void *user, int32_t from, saveslot_sync_loaded *save)
{
    (void)user, (void)from;
    return saveslot_sync_set_file(save, "bag", "sword", 5) == SAVESLOT_OK;
}

TEST(upgrading_an_old_format)
{
    saveslot_sync_options options = {.folder = temp_folder(),
                                     .upgrades = (saveslot_sync_upgrade[]){add_bag},
                                     .upgrade_count = 1};
    fill(&options);
    options.format = 1;
    saveslot_sync *sync = open_store(&options);
    while (next_trial()) {
        saveslot_sync_loaded *save;
        call_and_retry(saveslot_sync_load(sync, "a", &save));
        ck_assert_str_eq(save->files[0].data, "sword");
        ck_assert_str_eq(save->data, "precious");
        saveslot_free(save);
    }
    saveslot_sync_close(sync);
}

static void expect_progress(saveslot_sync *sync, const char *name)
{
    ck_assert(saveslot_sync_stat(sync, name, "wizard") == 1 &&
              saveslot_sync_stat(sync, name, NULL) == 1);
    ck_assert(saveslot_sync_entry(sync, "bestiary", name) == SAVESLOT_ENTRY_NEW);
    ck_assert(saveslot_sync_is_unlocked(sync, name));
    heap_watch(true);
    const char *setting = saveslot_sync_setting(sync, name, "absent");
    heap_watch(false);
    ck_assert_str_eq(setting, "true");
}

TEST(queueing_a_save_and_progress)
{
    saveslot_sync_options options = {.folder = temp_folder()};
    saveslot_sync_file file = {.data = "queued", .size = 6};
    while (next_trial()) {
        saveslot_sync *sync = open_store(&options);
        if (!survives(saveslot_sync_update_stat(sync, "x", "wizard", SAVESLOT_ADD, 1),
                      SAVESLOT_OK)) {
            ck_assert(saveslot_sync_stat(sync, "x", "wizard") == 0);
            must(saveslot_sync_update_stat(sync, "x", "wizard", SAVESLOT_ADD, 1));
        }
        call_and_retry(saveslot_sync_note(sync, "bestiary", "x", SAVESLOT_ENTRY_NEW));
        call_and_retry(
            saveslot_sync_write(sync, "a", &(saveslot_sync_draft){&file, 1, .queued = true}, NULL));
        call_and_retry(saveslot_sync_unlock(sync, "x"));
        call_and_retry(saveslot_sync_set_setting(sync, "x", "true", false));
        expect_progress(sync, "x");
        expect_no_alarm(sync);
        saveslot_sync_close(sync);

        sync = open_store(&options);
        expect_progress(sync, "x");
        expect_save(sync, "a", "queued");
        saveslot_sync_close(sync);
        folder_remove(options.folder);
    }
}
