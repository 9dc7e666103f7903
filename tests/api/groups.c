/* Requests that wait for a worker share a transaction, and each still gets its own true answer. */
#include "tests/api/jam.h"

#include <stdlib.h>

enum {
    PLAYERS = 20,
    ODD_ONE = PLAYERS / 2
};

/* Returns the connection. Nothing keeps a save from counting twice if the server runs it twice. */
static int send_save(const struct server *server, struct caller player, const char *fields)
{
    struct bytes body = multipart(textf("{%s, 'files': [{'path': 'save', 'part': 'p'}],"
                                        " 'updates': {'stats': [{'name': 'saves', 'add': 1}]}}",
                                        fields),
                                  PARTS({"p", bytes_of(player.id)}));
    return send_request(server, player, "POST /v1/slots/a/versions", MULTIPART "\r\n", body.data);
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

static int send_sign_in(const struct server *server, const char *game, const char *key)
{
    const char *body = textf("{\"game\": \"%s\", \"device_key\": \"%s\"}", game, key);
    return send_request(server, (struct caller){.token = "none"}, "POST /v1/sessions", "", body);
}

/* The player whom the reply's token is good for, who must be the one that the reply names. */
static const char *signed_in_on(int connection)
{
    const char *text = reply_on(connection).data;
    assert_contains(text, "HTTP/1.1 201 ");
    struct reply reply = {"a sign-in", .json = keep(json_loads(strstr(text, "\r\n\r\n"), 0, NULL))};
    struct caller player = anonymous(shared_server());
    player.token = field(reply, "token");
    ck_assert_str_eq(field(expect(call(player, "GET /v1/me"), 200), "id"),
                     field(reply, "player.id"));
    return field(reply, "player.id");
}

TEST(grouped_sign_ins_each_get_their_own_token_and_one_key_makes_one_guest)
{
    const char *game = new_game("{}");
    struct jam jam = jam_start();
    int connections[PLAYERS];
    for (size_t i = 0; i < PLAYERS; i++)
        connections[i] = send_sign_in(jam.server, game, textf("%032zu", i / 2));
    jam_end(jam);

    for (size_t i = 0; i < PLAYERS; i += 2) {
        const char *first = signed_in_on(connections[i]);
        ck_assert_str_eq(signed_in_on(connections[i + 1]), first);
    }
    ck_assert_str_eq(sql(shared_server(), textf("SELECT count(*), count(DISTINCT created_at)"
                                                " FROM players WHERE game = '%s'",
                                                game)),
                     textf("%d|1", PLAYERS / 2));
}

TEST(a_group_of_sign_ins_lets_go_of_its_locks_rather_than_wait_for_another)
{
    const char *game = new_game("{}");
    const char *keys[] = {textf("%032d", 1), textf("%032d", 2)};
    struct caller players[2];
    for (size_t i = 0; i < 2; i++)
        players[i] =
            (struct caller){.id = signed_in_on(send_sign_in(shared_server(), game, keys[i]))};

    struct jam jam = jam_start();
    struct pg_conn *second = lock_player(players[1]);
    int connections[] = {send_sign_in(jam.server, game, keys[0]),
                         send_sign_in(jam.server, game, keys[1])};
    jam_end(jam);
    /* Whoever holds the second player's lock may go on to need the first's. */
    eventually(
        sql_number(shared_server(), textf("SELECT count(*) FROM tokens WHERE player_id = '%s'",
                                          players[0].id)) == 2);
    sql_release(lock_player(players[0]));
    sql_release(second);
    for (size_t i = 0; i < 2; i++)
        ck_assert_str_eq(signed_in_on(connections[i]), players[i].id);
}

TEST(a_group_shares_a_leaderboards_top_only_where_that_is_right)
{
    const char *game = new_game("{'leaderboards': {'most': {'stat': 'kills'}, 'least': "
                                "{'stat': 'kills', 'order': 'asc'}}}");
    struct caller players[4];
    for (size_t i = 0; i < COUNT(players); i++)
        players[i] = new_guest_of(shared_server(), game);
    for (size_t i = 0; i < COUNT(players); i++)
        expect(report(players[i], textf("{'stats': [{'name': 'kills', 'add': %zu}]}", 9 - i)), 200);

    struct jam jam = jam_start();
    int first = send_request(jam.server, players[0], "GET /v1/leaderboards/most?limit=1", "", "");
    int second = send_request(jam.server, players[2], "GET /v1/leaderboards/most?limit=1", "", "");
    int other = send_request(jam.server, players[3], "GET /v1/leaderboards/least?limit=1", "", "");
    jam_end(jam);

    const int reads[][2] = {{first, 0}, {second, 0}, {other, 3}};
    for (size_t i = 0; i < COUNT(reads); i++) {
        const char *entries = strstr(reply_on(reads[i][0]).data, "\"entries\"");
        assert_contains(textf("%.*s", (int)strcspn(entries, "]"), entries),
                        players[reads[i][1]].id);
    }
}
