/* The game, the writer and the sender all at work, for ThreadSanitizer above all. */
#include "tests/sync/devices.h"

#include <pthread.h>
#include <stdatomic.h>

struct watcher {
    saveslot_sync *sync;
    atomic_bool stop;
    int synced;
};

static void *watch(void *argument)
{
    struct watcher *watcher = argument;
    for (bool last = false; !last; sleep_ms(1)) {
        last = watcher->stop;
        for (saveslot_sync_event event; saveslot_sync_poll(watcher->sync, &event);)
            watcher->synced += event.type == SAVESLOT_EVENT_SYNCED;
        require(state_of(watcher->sync).pending_updates >= 0, "a count went below zero");
    }
    return NULL;
}

TEST(a_frame_sees_every_update_at_once_whatever_the_background_is_doing)
{
    struct device *a = device_new(.refresh_interval_ms = 5);
    struct watcher watcher = {.sync = a->sync};
    pthread_t thread;
    pthread_create(&thread, NULL, watch, &watcher);
    for (int frame = 1; frame <= 600; frame++) {
        ok(a->sync, saveslot_sync_update_stat(a->sync, "frames", NULL, SAVESLOT_ADD, 1));
        ck_assert_int_eq((int)saveslot_sync_stat(a->sync, "frames", NULL), frame);
        if (frame % 5 == 0)
            ok(a->sync, write_text(a->sync, "auto", textf("%d", frame), .queued = true));
        if (frame % 50 == 0) {
            expect_load(a->sync, "auto", textf("%d", frame));
            ok(a->sync, saveslot_sync_set_setting(a->sync, "frame", textf("%d", frame), false));
            ck_assert_str_eq(saveslot_sync_setting(a->sync, "frame", NULL), textf("%d", frame));
        }
        if (frame % 200 == 0) {
            saveslot_client *client; /* which interrupts the round */
            ok(a->sync, saveslot_sync_client(a->sync, &client));
            saveslot_close(client);
        }
        sleep_ms(1);
    }
    flush_ok(a);
    watcher.stop = true;
    pthread_join(thread, NULL);
    ck_assert_int_gt(watcher.synced, 0);
    expect_text(call(player_of(a), "GET /v1/slots/auto"), "600");
    expect_json(call(player_of(a), "GET /v1/stats"), 200, "{'stats': {'frames': {'total': 600}}}");
    ck_assert_str_eq(side_texts(a->sync, "auto"), "");
}

TEST(many_slots_arrive_on_several_connections_though_some_fail)
{
    struct device *device = device_new(0);
    struct caller player = player_of(device);
    const char *text = text_repeat("too long for a batch ", 4000);
    for (int i = 0; i < 40; i++)
        expect(call(player, textf("PUT /v1/slots/%d", i), .text = textf("%s%d", text, i)), 201);
    uint64_t requests_before = state_of(device->sync).traffic.requests;
    proxy_set(device->proxy, .mishap = CUT_REPLY, .only = "/files/", .times = 3);
    sync_ok(device);
    for (int i = 0; i < 40; i++)
        ck_assert(!strcmp(load(device->sync, textf("%d", i)).text, textf("%s%d", text, i)));
    ck_assert_int_eq(proxy_count(device->proxy, "/files/"), 43);
    ck_assert_uint_ge(state_of(device->sync).traffic.requests - requests_before, 83);
}

TEST(a_busy_server_is_left_alone)
{
    struct device *device = device_new(0);
    struct caller player = player_of(device);
    for (int i = 0; i < 12; i++)
        expect(call(player, textf("PUT /v1/slots/small%d", i), .text = "old"), 201);
    expect(call(player, "PUT /v1/slots/large", .body = bytes_new(2 * MIB)), 201);
    proxy_set(device->proxy, .mishap = ANSWER, .only = "/v1/batch",
              .answer = "503 Busy\r\nRetry-After: 60\r\n\r\n");
    ck_assert_int_ne(saveslot_sync_refresh(device->sync, 60000), SAVESLOT_OK);
    ck_assert_int_eq(proxy_count(device->proxy, "/slots/large"), 0);
    ck_assert_int_eq(proxy_count(device->proxy, "/slots/small"), 0);
    ck_assert_int_eq(proxy_count(device->proxy, "/v1/batch"), 1);
}
