/* Networks, proxies and servers that get in the way. */
#include "tests/sync/devices.h"

#include "client-c/src/host/threads.h"
#include "tests/support/sql.h"

#define PROBLEM(status, headers, code)                                          \
#status " No\r\nContent-Type: application/problem+json" headers "\r\n\r\n"  \
            "{\"type\":\"about:blank\",\"status\":" #status ",\"code\":\"" code \
            "\",\"detail\":\"Because.\"}"

TEST(a_save_whose_reply_was_lost_is_stored_once_and_its_successor_follows)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    play(a, "a", "one");
    proxy_set(a->proxy, .mishap = LOSE_REPLY, .only = "POST");
    save(a->sync, "a", "two");
    expect_flush(a, SAVESLOT_OFFLINE);
    save(a->sync, "a", "three");
    device_restart(a);
    go_online(a);
    sync_ok(a);
    sync_ok(b);
    ck_assert_str_eq(history(a, "a"), "three,two,one");
    ck_assert_str_eq(side_texts(b->sync, "a"), "");
}

TEST(a_repeated_save_does_not_hide_what_was_built_on_it)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    proxy_set(a->proxy, .mishap = LOSE_REPLY, .only = "/versions");
    save(a->sync, "a", "one");
    expect_flush(a, SAVESLOT_OFFLINE);
    play(b, "a", "two");
    go_online(a);
    sync_ok(a);
    expect_load(a->sync, "a", "two");
    ck_assert_str_eq(history(a, "a"), "two,one");
}

static const struct behaviour rewrites[] = {
    {.etag_prefix = "W/"}, {.etag_suffix = "-gzip"}, {.drops_etag = true}};

TEST_EACH(a_proxy_that_rewrites_etags_changes_nothing, rewrites)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    proxy_behave(a->proxy, rewrites[row]);
    proxy_behave(b->proxy, rewrites[row]);
    play(a, "a", "one");
    play(b, "a", "two");
    play(a, "a", "three");
    save(b->sync, "a", "stale");
    flush_ok(b);
    ck_assert_str_eq(side_texts(b->sync, "a"), "stale,three,(was two)");
    ck_assert_int_eq(proxy_count(a->proxy, "/versions "), 2);
}

static const struct {
    const char *answer;
    saveslot_status status;
    const char *code;
} setbacks[] = {
    {PROBLEM(429, "\r\nRetry-After: 1", "rate_limited"), SAVESLOT_RETRY_LATER, "rate_limited"},
    {PROBLEM(507, "", "storage_full"), SAVESLOT_RETRY_LATER, "storage_full"},
    {PROBLEM(500, "", "internal_error"), SAVESLOT_RETRY_LATER, "internal_error"},
    {"201 Created\r\n\r\n<html>Welcome to the hotel</html>", SAVESLOT_BAD_REPLY, "bad_reply"},
};

TEST_EACH(a_save_that_was_not_kept_is_not_reported_as_stored, setbacks)
{
    struct device *a = device_new(0);
    proxy_set(a->proxy, .mishap = ANSWER, .only = "/versions", .answer = setbacks[row].answer);
    save(a->sync, "a", "one");
    eventually(*state_of(a->sync).code);
    ck_assert_str_eq(state_of(a->sync).code, setbacks[row].code);
    expect_status(a->sync, saveslot_sync_flush(a->sync, row == 0 ? 100 : PATIENCE_MS),
                  setbacks[row].status);
    ck_assert(!load(a->sync, "a").info.rev && !*events(a->sync, SAVESLOT_EVENT_SYNCED));
    go_online(a);
    flush_ok(a);
    ck_assert_str_eq(history(a, "a"), "one");
}

TEST(retry_after_is_honoured_however_often_the_game_asks)
{
    struct device *a = device_new(0);
    sync_ok(a);
    proxy_set(a->proxy, .mishap = ANSWER, .answer = PROBLEM(503, "\r\nRetry-After: 60", "busy"));
    for (int i = 0; i < 5; i++) {
        save(a->sync, "a", textf("%d", i));
        expect_status(a->sync, saveslot_sync_refresh(a->sync, 20000), SAVESLOT_RETRY_LATER);
    }
    ck_assert_int_eq(proxy_count(a->proxy, "/"), 1);
}

TEST(retries_back_off)
{
    struct device *a = device_new(0);
    go_offline(a);
    for (int64_t end_ms = saveslot_clock_ms() + 1400; saveslot_clock_ms() < end_ms; sleep_ms(20))
        save(a->sync, "a", "autosave");
    ck_assert_int_le(proxy_count(a->proxy, "/"), 4);
}

TEST(a_save_over_the_quota_waits_with_its_reason_until_there_is_room)
{
    struct device *a = device_new(.game = new_game("{'limits': {'stored_bytes': 150000}}"));
    struct bytes big = random_bytes(1, 100000);
    ok(a->sync, saveslot_sync_save(a->sync, "old", random_bytes(2, big.size).data, big.size));
    ok(a->sync, saveslot_sync_save(a->sync, "big", big.data, big.size));
    save(a->sync, "small", "fits");
    expect_flush(a, SAVESLOT_REFUSED);
    ck_assert_str_eq(saveslot_sync_problem(a->sync)->code, "quota_exceeded");
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_REFUSED), "big:quota_exceeded");
    ck_assert_str_eq(history(a, "small"), "fits");
    device_restart(a);
    ck_assert(load(a->sync, "big").info.refusal && state_of(a->sync).pending_saves == 1);

    expect(call(player_of(a), "DELETE /v1/slots/old?base=1&purge=true"), 204);
    flush_ok(a);
    expect_body(call(player_of(a), "GET /v1/slots/big"), 200, big);
}

TEST(a_save_past_the_limit_keeps_the_old_version_and_a_smaller_one_follows_it)
{
    struct device *a = device_new(.game = new_game("{'limits': {'file_bytes': 1000}}"));
    const char *limit = text_repeat("x", 1000);
    play(a, "a", limit);
    save(a->sync, "a", text_repeat("x", 1001));
    expect_flush(a, SAVESLOT_REFUSED);
    ck_assert_str_eq(saveslot_sync_problem(a->sync)->code, "too_large");
    save(a->sync, "a", "smaller");
    flush_ok(a);
    ck_assert_str_eq(history(a, "a"), textf("smaller,%s", limit));
}

TEST(a_save_too_large_for_a_proxy_goes_in_parts_and_appears_only_when_whole)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    struct bytes big = random_bytes(1, 4 * MIB);
    play(a, "a", "small");
    proxy_set(a->proxy, .body_limit = MIB, .mishap = LOSE_REQUEST, .only = "PATCH");
    ok(a->sync, saveslot_sync_save(a->sync, "a", big.data, big.size));
    expect_flush(a, SAVESLOT_OFFLINE);
    sync_ok(b);
    expect_load(b->sync, "a", "small");
    proxy_set(a->proxy, .body_limit = MIB);
    flush_ok(a);
    expect_body(call(player_of(a), "GET /v1/slots/a"), 200, big);
}

TEST(a_slot_whose_transfers_always_break_does_not_block_the_others)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    play(b, "theirs", "down");
    const char *never = text_repeat("too long for a batch, which hides its slots' names. ", 2000);
    play(b, "bad-down", never);
    proxy_set(a->proxy, .mishap = LOSE_REQUEST, .only = "/bad-");
    save(a->sync, "bad-up", never);
    save(a->sync, "ours", "up");
    for (int i = 0; i < 6; i++)
        expect_status(a->sync, saveslot_sync_refresh(a->sync, PATIENCE_MS), SAVESLOT_OFFLINE);
    expect_load(a->sync, "theirs", "down");
    ck_assert_str_eq(history(a, "ours"), "up");
}

static const struct behaviour false_answers[] = {
    {.mishap = CUT_REPLY},
    {.mishap = ANSWER, .answer = "200 OK\r\n\r\n"},
    {.mishap = ANSWER, .answer = "200 OK\r\nContent-Type: text/html\r\n\r\n<form>Sign in</form>"},
    {.mishap = ANSWER, .answer = "200 OK\r\nContent-Type: application/json\r\n\r\n{}"},
    {.mishap = ANSWER, .answer = "404 Not Found\r\nContent-Type: text/html\r\n\r\n<h1>404</h1>"},
    {.mishap = ANSWER, .answer = "401 No\r\nContent-Type: application/json\r\n\r\n{\"error\":1}"},
};

TEST_EACH(a_failed_read_changes_nothing_and_uploads_nothing, false_answers)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    play(a, "a", "ours");
    play(b, "a", "between");
    play(b, "a", random_text(1, 64 * KIB).data);
    const char *steps[] = {"GET /v1/slots?", "GET /v1/slots/a/versions/1-",
                           "GET /v1/slots/a/versions/3-", "/files/"};
    for (size_t i = 0; i < COUNT(steps); i++) {
        struct behaviour behaviour = false_answers[row];
        behaviour.only = steps[i];
        proxy_behave(a->proxy, behaviour);
        saveslot_status status = saveslot_sync_refresh(a->sync, PATIENCE_MS);
        require(status != SAVESLOT_OK && status != SAVESLOT_NO_SAVE, "%s passed", steps[i]);
        expect_load(a->sync, "a", "ours");
        ck_assert_int_eq(proxy_count(a->proxy, "/versions "), 0);
    }
    go_online(a);
    sync_ok(a);
    expect_load(a->sync, "a", random_text(1, 64 * KIB).data);
}

TEST(a_silent_server_holds_up_neither_the_game_nor_its_exit)
{
    struct device *a = device_new(0);
    sync_ok(a);
    proxy_set(a->proxy, .mishap = HANG);
    save(a->sync, "a", "one");
    expect_status(a->sync, saveslot_sync_flush(a->sync, 50), SAVESLOT_TIMED_OUT);
    eventually(proxy_count(a->proxy, "POST") == 1);
    save(a->sync, "a", "two");
    int64_t start_ms = saveslot_clock_ms();
    device_shut(a);
    ck_assert_int_lt(saveslot_clock_ms() - start_ms, 10000); /* the request would wait a minute */
    go_online(a);
    device_open(a);
    flush_ok(a);
    ck_assert_str_eq(history(a, "a"), "two,one");
}

TEST(a_token_that_lapses_in_play_or_in_an_upload_costs_nothing)
{
    struct device *a = device_new(.game = new_game("{'limits': {'token_idle_seconds': 1}}"));
    play(a, "a", "one");
    sleep_ms(1200);
    go_online(a);
    play(a, "a", "two");
    ck_assert_int_eq(proxy_count(a->proxy, "POST /v1/sessions"), 1);
    proxy_set(a->proxy, .mishap = DELAY, .delay_ms = 1200, .only = "/versions", .times = 1);
    play(a, "a", "three");
    ck_assert_str_eq(history(a, "a"), "three,two,one");
}

TEST(a_repeat_whose_key_the_server_has_forgotten_displaces_nothing)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    play(a, "a", "one");
    proxy_set(a->proxy, .mishap = LOSE_REPLY, .only = "/versions");
    save(a->sync, "a", "two");
    expect_flush(a, SAVESLOT_OFFLINE);
    go_offline(a);
    play(b, "a", "three");
    sql(a->server,
        textf("DELETE FROM idempotency_keys WHERE owner_id = '%s'", state_of(a->sync).player_id));
    go_online(a);
    sync_ok(a);
    sync_ok(b);
    expect_load(b->sync, "a", "three");
    ck_assert_str_eq(side_texts(a->sync, "a"), "two,three,(was one)");
}
