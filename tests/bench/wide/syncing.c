/* Every call of saveslot_sync.h, on a new device of a player who has much on the server. */
#include "saveslot_sync.h"
#include "tests/bench/wide/world.h"

enum {
    PATIENCE_MS = 600000
};

void require_syncing(void)
{
    require_calls("saveslot_sync.h");
}

static void settle(saveslot_sync *sync)
{
    require(saveslot_sync_refresh(sync, PATIENCE_MS) == SAVESLOT_OK, "%s",
            saveslot_sync_problem(sync)->detail);
}

static saveslot_sync *join(const struct world *world, const saveslot_sync_options *options)
{
    saveslot_sync *sync;
    saveslot_credentials credentials = {.pairing_code = pairing_code(world)};
    TIME("a new store", saveslot_sync_open, options, &sync);
    TIME("", saveslot_sync_sign_in, sync, &credentials, SAVESLOT_GUEST_ASK);
    TIME(SLOTS " to fetch", saveslot_sync_refresh, sync, PATIENCE_MS);
    settle(sync);
    TIME(SLOTS ", none changed", saveslot_sync_refresh, sync, PATIENCE_MS);
    return sync;
}

static void time_many_slots(const struct world *world, saveslot_sync *sync)
{
    TIME("one of " SLOTS, saveslot_sync_fetch, sync, "0", PATIENCE_MS);
    TIME_VOID("", saveslot_sync_get_transfer, sync, NULL, &(saveslot_sync_transfer){0});
    TIME(SLOTS, saveslot_sync_list, sync, NULL);
    TIME(SLOTS, saveslot_sync_describe, sync, "0", NULL);
    TIME(SLOTS, saveslot_sync_load, sync, "0", NULL);
    TIME(SLOTS, saveslot_sync_save, sync, "0", world->files[0].data, world->files[0].size);
    TIME("one of " SLOTS, saveslot_sync_flush, sync, PATIENCE_MS);
    TIME(SLOTS, saveslot_sync_start, sync, "fresh", "0", false);

    timing_start();
    for (size_t i = 1; i < world->count; i++) {
        saveslot_sync_file file = {.data = world->files[i].data, .size = world->files[i].size};
        saveslot_sync_write(sync, textf("%zu", i),
                            &(saveslot_sync_draft){&file, 1, .replace = true}, NULL);
    }
    finish_call(saveslot_sync_flush(sync, PATIENCE_MS), "saveslot_sync_flush",
                "saving and sending " SLOTS);
}

static void time_conflict(const struct world *world, saveslot_sync *sync)
{
    TIME(HISTORY, saveslot_sync_load, sync, "long", NULL);
    expect(call(world->player, "PUT /v1/slots/long?base=head", .text = "theirs"), 200);
    TIME(HISTORY, saveslot_sync_save, sync, "long", "ours", 4);
    TIME("a conflict in " HISTORY, saveslot_sync_refresh, sync, PATIENCE_MS);
    saveslot_sync_infos *sides;
    TIME("", saveslot_sync_sides, sync, "long", &sides);
    TIME("", saveslot_sync_choose, sync, sides->items[1].id);
    saveslot_free(sides);
    settle(sync);
}

/* Has the server's copy come to a device that holds none of it. */
static void time_fetching_again(const struct world *world, saveslot_sync *sync, const char *slot,
                                const char *input)
{
    TIME(input, saveslot_sync_delete, sync, slot);
    settle(sync);
    expect(call(world->player, textf("POST /v1/slots/%s/versions", slot),
                .json = "{'from': {'version': 'head'}}"),
           201);
    TIME(textf("%s to fetch", input), saveslot_sync_refresh, sync, PATIENCE_MS);
}

static void time_large_saves(const struct world *world, saveslot_sync *sync)
{
    saveslot_sync_file *files = (void *)bytes_new(world->file_count * sizeof *files).data;
    for (size_t i = 0; i < world->file_count; i++)
        files[i] = (saveslot_sync_file){file_path(i), world->files[i].data, world->files[i].size};
    saveslot_sync_draft draft = {.files = files, .file_count = world->file_count};
    int64_t id;
    TIME(FILES, saveslot_sync_write, sync, "world", &draft, NULL);
    TIME(FILES, saveslot_sync_flush, sync, PATIENCE_MS);
    files[0].size--;
    TIME(ONE_CHANGE, saveslot_sync_write, sync, "world", &draft, &id);
    TIME(ONE_CHANGE, saveslot_sync_flush, sync, PATIENCE_MS);
    saveslot_sync_loaded *save;
    TIME(FILES, saveslot_sync_peek, sync, id, NULL);
    TIME(FILES, saveslot_sync_load, sync, "world", &save);
    TIME(FILES, saveslot_sync_set_file, save, "bag", "sword", 5);
    saveslot_free(save);
    time_fetching_again(world, sync, "world", FILES);

    TIME(BIG, saveslot_sync_save, sync, "big", world->big.data, world->big.size);
    TIME(BIG, saveslot_sync_flush, sync, PATIENCE_MS);
    TIME(BIG, saveslot_sync_load, sync, "big", NULL);
    time_fetching_again(world, sync, "big", BIG);
}

static void time_progress(const struct world *world, saveslot_sync *sync)
{
    TIME("", saveslot_sync_unlock, sync, "found");
    TIME("", saveslot_sync_set_setting, sync, "music", "false", false);
    TIME("", saveslot_sync_note, sync, "log", "e0", SAVESLOT_ENTRY_SEEN);
    TIME_VOID("", saveslot_sync_stat, sync, "s0", NULL);
    TIME_VOID("", saveslot_sync_is_unlocked, sync, "found");
    TIME_VOID("", saveslot_sync_entry, sync, "log", "e0");
    TIME_VOID("", saveslot_sync_setting, sync, "music", NULL);
    for (size_t i = 0; i < world->count; i++) {
        const char *name = textf("s%zu", i);
        TIME("", saveslot_sync_update_stat, sync, name, NULL, SAVESLOT_ADD, 1);
    }
    TIME("1,000 stats and unlocks", saveslot_sync_flush, sync, PATIENCE_MS);
}

static void await_call(saveslot_sync *sync, int32_t id)
{
    for (saveslot_sync_event event = {0};
         event.type != SAVESLOT_EVENT_FINISHED || event.call != id;)
        if (!saveslot_sync_poll(sync, &event))
            sleep_ms(1);
}

static void time_background_calls(saveslot_sync *sync)
{
    saveslot_sync_call profile = {.type = SAVESLOT_CALL_PROFILE};
    int32_t id;
    TIME("", saveslot_sync_begin, sync, &profile, &id);
    await_call(sync, id);
    TIME("", saveslot_sync_finish, sync, id, NULL);
    require(saveslot_sync_begin(sync, &profile, &id) == SAVESLOT_OK, "no call began");
    TIME_VOID("", saveslot_sync_cancel, sync, id);
    await_call(sync, id);
    (void)saveslot_sync_finish(sync, id, NULL);
}

void time_syncing(const struct world *world)
{
    saveslot_sync_options options = {.folder = temp_folder(),
                                     .server = world->url,
                                     .game = world->game,
                                     .refresh_interval_ms = -1};
    saveslot_sync *sync = join(world, &options);
    time_many_slots(world, sync);
    time_conflict(world, sync);
    time_progress(world, sync);
    time_large_saves(world, sync);
    time_background_calls(sync);
    TIME("", saveslot_sync_persist, sync);
    TIME_VOID("", saveslot_sync_poll, sync, &(saveslot_sync_event){0});
    TIME_VOID("", saveslot_sync_get_state, sync, &(saveslot_sync_state){0});
    TIME_VOID("", saveslot_sync_problem, sync);
    TIME_VOID("", saveslot_sync_close, sync);
    options.no_threads = true;
    require(saveslot_sync_open(&options, &sync) == SAVESLOT_OK, "the store did not open");
    TIME_VOID(SLOTS ", none changed", saveslot_sync_step, sync, SAVESLOT_ALL_WORK);
    saveslot_sync_close(sync);
    options.no_threads = false;
    TIME("a full store", saveslot_sync_open, &options, &sync);

    saveslot_client *client;
    TIME("", saveslot_sync_client, sync, &client);
    saveslot_close(client);
    TIME("", saveslot_sync_register, sync, "ann", PASSWORD, NULL);
    TIME("", saveslot_sync_sign_out, sync);
    saveslot_sync_close(sync);
    folder_remove(options.folder);
}
