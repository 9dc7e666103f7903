/* What is fetched and sent first, what waits for nothing, and what is not sent twice. */
#include "tests/sync/devices.h"

#include <stdatomic.h>

enum {
    LARGE = 300 * KIB
};

/* While this is set, requests whose address holds it get nowhere. */
static const char *_Atomic stalled;
static atomic_int stalls;

static saveslot_http_result stalling_http(void *user, saveslot_http *http)
{
    (void)user;
    const char *text = stalled;
    stalls += text && strstr(http->url, text);
    for (; text && text == stalled && strstr(http->url, text); sleep_ms(1)) {
        if (!http->may_continue(http))
            return SAVESLOT_HTTP_CUT;
    }
    return http->run_default(http);
}

/* Shut it before the test ends: libcurl starts late here, and so is cleaned up first at exit. */
static struct device *stalling_device(void)
{
    return device_new(.host = {.http = stalling_http});
}

static void put(struct device *device, const char *slot, struct bytes content)
{
    struct reply reply = call(
        player_of(device), textf("PUT /v1/slots/%s?on_conflict=overwrite", slot), .body = content);
    ck_assert_int_eq(reply.status / 100, 2);
}

static void begin_refresh(struct device *device)
{
    expect_status(device->sync, saveslot_sync_refresh(device->sync, 0), SAVESLOT_TIMED_OUT);
    eventually(stalls > 0);
}

TEST(a_large_download_holds_up_no_small_one_and_no_upload)
{
    struct device *a = stalling_device();
    put(a, "profile", bytes_of("oldest"));
    put(a, "world", random_bytes(1, LARGE));
    stalled = "/world/";
    begin_refresh(a);
    expect_load(a->sync, "profile", "oldest");
    save(a->sync, "profile", "ours");
    flush_ok(a);
    put(a, "later", bytes_of("theirs"));
    ok(a->sync, saveslot_sync_fetch(a->sync, "later", PATIENCE_MS));
    expect_load(a->sync, "later", "theirs");
    ok(a->sync, saveslot_sync_fetch(a->sync, "empty", PATIENCE_MS));
    expect_load(a->sync, "empty", "no_save");

    saveslot_sync_transfer transfer;
    eventually(saveslot_sync_get_transfer(a->sync, NULL, &transfer) &&
               strcmp(transfer.slot, "world") == 0);
    ck_assert(!transfer.is_upload && transfer.total_bytes == LARGE);
    stalled = NULL;
    sync_ok(a);
    ck_assert(!saveslot_sync_get_transfer(a->sync, "world", &transfer));
    ck_assert_uint_eq(load(a->sync, "world").info.size, LARGE);
    device_shut(a);
}

TEST(a_large_save_that_is_asked_for_passes_the_one_that_is_on_its_way)
{
    struct device *a = stalling_device();
    put(a, "asked", random_bytes(1, LARGE));
    sleep_ms(2); /* times are to the millisecond */
    put(a, "newest", random_bytes(2, LARGE));
    stalled = "/newest/";
    begin_refresh(a);
    expect_status(a->sync, saveslot_sync_describe(a->sync, "asked", NULL), SAVESLOT_OK);
    ok(a->sync, saveslot_sync_fetch(a->sync, "asked", PATIENCE_MS));
    ck_assert_uint_eq(load(a->sync, "asked").info.size, LARGE);
    expect_load(a->sync, "newest", "not_synced");
    device_shut(a);
}

TEST(a_save_that_is_known_to_be_outdated_says_so)
{
    struct device *a = stalling_device();
    play(a, "a", "old");
    ck_assert(!load(a->sync, "a").info.outdated);
    put(a, "a", bytes_of("new"));
    stalled = "/files/";
    begin_refresh(a);
    struct loaded_text loaded = load(a->sync, "a");
    ck_assert(strcmp(loaded.text, "old") == 0 && loaded.info.outdated);
    stalled = NULL;
    sync_ok(a);
    loaded = load(a->sync, "a");
    ck_assert(strcmp(loaded.text, "new") == 0 && !loaded.info.outdated);
    device_shut(a);
}

TEST(a_large_upload_goes_last_holds_up_no_download_and_shows)
{
    struct device *a = stalling_device();
    put(a, "theirs", bytes_of("theirs"));
    go_offline(a);
    ok(a->sync, saveslot_sync_save(a->sync, "world", random_bytes(1, LARGE).data, LARGE));
    save(a->sync, "profile", "ours");
    stalled = "/world/";
    go_online(a);
    begin_refresh(a);
    ck_assert_str_eq(history(a, "profile"), "ours");
    eventually(strcmp(load(a->sync, "theirs").text, "theirs") == 0);
    saveslot_sync_transfer transfer;
    ck_assert(saveslot_sync_get_transfer(a->sync, "world", &transfer) && transfer.is_upload);
    ck_assert_uint_ge(transfer.total_bytes, LARGE);
    device_shut(a);
}

TEST(without_threads_a_slot_that_is_asked_for_is_all_that_moves)
{
    struct device *a = device_new(.no_threads = true);
    put(a, "other", bytes_of("other"));
    put(a, "asked", random_bytes(1, LARGE));
    save(a->sync, "ours", "ours");
    ok(a->sync, saveslot_sync_fetch(a->sync, "asked", PATIENCE_MS));
    ck_assert_uint_eq(load(a->sync, "asked").info.size, LARGE);
    expect_load(a->sync, "other", "not_synced");
    ck_assert_int_eq(state_of(a->sync).pending_saves, 1);
    while (saveslot_sync_step(a->sync, SAVESLOT_ALL_WORK) == 0)
        continue;
    expect_load(a->sync, "other", "other");
    ck_assert_int_eq(state_of(a->sync).pending_saves, 0);
}

static const struct {
    const char *limit, *code;
} limits[] = {{"file_bytes", "too_large"}, {"stored_bytes", "quota_exceeded"}};

TEST_EACH(a_large_save_that_was_refused_is_not_uploaded_again_until_it_may_fit, limits)
{
    const char *game = new_game(textf("{'limits': {'%s': 200000}}", limits[row].limit));
    struct device *a = device_new(.game = game);
    ok(a->sync, saveslot_sync_save(a->sync, "a", random_bytes(1, LARGE).data, LARGE));
    expect_flush(a, SAVESLOT_REFUSED);
    device_restart(a);
    go_online(a);
    for (int i = 0; i < 3; i++) {
        save(a->sync, "small", textf("autosave %d", i));
        expect_flush(a, SAVESLOT_REFUSED);
        ck_assert_str_eq(saveslot_sync_problem(a->sync)->code, limits[row].code);
    }
    ck_assert_int_eq(proxy_count(a->proxy, "/slots/a/"), 0);
    expect(call(admin(a->server), textf("PUT /v1/admin/games/%s", game), .json = "{}"), 200);
    flush_ok(a);
}

TEST(a_ban_an_unknown_game_and_a_proxys_outage_each_say_what_they_are)
{
    struct device *a = device_new(0), *typo = device_new(.game = "dungoen");
    expect_status(typo->sync, saveslot_sync_refresh(typo->sync, PATIENCE_MS), SAVESLOT_REFUSED);
    ck_assert_str_eq(events(typo->sync, SAVESLOT_EVENT_DENIED), ":game_not_found");

    sync_ok(a);
    proxy_set(a->proxy, .mishap = ANSWER, .answer = "520 Unknown\r\n\r\n<html>");
    expect_status(a->sync, saveslot_sync_refresh(a->sync, PATIENCE_MS), SAVESLOT_RETRY_LATER);
    ck_assert_ptr_nonnull(strstr(saveslot_sync_problem(a->sync)->detail, "unavailable (HTTP 520)"));
    go_online(a);
    expect(call(admin(a->server),
                textf("PATCH /v1/admin/games/default/players/%s", state_of(a->sync).player_id),
                .json = "{'banned': true}"),
           200);
    save(a->sync, "a", "kept");
    expect_flush(a, SAVESLOT_REFUSED);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_DENIED), ":banned");
    expect_load(a->sync, "a", "kept");
}

static saveslot_sync *saving_sync;

static saveslot_http_result saving_http(void *user, saveslot_http *http)
{
    (void)user;
    saveslot_sync *sync = saving_sync;
    saving_sync = NULL;
    if (sync)
        ok(sync, write_text(sync, "a", "meanwhile", .queued = true));
    return http->run_default(http);
}

TEST(without_threads_a_flush_also_sends_what_is_queued_during_it)
{
    struct device *a = device_new(.no_threads = true, .host = {.http = saving_http});
    save(a->sync, "a", "before");
    saving_sync = a->sync;
    flush_ok(a);
    expect_text(call(player_of(a), "GET /v1/slots/a"), "meanwhile");
}
