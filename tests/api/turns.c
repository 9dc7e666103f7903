/* A player's requests wait their turn in the queue, and a slow one leaves the quick lane. */
#include "tests/api/jam.h"

#include <poll.h>

enum {
    MANY = 20
};

static void save_many(const struct server *server, struct caller player, int *connections)
{
    for (int i = 0; i < MANY; i++)
        connections[i] = send_request(server, player, textf("PUT /v1/slots/s%d", i), "", "x");
}

static void expect_all(const int *connections, size_t count, int status)
{
    for (size_t i = 0; i < count; i++)
        ck_assert_int_eq(status_on(connections[i]), status);
}

static int send_sign_in(const struct server *server, struct caller player)
{
    return send_request(server, (struct caller){.token = "none"}, "POST /v1/sessions", "",
                        textf("{\"device_key\": \"%s\"}", player.device_key));
}

TEST(a_locked_players_saves_and_sign_ins_hold_one_worker_and_not_the_quick_one)
{
    struct server *server = server_start(.flags = {"--workers", "1"});
    struct caller player = new_guest();
    struct pg_conn *lock = lock_player(player);
    int connections[2 * MANY];
    save_many(server, player, connections);
    for (int i = MANY; i < 2 * MANY; i++)
        connections[i] = send_sign_in(server, player);

    struct caller other = via(server, new_guest());
    expect(put(other, "small", "x"), 201);
    expect(put_bytes(other, "large", random_bytes(1, 2 * MIB)), 201);
    expect(call(anonymous(server), "GET /readyz"), 200);
    eventually(lock_waiters() == 1);
    sql_release(lock);
    expect_all(connections, COUNT(connections), 201);
}

TEST(a_newcomer_waits_for_one_request_of_a_player_who_has_many)
{
    struct caller busy = new_guest();
    struct caller newcomer = new_guest();
    struct jam jam = jam_start();
    int connections[MANY + 1];
    save_many(jam.server, busy, connections);
    expect(call(anonymous(jam.server), "GET /nowhere"), 404);
    connections[MANY] = send_request(jam.server, newcomer, "PUT /v1/slots/a", "", "x");
    jam_end(jam);
    expect_all(connections, COUNT(connections), 201);
    ck_assert_str_eq(sql_about(busy, textf("SELECT count(*) FROM versions WHERE owner_id = $player"
                                           " AND saved_at <= (SELECT saved_at FROM versions"
                                           " WHERE owner_id = '%s')",
                                           newcomer.id)),
                     "1");
}

TEST(a_slow_call_commits_once_and_apart_from_the_other_players_in_its_group)
{
    struct server *server = server_start(.flags = {"--workers", "1"});
    struct caller slow = new_guest();
    struct caller others[MANY];
    for (int i = 0; i < MANY; i++)
        others[i] = new_guest();
    /* It goes on for as long as this lock is held. */
    struct pg_conn *lock = sql_hold(server, "SELECT pg_advisory_xact_lock(14, 1)");
    sql_about(slow, "CREATE FUNCTION public.\"$player\"() RETURNS trigger LANGUAGE plpgsql AS"
                    " 'BEGIN PERFORM pg_advisory_xact_lock(14, 1); RETURN NULL; END';"
                    "CREATE TRIGGER \"$player\" AFTER INSERT ON versions FOR EACH ROW"
                    " WHEN (NEW.owner_id = $player) EXECUTE FUNCTION public.\"$player\"()");

    /* The worker has yet to connect, so these queue up. */
    int connections[MANY];
    int slow_one = -1;
    for (int i = 0; i < MANY; i++) {
        connections[i] = send_request(server, others[i], "PUT /v1/slots/a", "", "x");
        if (i == MANY / 2)
            slow_one = send_request(server, slow, "PUT /v1/slots/a", "", "x");
    }
    expect_all(connections, MANY, 201);
    sql_release(lock);
    ck_assert_int_eq(status_on(slow_one), 201);
    sql_about(slow, "DROP TRIGGER \"$player\" ON versions");
    ck_assert_str_eq(history(slow, "a"), "1");
    for (int i = 0; i < MANY; i++)
        ck_assert_str_eq(history(others[i], "a"), "1");
}

TEST(one_player_cannot_fill_a_lane)
{
    struct caller player = new_guest();
    struct pg_conn *lock = lock_player(player);
    struct pollfd erasures[300];
    for (size_t i = 0; i < COUNT(erasures); i++)
        erasures[i] = (struct pollfd){
            send_request(shared_server(), player, "DELETE /v1/me", "", ""), POLLIN, 0};
    /* One is with a worker, and half of the bulk lane's 256 places are taken. */
    eventually(poll(erasures, COUNT(erasures), 0) >= (int)COUNT(erasures) - 129);
    expect(call(new_guest(), "DELETE /v1/me"), 204);
    sql_release(lock);
    int statuses[600] = {0};
    for (size_t i = 0; i < COUNT(erasures); i++)
        statuses[status_on(erasures[i].fd)]++;
    ck_assert_int_eq(statuses[204], 1);
    ck_assert_int_eq(statuses[401] + statuses[503], COUNT(erasures) - 1);
}
