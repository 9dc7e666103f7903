/* Saves of older and newer builds. */
#include "tests/sync/local/kit.h"

static bool append_step(void *calls, int32_t from, saveslot_sync_loaded *save)
{
    ++*(int *)calls;
    const char *text = textf("%s+%d", (const char *)save->data, (int)from);
    return saveslot_sync_set_file(save, NULL, text, strlen(text)) == SAVESLOT_OK;
}

static bool split_files(void *user, int32_t from, saveslot_sync_loaded *save)
{
    (void)user, (void)from;
    return saveslot_sync_set_file(save, "world", save->data, save->size) == SAVESLOT_OK &&
           saveslot_sync_set_file(save, "hero", "h", 1) == SAVESLOT_OK &&
           saveslot_sync_set_file(save, "save", NULL, 0) == SAVESLOT_OK &&
           saveslot_sync_set_file(save, "absent", NULL, 0) == SAVESLOT_OK &&
           saveslot_sync_set_file(save, "../x", "", 0) == SAVESLOT_INVALID;
}

static bool give_up(void *user, int32_t from, saveslot_sync_loaded *save)
{
    (void)user, (void)from, (void)save;
    return false;
}

static const char *store_of_format(int32_t format)
{
    const char *folder = temp_folder();
    saveslot_sync *sync = open_store(.folder = folder, .format = format);
    save(sync, "a", "old");
    saveslot_sync_close(sync);
    return folder;
}

TEST(loading_runs_each_upgrade_once_in_order)
{
    int calls = 0;
    saveslot_sync_upgrade upgrades[] = {give_up, append_step, NULL, append_step};
    saveslot_sync *sync =
        open_store(.folder = store_of_format(1), .format = 4, .upgrades = upgrades,
                   .upgrade_count = COUNT(upgrades), .user = &calls);
    struct loaded_text loaded = load(sync, "a");
    ck_assert_str_eq(loaded.text, "old+1+3");
    ck_assert_int_eq(loaded.info.format, 1);
    save(sync, "a", loaded.text);
    expect_load(sync, "a", "old+1+3");
    ck_assert_int_eq(calls, 2);
    saveslot_sync_close(sync);
}

TEST(an_upgrade_can_add_and_remove_files)
{
    saveslot_sync *sync =
        open_store(.folder = store_of_format(0), .format = 1,
                   .upgrades = (saveslot_sync_upgrade[]){split_files}, .upgrade_count = 1);
    saveslot_sync_loaded *loaded;
    ok(sync, saveslot_sync_load(sync, "a", &loaded));
    ck_assert(loaded->file_count == 2 && !loaded->data);
    ck_assert_str_eq(loaded->files[0].path, "hero");
    ck_assert_str_eq(loaded->files[1].data, "old");
    saveslot_free(loaded);
    saveslot_sync_close(sync);
}

static const struct {
    int32_t format;
    size_t upgrade_count;
    const char *cause;
} unreadable[] = {{0, 0, "Update the game"}, {2, 1, "is missing"}, {2, 2, "failed"}};

TEST_EACH(a_save_that_this_build_cannot_read_is_an_error_and_is_not_overwritten, unreadable)
{
    const char *folder = store_of_format(1);
    saveslot_sync *sync = open_store(.folder = folder, .format = unreadable[row].format,
                                     .upgrades = (saveslot_sync_upgrade[]){NULL, give_up},
                                     .upgrade_count = unreadable[row].upgrade_count);
    expect_load(sync, "a", "incompatible");
    ck_assert_ptr_nonnull(strstr(saveslot_sync_problem(sync)->detail, unreadable[row].cause));
    expect_status(sync, write_text(sync, "a", "blank", 0), SAVESLOT_CONFLICT);
    saveslot_sync_close(sync);

    sync = open_store(.folder = folder, .format = 1);
    expect_load(sync, "a", "old");
    saveslot_sync_close(sync);
}
