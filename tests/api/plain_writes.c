/* Plain writes that wait together share their statements, and each ends as it would alone. */
#include "tests/api/deltas.h"
#include "tests/api/jam.h"

#include <stdlib.h>
#include <string.h>

enum {
    PLAYERS = 8,
    ODD_ONE = 3
};

static struct caller *savers(const char *document)
{
    const char *game = new_game(document);
    struct caller *players = keep(calloc(PLAYERS, sizeof *players));
    for (size_t i = 0; i < PLAYERS; i++) {
        players[i] = new_guest_of(shared_server(), game);
        expect(put(players[i], "a", textf("first of %zu", i)), 201);
    }
    return players;
}

static int send_next(struct jam jam, struct caller player, const char *headers, const char *text)
{
    return send_request(jam.server, player, "PUT /v1/slots/a?on_conflict=overwrite", headers, text);
}

/* In a group each call is a subtransaction, with an id of its own. */
static long long writers_of_heads(const struct caller *players)
{
    return sql_number(shared_server(),
                      textf("SELECT count(DISTINCT s.xmin::text) FROM slots s JOIN players"
                            " ON id = owner_id WHERE game = '%s'",
                            players->game));
}

TEST(plain_writes_share_statements_and_each_key_keeps_its_own_reply)
{
    const struct caller *players = savers("{}");
    const char *keys[PLAYERS];
    int connections[PLAYERS];
    struct jam jam = jam_start();
    for (size_t i = 0; i < PLAYERS; i++) {
        keys[i] = i % 2 ? "Idempotency-Key: stream/7\r\n" : "Idempotency-Key: single\r\n";
        connections[i] = send_next(jam, players[i], keys[i], players[i].id);
    }
    jam_end(jam);

    for (size_t i = 0; i < PLAYERS; i++) {
        const char *reply = reply_on(connections[i]).data;
        assert_contains(reply, "HTTP/1.1 200 ");
        expect_text(load(players[i], "a"), players[i].id);
        expect(advance(players[i], "a", "", "later"), 200);
        const char *repeat = reply_on(send_next(jam, players[i], keys[i], players[i].id)).data;
        ck_assert_str_eq(strstr(repeat, "\r\n\r\n"), strstr(reply, "\r\n\r\n"));
        expect_text(load(players[i], "a"), "later");
    }
    ck_assert_int_eq(sql_number(shared_server(),
                                textf("SELECT count(DISTINCT v.xmin::text) FROM versions v JOIN"
                                      " players ON id = owner_id WHERE game = '%s' AND version = 2",
                                      players->game)),
                     1);
}

TEST(a_write_that_is_not_plain_gets_its_ordinary_answer_beside_those_that_are)
{
    struct caller *players = savers("{'limits': {'slots': 1, 'file_bytes': 40}}");
    struct caller forger = players[0];
    forger.token = textf("%.*s%s", (int)strlen(forger.token) - 8, forger.token, "00000000");
    struct jam jam = jam_start();
    ck_assert_int_eq(
        status_on(send_request(shared_server(), players[1], "PUT /v1/slots/a?on_conflict=overwrite",
                               "Idempotency-Key: s/5\r\n", "keyed")),
        200);
    const int cases[][2] = {
        {send_next(jam, forger, "", "forged"), 401},
        {send_next(jam, players[1], "Idempotency-Key: s/4\r\n", "stale"), 409},
        {send_request(jam.server, players[2], "PUT /v1/slots/b", "", "one slot too many"), 413},
        {send_next(jam, players[3], "", textf("%041d", 0)), 413},
        {send_request(jam.server, players[4], "POST /v1/slots/a/versions", "",
                      textf("{\"on_conflict\": \"overwrite\","
                            " \"files\": [{\"path\": \"save\", \"sha256\": \"%064d\"}]}",
                            0)),
         409},
        {send_request(jam.server, players[5], "PUT /v1/slots/a?on_conflict=keep", "", "side"), 202},
        {send_next(jam, players[6], "", "plain"), 200},
        {send_next(jam, players[7], "", "plain"), 200},
    };
    jam_end(jam);

    for (size_t i = 0; i < PLAYERS; i++) {
        ck_assert_int_eq(status_on(cases[i][0]), cases[i][1]);
        expect_text(load(players[i], "a"), cases[i][1] == 200 ? "plain"
                                           : i == 1           ? "keyed"
                                                              : textf("first of %zu", i));
    }
}

TEST(a_player_whose_lock_is_taken_holds_up_no_plain_write)
{
    const struct caller *players = savers("{}");
    struct jam jam = jam_start();
    struct pg_conn *lock = lock_player(players[ODD_ONE]);
    int connections[PLAYERS];
    for (size_t i = 0; i < PLAYERS; i++)
        connections[i] = send_next(jam, players[i], "", "next");
    jam_end(jam);
    eventually(writers_of_heads(players) == 2);
    expect_text(load(players[ODD_ONE], "a"), textf("first of %d", ODD_ONE));
    sql_release(lock);
    for (size_t i = 0; i < PLAYERS; i++) {
        ck_assert_int_eq(status_on(connections[i]), 200);
        expect_json(describe(players[i], "a", "head"), 200, "{'version': 2}");
    }
}

/* Each strikes at the commit, when every write has already given a good result. */
static const struct {
    const char *statement;
    int own_status, others_status;
} faults[] = {
    {"RAISE internal_error", 500, 200},
    {"PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(10)", 503, 503},
};

TEST_EACH(plain_writes_are_acknowledged_only_once_committed, faults)
{
    const struct caller *players = savers("{}");
    plant_fault(players[ODD_ONE], "INITIALLY DEFERRED", faults[row].statement);
    struct jam jam = jam_start();
    int connections[PLAYERS];
    for (size_t i = 0; i < PLAYERS; i++)
        connections[i] = send_next(jam, players[i], "", "next");
    jam_end(jam);
    for (size_t i = 0; i < PLAYERS; i++) {
        int status = i == ODD_ONE ? faults[row].own_status : faults[row].others_status;
        ck_assert_int_eq(status_on(connections[i]), status);
        expect_json(describe(players[i], "a", "head"), 200,
                    status == 200 ? "{'version': 2}" : "{'version': 1}");
    }
    remove_fault(players[ODD_ONE]);
}

static int send_delta(struct jam jam, struct caller player, const char *base, const char *text)
{
    return send_bytes(jam.server, player, "PUT /v1/slots/a?on_conflict=overwrite",
                      "Content-Encoding: dcz\r\n", delta_between(bytes_of(base), bytes_of(text)));
}

TEST(a_delta_in_a_group_builds_only_on_its_own_players_content)
{
    const struct caller *players = savers("{}");
    struct jam jam = jam_start();
    int connections[PLAYERS];
    for (size_t i = 0; i < PLAYERS; i++)
        connections[i] = send_delta(jam, players[i], textf("first of %zu", i == ODD_ONE ? 0 : i),
                                    textf("first of %zu, and more", i));
    jam_end(jam);
    for (size_t i = 0; i < PLAYERS; i++) {
        ck_assert_int_eq(status_on(connections[i]), i == ODD_ONE ? 409 : 200);
        expect_text(load(players[i], "a"),
                    textf("first of %zu%s", i, i == ODD_ONE ? "" : ", and more"));
    }
}
