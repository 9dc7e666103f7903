#include "tests/api/jam.h"

#include <stdlib.h>
#include <unistd.h>

struct pg_conn *lock_player(struct caller player)
{
    return sql_hold(shared_server(),
                    textf("SELECT pg_advisory_xact_lock(uuid_hash_extended('%s', 0))", player.id));
}

long long lock_waiters(void)
{
    return sql_number(shared_server(),
                      "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted");
}

int send_request(const struct server *server, struct caller caller, const char *line,
                 const char *headers, const char *body)
{
    int connection = wire_connect(server->port);
    ck_assert(wire_send(connection,
                        bytes_of(textf("%s%sConnection: close\r\n\r\n%s",
                                       request_head(caller, line, strlen(body)), headers, body))));
    return connection;
}

struct bytes reply_on(int connection)
{
    struct bytes reply = wire_receive(connection, NULL);
    close(connection);
    assert_contains(reply.data, "HTTP/1.1 ");
    return reply;
}

long status_on(int connection)
{
    return strtol(reply_on(connection).data + strlen("HTTP/1.1 "), NULL, 10);
}

struct jam jam_start(void)
{
    struct caller player = new_guest();
    struct jam jam = {server_start(.flags = {"--workers", "1", "--quick-limit", "0"}),
                      lock_player(player), -1};
    long long others = lock_waiters();
    jam.blocked = send_request(jam.server, player, "PUT /v1/slots/a", "", "blocked");
    eventually(lock_waiters() > others);
    return jam;
}

void jam_end(struct jam jam)
{
    /* The event loop refuses these itself. By the second, it has read all that came before. */
    for (int i = 0; i < 2; i++)
        expect(call(anonymous(jam.server), "GET /nowhere"), 404);
    sql_release(jam.lock);
    ck_assert_int_eq(status_on(jam.blocked), 201);
}
