/* Permadeath: a death ends the run that was played, everywhere and for good, and nothing else. */
#include "tests/support/sql.h"
#include "tests/sync/devices.h"

struct rivals {
    struct device *a, *b;
};

/* The head is a's run "X". b's "Y", begun without knowing of it, is an open conflict. */
static struct rivals rivals(bool is_y_a_run)
{
    struct rivals two = {.a = device_new(0)};
    two.b = device_beside(two.a, "b");
    load(two.b->sync, "a");
    ok(two.a->sync, write_text(two.a->sync, "a", "X", .permadeath = true));
    flush_ok(two.a);
    ok(two.b->sync, write_text(two.b->sync, "a", "Y", .permadeath = is_y_a_run));
    flush_ok(two.b);
    sync_ok(two.a);
    return two;
}

static void die(struct device *device)
{
    ok(device->sync, saveslot_sync_delete(device->sync, "a"));
}

static const bool is_offline[] = {false, true};

TEST_EACH(a_run_that_is_chosen_and_then_dies_takes_only_itself, is_offline)
{
    struct rivals two = rivals(true);
    if (is_offline[row])
        go_offline(two.a);
    choose(two.a->sync, "a", "Y");
    saveslot_sync_flush(two.a->sync, PATIENCE_MS);
    expect_load(two.a->sync, "a", "Y");
    die(two.a);
    go_online(two.a);
    sync_ok(two.a);
    sync_ok(two.b);
    ck_assert_str_eq(slot_names(two.a->sync), "");
    ck_assert_str_eq(slot_names(two.b->sync), "");
    ck_assert_str_eq(history(two.a, "a"), "Y,X"); /* an operator can bring Y back */
}

static const bool was_shown_sides[] = {false, true};

TEST_EACH(deleting_an_ordinary_save_ends_no_run, was_shown_sides)
{
    struct rivals two = rivals(false);
    go_offline(two.a);
    save(two.a->sync, "a", "X, deeper");
    if (was_shown_sides[row])
        side_texts(two.b->sync, "a");
    expect_load(two.b->sync, "a", "Y");
    die(two.b);
    flush_ok(two.b);
    expect(call(player_of(two.b), "GET /v1/slots/a"), was_shown_sides[row] ? 404 : 200);
    go_online(two.a);
    sync_ok(two.a);
    expect_load(two.a->sync, "a", "X, deeper");
    ck_assert_ptr_nonnull(strstr(history(two.a, "a"), "X, deeper"));
}

TEST(a_run_that_dies_as_a_side_is_over_on_every_device)
{
    struct rivals two = rivals(true);
    struct device *c = device_beside(two.a, "c");
    sync_ok(c);
    go_offline(c);
    choose(c->sync, "a", "Y");
    expect_load(c->sync, "a", "Y");
    save(c->sync, "a", "Y, still alive");
    die(two.b);
    flush_ok(two.b);
    go_online(c);
    sync_ok(c);
    ck_assert_str_eq(events(c->sync, SAVESLOT_EVENT_REFUSED), "a:slot_purged");
    expect_load(c->sync, "a", "X");
    ck_assert_str_eq(side_texts(c->sync, "a"), "");
}

TEST(a_second_death_deletes_no_other_game_and_says_so)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    ok(a->sync, write_text(a->sync, "a", "run", .permadeath = true));
    flush_ok(a);
    sync_ok(b);
    die(b);
    flush_ok(b);
    sync_ok(a);
    play(b, "a", "another game");
    sync_ok(a);
    expect_status(a->sync, saveslot_sync_delete(a->sync, "a"), SAVESLOT_NO_SAVE);
    expect_load(a->sync, "a", "another game");
    die(a);
    expect_load(a->sync, "a", "no_save");
}

TEST(a_second_death_gives_up_no_side_of_a_conflict)
{
    struct rivals two = rivals(false);
    struct device *c = device_beside(two.a, "c");
    sync_ok(c);
    expect_load(c->sync, "a", "X");
    die(c);
    flush_ok(c);
    sync_ok(two.a);
    ck_assert_str_eq(slot_names(two.a->sync), "a");
    expect_status(two.a->sync, saveslot_sync_delete(two.a->sync, "a"), SAVESLOT_NO_SAVE);
    sync_ok(two.a);
    ck_assert_str_eq(side_texts(two.a->sync, "a"), "(deleted),Y");
}

TEST(a_death_that_is_refused_is_sent_again)
{
    struct device *a = device_new(0);
    ok(a->sync, write_text(a->sync, "a", "run", .permadeath = true));
    flush_ok(a);
    proxy_set(a->proxy, .mishap = ANSWER, .only = "DELETE",
              .answer = "403 Forbidden\r\nContent-Type: application/problem+json\r\n\r\n"
                        "{\"status\": 403, \"code\": \"forbidden\", \"detail\": \"Not today.\"}");
    die(a);
    expect_flush(a, SAVESLOT_REFUSED);
    saveslot_sync_refresh(a->sync, PATIENCE_MS);
    expect_load(a->sync, "a", "no_save");
    go_online(a);
    flush_ok(a);
    expect(call(player_of(a), "GET /v1/slots/a"), 404);
}

TEST(a_run_that_is_replaced_has_not_died)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    ok(a->sync, write_text(a->sync, "a", "run", .permadeath = true));
    flush_ok(a);
    sync_ok(b);
    play(a, "a", "run, deeper");
    ok(b->sync, write_text(b->sync, "a", "new", .replace = true));
    flush_ok(b);
    ck_assert_str_eq(side_texts(b->sync, "a"), "new,run, deeper");
}

/* b holds the run and never hears of its death, so it offers the run to the restored server. */
TEST(a_dead_run_does_not_outlive_a_restore_through_another_device)
{
    struct device *a = device_new(0), *b = device_beside(a, "b");
    const char *backup = database_copy(shared_server());
    ok(a->sync, write_text(a->sync, "a", "run", .permadeath = true));
    flush_ok(a);
    sync_ok(b);
    die(a);
    flush_ok(a);

    move_to(a, server_start(.database = backup));
    move_to(b, a->server);
    sync_ok(b);
    sync_ok(a);
    sync_ok(b);
    expect_load(a->sync, "a", "no_save");
    expect_load(b->sync, "a", "no_save");
}

TEST(a_run_that_an_operator_brings_back_stays_back)
{
    struct device *a = device_new(0);
    ok(a->sync, write_text(a->sync, "a", "run", .permadeath = true));
    flush_ok(a);
    die(a);
    flush_ok(a);
    expect(call(admin(a->server), textf("POST /v1/admin/games/default/players/%s/slots/a/revive",
                                        state_of(a->sync).player_id)),
           201);
    play(a, "a", "run, deeper");
    sync_ok(a);
    expect_text(call(player_of(a), "GET /v1/slots/a"), "run, deeper");
    ck_assert(load(a->sync, "a").info.permadeath);
}

/* The game is in X, though the slot has come to hold Y, and a later save of X is on its way. */
TEST(a_download_does_not_bring_back_a_run_that_dies_meanwhile)
{
    struct rivals two = rivals(true);
    struct device *c = device_beside(two.a, "c");
    sync_ok(c);
    expect_load(c->sync, "a", "X");
    choose(two.b->sync, "a", "Y");
    flush_ok(two.b);
    sync_ok(two.a);
    save(c->sync, "a", "X, deeper");
    sync_ok(c);
    choose(c->sync, "a", "X, deeper");
    flush_ok(c);

    proxy_set(two.a->proxy, .mishap = DELAY, .delay_ms = 1000, .only = "/versions/", .times = 1);
    saveslot_sync_begin(two.a->sync, &(saveslot_sync_call){.type = SAVESLOT_CALL_REFRESH}, NULL);
    eventually(proxy_count(two.a->proxy, "/versions/") > 0);
    proxy_set(two.a->proxy, .mishap = LOSE_REQUEST, .only = "DELETE");
    die(two.a);
    saveslot_sync_transfer transfer;
    eventually(!saveslot_sync_get_transfer(two.a->sync, "a", &transfer));
    expect_load(two.a->sync, "a", "Y");
}

/* As in a store from release 0.1.0, b has no ids for its runs. */
TEST(a_chosen_run_with_no_id_is_not_taken_for_the_head_once_its_version_is_gone)
{
    struct rivals two = rivals(true);
    sync_ok(two.b);
    go_offline(two.b);
    device_shut(two.b);
    tamper(two.b->options.folder, "UPDATE copies SET playthrough = '?' || id");
    device_open(two.b);
    choose(two.b->sync, "a", "Y");
    expect_load(two.b->sync, "a", "Y");
    save(two.b->sync, "a", "deeper");

    choose(two.a->sync, "a", "X");
    sync_ok(two.a);
    sql(two.a->server, textf("SELECT set_config('search_path', min(nspname) || ',saveslot', true)"
                             " FROM pg_namespace WHERE starts_with(nspname, 'saveslot_code_');"
                             "SELECT versions_remove(owner_id, slot, ARRAY[version]) FROM versions"
                             " WHERE owner_id = '%s' AND version = 2",
                             state_of(two.a->sync).player_id));
    go_online(two.b);
    sync_ok(two.b);
    die(two.a);
    sync_ok(two.a);
    sync_ok(two.b);
    expect_load(two.b->sync, "a", "deeper");
}
