/* Real, small disks, under servers with default settings. Only the test itself sees its mounts. */
#include "tests/faults/outages.h"
#include "tests/faults/slow/runbook.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

static void set_disk_size(const char *disk, int mebibytes, unsigned long flags)
{
    require(mount("tmpfs", disk, "tmpfs", flags, textf("size=%dm", mebibytes)) == 0,
            "mounting a disk: %s", strerror(errno));
}

static const char *new_disk(int mebibytes)
{
    uid_t user = geteuid();
    gid_t group = getegid();
    require(unshare(user ? CLONE_NEWNS | CLONE_NEWUSER : CLONE_NEWNS) == 0,
            "a small disk needs root, or user namespaces: %s", strerror(errno));
    if (user) {
        file_write("/proc/self/uid_map", bytes_of(textf("%u %u 1", user, user)));
        file_write("/proc/self/setgroups", bytes_of("deny"));
        file_write("/proc/self/gid_map", bytes_of(textf("%u %u 1", group, group)));
    }
    ck_assert_int_eq(mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL), 0);
    const char *disk = temp_folder();
    set_disk_size(disk, mebibytes, 0);
    return disk;
}

/* Another program's file, which takes all that is left of a disk from new_disk(). */
static const char *take_the_rest(const char *disk)
{
    const char *path = textf("%s/ballast", disk);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    for (struct bytes block = bytes_new(MIB); write(file, block.data, block.size) > 0;)
        ;
    ck_assert_int_eq(errno, ENOSPC);
    close(file);
    return path;
}

static struct reply put_new(struct caller player, size_t size)
{
    static unsigned count;
    count++;
    return put_bytes(player, textf("%u", count), random_bytes(count, size));
}

static void fill_with_saves(struct caller player)
{
    static const size_t sizes[] = {8 * MIB, 200 * KIB};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        struct reply reply;
        while ((reply = put_new(player, sizes[i])).status == 201)
            ;
        expect_problem(reply, 507, "storage_full");
    }
}

static void expect_no_harm(const struct server *server, struct write_log *write_log)
{
    expect_recovery(write_log);
    audit_storage(server);
}

TEST(saves_that_fill_the_disk_get_507_in_time_and_each_remedy_works)
{
    const char *disk = new_disk(400);
    const char *other_file = file_write(textf("%s/other", disk), bytes_new(100 * MIB));
    struct server *server = server_start(.data = textf("%s/data", disk));
    struct write_log *write_log = write_log_at(server);
    const struct write *large = write_log_write(write_log, LARGE_SAVE);
    struct caller hoarder = new_guest_of(server, "default");
    fill_with_saves(hoarder);

    expect_body(load(write_log->caller, "run"), 200, large->files[0]);
    ck_assert_str_eq(write_log_repeat(write_log, large), large->rev);
    expect(sign_in(server, textf("{'device_key': '%s'}", hoarder.device_key)), 201);
    /* A body of unknown length must not fill the disk by way of the spool. */
    struct reply endless = call(hoarder, "PUT /v1/slots/endless", .body = bytes_new(200 * MIB),
                                .headers = {"Transfer-Encoding: chunked"}, .may_fail = true);
    ck_assert(endless.status == 507 || endless.status == 0);
    expect(load(hoarder, "endless"), 404);
    expect_exit(follow(server, "A full disk", temp_folder(), ""), 0);

    sleep_ms(1500); /* for the server to count what is stored at the crest */
    expect(call(hoarder, "DELETE /v1/slots/1?base=1&purge=true"), 204);
    expect(call(hoarder, "DELETE /v1/slots/2?base=1&purge=true"), 204);
    eventually(put_new(hoarder, 4 * MIB).status == 201);
    fill_with_saves(hoarder);
    unlink(other_file);
    eventually(put_new(hoarder, 8 * MIB).status == 201);
    fill_with_saves(hoarder);
    set_disk_size(disk, 500, MS_REMOUNT);
    expect_no_harm(server, write_log);
    assert_lacks(file_read(textf("%s/data/postgres.log", disk)).data, "No space");
}

TEST(after_a_purge_a_backup_and_a_restore_give_a_full_disk_back)
{
    struct server *server = server_start(.data = textf("%s/data", new_disk(300)));
    struct write_log *write_log = write_log_at(server);
    struct caller hoarder = new_guest_of(server, "default");
    fill_with_saves(hoarder);
    expect(call(hoarder, "DELETE /v1/me"), 204);

    expect_exit(
        follow(server, "Shrink the database", temp_folder(), textf("%s/backup", temp_folder())), 0);
    expect(put_new(new_guest_of(server, "default"), 30 * MIB), 201);
    expect_no_harm(server, write_log);
}

TEST(a_disk_that_another_program_fills_stops_postgresql_only_until_there_is_room)
{
    const char *disk = new_disk(200);
    struct server *server = server_start(.data = textf("%s/data", disk));
    struct write_log *write_log = write_log_at(server);
    const char *ballast = take_the_rest(disk);
    expect_problem(put(write_log->caller, "spare", "refused"), 507, "storage_full");
    expect_body(load(write_log->caller, "run"), 200, write_log->writes[0].files[0]);

    /* Sign-ins go on, so sooner or later the log needs another file. This makes it sooner. */
    run("psql", "-X", server->database, "-c", "SELECT pg_switch_wal()", "-c",
        "CREATE TABLE more ()");
    eventually(load(write_log->caller, "run").status == 503);
    for (int i = 0; i < 30; i++, sleep_ms(100)) {
        take_the_rest(disk);
        expect_problem(put(write_log->caller, "spare", "refused"), 507, "storage_full");
        expect(call(anonymous(server), "GET /healthz"), 200);
    }
    unlink(ballast);
    expect_no_harm(server, write_log);
}

TEST(a_full_spool_refuses_large_transfers_while_small_ones_go_on)
{
    const char *disk = new_disk(16);
    struct server *server = server_start(.data = temp_folder(), .flags = {"--spool", disk});
    struct write_log *write_log = write_log_at(server);
    struct bytes large = random_bytes(1, 8 * MIB);
    expect(put_bytes(write_log->caller, "spare", large), 201);
    expect_problem(put_bytes(write_log->caller, "spare?base=1", random_bytes(2, 20 * MIB)), 507,
                   "storage_full");
    expect_body(load(write_log->caller, "spare"), 200, large);

    const char *ballast = take_the_rest(disk);
    expect_problem(put_bytes(write_log->caller, "spare?base=1", random_bytes(3, 2 * MIB)), 507,
                   "storage_full");
    expect_problem(load(write_log->caller, "spare"), 507, "storage_full");
    write_log_write(write_log, MULTIPART_SAVE);
    unlink(ballast);
    expect_body(load(write_log->caller, "spare"), 200, large);
    expect_no_harm(server, write_log);
}
