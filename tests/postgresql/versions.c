/* Saves move between major versions of PostgreSQL. versions.sh provides those. */
#include "tests/runtime/runtime.h"

#include <signal.h>
#include <time.h>

enum {
    TIMED_KILLS = 16
};

/* From here on, the machine seems to have only these versions. */
static void install_only(const char *versions)
{
    const char *script = "cd /usr/lib/postgresql && rm -f [0-9]* &&"
                         " for each in $0; do ln -s conda-$each $each; done";
    expect_exit(run("sh", "-ec", script, versions), 0);
}

/* Makes a data folder with the newest version, and leaves its server stopped. */
static struct caller fill(const char *data)
{
    struct server *server = server_start(.data = data);
    expect(
        call(admin(server), "PUT /v1/admin/games/default", .body = file_read("docs/dungeon.json")),
        200);
    struct caller player = new_guest_of(server, "default");
    expect(put_bytes(player, "large", random_bytes(1, 3 * MIB)), 201);
    expect(put(player, "small", "SET transaction_timeout = 0;"), 201);
    server_stop(server);
    return player;
}

/* Returns the major version that the saves are in. */
static long long expect_whole(const char *data, struct caller player)
{
    struct server *server = server_start(.data = data);
    player = via(server, player);
    expect_body(load(player, "large"), 200, random_bytes(1, 3 * MIB));
    expect_text(load(player, "small"), "SET transaction_timeout = 0;");
    expect(put(player, unique_name(), "since"), 201);
    expect_exit(saveslotd("check", "--data", data), 0);
    long long version = sql_number(server, "SHOW server_version_num") / 10000;
    server_stop(server);
    return version;
}

static const char *const versions[] = {"15", "17", "18"};

TEST_EACH(a_backup_restores_on_a_machine_with_any_other_version, versions)
{
    install_only(versions[row]);
    const char *source = temp_folder();
    struct caller player = fill(source);
    const char *file = textf("%s/backup", temp_folder());
    expect_exit(saveslotd("backup", file, "--data", source), 0);
    struct bytes whole = file_read(file);

    for (size_t i = 0; i < COUNT(versions); i++) {
        install_only(versions[i]);
        const char *target = temp_folder();
        const size_t cuts[] = {12, 300, 9000, whole.size / 2};
        for (size_t cut = 0; cut < COUNT(cuts); cut++)
            expect_exit(run_command(.argv = {built("saveslotd"), "restore", "-", "--data", target},
                                    .input = bytes_slice(whole, 0, cuts[cut])),
                        1);
        expect_exit(saveslotd("restore", file, "--data", target), 0);
        ck_assert_str_eq(textf("%lld", expect_whole(target, player)), versions[i]);
    }
}

static const struct {
    const char *programs, *database;
} strangers[] = {{"18", "15"}, {"17", "15"}, {"15", "18"}};

TEST_EACH(one_versions_programs_restore_into_anothers_database, strangers)
{
    install_only(strangers[row].programs);
    const char *source = temp_folder();
    struct caller player = fill(source);
    const char *file = textf("%s/backup", temp_folder());
    expect_exit(saveslotd("backup", file, "--data", source), 0);

    install_only(strangers[row].database);
    struct server *target = server_start(.data = temp_folder());
    install_only(strangers[row].programs);
    expect_exit(saveslotd("restore", file, "--database", target->database), 0);
    expect_body(load(via(target, player), "large"), 200, random_bytes(1, 3 * MIB));
}

TEST(one_command_moves_the_private_postgresql_and_the_old_version_can_then_go)
{
    install_only("15");
    const char *data = temp_folder();
    struct caller player = fill(data);
    assert_contains(expect_exit(saveslotd("upgrade-postgresql", "--data", data), 0).out.data,
                    "no newer one");
    install_only("17");
    assert_contains(expect_exit(saveslotd("upgrade-postgresql", "--data", data), 1).err.data,
                    "only PostgreSQL 15 can read the saves");

    install_only("15 17");
    struct server *server = server_start(.data = data);
    eventually(strstr(file_read(server->process.out_path).data, "saveslotd upgrade-postgresql"));
    assert_contains(expect_exit(saveslotd("upgrade-postgresql", "--data", data), 1).err.data,
                    "stop it first");
    server_stop(server);
    expect_exit(saveslotd("upgrade-postgresql", "--data", data), 0);
    install_only("17 18");
    ck_assert_int_eq(expect_whole(data, player), 17);
    expect_exit(saveslotd("upgrade-postgresql", "--data", data), 0);
    install_only("18");
    ck_assert_int_eq(expect_whole(data, player), 18);
    ck_assert_str_eq(run("env", "LC_ALL=C", "ls", data).out.data,
                     "postgres\npostgres.15\npostgres.17\npostgres.log\n");
}

static const char *copy_of(const char *data)
{
    const char *copy = textf("%s/data", temp_folder());
    expect_exit(run("cp", "-a", data, copy), 0);
    return copy;
}

/* After a kill the saves must serve as they are, and the same command must finish the move. */
static long long expect_recovery(const char *data, struct caller player)
{
    long long version = expect_whole(data, player);
    expect_exit(saveslotd("upgrade-postgresql", "--data", data), 0);
    ck_assert_int_eq(expect_whole(data, player), 18);
    ck_assert_str_eq(file_read(textf("%s/postgres.15/PG_VERSION", data)).data, "15\n");
    ck_assert(!file_exists(textf("%s/postgres.new", data)));
    folder_remove(data);
    return version;
}

static int now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int)(now.tv_sec % 1000000 * 1000 + now.tv_nsec / 1000000);
}

TEST(an_upgrade_may_be_killed_at_any_moment)
{
    install_only("15");
    const char *original = temp_folder();
    struct caller player = fill(original);
    install_only("15 18");
    const char *data = copy_of(original);
    int start_ms = now_ms();
    expect_exit(saveslotd("upgrade-postgresql", "--data", data), 0);
    int duration_ms = now_ms() - start_ms;

    for (int i = 0; i < TIMED_KILLS; i++) {
        data = copy_of(original);
        struct process upgrade = process_start(
            &(struct command){.argv = {built("saveslotd"), "upgrade-postgresql", "--data", data}});
        sleep_ms(duration_ms * i / TIMED_KILLS);
        process_end(upgrade, SIGKILL);
        expect_recovery(data, player);
    }
}

/* The steps of the swap are too close together for a timer to fall between them. */
static const struct {
    const char *call;
    int number;
    long long version;
} swap_steps[] = {{"renameat2", 1, 15}, {"fsync", 1, 18}, {"fsync", 2, 18}};

TEST_EACH(an_upgrade_may_be_killed_between_its_last_steps, swap_steps)
{
    install_only("15");
    const char *data = temp_folder();
    struct caller player = fill(data);
    install_only("15 18");
    const char *kill =
        textf("inject=%s:signal=KILL:when=%d", swap_steps[row].call, swap_steps[row].number);
    expect_exit(run("strace", "-o/dev/null", "-e", kill, built("saveslotd"), "upgrade-postgresql",
                    "--data", data),
                128 + SIGKILL);
    ck_assert_int_eq(expect_recovery(data, player), swap_steps[row].version);
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
