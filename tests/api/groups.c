/* Requests that wait for a worker share a transaction, and each still gets its own true answer. */
#include "tests/api/steps.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    PLAYERS = 20,
    ODD_ONE = PLAYERS / 2
};

/* A server whose only worker waits for a lock, so that requests queue up. */
struct jam {
    struct server *server;
    struct pg_conn *lock;
    int blocked; /* the connection of the request that the worker has */
};

static struct pg_conn *lock_player(struct caller player)
{
    return sql_hold(shared_server(),
                    textf("SELECT pg_advisory_xact_lock(uuid_hash_extended('%s', 0))", player.id));
}

static long long lock_waiters(void)
{
    return sql_number(shared_server(),
                      "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted");
}

/* Returns the connection. Nothing keeps a save from counting twice if the server runs it twice. */
static int send_save(const struct server *server, struct caller player, const char *fields)
{
    struct bytes body = multipart(textf("{%s, 'files': [{'path': 'save', 'part': 'p'}],"
                                        " 'updates': {'stats': [{'name': 'saves', 'add': 1}]}}",
                                        fields),
                                  PARTS({"p", bytes_of(player.id)}));
    const char *head = request_head(player, "POST /v1/slots/a/versions", body.size);
    int connection = wire_connect(server->port);
    ck_assert(wire_send(connection, bytes_of(textf("%s" MULTIPART "\r\n\r\n%s", head, body.data))));
    return connection;
}

static long status_on(int connection)
{
    const char *head = wire_receive(connection, "\r\n").data;
    close(connection);
    assert_contains(head, "HTTP/1.1 ");
    return strtol(head + strlen("HTTP/1.1 "), NULL, 10);
}

static struct jam jam_start(void)
{
    struct caller player = new_guest();
    struct jam jam = {server_start(.flags = {"--workers", "1"}), lock_player(player), -1};
    long long others = lock_waiters();
    jam.blocked = send_save(jam.server, player, "'label': 'blocked'");
    eventually(lock_waiters() > others);
    return jam;
}

static void jam_end(struct jam jam)
{
    /* The event loop refuses these itself. By the second, it has read all that came before. */
    for (int i = 0; i < 2; i++)
        expect(call(anonymous(jam.server), "GET /nowhere"), 404);
    sql_release(jam.lock);
    ck_assert_int_eq(status_on(jam.blocked), 201);
}

static const struct caller *new_players(void)
{
    const char *game = new_game("{}");
    struct caller *players = keep(calloc(PLAYERS, sizeof *players));
    for (size_t i = 0; i < PLAYERS; i++)
        players[i] = new_guest_of(shared_server(), game);
    return players;
}

/* Each player's first save, all in one group. */
static void save_together(struct jam jam, const struct caller *players, int *connections)
{
    for (size_t i = 0; i < PLAYERS; i++)
        connections[i] = send_save(jam.server, players[i], "'format': 0");
    jam_end(jam);
}

/* A version's time is its transaction's. */
static long long transactions_of(const struct caller *players)
{
    return sql_number(shared_server(), textf("SELECT count(DISTINCT saved_at) FROM versions"
                                             " JOIN players ON id = owner_id WHERE game = '%s'",
                                             players->game));
}

static void expect_saves(struct caller player, int count)
{
    struct reply stats = expect(call(player, "GET /v1/stats"), 200);
    if (count) {
        ck_assert_int_eq(field_number(stats, "stats.saves.total"), count);
        expect_json(describe(player, "a", "head"), 200, textf("{'version': %d}", count));
        expect_text(load(player, "a"), player.id);
    } else {
        ck_assert_str_eq(field(stats, "stats"), "{}");
        expect_problem(load(player, "a"), 404, "slot_not_found");
    }
}

TEST(refused_requests_do_not_disturb_the_rest_of_their_group)
{
    static const struct {
        const char *fields;
        int status;
    } kinds[] = {
        {"'format': 0", 201}, {"'base': 7", 412}, {"'format': 1", 201}, {"'typo': 1", 400}};
    const struct caller *players = new_players();
    struct caller stranger = new_guest();
    expect(call(stranger, "DELETE /v1/me"), 204);

    struct jam jam = jam_start();
    int connections[PLAYERS];
    for (size_t i = 0; i < PLAYERS; i++)
        connections[i] = send_save(jam.server, players[i], kinds[i % COUNT(kinds)].fields);
    int unknown = send_save(jam.server, stranger, "'format': 0");
    int second = send_save(jam.server, players[0], "'label': 'sees the first'");
    jam_end(jam);

    ck_assert_int_eq(status_on(unknown), 401);
    ck_assert_int_eq(status_on(second), 428);
    for (size_t i = 0; i < PLAYERS; i++) {
        ck_assert_int_eq(status_on(connections[i]), kinds[i % COUNT(kinds)].status);
        expect_saves(players[i], kinds[i % COUNT(kinds)].status == 201);
    }
    ck_assert_int_eq(transactions_of(players), 1);
}

/* In the player's own call, and at the commit, when every call has already given a good result. */
static const char *const moments[] = {"INITIALLY IMMEDIATE", "INITIALLY DEFERRED"};

/* Has PL/pgSQL run whenever the player stores a version. The trigger is named after them. */
static void plant_fault(struct caller player, const char *moment, const char *statements)
{
    sql_about(player,
              textf("CREATE FUNCTION public.\"$player\"() RETURNS trigger LANGUAGE plpgsql AS"
                    " 'BEGIN %s; END';"
                    "CREATE CONSTRAINT TRIGGER \"$player\" AFTER INSERT ON versions %s FOR EACH"
                    " ROW WHEN (NEW.owner_id = $player) EXECUTE FUNCTION public.\"$player\"()",
                    statements, moment));
}

static void remove_fault(struct caller player)
{
    sql_about(player, "DROP TRIGGER \"$player\" ON versions");
}

TEST_EACH(an_sql_error_fails_only_its_own_request_and_the_others_apply_once, moments)
{
    const struct caller *players = new_players();
    plant_fault(players[ODD_ONE], moments[row], "RAISE internal_error");
    int connections[PLAYERS];
    save_together(jam_start(), players, connections);
    for (size_t i = 0; i < PLAYERS; i++) {
        ck_assert_int_eq(status_on(connections[i]), i == ODD_ONE ? 500 : 201);
        expect_saves(players[i], i != ODD_ONE);
    }
    remove_fault(players[ODD_ONE]);
}

TEST_EACH(a_group_whose_backend_dies_acknowledges_nothing_and_can_be_sent_again, moments)
{
    const struct caller *players = new_players();
    plant_fault(players[ODD_ONE], moments[row],
                "PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(10)");
    struct jam jam = jam_start();
    int connections[PLAYERS];
    save_together(jam, players, connections);
    for (size_t i = 0; i < PLAYERS; i++) {
        ck_assert_int_eq(status_on(connections[i]), 503);
        expect_saves(players[i], 0);
    }
    remove_fault(players[ODD_ONE]);

    for (size_t i = 0; i < PLAYERS; i++) {
        ck_assert_int_eq(status_on(send_save(jam.server, players[i], "'format': 0")), 201);
        expect_saves(players[i], 1);
    }
}

TEST(two_servers_that_get_the_same_players_in_opposite_orders_do_not_deadlock)
{
    const struct caller *players = new_players();
    struct jam jams[2] = {jam_start(), jam_start()};
    int connections[2][PLAYERS];
    for (size_t i = 0; i < PLAYERS; i++) {
        connections[0][i] =
            send_save(jams[0].server, players[i], "'on_conflict': 'overwrite', 'label': 'one'");
        connections[1][i] = send_save(jams[1].server, players[PLAYERS - 1 - i],
                                      "'on_conflict': 'overwrite', 'label': 'other'");
    }
    /* In the order of arrival, each would now hold half of the players and need the other half. */
    struct pg_conn *middle = lock_player(players[ODD_ONE]);
    jam_end(jams[0]);
    jam_end(jams[1]);
    eventually(lock_waiters() == 2);
    sql_release(middle);

    for (size_t i = 0; i < PLAYERS; i++) {
        ck_assert_int_eq(status_on(connections[0][i]), 201);
        ck_assert_int_eq(status_on(connections[1][i]), 201);
    }
    for (size_t i = 0; i < PLAYERS; i++)
        expect_saves(players[i], 2);
    /* A deadlock's victim would have run its requests again one by one. */
    ck_assert_int_eq(transactions_of(players), 2);
}
