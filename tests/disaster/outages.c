/* The destination fails, and the schedule goes on. */
#include "tests/disaster/site.h"
#include "tests/faults/postmaster.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <time.h>

#define WAITING "SELECT count(*) FROM pg_ls_archive_statusdir() WHERE name LIKE '%.ready'"

static int count_in(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void save_and_end_the_log_file(const struct server *server, struct caller player, int number)
{
    expect(put(player, textf("%d", number), "during the outage"), 201);
    sql(server, "SELECT pg_switch_wal()");
}

TEST(a_short_outage_raises_the_alarm_and_loses_nothing)
{
    struct bucket *bucket = bucket_create();
    struct server *server = shipping_server();
    struct caller player = new_guest_of(server, "default");
    bucket_stop(bucket);
    save_and_end_the_log_file(server, player, 1);
    await_shipping(server, "failing");
    assert_contains(call(admin(server), "GET /metrics").body.data,
                    "\nsaveslot_log_shipping{state=\"failing\"} 1\n");

    /* Nor does the waiting log hold up a restart, after a crash or a stop. */
    kill(postmaster_of(server), SIGKILL);
    eventually(strstr(server_log(server), "starting it again"));
    eventually(load(player, "1").status == 200);
    time_t start = time(NULL);
    server_stop(server);
    ck_assert_int_lt(time(NULL) - start, 30);
    server_restart(server);

    bucket_restart(bucket);
    await_shipping(server, "working");
    assert_lacks(server_log(server), "a full backup was shipped");
    destroy(server);
    recover(server, "latest");
    expect_text(load(player, "1"), "during the outage");
}

TEST(past_the_backlog_the_log_is_dropped_and_a_full_backup_follows)
{
    struct bucket *bucket = bucket_create();
    setenv("SAVESLOT_SHIP_BACKLOG", "32M", 1);
    struct server *server = shipping_server();
    struct caller player = new_guest_of(server, "default");
    bucket_stop(bucket);
    for (int i = 0; i < 6; i++)
        save_and_end_the_log_file(server, player, i);
    await_shipping(server, "failing");
    for (int waited = 0; sql_number(server, WAITING) > 0; waited++) {
        ck_assert_int_lt(waited, 120);
        sleep_ms(1000);
    }
    /* Though PostgreSQL now takes it all for shipped, and even after a restart. */
    server_stop(server);
    server_restart(server);
    await_shipping(server, "failing");

    bucket_restart(bucket);
    await_shipping(server, "working");
    destroy(server);
    recover(server, "latest");
    expect_text(load(player, "5"), "during the outage");
}

TEST(a_log_that_cannot_be_fetched_fails_a_recovery_and_does_not_end_it_early)
{
    struct bucket *bucket = bucket_create();
    struct server *server = shipping_server();
    struct caller player = new_guest_of(server, "default");
    expect(put(player, "a", "shipped"), 201);
    ship_now(server);
    expect(put_bytes(player, "b", random_bytes(1, MIB)), 201);
    ship_now(server);
    destroy(server);

    const char *spoil = "find \"$0\" -path '*/archive/*' -name part.1 | sort | tail -n 1 | grep . "
                        "| xargs truncate -s 99";
    expect_exit(run("bash", "-o", "pipefail", "-c", spoil, bucket->folder), 0);
    const char *data = temp_folder();
    expect_exit(run(built("saveslotd"), "recover", "latest", "--data", data), 1);
    ck_assert(!file_exists(textf("%s/postgres", data)));
}

static void age(const struct server *server, const char *name, const char *by)
{
    expect_exit(
        run("touch", "-d", by, textf("%s/postgres/shipping/%s", server->options.data, name)), 0);
}

TEST(a_folder_on_another_disk_gets_daily_and_weekly_backups_until_the_setting_goes)
{
    const char *disk = temp_folder();
    setenv("SAVESLOT_SHIP_TO", textf("%s/saves", disk), 1);
    setenv("SAVESLOT_SHIP_PASSPHRASE", PASSPHRASE, 1);
    struct server *server = server_start(.data = temp_folder());
    eventually(strstr(server_log(server), "is on the database's own disk"));
    server_stop(server);

    ck_assert(unshare(CLONE_NEWNS) == 0 &&
              mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
              mount("tmpfs", disk, "tmpfs", 0, "") == 0);
    /* Days can't pass here, so this keeps one full backup, and not 14 days of them. */
    setenv("PGBACKREST_REPO1_RETENTION_FULL_TYPE", "count", 1);
    setenv("PGBACKREST_REPO1_RETENTION_FULL", "1", 1);
    server_restart(server);
    await_shipping(server, "working");
    struct caller player = new_guest_of(server, "default");
    expect(put(player, "a", "kept"), 201);
    const char *backups = textf("%s/saves/backup/saveslot", disk);
    age(server, "latest", "25 hours ago");
    eventually(strstr(server_log(server), "a day's changes were shipped"));
    ck_assert_int_eq(count_in(run("ls", backups).out.data, "D\n"), 1);
    age(server, "full", "8 days ago");
    eventually(count_in(server_log(server), "a full backup was shipped") == 2);
    ck_assert_int_eq(count_in(run("ls", backups).out.data, "F"), 1);

    destroy(server);
    recover(server, "latest");
    expect_text(load(player, "a"), "kept");
    await_shipping(server, "working");
    server_stop(server);
    unsetenv("SAVESLOT_SHIP_TO");
    server_restart(server);
    await_shipping(server, "off");
}
