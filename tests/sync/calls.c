/* Network calls that the game begins, and does not wait for. */
#include "tests/sync/devices.h"

#define begin(sync, ...) begin_call(sync, (saveslot_sync_call){.type = __VA_ARGS__})
static int32_t begin_call(saveslot_sync *sync, saveslot_sync_call call)
{
    int32_t id;
    ok(sync, saveslot_sync_begin(sync, &call, &id));
    return id;
}

/* The id in the next event that ends a call, or 0. */
static int32_t next_ended(saveslot_sync *sync)
{
    saveslot_sync_step(sync, SAVESLOT_ALL_WORK);
    for (saveslot_sync_event event; saveslot_sync_poll(sync, &event);)
        if (event.type == SAVESLOT_EVENT_FINISHED)
            return event.call;
    return 0;
}

static void *expect_end(saveslot_sync *sync, int32_t id, saveslot_status status)
{
    int32_t ended;
    eventually((ended = next_ended(sync)) != 0);
    ck_assert_int_eq(ended, id);
    void *result;
    expect_status(sync, saveslot_sync_finish(sync, id, &result), status);
    ck_assert_int_eq(next_ended(sync), 0);
    return result;
}

static const bool no_threads[] = {false, true};

TEST_EACH(a_call_ends_in_one_event_and_gives_its_result, no_threads)
{
    const char *game =
        new_game("{'stats': {'kills': {}}, 'leaderboards': {'top': {'stat': 'kills'}}}");
    saveslot_sync *sync = device_new(.game = game, .no_threads = no_threads[row])->sync;
    char name[] = "Ann";
    int32_t id = begin(sync, SAVESLOT_CALL_SET_DISPLAY_NAME, .name = name);
    name[0] = 'X';
    saveslot_free(expect_end(sync, id, SAVESLOT_OK));
    ok(sync, saveslot_sync_update_stat(sync, "kills", NULL, SAVESLOT_ADD, 7));
    ck_assert_ptr_null(expect_end(sync, begin(sync, SAVESLOT_CALL_FLUSH), SAVESLOT_OK));

    id = begin(sync, SAVESLOT_CALL_LEADERBOARD, .name = "top");
    saveslot_leaderboard *board = expect_end(sync, id, SAVESLOT_OK);
    ck_assert_str_eq(board->items[0].display_name, "Ann");
    ck_assert_str_eq(board->items[0].value.text, "7");
    saveslot_free(board);
    expect_status(sync, saveslot_sync_finish(sync, id, NULL), SAVESLOT_INVALID);
    expect_end(sync, begin(sync, SAVESLOT_CALL_LEADERBOARD), SAVESLOT_INVALID);
}

TEST_EACH(a_restore_keeps_what_was_unsent_in_the_history, no_threads)
{
    struct device *device = device_new(.no_threads = no_threads[row]);
    saveslot_sync *sync = device->sync;
    play(device, "a", "one");
    save(sync, "a", "two");
    expect_end(sync, begin(sync, SAVESLOT_CALL_RESTORE, .slot = "a", .version = "1"), SAVESLOT_OK);
    expect_load(sync, "a", "one");
    ck_assert_str_eq(history(device, "a"), "one,two,one");
}

static const saveslot_call_type slow_types[] = {SAVESLOT_CALL_REFRESH, SAVESLOT_CALL_PROFILE,
                                                SAVESLOT_CALL_SIGN_IN};

TEST_EACH(a_stalled_call_can_be_cancelled_or_time_out_or_be_closed_on, slow_types)
{
    struct device *device = device_new(0);
    saveslot_sync *sync = device->sync;
    sync_ok(device);
    proxy_set(device->proxy, .mishap = HANG);
    int32_t id = begin(sync, slow_types[row], .timeout_ms = PATIENCE_MS);
    eventually(proxy_count(device->proxy, "/v1/") > 0);
    expect_status(sync, saveslot_sync_finish(sync, id, NULL), SAVESLOT_INVALID);
    save(sync, "a", "meanwhile");
    saveslot_sync_cancel(sync, id);
    expect_end(sync, id, SAVESLOT_CANCELLED);
    expect_end(sync, begin(sync, slow_types[row], .timeout_ms = 50), SAVESLOT_TIMED_OUT);

    begin(sync, slow_types[row], .timeout_ms = PATIENCE_MS * 10);
    device_restart(device);
    expect_load(device->sync, "a", "meanwhile");
}

TEST(a_call_that_is_cancelled_before_its_step_sends_nothing)
{
    struct device *device = device_new(.no_threads = true);
    int32_t id = begin(device->sync, SAVESLOT_CALL_PAIRING_CODE);
    saveslot_sync_cancel(device->sync, id);
    expect_end(device->sync, id, SAVESLOT_CANCELLED);
    ck_assert_int_eq(proxy_count(device->proxy, "pairing"), 0);
}

TEST(past_the_limit_of_open_calls_another_is_refused)
{
    saveslot_sync *sync = device_new(.no_threads = true)->sync;
    for (int i = 0; i < 64; i++)
        begin(sync, SAVESLOT_CALL_PROFILE);
    int32_t id;
    expect_status(sync, saveslot_sync_begin(sync, &(saveslot_sync_call){0}, &id),
                  SAVESLOT_RETRY_LATER);
    ck_assert_int_eq(id, 0);
}

TEST_EACH(what_is_saved_before_a_sign_in_is_finished_stays_the_guests, no_threads)
{
    struct device *other = device_new(0);
    play(other, "a", "the account's");
    const char *username = unique_name();
    ok(other->sync, saveslot_sync_register(other->sync, username, "a long password", NULL));

    struct device *device = device_new(.no_threads = no_threads[row]);
    saveslot_sync *sync = device->sync;
    play(device, "a", "the guest's");
    int32_t id = begin(sync, SAVESLOT_CALL_SIGN_IN, .guest_data = SAVESLOT_GUEST_KEEP,
                       .credentials = {.username = username, .password = "a long password"});
    eventually(next_ended(sync) == id);
    ok(sync, write_text(sync, "a", "the guest's autosave", .queued = true));
    expect_status(sync, saveslot_sync_sign_out(sync), SAVESLOT_RETRY_LATER);
    ok(sync, saveslot_sync_finish(sync, id, NULL));

    sync_ok(device);
    expect_load(sync, "a", "the account's");
    ck_assert_str_eq(history(device, "a"), "the account's");
    expect_end(sync, begin(sync, SAVESLOT_CALL_SIGN_OUT), SAVESLOT_OK);
    expect_load(sync, "a", "the guest's autosave");
}

static const bool is_save[] = {true, false};

TEST_EACH(a_flush_that_a_sign_out_overtakes_does_not_report_success, is_save)
{
    struct device *device = device_new(0);
    saveslot_sync *sync = device->sync;
    ok(sync, saveslot_sync_register(sync, unique_name(), "a long password", NULL));
    sync_ok(device);
    const char *path = is_save[row] ? "/v1/slots/a" : "/v1/progress";
    proxy_set(device->proxy, .mishap = HANG, .only = path, .times = 1);
    ok(sync, is_save[row] ? write_text(sync, "a", "unsent", .queued = true)
                          : saveslot_sync_update_stat(sync, "gold", NULL, SAVESLOT_ADD, 1));
    int32_t id = begin(sync, SAVESLOT_CALL_FLUSH);
    eventually(proxy_count(device->proxy, path) > 0);
    ok(sync, saveslot_sync_sign_out(sync));
    expect_end(sync, id, SAVESLOT_SIGN_IN_NEEDED);
}

TEST(a_flush_that_first_runs_after_a_sign_out_does_not_report_success)
{
    struct device *device = device_new(.no_threads = true);
    saveslot_sync *sync = device->sync;
    ok(sync, saveslot_sync_register(sync, unique_name(), "a long password", NULL));
    save(sync, "a", "unsent");
    int32_t id = begin(sync, SAVESLOT_CALL_FLUSH);
    ok(sync, saveslot_sync_sign_out(sync));
    expect_end(sync, id, SAVESLOT_SIGN_IN_NEEDED);
}

TEST(erasing_leaves_nothing_of_the_player_here_or_on_the_server)
{
    struct device *device = device_new(0);
    saveslot_sync *sync = device->sync;
    play(device, "a", "sent");
    struct caller player = player_of(device);
    ok(sync, saveslot_sync_update_stat(sync, "gold", NULL, SAVESLOT_ADD, 1));
    go_offline(device);
    save(sync, "b", "unsent");
    expect_end(sync, begin(sync, SAVESLOT_CALL_ERASE), SAVESLOT_OFFLINE);
    ck_assert_str_eq(slot_names(sync), "a,b");

    proxy_set(device->proxy, .mishap = LOSE_REPLY, .only = "DELETE /v1/me");
    expect_end(sync, begin(sync, SAVESLOT_CALL_ERASE), SAVESLOT_OFFLINE);
    go_online(device);
    expect_end(sync, begin(sync, SAVESLOT_CALL_ERASE), SAVESLOT_OK);
    expect(call(player, "GET /v1/me"), 404);
    sync_ok(device);
    ck_assert_str_eq(slot_names(sync), "");
    ck_assert_double_eq(saveslot_sync_stat(sync, "gold", NULL), 0);
    device_shut(device);
    ck_assert_int_eq(tamper(device->options.folder, "SELECT (SELECT count(*) FROM contents) +"
                                                    " (SELECT count(*) FROM updates)"),
                     0);
}

static const char *const states_of_stores[] = {
    "SELECT 1", "PRAGMA auto_vacuum = NONE; VACUUM", /* as store 1 was made */
    "DELETE FROM copies",                            /* as damage may leave it */
};

TEST_EACH(erasing_leaves_no_trace_in_the_stores_files, states_of_stores)
{
    struct device *device = device_new(.no_threads = true);
    play(device, "a", text_replace(textf("%090000d", 0), "000000", "secret"));
    device_shut(device);
    tamper(device->options.folder, states_of_stores[row]);
    device_open(device);
    file_write(textf("%s/damaged.db", device->options.folder), bytes_of("an older secret"));
    expect_end(device->sync, begin(device->sync, SAVESLOT_CALL_ERASE), SAVESLOT_OK);
    expect_exit(run("grep", "-r", "secret", device->options.folder), 1);
}

TEST(a_player_whose_device_key_alone_is_lost_must_sign_in_to_be_erased)
{
    struct device *device = device_new(0);
    play(device, "a", "sent");
    const char *id = textf("%s", state_of(device->sync).player_id);
    sql(device->server, textf("DELETE FROM tokens WHERE player_id = '%s';"
                              "DELETE FROM sessions WHERE player_id = '%s'",
                              id, id));
    expect_end(device->sync, begin(device->sync, SAVESLOT_CALL_ERASE), SAVESLOT_SIGN_IN_NEEDED);
    expect_load(device->sync, "a", "sent");
    ck_assert_str_eq(history(device, "a"), "sent");
}

static const char *const guests[] = {"who has synced", "whom the server has never seen"};

TEST_EACH(erasing_a_guest_spares_the_account_that_a_failed_sign_in_reached, guests)
{
    struct device *pc = device_new(0), *deck = device_new(.no_threads = true);
    saveslot_credentials ann = {.username = unique_name(), .password = "correct horse"};
    play(pc, "a", "Ann's");
    ok(pc->sync, saveslot_sync_register(pc->sync, ann.username, ann.password, NULL));
    if (row == 0)
        sync_ok(deck);
    proxy_set(deck->proxy, .mishap = LOSE_REPLY, .only = "/v1/sessions", .times = 1);
    expect_status(deck->sync, saveslot_sync_sign_in(deck->sync, &ann, SAVESLOT_GUEST_ASK),
                  SAVESLOT_OFFLINE);
    ck_assert(state_of(deck->sync).guest);

    expect_end(deck->sync, begin(deck->sync, SAVESLOT_CALL_ERASE), SAVESLOT_REFUSED);
    ck_assert_str_eq(saveslot_sync_problem(deck->sync)->code, "player_changed");
    ck_assert_str_eq(state_of(deck->sync).username, ann.username);

    ok(deck->sync, saveslot_sync_sign_out(deck->sync));
    proxy_set(deck->proxy, .mishap = LOSE_REPLY, .only = "/v1/sessions", .times = 1);
    expect_status(deck->sync, saveslot_sync_sign_in(deck->sync, &ann, SAVESLOT_GUEST_ASK),
                  SAVESLOT_OFFLINE);
    expect_end(deck->sync, begin(deck->sync, SAVESLOT_CALL_ERASE), SAVESLOT_REFUSED);
    ck_assert_str_eq(history(pc, "a"), "Ann's");
}

TEST(erasing_a_new_device_spares_the_guest_that_a_failed_pairing_reached)
{
    struct device *pc = device_new(0), *deck = device_new(.no_threads = true);
    play(pc, "a", "the guest's");
    saveslot_credentials pairing = {.pairing_code = pairing_code_of(pc)};
    proxy_set(deck->proxy, .mishap = LOSE_REPLY, .only = "/v1/sessions", .times = 1);
    expect_status(deck->sync, saveslot_sync_sign_in(deck->sync, &pairing, SAVESLOT_GUEST_ASK),
                  SAVESLOT_OFFLINE);
    sync_ok(deck);
    device_restart(deck);

    expect_end(deck->sync, begin(deck->sync, SAVESLOT_CALL_ERASE), SAVESLOT_REFUSED);
    device_restart(deck);
    expect_end(deck->sync, begin(deck->sync, SAVESLOT_CALL_ERASE), SAVESLOT_REFUSED);
    ck_assert_str_eq(history(pc, "a"), "the guest's");
    expect_end(deck->sync, begin(deck->sync, SAVESLOT_CALL_ERASE), SAVESLOT_OK);
}

TEST(erasing_again_spares_the_guest_who_was_kept_apart)
{
    struct device *pc = device_new(0), *deck = device_new(0);
    saveslot_credentials ann = {.username = unique_name(), .password = "correct horse"};
    ok(pc->sync, saveslot_sync_register(pc->sync, ann.username, ann.password, NULL));
    play(deck, "a", "the guest's");
    ok(deck->sync, saveslot_sync_sign_in(deck->sync, &ann, SAVESLOT_GUEST_KEEP));
    expect_end(deck->sync, begin(deck->sync, SAVESLOT_CALL_ERASE), SAVESLOT_OK);
    device_restart(deck);

    expect_end(deck->sync, begin(deck->sync, SAVESLOT_CALL_ERASE), SAVESLOT_OK);
    ok(deck->sync, saveslot_sync_sign_out(deck->sync));
    expect_load(deck->sync, "a", "the guest's");
    ck_assert_str_eq(history(deck, "a"), "the guest's");
}

TEST(a_guest_whose_first_answer_was_lost_is_erased_at_once)
{
    struct device *deck = device_new(.no_threads = true);
    proxy_set(deck->proxy, .mishap = LOSE_REPLY, .only = "/v1/sessions", .times = 1);
    expect_status(deck->sync, saveslot_sync_refresh(deck->sync, PATIENCE_MS), SAVESLOT_OFFLINE);
    saveslot_credentials wrong = {.username = "nobody", .password = "correct horse"};
    expect_status(deck->sync, saveslot_sync_sign_in(deck->sync, &wrong, SAVESLOT_GUEST_ASK),
                  SAVESLOT_SIGN_IN_NEEDED);
    expect_end(deck->sync, begin(deck->sync, SAVESLOT_CALL_ERASE), SAVESLOT_OK);
}

static const saveslot_call_type players_types[] = {
    SAVESLOT_CALL_ERASE,       SAVESLOT_CALL_SIGN_OUT, SAVESLOT_CALL_SIGN_IN,
    SAVESLOT_CALL_REGISTER,    SAVESLOT_CALL_UNLINK,   SAVESLOT_CALL_LINK,
    SAVESLOT_CALL_RESTORE,     SAVESLOT_CALL_START,    SAVESLOT_CALL_SET_DISPLAY_NAME,
    SAVESLOT_CALL_PAIRING_CODE};

/* A button that is pressed twice must not also erase whoever plays next. */
TEST_EACH(a_call_that_changes_one_player_never_reaches_the_next, players_types)
{
    saveslot_sync *sync = device_new(.no_threads = true)->sync;
    saveslot_sync_call erase = {.type = SAVESLOT_CALL_ERASE}, other = {.type = players_types[row]};
    for (int order = 0; order < 2; order++) {
        int32_t id = begin_call(sync, order ? other : erase);
        expect_status(sync, saveslot_sync_begin(sync, order ? &erase : &other, NULL),
                      SAVESLOT_RETRY_LATER);
        saveslot_sync_cancel(sync, id);
        expect_end(sync, id, SAVESLOT_CANCELLED);
    }
}
