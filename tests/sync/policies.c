/*
 * A policy decides between two saves of one playthrough. Nothing else may replace a save that is
 * unseen.
 */
#include "tests/sync/devices.h"

enum {
    LONG_PLAYTIME = 1000
};

static void play_long(struct device *device, const char *text)
{
    ok(device->sync, write_text(device->sync, "a", text, .playtime = LONG_PLAYTIME));
}

static void replace_the_game(struct device *device)
{
    ok(device->sync,
       write_text(device->sync, "a", "new", .replace = true, .playtime = LONG_PLAYTIME));
    play_long(device, "new, later");
}

static void start_beside_it(struct device *device)
{
    ok(device->sync, write_text(device->sync, "a", "new", .new_game = true, .keep_both = true,
                                .playtime = LONG_PLAYTIME));
}

/* More saves than the store remembers copies. */
static void start_beside_it_and_play_on(struct device *device)
{
    start_beside_it(device);
    go_online(device);
    flush_ok(device);
    go_offline(device);
    for (int i = 0; i < 70; i++)
        play_long(device, textf("new %d", i));
}

static void save_and_delete(struct device *device)
{
    play_long(device, "given up");
    ok(device->sync, saveslot_sync_delete(device->sync, "a"));
}

static const struct {
    saveslot_policy policy;
    void (*act)(struct device *device);
} cases[] = {
    {SAVESLOT_OVERWRITE, replace_the_game},      {SAVESLOT_HIGHER_PLAYTIME, replace_the_game},
    {SAVESLOT_HIGHER_PLAYTIME, start_beside_it}, {SAVESLOT_OVERWRITE, start_beside_it_and_play_on},
    {SAVESLOT_OVERWRITE, save_and_delete},       {SAVESLOT_HIGHER_PLAYTIME, save_and_delete},
};

TEST_EACH(the_unseen_save_stays_the_head, cases)
{
    struct device *a = device_new(.on_conflict = cases[row].policy), *b = device_beside(a, "b");
    play(a, "a", "start");
    sync_ok(b);
    expect_load(b->sync, "a", "start");
    go_offline(b);
    ok(a->sync, write_text(a->sync, "a", "unseen", .playtime = 1));
    flush_ok(a);

    cases[row].act(b);
    go_online(b);
    saveslot_sync_flush(b->sync, PATIENCE_MS);
    sync_ok(b);
    expect_text(call(player_of(a), "GET /v1/slots/a"), "unseen");
}

TEST(a_merged_guests_game_does_not_overwrite_the_accounts)
{
    struct device *a = device_new(0), *b = device_new(.on_conflict = SAVESLOT_OVERWRITE);
    play(a, "a", "real");
    play(b, "a", "blank");
    const char *code = pairing_code_of(a);
    proxy_set(b->proxy, .mishap = LOSE_REQUEST, .only = "GET /v1/slots");
    ok(b->sync, saveslot_sync_sign_in(b->sync, &(saveslot_credentials){.pairing_code = code},
                                      SAVESLOT_GUEST_MERGE));
    expect_load(b->sync, "a", "blank");
    save(b->sync, "a", "blank, later");
    eventually((saveslot_sync_flush(b->sync, PATIENCE_MS), state_of(b->sync).pending_saves == 0) ||
               (go_online(b), false));
    expect_text(call(player_of(a), "GET /v1/slots/a"), "real");
}
