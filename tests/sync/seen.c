/* A game replaces or deletes only what it has seen, and what it deleted stays deleted. */
#include "tests/sync/devices.h"

enum look {
    LIST,
    LOAD,
    TRY_A_NEW_GAME
};

static void look(struct device *device, enum look how)
{
    if (how == LIST)
        slot_names(device->sync);
    else if (how == LOAD)
        load(device->sync, "a");
    else
        expect_status(device->sync, write_text(device->sync, "a", "new", .new_game = true),
                      SAVESLOT_CONFLICT);
}

static void receive(struct device *device, bool downloads)
{
    if (!downloads)
        proxy_set(device->proxy, .mishap = LOSE_REQUEST, .only = "/versions");
    expect_status(device->sync, saveslot_sync_refresh(device->sync, PATIENCE_MS),
                  downloads ? SAVESLOT_OK : SAVESLOT_OFFLINE);
}

static const struct {
    enum look look;
    bool had_save, downloads, deletes;
} arrivals[] = {
    {LIST, false, true, false}, {LIST, false, true, true},           {LIST, false, false, false},
    {LIST, false, false, true}, {LIST, true, true, false},           {LIST, true, true, true},
    {LOAD, false, true, false}, {LOAD, false, true, true},           {LOAD, false, false, false},
    {LOAD, false, false, true}, {TRY_A_NEW_GAME, true, true, false},
};

TEST_EACH(a_run_that_arrived_after_the_game_looked_survives, arrivals)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    if (arrivals[row].had_save)
        play(b, "a", "old");
    sync_ok(a);
    look(a, arrivals[row].look);
    ok(b->sync, write_text(b->sync, "a", "run", .permadeath = true, .replace = true));
    flush_ok(b);
    receive(a, arrivals[row].downloads);

    if (arrivals[row].deletes)
        expect_status(a->sync, saveslot_sync_delete(a->sync, "a"),
                      arrivals[row].had_save ? SAVESLOT_OK : SAVESLOT_NO_SAVE);
    else
        ok(a->sync, write_text(a->sync, "a", "new", .replace = true));
    go_online(a);
    sync_ok(a);
    expect_text(call(player_of(a), "GET /v1/slots/a"), "run");
    expect_load(a->sync, "a", arrivals[row].deletes ? "run" : "new");
}

static const struct {
    bool is_damaged, deletes;
} failed_loads[] = {{false, false}, {false, true}, {true, false}, {true, true}};

TEST_EACH(a_run_that_arrived_after_a_load_failed_survives, failed_loads)
{
    bool is_damaged = failed_loads[row].is_damaged;
    struct device *b = device_new(.format = !is_damaged), *a = device_beside(b, "a");
    play(b, "a", "old");
    sync_ok(a);
    device_shut(a);
    if (is_damaged)
        tamper(a->options.folder, "DELETE FROM contents");
    a->options.format = 0;
    proxy_set(a->proxy, .mishap = LOSE_REQUEST);
    device_open(a);
    expect_load(a->sync, "a", is_damaged ? "damaged" : "incompatible");

    ok(b->sync, write_text(b->sync, "a", "run", .permadeath = true, .replace = true));
    flush_ok(b);
    go_online(a);
    sync_ok(a);
    ok(a->sync, failed_loads[row].deletes ? saveslot_sync_delete(a->sync, "a")
                                          : write_text(a->sync, "a", "new", .replace = true));
    sync_ok(a);
    expect_text(call(player_of(a), "GET /v1/slots/a"), "run");
}

static const enum look ways_to_learn[] = {LIST, TRY_A_NEW_GAME};

TEST_EACH(a_save_that_the_game_was_told_of_before_its_download_can_be_replaced, ways_to_learn)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    look(a, LIST);
    play(b, "a", "old");
    receive(a, false);
    look(a, ways_to_learn[row]);
    go_online(a);
    sync_ok(a);
    ok(a->sync, write_text(a->sync, "a", "new", .replace = true));
    flush_ok(a);
    expect_text(call(player_of(a), "GET /v1/slots/a"), "new");
}

static const enum look ways_to_see_sides[] = {LIST, LOAD};

TEST_EACH(a_deletion_settles_a_conflict_only_once_the_game_has_seen_it, ways_to_see_sides)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    look(b, LOAD);
    play(a, "a", "by a");
    look(a, ways_to_see_sides[row]);
    save(b->sync, "a", "by b");
    flush_ok(b);
    sync_ok(a);
    ok(a->sync, saveslot_sync_delete(a->sync, "a"));
    flush_ok(a);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_REFUSED), "a:open_conflicts");
    sync_ok(b);
    ck_assert_str_eq(side_texts(b->sync, "a"), "by b,by a");

    look(a, ways_to_see_sides[row]);
    ok(a->sync, saveslot_sync_delete(a->sync, "a"));
    flush_ok(a);
    sync_ok(b);
    ck_assert_str_eq(slot_names(b->sync), "");
}

static const struct {
    bool is_run, was_played;
    const char *next_game;
} endings[] = {{false, true, NULL},
               {true, true, NULL},
               {false, false, NULL},
               {true, true, "calm"},
               {false, true, "run"}};

TEST_EACH(a_server_restored_from_a_backup_gets_the_deletions_again, endings)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    const char *next_game = endings[row].next_game;
    ok(b->sync, write_text(b->sync, "a", "old", .permadeath = endings[row].is_run));
    flush_ok(b);
    const char *backup = database_copy(shared_server());
    receive(a, endings[row].was_played);
    go_online(a);
    if (endings[row].was_played)
        play(a, "a", "later");
    ok(a->sync, saveslot_sync_delete(a->sync, "a"));
    flush_ok(a);
    if (next_game)
        ok(a->sync, write_text(a->sync, "a", next_game, .permadeath = !endings[row].is_run));
    flush_ok(a);

    move_to(a, server_start(.database = backup));
    move_to(b, a->server);
    sync_ok(a);
    sync_ok(b);
    ck_assert_str_eq(slot_names(a->sync), next_game ? "a" : "");
    expect_load(b->sync, "a", next_game ? next_game : "no_save");
    ck_assert(!next_game || load(b->sync, "a").info.permadeath != endings[row].is_run);
}

TEST(a_deletion_is_sent_again_over_a_save_that_this_device_never_held)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    device_shut(a);
    play(b, "a", "old");
    const char *backup = database_copy(shared_server());
    play(b, "a", "newer");
    play(b, "a", "newest");
    device_open(a);
    sync_ok(a);
    ok(a->sync, saveslot_sync_delete(a->sync, "a"));
    flush_ok(a);

    move_to(a, server_start(.database = backup));
    sync_ok(a);
    expect(call(player_of(a), "GET /v1/slots/a"), 404);
}

TEST(a_plain_save_replaces_only_this_devices_own)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    go_offline(a);
    for (int launch = 1; launch <= 2; launch++) {
        ok(a->sync, write_text(a->sync, "a", textf("launch %d", launch), .replace_own = true));
        device_restart(a);
    }
    go_online(a);
    sync_ok(a);
    ck_assert_str_eq(history(a, "a"), "launch 2,launch 1");
    ck_assert_str_eq(side_texts(a->sync, "a"), "");

    sync_ok(b);
    ok(b->sync, write_text(b->sync, "a", "by b", .replace_own = true));
    ok(b->sync, write_text(b->sync, "run", "run", .permadeath = true));
    device_restart(b);
    ok(b->sync, write_text(b->sync, "run", "blank", .replace_own = true));
    sync_ok(b);
    ck_assert_str_eq(side_texts(b->sync, "a"), "by b,launch 2");
    ck_assert_str_eq(side_texts(b->sync, "run"), "blank,run");
}

TEST(a_failed_start_leaves_what_the_game_has_seen)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    sync_ok(a);
    expect_load(a->sync, "a", "no_save");
    ck_assert(saveslot_sync_start(a->sync, "a", "no such template", false) != SAVESLOT_OK);
    ok(b->sync, write_text(b->sync, "a", "run", .permadeath = true));
    flush_ok(b);
    sync_ok(a);
    expect_status(a->sync, saveslot_sync_delete(a->sync, "a"), SAVESLOT_NO_SAVE);
    expect_load(a->sync, "a", "run");
}
