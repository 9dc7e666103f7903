/* Saves going to the server and to other devices, when nothing is in the way. */
#include "tests/sync/devices.h"

#include <signal.h>
#include <stdlib.h>

#define YEAR (365LL * 86400)

TEST(a_save_reaches_the_server_and_other_devices_by_itself)
{
    struct device *a = device_new(.device = "PC", .build = "1.4", .refresh_interval_ms = 50);
    struct device *b = device_beside(a, "Deck");
    ok(a->sync, write_text(a->sync, "quick", "one", .label = "Cave", .playtime = 0.1,
                           .meta = "{\"seed\": 18446744073709551615}"));
    eventually(*events(a->sync, SAVESLOT_EVENT_SYNCED));
    eventually(strstr(events(b->sync, SAVESLOT_EVENT_CHANGED), "quick"));

    saveslot_sync_loaded *loaded;
    ok(b->sync, saveslot_sync_load(b->sync, "quick", &loaded));
    ck_assert_str_eq(loaded->data, "one");
    ck_assert_str_eq(loaded->info.device, "PC");
    ck_assert_str_eq(loaded->info.build, "1.4");
    ck_assert_str_eq(loaded->info.label, "Cave");
    ck_assert_ptr_nonnull(strstr(loaded->info.meta, "18446744073709551615"));
    ck_assert(loaded->info.playtime == 0.1 && loaded->info.saved_at);
    ck_assert_str_eq(loaded->info.rev, load(a->sync, "quick").info.rev);
    saveslot_free(loaded);
}

TEST(no_save_not_synced_stored_here_and_stored_there_all_differ)
{
    struct device *a = device_new(0);
    go_offline(a);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_OFFLINE), ":offline");
    expect_load(a->sync, "quick", "not_synced");
    save(a->sync, "quick", "one");
    expect_flush(a, SAVESLOT_OFFLINE);
    ck_assert(!load(a->sync, "quick").info.rev && state_of(a->sync).pending_saves == 1);

    go_online(a);
    eventually(*events(a->sync, SAVESLOT_EVENT_ONLINE));
    saveslot_sync_state state = state_of(a->sync);
    ck_assert(state.online && state.refreshed && state.pending_saves == 0 && *state.player_id);
    ck_assert_ptr_nonnull(load(a->sync, "quick").info.rev);
    expect_load(a->sync, "other", "no_save");
}

TEST(a_save_that_is_listed_but_not_downloaded_is_not_no_save)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    proxy_set(b->proxy, .mishap = LOSE_REQUEST, .only = "/versions");
    play(a, "a", "long game");
    expect_status(b->sync, saveslot_sync_refresh(b->sync, PATIENCE_MS), SAVESLOT_OFFLINE);
    ck_assert_str_eq(slot_names(b->sync), "a");
    expect_status(b->sync, write_text(b->sync, "a", "blank", 0), SAVESLOT_CONFLICT);
    expect_load(b->sync, "a", "not_synced");
    ok(b->sync, write_text(b->sync, "a", "new game", .replace = true));
    go_online(b);
    flush_ok(b);
    expect_text(call(player_of(a), "GET /v1/slots/a"), "new game");
}

TEST(clocks_decide_nothing)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    skew_clock(72 * YEAR);
    play(a, "a", "v1");
    skew_clock(-57 * YEAR);
    play(b, "a", "v2");
    skew_clock(72 * YEAR);
    sync_ok(a);
    expect_load(a->sync, "a", "v2");
    ck_assert_str_eq(side_texts(a->sync, "a"), "");
    ck_assert_str_eq(history(a, "a"), "v2,v1");
}

TEST(autosaves_coalesce_but_the_last_of_a_sitting_is_sent)
{
    struct device *a = device_new(0);
    go_offline(a);
    for (int i = 0; i < 20; i++)
        save(a->sync, "a", textf("good %d", i));
    skew_clock(86400);
    for (int i = 0; i < 500; i++)
        ok(a->sync, write_text(a->sync, "a", textf("broken %d", i), .queued = true));
    expect_flush(a, SAVESLOT_OFFLINE);
    go_online(a);
    flush_ok(a);
    ck_assert_str_eq(history(a, "a"), "broken 499,good 19");
}

TEST(the_original_of_an_upgraded_or_replaced_save_reaches_history)
{
    struct device *a = device_new(0);
    go_offline(a);
    save(a->sync, "a", "format 0");
    a->options.format = 1;
    a->options.upgrades = (saveslot_sync_upgrade[]){NULL};
    a->options.upgrade_count = 1;
    device_restart(a);
    expect_load(a->sync, "a", "format 0");
    save(a->sync, "a", "format 1");
    ok(a->sync, write_text(a->sync, "a", "new game", .replace = true));
    go_online(a);
    sync_ok(a);
    ck_assert_str_eq(history(a, "a"), "new game,format 1,format 0");
}

TEST(a_small_change_travels_as_a_delta_both_ways)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    struct bytes world = random_bytes(1, MIB), cover = random_bytes(2, MIB);
    uint64_t sent = 0, received = 0;
    for (int i = 0; i < 2; i++) {
        sent = state_of(a->sync).traffic.sent_bytes;
        received = state_of(b->sync).traffic.received_bytes;
        world = random_edit(3, world, 10);
        saveslot_sync_file files[] = {{"cover", cover.data, MIB}, {"save", world.data, MIB}};
        ok(a->sync,
           saveslot_sync_write(a->sync, "a",
                               &(saveslot_sync_draft){.files = files, .file_count = 2}, NULL));
        flush_ok(a);
        sync_ok(b);
        world.data[0]++;
    }
    ck_assert_uint_lt(state_of(a->sync).traffic.sent_bytes - sent, 8 * KIB);
    ck_assert_uint_lt(state_of(b->sync).traffic.received_bytes - received, 8 * KIB);
    saveslot_sync_loaded *loaded;
    ok(b->sync, saveslot_sync_load(b->sync, "a", &loaded));
    ck_assert_mem_eq((const char *)loaded->data + 1, world.data + 1, MIB - 1);
    saveslot_free(loaded);
}

TEST(a_launch_with_nothing_to_do_makes_one_request)
{
    struct device *a = device_new(0);
    play(a, "a", "one");
    sync_ok(a);
    device_restart(a);
    go_online(a);
    sync_ok(a);
    flush_ok(a);
    saveslot_traffic traffic = state_of(a->sync).traffic;
    ck_assert_uint_eq(traffic.requests, 1);
    ck_assert_uint_eq(traffic.sent_bytes + traffic.received_bytes, 0);
}

/* The first is in Windows-1252, whose apostrophe is a control character in Latin-1. */
static const char *const odd_device_names[] = {"Ren\xe9\x92s PC", "two\nlines", "\x7f"};

TEST_EACH(no_device_name_keeps_a_save_from_the_server, odd_device_names)
{
    struct device *a = device_new(.device = odd_device_names[row]);
    play(a, "a", "one");
    ck_assert_str_eq(history(a, "a"), "one");
}

static const struct {
    const char *value;
    size_t arrays; /* around it */
    bool is_kept;
} odd_metas[] = {
    {"1e-99999", 0, false}, {"1e999", 0, false}, {"\"\\\"[\"", 1999, true},
    {"1", 2000, false},     {"1", 2046, false},  {"1", 2047, false},
};

/* One save goes alone, and the next two in a batch. */
TEST_EACH(no_meta_keeps_a_save_from_the_server_or_from_another_device, odd_metas)
{
    struct device *a = device_new(.no_threads = true), *b = device_beside(a, "b");
    const char *meta = textf("{\"x\":%s%s%s}", text_repeat("[", odd_metas[row].arrays),
                             odd_metas[row].value, text_repeat("]", odd_metas[row].arrays));
    ok(a->sync, write_text(a->sync, "a", "one", .label = "Cave", .meta = meta));
    flush_ok(a);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_FIELD_DROPPED),
                     odd_metas[row].is_kept ? "" : "a:meta");
    ok(a->sync, write_text(a->sync, "a", "two", .label = "Cave", .meta = meta));
    save(a->sync, "other", "plain");
    flush_ok(a);
    sync_ok(b);
    expect_load(b->sync, "a", "two");
    ck_assert_str_eq(load(b->sync, "a").info.label, "Cave");
    expect_load(b->sync, "other", "plain");
}

static void refuse_a_field(struct device *device, int times)
{
    proxy_set(device->proxy, .mishap = ANSWER, .only = "POST /v1/slots/a", .times = times,
              .answer = "400 No\r\nContent-Type: application/problem+json\r\n\r\n"
                        "{\"status\":400,\"code\":\"invalid_field\",\"detail\":\"No.\"}");
}

TEST(a_save_goes_without_its_other_fields_only_if_that_helps)
{
    struct device *a = device_new(.no_threads = true), *b = device_beside(a, "b");
    ok(a->sync, write_text(a->sync, "a", "one", .label = "Cave", .playtime = 5));
    refuse_a_field(a, 2);
    flush_ok(a);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_FIELD_DROPPED), "a:label,a:playtime");
    ck_assert_str_eq(history(a, "a"), "one");

    ok(a->sync, write_text(a->sync, "a", "two", .label = "Lake"));
    refuse_a_field(a, 0);
    expect_flush(a, SAVESLOT_REFUSED);
    proxy_set(a->proxy, PASS);
    flush_ok(a);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_FIELD_DROPPED), "");
    sync_ok(b);
    ck_assert_str_eq(load(b->sync, "a").info.label, "Lake");
}

TEST(names_keep_their_case_and_their_accents)
{
    struct device *a = device_new(.device = "ゲーム機 🎮"), *b = device_beside(a, "b");
    const char *names[] = {"Hero", "cafe\xcc\x81", "caf\xc3\xa9", "hero", "冒険 #1?🎮"};
    for (size_t i = 0; i < COUNT(names); i++)
        ok(a->sync, write_text(a->sync, names[i], names[i], .label = names[i]));
    flush_ok(a);
    sync_ok(b);
    for (size_t i = 0; i < COUNT(names); i++) {
        expect_load(b->sync, names[i], names[i]);
        ck_assert_str_eq(load(b->sync, names[i]).info.label, names[i]);
    }
}

TEST(a_damaged_save_comes_back_from_the_server_or_else_the_previous_one_loads)
{
    struct device *a = device_new(0);
    play(a, "a", "one");
    play(a, "a", "two");
    device_shut(a);
    tamper(a->options.folder,
           "UPDATE contents SET bytes = x'00' WHERE bytes = CAST('two' AS BLOB)");
    proxy_set(a->proxy, .mishap = LOSE_REQUEST);
    device_open(a);
    struct loaded_text loaded = load(a->sync, "a");
    ck_assert(strcmp(loaded.text, "one") == 0 && loaded.recovery == SAVESLOT_FROM_PREVIOUS);
    go_online(a);
    loaded = load(a->sync, "a");
    ck_assert(strcmp(loaded.text, "two") == 0 && loaded.recovery == SAVESLOT_FROM_SERVER);
    ck_assert_str_eq(history(a, "a"), "two,one");
}

static const char *const ruins[] = {"", "not a database, but long enough for SQLite to look at it"};

TEST_EACH(a_guest_whose_database_is_ruined_gets_the_saves_back, ruins)
{
    struct device *a = device_new(0);
    play(a, "a", "long game");
    device_shut(a);
    file_write(textf("%s/saves.db", a->options.folder), bytes_of(ruins[row]));
    device_open(a);
    sync_ok(a);
    expect_load(a->sync, "a", "long game");
}

TEST(a_full_disk_fails_a_save_and_holds_a_queued_one)
{
    struct device *a = device_new(0);
    go_offline(a);
    device_shut(a);
    expect_exit(process_wait(game_start(a, "fill-the-disk", "")), 0);
}

static void publish(const char *game, const char *map)
{
    const char *manifest =
        "{\"on_conflict\": \"overwrite\", \"files\": [{\"path\": \"save\", \"part\": \"a\"},"
        "{\"path\": \"map\", \"part\": \"b\", \"shared\": true}]}";
    const char *parts[][2] = {{"manifest", manifest}, {"a", "hero"}, {"b", map}};
    const char *body = "";
    for (size_t i = 0; i < COUNT(parts); i++)
        body = textf("%s--x\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n%s\r\n", body,
                     parts[i][0], parts[i][1]);
    expect(call(admin(shared_server()),
                textf("POST /v1/admin/games/%s/templates/world/versions", game),
                .text = textf("%s--x--\r\n", body),
                .headers = {"Content-Type: multipart/form-data; boundary=x"}),
           201);
}

/*
 * Loads the slot, and saves it with a new hero, and a new map if one is given. Returns the old map.
 */
static const char *play_world(struct device *device, const char *hero, const char *map)
{
    saveslot_sync_loaded *loaded;
    sync_ok(device);
    ok(device->sync, saveslot_sync_load(device->sync, "a", &loaded));
    const char *old_map = bytes_of(loaded->files[0].data).data;
    saveslot_free(loaded);
    map = map ? map : old_map;
    saveslot_sync_file files[] = {{"map", map, strlen(map)}, {"save", hero, strlen(hero)}};
    ok(device->sync,
       saveslot_sync_write(device->sync, "a",
                           &(saveslot_sync_draft){.files = files, .file_count = 2}, NULL));
    flush_ok(device);
    return old_map;
}

TEST(a_shared_file_follows_its_template_until_the_player_changes_it)
{
    const char *game = new_game("{}");
    struct device *a = device_new(.game = game);
    publish(game, "map 1");
    ok(a->sync, saveslot_sync_start(a->sync, "a", "world", false));
    expect_load(a->sync, "a", "hero");
    expect_status(a->sync, saveslot_sync_start(a->sync, "a", "world", false), SAVESLOT_CONFLICT);
    ck_assert_str_eq(play_world(a, "hero 2", NULL), "map 1");
    publish(game, "map 2");
    ck_assert_str_eq(play_world(a, "hero 3", "my map"), "map 2");
    publish(game, "map 3");
    ck_assert_str_eq(play_world(a, "hero 4", NULL), "my map");
    ck_assert_str_eq(side_texts(a->sync, "a"), "");
}
