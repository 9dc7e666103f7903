/* An operator erases the wrong thing, or starts the wrong database. */
#include "tests/disaster/site.h"

#include <stdlib.h>

/* In another zone than the machine's. A backup's own time is kept only to the second. */
static const char *moment_now(void)
{
    sleep_ms(1100);
    return run("env", "TZ=XXX-05:30", "date", "+%FT%T.%N%:z").out.data;
}

TEST(a_mistake_is_undone_by_its_time_and_the_recovered_server_can_be_recovered_in_turn)
{
    use_for_cold_content(bucket_create());
    struct server *server = shipping_server();
    struct caller player = new_guest_of(server, "default");
    expect(put(player, "a", "first"), 201);
    expect(put_bytes(player, "cold", random_bytes(1, 2 * MIB)), 201);
    server_maintain(server);
    const char *earlier = moment_now();
    expect(put(player, "a?base=1", "precious"), 200);
    const char *before_mistake = moment_now();
    expect(call(player, "DELETE /v1/me"), 204);
    /* As many days pass as the backups are kept for. */
    server_maintain(server);
    sql(server, "UPDATE cold_state SET day = day + 21");
    server_maintain(server);
    ck_assert_int_eq(sql_number(server, "SELECT count(unnamed_day) FROM cold_objects"), 1);
    server_stop(server);

    recover(server, before_mistake);
    expect_text(load(player, "a"), "precious");
    expect_body(load(player, "cold"), 200, random_bytes(1, 2 * MIB));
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

/* Its log's files would have the names of ones that the original has shipped since. */
TEST(a_copy_that_is_behind_its_original_never_spoils_the_backup)
{
    struct bucket *bucket = bucket_create();
    struct server *server = shipping_server();
    struct caller player = new_guest_of(server, "default");
    server_stop(server);
    const char *copy = copy_of_folder(server);
    server_restart(server);
    for (int i = 0; i < 6; i++) {
        expect(put(player, textf("slot%d", i), "since the copy"), 201);
        ship_now(server);
    }
    server_stop(server);

    /* The second time, the backup has moved on to the timeline that the recovery began. */
    for (int round = 0; round < 2; round++) {
        expect_exit(run(built("saveslotd"), "go-live", "--data", copy), 0);
        struct server *behind = server_start(.data = copy);
        eventually(strstr(server_log(behind), "an earlier copy"));
        server_stop(behind);
        recover(server, "latest");
        expect_text(load(player, "slot5"), "since the copy");
        await_shipping(server, "working");
        server_stop(server);
    }

    /* Nothing tells a disk's clone from the original, but the setting that was taken out. */
    const char *before = bucket_listing(bucket);
    unsetenv("SAVESLOT_SHIP_TO");
    struct server *clone = server_start(.data = server->options.data, .flags = {"--jobs", "off"});
    expect(put(via(clone, player), "a", "the clone's"), 201);
    server_stop(clone);
    ck_assert_str_eq(bucket_listing(bucket), before);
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
