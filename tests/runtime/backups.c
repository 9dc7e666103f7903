/* `saveslotd backup` and `restore`. */
#include "tests/runtime/runtime.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *backup_of(const struct server *server)
{
    const char *file = textf("%s/saves.backup", temp_folder());
    expect_exit(saveslotd("backup", file, "--database", server->database), 0);
    return file;
}

static const char *listing(const char *folder)
{
    return expect_exit(run("ls", "-A", folder), 0).out.data;
}

TEST(saves_move_from_the_private_postgresql_to_an_external_one_and_back)
{
    struct server *first = server_start(.data = textf("%s/%s", temp_folder(), "my saves"));
    struct caller player = new_guest_of(first, "default");
    expect(put_bytes(player, "large", random_bytes(1, 3 * MIB)), 201);
    const char *file = textf("%s/saves.backup", temp_folder());
    expect_exit(saveslotd("backup", file, "--data", first->options.data), 0);
    struct stat status;
    ck_assert_int_eq(stat(file, &status), 0);
    ck_assert_uint_eq(status.st_mode & 0777, 0600);

    const char *external = database_create();
    expect_exit(saveslotd("restore", file, "--database", external), 0);
    expect(put(via(server_start(.database = external), player), "small", "since"), 201);

    const char *data = temp_folder();
    struct bytes piped = expect_exit(saveslotd("backup", "-", "--database", external), 0).out;
    expect_exit(
        run_command(.argv = {built("saveslotd"), "restore", "-", "--data", data}, .input = piped),
        0);
    player = via(server_start(.data = data), player);
    expect_body(load(player, "large"), 200, random_bytes(1, 3 * MIB));
    expect_text(load(player, "small"), "since");
}

TEST(a_restore_under_a_server_that_merely_started_works_and_a_second_is_refused)
{
    struct caller player = new_guest();
    expect(put(player, "a", "backed up"), 201);
    const char *file = backup_of(shared_server());
    struct server *fresh = server_start(.database = database_create());
    player = via(fresh, player);
    expect(load(player, "a"), 401);

    expect_exit(saveslotd("restore", file, "--database", fresh->database), 0);
    expect_text(load(player, "a"), "backed up");
    expect(put(player, "a?base=1", "newer"), 200);
    assert_contains(
        expect_exit(saveslotd("restore", file, "--database", fresh->database), 1).err.data,
        "already holds data");
    expect_text(load(player, "a"), "newer");
}

TEST(a_game_document_counts_as_data)
{
    struct server *server = server_start(.database = database_create());
    const char *file = backup_of(server);
    expect(call(admin(server), "PUT /v1/admin/games/default", .json = "{'name': 'Mine'}"), 200);
    expect_exit(saveslotd("restore", file, "--database", server->database), 1);
}

TEST(a_backup_that_is_cut_damaged_foreign_or_too_new_restores_nothing)
{
    struct server *source = server_start(.database = database_create());
    expect(put_bytes(new_guest_of(source, "default"), "a", random_bytes(1, 2 * MIB)), 201);
    /* Piped, every byte counts. In a file, a newer pg_dump repeats its index at the end. */
    const char *script = "set -o pipefail; \"$0\" backup - --database \"$1\" | cat";
    struct bytes whole =
        expect_exit(run("bash", "-c", script, built("saveslotd"), source->database), 0).out;
    sql(source, "INSERT INTO schema_version (version) VALUES (9999)");
    const struct bytes bad[] = {
        bytes_slice(whole, 0, whole.size / 2),
        bytes_slice(whole, 0, whole.size - 3),
        bytes_join(bytes_join(bytes_slice(whole, 0, MIB), bytes_new(9)),
                   bytes_slice(whole, MIB + 9, whole.size - MIB - 9)),
        bytes_of(""),
        expect_exit(run("pg_dump", "-Fc", database_create()), 0).out,
        file_read(backup_of(source)),
    };
    struct server target = {.database = database_create()};
    for (size_t i = 0; i < COUNT(bad); i++) {
        const char *file = file_write(textf("%s/bad", temp_folder()), bad[i]);
        struct outcome outcome = saveslotd("restore", file, "--database", target.database);
        assert_contains(expect_exit(outcome, 1).err.data, "nothing was restored");
        ck_assert_str_eq(sql(&target, "SELECT to_regnamespace('saveslot')"), "");
    }
}

TEST(a_failed_backup_leaves_the_last_one_and_creates_nothing)
{
    const char *folder = temp_folder();
    const char *file = file_write(textf("%s/nightly", folder), bytes_of("last night's"));
    expect_exit(saveslotd("backup", file, "--database", database_create()), 1);
    expect_exit(saveslotd("backup", file, "--data", textf("%s/typo", folder)), 1);
    expect_exit(saveslotd("backup", folder, "--database", shared_server()->database), 1);
    expect_exit(saveslotd("backup", "--database", shared_server()->database), 2);
    ck_assert_str_eq(listing(folder), "nightly\n");
    ck_assert_str_eq(file_read(file).data, "last night's");
}

TEST(a_backup_shows_no_password_and_an_interrupted_one_leaves_no_file)
{
    struct server *server = server_start(.database = database_create());
    struct process blocker =
        process_start(&(struct command){.argv = {"psql", "-X", server->database, "-c",
                                                 "LOCK saveslot.pieces; SELECT pg_sleep(60)"}});
    eventually(
        sql_number(server, "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"));
    const char *folder = temp_folder();
    struct process backup = process_start(&(struct command){
        .argv = {built("saveslotd"), "backup", textf("%s/file", folder)},
        .env = {textf("SAVESLOT_DATABASE=%s&password=hunter2", server->database)}});
    eventually(sql_number(server, "SELECT count(*) FROM pg_locks WHERE NOT granted"));

    const char *script =
        textf("cat /proc/$(tr -d ' ' < /proc/%d/task/%d/children)/cmdline | xargs -0", backup.pid,
              backup.pid);
    const char *command_line = run("sh", "-c", script).out.data;
    assert_contains(command_line, "pg_dump");
    assert_lacks(command_line, "hunter2");
    process_end(backup, SIGTERM);
    process_end(blocker, SIGINT);
    ck_assert_str_eq(listing(folder), "");
}

struct busy_day {
    struct server *server;
    struct caller player;
    atomic_int saves;
    const char *_Atomic file;
};

static void write_or_back_up(size_t index, void *context)
{
    struct busy_day *day = context;
    if (index == 0) {
        eventually(day->saves > 40);
        day->file = backup_of(day->server);
    }
    while (!day->file)
        advance(day->player, textf("%zu", index), "",
                random_text((uint64_t)day->saves++, KIB).data);
}

TEST(a_backup_under_load_is_consistent)
{
    struct busy_day day = {.server = server_start(.database = database_create())};
    day.player = new_guest_of(day.server, "default");
    race(4, write_or_back_up, &day);

    struct server copy = {.database = database_create()};
    expect_exit(saveslotd("restore", day.file, "--database", copy.database), 0);
    ck_assert_int_ge(sql_number(&copy, "SELECT sum(last_version) FROM slots"), 37);
    expect_exit(saveslotd("check", "--database", copy.database), 0);
}
