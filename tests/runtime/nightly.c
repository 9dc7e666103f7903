/* The nightly backups, `test-restore`, and what the server says about them. */
#include "tests/runtime/runtime.h"

#include <signal.h>
#include <time.h>

#define BACKED_UP "a backup was made"
#define NOT_BACKED_UP "no backup was made"

static const char *listing(const char *folder)
{
    return expect_exit(run("env", "LC_ALL=C", "ls", "-A", folder), 0).out.data;
}

/* With the default hour. */
static const char *last_nights_name(void)
{
    return text_replace(run("date", "-ud", "3 hours ago", "+nightly-%F.backup").out.data, "\n", "");
}

static const char *folder_with(const char *names)
{
    const char *folder = temp_folder();
    expect_exit(
        run_command(.argv = {"sh", "-c", textf("echo old | tee %s", names)}, .folder = folder), 0);
    return folder;
}

/* Runs `nightly` until it logs `outcome`, and returns the log. */
static const char *run_nightly(const char *database, const char *folder, const char *setting,
                               const char *outcome)
{
    struct process nightly = process_start(
        &(struct command){.argv = {built("saveslotd"), "nightly", "--database", database,
                                   "--database-disk", folder, "--backup-folder", folder, setting}});
    eventually(strstr(file_read(nightly.err_path).data, outcome));
    return expect_exit(process_end(nightly, SIGTERM), 0).err.data;
}

TEST(the_private_postgresql_is_backed_up_from_its_first_night_and_the_backup_can_be_tested)
{
    const char *data = temp_folder();
    struct server *server = server_start(.data = data);
    expect(put(new_guest_of(server, "default"), "a", "kept"), 201);
    expect_json(call(admin(server), "GET /v1/admin/games/default/overview"), 200,
                "{'backups': {'backup_age_seconds': null, 'log_age_seconds': null, 'log_shipping': "
                "'off'}}");
    const char *metrics = call(admin(server), "GET /metrics").body.data;
    assert_contains(metrics, "\nsaveslot_backup_age_seconds +Inf\n");
    assert_contains(metrics, "\nsaveslot_log_shipping{state=\"off\"} 1\n");
    assert_contains(expect_exit(saveslotd("test-restore", "--data", data), 1).err.data, "backups");

    server_stop(server);
    expect_exit(run("touch", "-d", "2 days ago", textf("%s/postgres/PG_VERSION", data)), 0);
    server_restart(server);
    eventually(strstr(server_log(server), BACKED_UP));
    sql(server, "UPDATE backups SET made_at = made_at - interval '1000 seconds'");
    assert_contains(call(admin(server), "GET /metrics").body.data,
                    "\nsaveslot_backup_age_seconds 10");

    assert_contains(expect_exit(saveslotd("test-restore", "--data", data), 0).out.data,
                    "Checked 1 stored files of 4 bytes in all. Faults: 0");
    ck_assert_str_eq(listing(textf("%s/backups", data)), textf("%s\n", last_nights_name()));
}

TEST(a_test_restore_fails_for_damage_or_for_want_of_room_and_leaves_nothing)
{
    struct server *server = server_start(.database = database_create());
    expect(put(new_guest_of(server, "default"), "a", "kept"), 201);
    sql(server, "UPDATE contents SET frame = 'damaged'");
    const char *folder = folder_with("nightly-2001-01-01.backup");
    const char *file = textf("%s/nightly-2001-01-02.backup", folder);
    expect_exit(saveslotd("backup", file, "--database", server->database), 0);
    ck_assert_int_eq(sql_number(server, "SELECT count(*) FROM backups"), 1);

    struct outcome damaged = saveslotd("test-restore", "--data", folder, "--backup-folder", folder);
    assert_contains(expect_exit(damaged, 1).out.data, "is damaged");
    struct outcome cramped = saveslotd("test-restore", "--data", folder, "--backup-folder", folder,
                                       "--min-free=100000T");
    assert_contains(expect_exit(cramped, 1).err.data, "there is no room");
    ck_assert_str_eq(listing(folder), "nightly-2001-01-01.backup\nnightly-2001-01-02.backup\n");
}

TEST(a_new_backup_displaces_the_oldest_and_any_draft_but_no_other_file)
{
    const char *folder =
        folder_with("mine.backup nightly-2001-01-01.backup nightly-2001-01-02.backup "
                    "nightly-2001-01-03.backup.partial-abcdef");
    run_nightly(shared_server()->database, folder, "--backup-keep=2", BACKED_UP);
    ck_assert_str_eq(listing(folder),
                     textf("mine.backup\nnightly-2001-01-02.backup\n%s\n", last_nights_name()));
}

TEST(the_first_backup_of_a_new_database_displaces_none)
{
    const char *folder = folder_with("PG_VERSION nightly-2001-01-01.backup");
    run_nightly(shared_server()->database, folder, "--backup-keep=1", BACKED_UP);
    ck_assert_str_eq(listing(folder),
                     textf("PG_VERSION\nnightly-2001-01-01.backup\n%s\n", last_nights_name()));
}

TEST(a_nightly_backup_that_fails_or_has_no_room_removes_nothing)
{
    const char *folder = folder_with("nightly-2001-01-01.backup nightly-2001-01-02.backup");
    const char *before = listing(folder);
    run_nightly(database_create(), folder, "--backup-keep=1", NOT_BACKED_UP);
    assert_contains(
        run_nightly(shared_server()->database, folder, "--min-free=100000T", NOT_BACKED_UP),
        "there is no room");
    ck_assert_str_eq(listing(folder), before);
}

TEST(the_alerts_fire_when_they_should)
{
    expect_exit(run("promtool", "test", "rules", "tests/runtime/alerts.yaml"), 0);
}

static const char *const bad_destinations[] = {
    "relative/folder",
    "s3://key:hunter2@host/bucket",
    "http://key:hunter2@host/bucket",
    "https://hunter2@host/bucket",
    "https://key:hunter2@host",
    "https://key:hunter2@host/bucket?regoin=x",
    "https://key:hunter2@host/bucket//path",
};

TEST_EACH(a_bad_destination_is_refused_without_showing_its_secret, bad_destinations)
{
    struct outcome outcome =
        saveslotd("routes", "--ship-to", bad_destinations[row], "--ship-passphrase=p");
    assert_contains(expect_exit(outcome, 2).err.data, "https://KEY:SECRET@HOST/BUCKET");
    assert_lacks(outcome.err.data, "hunter2");
}

TEST(shipping_needs_a_passphrase_and_the_private_postgresql_and_recovering_needs_a_zone)
{
    const char *to = "--ship-to= HTTPS://key:secret@localhost/bucket?region=north ";
    assert_contains(expect_exit(saveslotd("routes", to), 2).err.data, "needs --ship-passphrase");
    struct outcome own = saveslotd(to, "--ship-passphrase=p", "--listen=127.0.0.1:0", "--database",
                                   shared_server()->database);
    assert_contains(expect_exit(own, 1).err.data, "a PostgreSQL of your own");
    const char *const times[] = {"2027-01-31T14:05:00", "2027-02-30T14:05:00Z", "yesterday"};
    for (size_t i = 0; i < COUNT(times); i++)
        assert_contains(expect_exit(saveslotd("recover", times[i]), 1).err.data, "with its zone");
}
