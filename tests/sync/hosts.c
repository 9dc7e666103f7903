/* A handle with no threads, on a host that the test supplies. */
#include "tests/sync/devices.h"

struct stage {
    saveslot_sync *sync;
    int64_t now_ms;
    uint64_t seed;
    int requests;
    void (*meanwhile)(struct stage *stage, saveslot_http *http); /* during the next request */
    const char *request;
};

static int64_t read_clock(void *user)
{
    return ((struct stage *)user)->now_ms;
}

static void pass_time(void *user, int64_t ms)
{
    ((struct stage *)user)->now_ms += ms;
}

static void fill(void *user, void *bytes, size_t size)
{
    struct stage *stage = user;
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)bytes)[i] = (unsigned char)random_below(&stage->seed, 256);
}

static saveslot_http_result forward(void *user, saveslot_http *http)
{
    struct stage *stage = user;
    void (*meanwhile)(struct stage *, saveslot_http *) = stage->meanwhile;
    stage->meanwhile = NULL;
    stage->requests++;
    if (meanwhile)
        meanwhile(stage, http);
    return http->run_default(http);
}

static struct device *device_on(struct stage *stage)
{
    struct device *device = device_new(.no_threads = true, .host = {.user = stage,
                                                                    .http = forward,
                                                                    .monotonic_ms = read_clock,
                                                                    .sleep_ms = pass_time});
    stage->sync = device->sync;
    return device;
}

static struct stage *new_stage(void)
{
    return (struct stage *)bytes_new(sizeof(struct stage)).data;
}

TEST(without_threads_nothing_happens_until_a_step_is_due)
{
    struct stage *stage = new_stage();
    struct device *device = device_on(stage);
    saveslot_sync *sync = device->sync;
    sync_ok(device);
    stage->now_ms += 10000;
    ck_assert_int_eq(saveslot_sync_step(sync, SAVESLOT_ALL_WORK), INT32_MAX);

    int requests = stage->requests;
    ok(sync, saveslot_sync_update_stat(sync, "steps", NULL, SAVESLOT_ADD, 1));
    int32_t wait_ms = saveslot_sync_step(sync, SAVESLOT_ALL_WORK);
    ck_assert(wait_ms > 0 && wait_ms <= 1000);
    stage->now_ms += wait_ms;
    ck_assert_int_eq(saveslot_sync_step(sync, SAVESLOT_DISK_WORK), INT32_MAX);
    ck_assert_int_eq(stage->requests, requests);
    saveslot_sync_step(sync, SAVESLOT_ALL_WORK);
    ck_assert_int_eq(state_of(sync).pending_updates, 0);
    expect_json(call(player_of(device), "GET /v1/stats"), 200,
                "{'stats': {'steps': {'total': 1}}}");
}

static void keep_playing(struct stage *stage, saveslot_http *http)
{
    (void)http;
    saveslot_sync *sync = stage->sync;
    save(sync, "quick", "two");
    ok(sync, write_text(sync, "auto", "three", .queued = true));
    ck_assert_int_eq(saveslot_sync_step(sync, SAVESLOT_ALL_WORK), INT32_MAX);
    expect_load(sync, "quick", "two");
    expect_status(sync, saveslot_sync_flush(sync, PATIENCE_MS), SAVESLOT_TIMED_OUT);
    expect_status(sync, saveslot_sync_sign_out(sync), SAVESLOT_RETRY_LATER);
    ck_assert_str_eq(saveslot_sync_problem(sync)->code, "busy");
}

TEST(the_game_saves_and_loads_while_its_http_function_waits)
{
    struct stage *stage = new_stage();
    struct device *device = device_on(stage);
    sync_ok(device);
    save(device->sync, "quick", "one");
    stage->meanwhile = keep_playing;
    flush_ok(device);
    ck_assert_str_eq(history(device, "quick"), "two,one");
    ck_assert_str_eq(history(device, "auto"), "three");
}

static void stall(struct stage *stage, saveslot_http *http)
{
    while (http->may_continue(http))
        stage->now_ms += 100;
}

TEST(a_round_that_outlasts_a_flush_is_left_to_a_later_step)
{
    struct stage *stage = new_stage();
    struct device *device = device_on(stage);
    sync_ok(device);
    save(device->sync, "quick", "one");
    stage->meanwhile = stall;
    expect_status(device->sync, saveslot_sync_flush(device->sync, 3000), SAVESLOT_TIMED_OUT);
    ck_assert_int_eq(stage->now_ms, 3000);
    saveslot_sync_step(device->sync, SAVESLOT_ALL_WORK);
    ck_assert_str_eq(history(device, "quick"), "one");
}

static saveslot_http_result record(void *user, saveslot_http *http)
{
    struct stage *stage = user;
    struct bytes body = bytes_new((size_t)http->body_size);
    ck_assert(http->read_body(http, 0, body.data, body.size));
    stage->request = textf("%s %s", http->url, body.data);
    strcpy(http->error, "no cable");
    return SAVESLOT_HTTP_UNREACHABLE;
}

static const char *first_request(uint64_t seed)
{
    struct stage stage = {.seed = seed};
    saveslot_sync *sync =
        open_store(.folder = temp_folder(), .server = "http://127.0.0.1:9", .no_threads = true,
                   .host = {.user = &stage, .http = record, .random = fill});
    expect_status(sync, saveslot_sync_refresh(sync, PATIENCE_MS), SAVESLOT_OFFLINE);
    ck_assert_str_eq(saveslot_sync_problem(sync)->detail,
                     "Cannot reach http://127.0.0.1:9: no cable.");
    saveslot_sync_close(sync);
    return stage.request;
}

TEST(keys_come_from_the_hosts_randomness)
{
    ck_assert_str_eq(first_request(1), first_request(1));
    ck_assert_str_ne(first_request(1), first_request(2));
}
