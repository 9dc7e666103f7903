/* Stat updates that wait together share their statements, and each ends as it would alone. */
#include "tests/api/jam.h"

#include <stdlib.h>
#include <string.h>

static const char document[] =
    "{'stats': {'capped': {'max': 12}, 'steady': {'max_change': 10}, 'best': {'total': 'max'}},"
    " 'achievements': {'fifty': {'when': [{'stat': 'kills', 'at_least': 50}]},"
    "                  'orcs': {'when': [{'stat': 'kills', 'scope': 'orc', 'at_least': 20}]}},"
    " 'leaderboards': {'kills': {'stat': 'kills'}, 'orcs': {'stat': 'kills', 'scope': 'orc'},"
    "                  'best': {'stat': 'best', 'order': 'asc'},"
    "                  'weekly': {'stat': 'coins', 'reset': 'weekly'}}}";

static const char start[] =
    "'stats': [{'name': 'kills', 'scope': 'orc', 'add': 10}, {'name': 'kills', 'add': 10},"
    " {'name': 'capped', 'add': 10}, {'name': 'steady', 'add': 10}, {'name': 'free', 'add': 10},"
    " {'name': 'best', 'scope': 'a', 'max': 10}, {'name': 'best', 'scope': 'b', 'max': 15},"
    " {'name': 'coins', 'add': 10}]";

static const struct {
    const char *stats;
    bool is_plain;
} calls[] = {
    {"{'name': 'kills', 'add': 1.5}", true},
    {"{'name': 'kills', 'scope': 'orc', 'add': 2}, {'name': 'free', 'add': -3}", true},
    {"{'name': 'best', 'scope': 'a', 'max': 12}", true},
    {"{'name': 'best', 'scope': 'a', 'max': 30}, {'name': 'capped', 'add': 2}", true},
    {"{'name': 'best', 'scope': 'b', 'max': 3}, {'name': 'free', 'add': 1}", true},
    {"{'name': 'kills', 'add': 30}", false},
    {"{'name': 'kills', 'scope': 'orc', 'add': 10}", false},
    {"{'name': 'kills', 'scope': 'elf', 'add': 1}", false},
    {"{'name': 'free', 'add': 1}, {'name': 'free', 'add': 1}", false},
    {"{'name': 'free', 'add': 1}, {'name': 'capped', 'add': 3}", false},
    {"{'name': 'steady', 'add': 11}", false},
    {"{'name': 'free', 'add': 9223372036854775800}", false},
    {"{'name': 'free', 'max': 11}", false},
    {"{'name': 'free', 'set': 11}", false},
    {"{'name': 'coins', 'add': 1}", false},
};

/* A series is named after its player. With no `number` there is none. */
static const char *body_of(struct caller player, int number, const char *members)
{
    char *body = number
                     ? textf("{'series': {'id': '%s', 'first': %d, 'last': %d, 'as_of_ms': 5000},"
                             " %s}",
                             player.id, number, number, members)
                     : textf("{%s}", members);
    for (char *quote = body; (quote = strchr(quote, '\''));)
        *quote = '"';
    return body;
}

static int send_update(const struct server *server, struct caller player, const char *body)
{
    return send_request(server, player, "POST /v1/progress", "", body);
}

/* The status and the body, up to the server's time. */
static const char *outcome_on(int connection)
{
    char *reply = reply_on(connection).data;
    char *time = strstr(reply, "\"now_ms\"");
    if (time)
        *time = '\0';
    return textf("%.12s%s", reply, strstr(reply, "\r\n\r\n"));
}

static const char *rows_of(struct caller player)
{
    return sql_about(
        player,
        "SELECT ARRAY(SELECT (name, scope, value, operation) FROM stats WHERE player_id = $player"
        "             ORDER BY 1),"
        " ARRAY(SELECT (board, sort_key, parts) FROM scores WHERE player_id = $player ORDER BY 1),"
        " ARRAY(SELECT achievement FROM unlocks WHERE player_id = $player ORDER BY 1),"
        " (SELECT to_jsonb(s) - '{id,player_id,used_ms}'::text[] FROM progress_series s"
        "  WHERE player_id = $player)");
}

static const char *last_writer(struct caller player)
{
    return sql_about(player, "SELECT max(xmin::text::bigint) FROM stats WHERE player_id = $player");
}

/* The number of each call in its series: none, the next, one too far, and a repeat. */
static const int numbers[] = {0, 2, 3, 1};

TEST_EACH(an_update_in_a_batch_ends_as_it_would_alone, numbers)
{
    const char *game = new_game(document);
    struct caller players[COUNT(calls)][2];
    for (size_t i = 0; i < 2 * COUNT(calls); i++) {
        struct caller player = players[i / 2][i % 2] = new_guest_of(shared_server(), game);
        expect(report(player, body_of(player, 1, start)), 200);
    }
    struct jam jam = jam_start();
    int connections[COUNT(calls)];
    for (size_t i = 0; i < COUNT(calls); i++)
        connections[i] = send_update(
            jam.server, players[i][0],
            body_of(players[i][0], numbers[row], textf("'stats': [%s]", calls[i].stats)));
    jam_end(jam);

    for (size_t i = 0; i < COUNT(calls); i++) {
        struct caller together = players[i][0], alone = players[i][1];
        const char *body = body_of(alone, numbers[row], textf("'stats': [%s]", calls[i].stats));
        const char *expected = outcome_on(send_update(shared_server(), alone, body));
        const char *outcome = outcome_on(connections[i]);
        ck_assert_str_eq(outcome, expected);
        ck_assert_str_eq(rows_of(together), rows_of(alone));
        if (numbers[row] % 2 == 0)
            ck_assert_int_eq(strcmp(last_writer(together), last_writer(players[0][0])) == 0,
                             calls[i].is_plain);
    }
}
