/* Telling a database that hangs from one that is merely busy with a call. */
#include "tests/faults/outages.h"
#include "tests/faults/postmaster.h"

#include <unistd.h>

/* The lock that a player's write takes, and the one that every new connection does. */
static const char *const locks[] = {"uuid_hash_extended('$player', 0)", "hashtext('saveslot'), 0"};

struct wait {
    struct write_log *write_log;
    struct pg_conn *lock;
    int connection;
};

/* A save, at a server that has yet to connect, which is waiting for a lock. */
static struct wait start_waiting(const char *lock)
{
    struct server *server = server_start(.flags = {"--workers", "1", "--jobs", "off"});
    struct write_log *write_log = write_log_at(shared_server());
    write_log->caller = via(server, write_log->caller);
    struct wait wait = {
        write_log,
        sql_hold(server, textf("SELECT pg_advisory_xact_lock(%s)",
                               text_replace(lock, "$player", write_log->caller.id))),
        wire_connect(server->port)};
    wire_send(wait.connection, bytes_of(textf("%s\r\nx", request_head(write_log->caller,
                                                                      "PUT /v1/slots/spare", 1))));
    eventually(sql_number(server, "SELECT count(*) FROM pg_locks WHERE NOT granted") > 0);
    return wait;
}

TEST_EACH(a_long_call_to_a_healthy_database_finishes, locks)
{
    struct wait wait = start_waiting(locks[row]);
    sleep_ms(8000);
    sql_release(wait.lock);
    assert_contains(wire_receive(wait.connection, "\r\n").data, " 201 ");
    close(wait.connection);
}

TEST_EACH(a_hang_in_the_midst_of_a_long_call_is_noticed, locks)
{
    struct wait wait = start_waiting(locks[row]);
    struct process waker = postmaster_freeze(postmaster_of(shared_server()));
    expect_outage(wait.write_log, "Hung in mid-call");
    assert_contains(wire_receive(wait.connection, "\r\n").data, " 503 ");
    close(wait.connection);
    expect_outage(wait.write_log, "Still hung");
    postmaster_thaw(waker);
    sql_release(wait.lock);
    expect_recovery(wait.write_log);
}

TEST(a_hang_is_noticed_by_a_save_that_is_too_long_for_the_socket)
{
    struct server *server = server_start(.flags = {"--workers", "1"});
    struct write_log *write_log = write_log_at(server);
    struct process waker = postmaster_freeze(postmaster_of(shared_server()));
    expect_problem(put_bytes(write_log->caller, "spare", random_bytes(1, MIB)), 503, "unavailable");
    postmaster_thaw(waker);
    expect_recovery(write_log);
}
