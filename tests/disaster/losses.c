/* The machine is lost. */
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
    DEVICES = 3,
};

static struct bytes save_of_turn(size_t device, size_t turn)
{
    return random_edit(turn + 1, random_bytes(device + 1, 8 * KIB), 20);
}

static void play(saveslot_sync *const devices[DEVICES], size_t turn)
{
    for (size_t i = 0; i < DEVICES; i++) {
        struct bytes save = save_of_turn(i, turn);
        ck_assert_int_eq(
            saveslot_sync_save(devices[i], textf("device%zu", i), save.data, save.size),
            SAVESLOT_OK);
        ck_assert_int_eq(saveslot_sync_update_stat(devices[i], "kills", NULL, SAVESLOT_ADD, 5),
                         SAVESLOT_OK);
        ck_assert_int_eq(saveslot_sync_flush(devices[i], PATIENCE_MS), SAVESLOT_OK);
    }
}

static struct reply ask_as_device(const struct server *server, size_t device, const char *line)
{
    const char *id =
        sql(server, textf("SELECT owner_id FROM slots WHERE name = 'device%zu'", device));
    return call(admin(server), line, .headers = {textf("Save-Player: %s", id)});
}

static void expect_devices_to_catch_up(const struct server *server,
                                       saveslot_sync *const devices[DEVICES], size_t turns)
{
    for (size_t i = 0; i < DEVICES; i++) {
        const char *line = textf("GET /v1/slots/device%zu", i);
        struct bytes latest = save_of_turn(i, turns - 1);
        ck_assert(!bytes_equal(expect(ask_as_device(server, i, line), 200).body, latest));
        ck_assert_int_eq(saveslot_sync_refresh(devices[i], PATIENCE_MS), SAVESLOT_OK);
        ck_assert_int_eq(saveslot_sync_flush(devices[i], PATIENCE_MS), SAVESLOT_OK);
        expect_body(ask_as_device(server, i, line), 200, latest);
        expect_json(ask_as_device(server, i, "GET /v1/stats"), 200,
                    textf("{'stats': {'kills': {'total': %zu}}}", 5 * turns));
        saveslot_sync_close(devices[i]);
    }
}

/* A short one, as a ledger keeps all that it wrote in memory. Content moves out meanwhile. */
static struct ledger *write_a_burst(const struct server *server, uint64_t seed)
{
    struct ledger *ledger = ledger_start(server, server->url, 4, seed);
    struct process mover = process_start(&(struct command){
        .argv = {built("saveslotd"), "maintain", "--database", server->database}});
    ledger_await_writes(ledger, 30);
    ledger_stop(ledger);
    expect_exit(process_wait(mover), 0);
    return ledger;
}

TEST(the_loss_of_the_data_folder_costs_at_most_the_last_minute_which_devices_then_make_up)
{
    struct bucket *bucket = bucket_create();
    use_for_cold_content(bucket);
    struct server *server = shipping_server();
    saveslot_sync *devices[DEVICES];
    for (size_t i = 0; i < DEVICES; i++) {
        const saveslot_sync_options options = {temp_folder(), server->url,
                                               .refresh_interval_ms = -1};
        ck_assert_int_eq(saveslot_sync_open(&options, &devices[i]), SAVESLOT_OK);
    }
    struct ledger *ledgers[MAX_LEDGERS];
    size_t count = 0;
    for (int64_t end_ms = clock_ms() + LOAD_MS; clock_ms() < end_ms && count < MAX_LEDGERS;
         count++) {
        sleep_ms(2000);
        play(devices, count);
        ledgers[count] = write_a_burst(server, count + 1);
    }
    /* So that every device surely has something to make up. */
    bucket_stop(bucket);
    play(devices, count);
    int64_t destroyed_ms = clock_ms();
    destroy(server);
    bucket_restart(bucket);
    recover(server, "latest");
    int64_t recovery_ms = clock_ms() - destroyed_ms;

    long long cold_bytes = sql_number(server, "SELECT sum(bytes) FROM cold_owners");
    struct audit audit = {0};
    for (size_t i = 0; i < count; i++)
        ledger_audit(ledgers[i], &audit);
    int64_t loss_ms = audit.lost ? destroyed_ms - audit.first_lost_ms : 0;
    printf("%s, all in the last %.1f s. %lld MiB were cold. Recovering and checking took %.1f s\n",
           audit_text(audit), (double)loss_ms / 1000, cold_bytes >> 20, (double)recovery_ms / 1000);
    ck_assert_int_gt(cold_bytes, MIB);
    ck_assert_int_eq(audit.doubled + audit.half_applied, 0);
    ck_assert_int_le(loss_ms, MAX_LOSS_MS);
    expect_devices_to_catch_up(server, devices, count + 1);
    audit_storage(server);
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
    assert_contains(run(built("saveslotd"), "recover", "latest", "--data", data).out.data,
                    "The last write that was recovered is from 2");
    recover(server, "latest");
    expect_text(load(player, "a"), "alone");
}
