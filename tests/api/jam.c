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

void plant_fault(struct caller player, const char *moment, const char *statements)
{
    sql_about(player,
              textf("CREATE FUNCTION public.\"$player\"() RETURNS trigger LANGUAGE plpgsql AS"
                    " 'BEGIN %s; END';"
                    "CREATE CONSTRAINT TRIGGER \"$player\" AFTER INSERT ON versions %s FOR EACH"
                    " ROW WHEN (NEW.owner_id = $player) EXECUTE FUNCTION public.\"$player\"()",
                    statements, moment));
}

void remove_fault(struct caller player)
{
    sql_about(player, "DROP TRIGGER \"$player\" ON versions");
}

int send_bytes(const struct server *server, struct caller caller, const char *line,
               const char *headers, struct bytes body)
{
    const char *head =
        textf("%s%sConnection: close\r\n\r\n", request_head(caller, line, body.size), headers);
    struct bytes whole = bytes_of(textf("%s%*s", head, (int)body.size, ""));
    memcpy(whole.data + strlen(head), body.data, body.size);
    int connection = wire_connect(server->port);
    ck_assert(wire_send(connection, whole));
    return connection;
}

int send_request(const struct server *server, struct caller caller, const char *line,
                 const char *headers, const char *body)
{
    return send_bytes(server, caller, line, headers, bytes_of(body));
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
