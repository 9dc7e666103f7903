/* The machine is lost, or an operator makes a mistake. */
#include "server/base/clock.h"
#include "tests/disaster/site.h"
#include "tests/faults/ledger.h"

#include <saveslot_sync.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_LOSS_MS = 60000,
    LOAD_MS = 75000,
    MAX_LEDGERS = 200,
    PATIENCE_MS = 60000,
};

TEST(under_load_the_loss_of_the_data_folder_costs_at_most_the_last_minute)
{
    bucket_create();
    struct server *server = shipping_server();
    /* In bursts, as a ledger keeps all that it wrote in memory. */
    struct ledger *ledgers[MAX_LEDGERS];
    size_t count = 0;
    for (int64_t end_ms = clock_ms() + LOAD_MS; clock_ms() < end_ms && count < MAX_LEDGERS;
         count++) {
        sleep_ms(2000);
        ledgers[count] = ledger_start(server, server->url, 4, count + 1);
        ledger_await_writes(ledgers[count], 40);
        ledger_stop(ledgers[count]);
    }
    int64_t destroyed_ms = clock_ms();
    destroy(server);
    recover(server, "latest");
    int64_t recovery_ms = clock_ms() - destroyed_ms;

    struct audit audit = {0};
    for (size_t i = 0; i < count; i++)
        ledger_audit(ledgers[i], &audit);
    int64_t loss_ms = audit.lost ? destroyed_ms - audit.first_lost_ms : 0;
    printf("%s, all in the last %.1f s. Recovering and checking took %.1f s\n", audit_text(audit),
           (double)loss_ms / 1000, (double)recovery_ms / 1000);
    ck_assert_int_eq(audit.doubled + audit.half_applied, 0);
    ck_assert_int_le(loss_ms, MAX_LOSS_MS);
}

TEST(on_a_quiet_server_one_save_leaves_within_a_minute_and_is_encrypted)
{
    struct bucket *bucket = bucket_create();
    struct server *server = shipping_server();
    struct caller player = new_guest_of(server, "default");
    expect(put(player, "a", "alone"), 201);
    sleep_ms(MAX_LOSS_MS - 15000);
    destroy(server);

    ck_assert_int_eq(run("grep", "-rq", "backrest-format", bucket->folder).status, 1);
    ck_assert_int_eq(run("grep", "-rq", "Salted__", bucket->folder).status, 0);
    const char *data = temp_folder();
    expect_exit(
        run(built("saveslotd"), "recover", "latest", "--data", data, "--ship-passphrase=wrong"), 1);
    ck_assert_str_eq(run("ls", "-A", data).out.data, "");
    recover(server, "latest");
    expect_text(load(player, "a"), "alone");
}

static void play(saveslot_sync *sync, const char *save)
{
    ck_assert_int_eq(saveslot_sync_save(sync, "a", save, strlen(save)), SAVESLOT_OK);
    ck_assert_int_eq(saveslot_sync_update_stat(sync, "kills", NULL, SAVESLOT_ADD, 5), SAVESLOT_OK);
    ck_assert_int_eq(saveslot_sync_flush(sync, PATIENCE_MS), SAVESLOT_OK);
}

TEST(a_syncing_device_makes_up_for_what_was_lost)
{
    struct bucket *bucket = bucket_create();
    struct server *server = shipping_server();
    saveslot_sync *sync;
    const saveslot_sync_options options = {temp_folder(), server->url, .refresh_interval_ms = -1};
    ck_assert_int_eq(saveslot_sync_open(&options, &sync), SAVESLOT_OK);
    play(sync, "shipped");
    ship_now(server);
    bucket_stop(bucket);
    play(sync, "never shipped");
    destroy(server);
    bucket_restart(bucket);
    recover(server, "latest");

    const char *as_player = textf("Save-Player: %s", sql(server, "SELECT id FROM players"));
    expect_text(call(admin(server), "GET /v1/slots/a", .headers = {as_player}), "shipped");
    ck_assert_int_eq(saveslot_sync_refresh(sync, PATIENCE_MS), SAVESLOT_OK);
    ck_assert_int_eq(saveslot_sync_flush(sync, PATIENCE_MS), SAVESLOT_OK);
    expect_text(call(admin(server), "GET /v1/slots/a", .headers = {as_player}), "never shipped");
    expect_json(call(admin(server), "GET /v1/stats", .headers = {as_player}), 200,
                "{'stats': {'kills': {'total': 10}}}");
    saveslot_sync_close(sync);
}

/* In another zone than the machine's. A backup's own time is kept only to the second. */
static const char *moment_now(void)
{
    sleep_ms(1100);
    return run("env", "TZ=XXX-05:30", "date", "+%FT%T.%N%:z").out.data;
}

TEST(a_mistake_is_undone_by_its_time_and_the_recovered_server_can_be_recovered_in_turn)
{
    bucket_create();
    struct server *server = shipping_server();
    struct caller player = new_guest_of(server, "default");
    expect(put(player, "a", "first"), 201);
    const char *earlier = moment_now();
    expect(put(player, "a?base=1", "precious"), 200);
    const char *before_mistake = moment_now();
    expect(call(player, "DELETE /v1/me"), 204);
    server_stop(server);

    recover(server, before_mistake);
    expect_text(load(player, "a"), "precious");
    await_shipping(server, "working");
    server_stop(server);
    recover(server, earlier);
    expect_text(load(player, "a"), "first");
    await_shipping(server, "working");
    ck_assert_int_eq(sql_number(server, "SELECT timeline_id FROM pg_control_checkpoint()"), 3);

    expect(put(player, "a?base=1", "since"), 200);
    ship_now(server);
    destroy(server);
    recover(server, "latest");
    expect_text(load(player, "a"), "since");

    const char *const refused[][2] = {{"2001-01-01T00:00:00Z", temp_folder()},
                                      {"2999-01-01 00:00:00 +01:00", temp_folder()},
                                      {"latest", server->options.data}};
    for (size_t i = 0; i < COUNT(refused); i++) {
        struct outcome outcome =
            run(built("saveslotd"), "recover", refused[i][0], "--data", refused[i][1]);
        assert_contains(expect_exit(outcome, 1).err.data, "nothing was recovered");
    }
    expect_text(load(player, "a"), "since");
}

static struct server *start_unwelcome(const char *data, const char *complaint)
{
    struct server *server = server_start(.data = data);
    expect(put(new_guest_of(server, "default"), "a", "not the live server's"), 201);
    eventually(strstr(server_log(server), complaint));
    await_shipping(server, "failing");
    return server;
}

static const char *copy_of_folder(const struct server *server)
{
    const char *data = temp_folder();
    expect_exit(run("cp", "-a", textf("%s/postgres", server->options.data), data), 0);
    return data;
}

TEST(no_copy_of_a_database_ships_until_it_is_declared_live_and_no_stranger_even_then)
{
    struct bucket *bucket = bucket_create();
    struct server *server = shipping_server();
    struct caller player = new_guest_of(server, "default");
    expect(put(player, "a", "kept"), 201);
    const char *file = textf("%s/backup", temp_folder());
    expect_exit(run(built("saveslotd"), "backup", file, "--data", server->options.data), 0);
    server_stop(server);

    const char *restored = temp_folder(), *recovered = temp_folder();
    expect_exit(run(built("saveslotd"), "restore", file, "--data", restored), 0);
    expect_exit(run(built("saveslotd"), "recover", "latest", "--data", recovered), 0);
    const char *const copies[] = {copy_of_folder(server), recovered, restored};
    const char *before = bucket_listing(bucket);
    for (size_t i = 0; i < COUNT(copies); i++)
        server_stop(start_unwelcome(copies[i], "in use by another copy"));
    struct server *stranger = start_unwelcome(temp_folder(), "the backups of another database");
    expect_exit(run(built("saveslotd"), "go-live", "--data", stranger->options.data), 0);
    sleep_ms(3000);
    server_stop(stranger);
    ck_assert_str_eq(bucket_listing(bucket), before);

    /* The original comes back to life too late. */
    struct server *successor = server_start(.data = restored);
    expect_exit(run(built("saveslotd"), "go-live", "--data", restored), 0);
    await_shipping(successor, "working");
    expect(put(via(successor, player), "a?base=1", "after the restore"), 200);
    server_stop(successor);
    server_stop(start_unwelcome(server->options.data, "in use by another copy"));
    recover(server, "latest");
    expect_text(load(player, "a"), "after the restore");
}
