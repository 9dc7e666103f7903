/* Devices that return together share their statements, and each ends as it would alone. */
#include "tests/api/jam.h"

static const struct {
    const char *change; /* to the player, before the device returns */
    const char *members;
    int status;
    bool is_plain;
} returns[] = {
    {"SELECT", "", 201, true},
    {"UPDATE sessions SET device = 'Deck' WHERE player_id = $player", ", \"device\": \"Deck\"", 201,
     true},
    {"UPDATE players SET is_merging = true WHERE id = $player", "", 201, true},
    {"SELECT", ", \"device\": \"Renamed\"", 201, false},
    {"UPDATE sessions SET revoked = true WHERE player_id = $player", "", 401, false},
    {"UPDATE players SET banned = true WHERE id = $player", "", 403, false},
    {"UPDATE players SET banned = true WHERE id = $player", ", \"while_banned\": true", 201, false},
    {"DELETE FROM sessions WHERE player_id = $player", ", \"create\": false", 401, false},
    {"SELECT", ", \"game\": \"missing\"", 404, false},
};

static int send_return(const struct server *server, struct caller player, const char *members)
{
    return send_request(server, player, "POST /v1/sessions", "",
                        textf("{\"device_key\": \"%s\"%s}", player.device_key, members));
}

static const char *tokens_of(struct caller player)
{
    return sql_about(player,
                     "SELECT ARRAY(SELECT (game, device, isfinite(renew_at), expires_at -"
                     " last_seen) FROM tokens WHERE player_id = $player ORDER BY last_seen)");
}

static const char *last_writer(struct caller player)
{
    return sql_about(player,
                     "SELECT max(xmin::text::bigint) FROM tokens WHERE player_id = $player");
}

static struct caller with_token(struct caller player, struct bytes reply)
{
    const char *token = strstr(reply.data, "ssp_");
    assert_contains(reply.data, textf("\"id\":\"%s\"", player.id));
    player.token = textf("%.*s", (int)strcspn(token, "\""), token);
    return player;
}

TEST(a_sign_in_in_a_batch_ends_as_it_would_alone)
{
    struct caller players[COUNT(returns)][2];
    for (size_t i = 0; i < 2 * COUNT(returns); i++)
        sql_about(players[i / 2][i % 2] = new_guest(), returns[i / 2].change);
    struct jam jam = jam_start();
    int connections[COUNT(returns)];
    for (size_t i = 0; i < COUNT(returns); i++)
        connections[i] = send_return(jam.server, players[i][0], returns[i].members);
    jam_end(jam);

    for (size_t i = 0; i < COUNT(returns); i++) {
        struct caller together = players[i][0], alone = players[i][1];
        struct bytes reply = reply_on(connections[i]);
        assert_contains(reply.data, textf("HTTP/1.1 %d ", returns[i].status));
        ck_assert_int_eq(status_on(send_return(shared_server(), alone, returns[i].members)),
                         returns[i].status);
        ck_assert_str_eq(tokens_of(together), tokens_of(alone));
        ck_assert_int_eq(strcmp(last_writer(together), last_writer(players[0][0])) == 0,
                         returns[i].is_plain);
        if (i < 2)
            expect(call(with_token(together, reply), "GET /v1/me"), 200);
    }
}

TEST(a_batch_of_sign_ins_waits_for_no_players_lock)
{
    struct caller busy = new_guest(), other = new_guest();
    struct pg_conn *lock = lock_player(busy);
    struct jam jam = jam_start();
    int waiting = send_return(jam.server, busy, ""), passing = send_return(jam.server, other, "");
    const char *before = last_writer(other);
    jam_end(jam);
    eventually(strcmp(last_writer(other), before) != 0);
    ck_assert_str_eq(sql_about(busy, "SELECT count(*) FROM tokens WHERE player_id = $player"), "1");
    sql_release(lock);
    ck_assert_int_eq(status_on(waiting), 201);
    ck_assert_int_eq(status_on(passing), 201);
}

TEST(a_device_that_returns_only_in_batches_keeps_only_its_latest_tokens)
{
    struct caller player = new_guest();
    sql_about(player,
              "INSERT INTO tokens SELECT player_id, sha256(int4send(n)), session_id, game, device,"
              " now(), renew_at, expires_at FROM tokens, generate_series(1, 64) n"
              " WHERE player_id = $player");
    /* Both of these hashes ask for a trim. */
    ck_assert_str_eq(
        sql_about(player, WITH_FUNCTIONS
                  "SELECT count(*) FROM sign_in_batch(ARRAY(SELECT (game, (key_hash, NULL,"
                  " int4send(n), false, false)::device)::sign_in_call FROM sessions,"
                  " generate_series(1, 2) n WHERE player_id = $player))"),
        "2");
    ck_assert_str_eq(sql_about(player, "SELECT (count(*), sum((length(secret_hash) = 4)::int))"
                                       " FROM tokens WHERE player_id = $player"),
                     "(64,2)");
}
