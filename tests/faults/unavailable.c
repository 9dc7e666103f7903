/* The database down, hung or read-only, and a server with no descriptors. See slow/ for disks. */
#include "tests/faults/database_proxy.h"
#include "tests/faults/outages.h"
#include "tests/faults/postmaster.h"

#include <stdio.h>
#include <sys/resource.h>

/* With one worker, every request is queued behind the one that meets the fault. */
static struct server *start_narrow_server(const char *database)
{
    return server_start(.database = database,
                        .flags = {"--workers", "1", "--jobs", "off", "--quick-limit", "0"});
}

TEST(a_database_that_is_down_gives_503_until_it_is_back)
{
    struct proxy *proxy = proxy_start();
    const char *database = proxy_url(proxy, shared_server()->database);
    struct write_log *write_log = write_log_at(start_narrow_server(database));
    const char *folder = strrchr(database, '=') + 1, *aside = textf("%s.aside", folder);
    ck_assert_int_eq(rename(folder, aside), 0);
    proxy_hang_up(proxy);
    expect_outage(write_log, "Down");
    ck_assert_int_eq(rename(aside, folder), 0);
    expect_recovery(write_log);
}

TEST(a_hung_database_gives_503_promptly_to_a_whole_queue)
{
    struct write_log *write_log = write_log_at(start_narrow_server(shared_server()->database));
    struct process waker = postmaster_freeze(postmaster_of(shared_server()));
    expect_outage(write_log, "Hung");
    postmaster_thaw(waker);
    expect_recovery(write_log);
    eventually(call(anonymous(shared_server()), "GET /readyz").status == 200);
}

static void set_read_only(const char *value)
{
    sql(shared_server(), textf("ALTER SYSTEM SET default_transaction_read_only = %s", value));
    sql(shared_server(), "SELECT pg_reload_conf()");
    eventually(strcmp(sql(shared_server(), "SHOW transaction_read_only"), value) == 0);
}

/* Loads stop too: a database that takes no writes may be a standby that lacks the latest save. */
TEST(a_read_only_database_gives_503_until_it_takes_writes)
{
    struct server *server = start_narrow_server(shared_server()->database);
    struct write_log *write_log = write_log_at(server);
    set_read_only("on");
    expect_problem(put(write_log->caller, "run?base=1", "not stored"), 503, "unavailable");
    expect_outage(write_log, "Read-only");
    assert_contains(server_log(server), "read-only");
    set_read_only("off");
    expect_recovery(write_log);
}

/* Lowers the server's limit to its first free descriptor, and returns the limit that it had. */
static struct rlimit take_descriptors(const struct server *server)
{
    struct rlimit before;
    ck_assert_int_eq(prlimit(server->process.pid, RLIMIT_NOFILE, NULL, &before), 0);
    struct rlimit none = {0, before.rlim_max};
    while (file_exists(textf("/proc/%d/fd/%d", server->process.pid, (int)none.rlim_cur)))
        none.rlim_cur++;
    ck_assert_int_eq(prlimit(server->process.pid, RLIMIT_NOFILE, &none, NULL), 0);
    return before;
}

TEST(a_server_with_no_descriptors_left_gives_503_and_recovers)
{
    struct server *server = start_narrow_server(shared_server()->database);
    struct write_log *write_log = write_log_at(server);
    struct rlimit limit = take_descriptors(server);
    expect(put(write_log->caller, "spare", "needs no descriptor"), 201);
    expect_problem(put_bytes(write_log->caller, "run?base=1", random_bytes(1, 2 * MIB)), 503,
                   "busy");
    assert_contains(server_log(server), "Too many open files");

    struct bytes greeting = bytes_of("GET /healthz HTTP/1.0\r\n\r\n");
    take_descriptors(server);
    for (int i = 0; i < 3; i++)
        assert_contains(wire_exchange(server->port, greeting).data,
                        "\"status\":503,\"code\":\"busy\"");
    ck_assert_int_eq(prlimit(server->process.pid, RLIMIT_NOFILE, &limit, NULL), 0);
    assert_contains(wire_exchange(server->port, greeting).data, " 200 ");
    expect_recovery(write_log);
}
