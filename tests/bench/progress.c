/* How progress scales: with the achievements that a game defines, and the players on a board. */
#include "tests/bench/device.h"
#include "tests/bench/suites.h"
#include "tests/bench/trial.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const row_ids[] = {"scale-achievements", "scale-board", "friends-board"};

/* Fills the board up to a number of players, with scores spread as SET_STAT spreads them. */
static void fill_board(struct trial *trial, size_t players)
{
    char *count = text_of("%zu", players);
    server_query(
        &trial->server,
        "WITH board AS (SELECT number FROM saveslot.leaderboards"
        "  WHERE game = 'default' AND is_active),"
        " new AS (INSERT INTO saveslot.vaults (id, game)"
        "  SELECT gen_random_uuid(), 'default' FROM generate_series(1, $1::int - ("
        "   SELECT count(*) FROM saveslot.scores, board WHERE board = number)) RETURNING id),"
        " named AS (INSERT INTO saveslot.players (id, game, display_name)"
        "  SELECT id, 'default', left(id::text, 8) FROM new),"
        " scored AS (INSERT INTO saveslot.scores"
        "  SELECT id, number, 'epoch', -(random() * 1000000)::int, now(), false FROM new, board)"
        " SELECT 1",
        count);
    PQclear(PQexec(trial->server.database, "VACUUM ANALYZE saveslot.scores, saveslot.players"));
    free(count);
}

static void scale_achievements(struct trial *trial)
{
    kills_define(&trial->server, 5);
    double few = trial_rate(trial, ADD_STAT);
    kills_define(&trial->server, 500);
    print_slowdown("stat update: 5 achievements on the stat, and 500", few,
                   trial_rate(trial, ADD_STAT), 1.5);
}

static void scale_board(struct trial *trial)
{
    kills_define(&trial->server, 0);
    audience_run_each(&trial->audience, SET_STAT, 1, 1);
    fill_board(trial, 100000);
    double top = trial_rate(trial, BOARD_TOP);
    double around = trial_rate(trial, BOARD_AROUND);
    fill_board(trial, 1000000);
    print_slowdown("top 100: 100,000 players, and 1,000,000", top, trial_rate(trial, BOARD_TOP), 2);
    print_slowdown("around me: the same", around, trial_rate(trial, BOARD_AROUND), 2);
}

enum {
    FRIENDS = 500,
    FRIEND_ROUNDS = 101
};

/* Each round asks about other players, so that none of their rows is warm from the last. */
static double friends_ms(const struct device *device, const PGresult *players, bool by_identity)
{
    double times_ms[FRIEND_ROUNDS];
    for (int round = 0; round < FRIEND_ROUNDS; round++) {
        const char *ids[FRIENDS];
        for (int i = 0; i < FRIENDS; i++)
            ids[i] = PQgetvalue(players, (2 * round + by_identity) * FRIENDS + i, 0);
        saveslot_friends friends = {
            ids, by_identity ? 0 : FRIENDS, "steam", ids, by_identity ? FRIENDS : 0, NULL, 0};
        saveslot_leaderboard *board;
        double start = now_seconds();
        if (saveslot_get_friends_leaderboard(device->client, "kills", &friends,
                                             &(saveslot_leaderboard_query){.limit = FRIENDS},
                                             &board) != SAVESLOT_OK ||
            board->count != FRIENDS)
            die("a friends board is wrong: %s", saveslot_last_problem(device->client)->detail);
        times_ms[round] = (now_seconds() - start) * 1000;
        saveslot_free(board);
    }
    return percentile(times_ms, FRIEND_ROUNDS, 0.5);
}

static void time_friends(struct trial *trial)
{
    kills_define(&trial->server, 0);
    fill_board(trial, 1000000);
    PQclear(PQexec(
        trial->server.database,
        "INSERT INTO saveslot.identities SELECT game, 'steam', id, id FROM saveslot.players"));
    PQclear(PQexec(trial->server.database, "VACUUM ANALYZE saveslot.identities"));
    PGresult *players =
        PQexec(trial->server.database,
               "SELECT player_id FROM saveslot.scores ORDER BY random() LIMIT 101000");
    struct device device = device_open(&trial->server, "default");
    printf("\n| 500 friends on a board of 1,000,000 | Median, ms | Goal |\n|---|--:|---|\n");
    printf("| by players' ids | %.1f | 20 |\n", friends_ms(&device, players, false));
    printf("| by identities | %.1f | 20 |\n", friends_ms(&device, players, true));
    device_close(&device);
    PQclear(players);
}

static bool run_suite(const struct options *options, const struct corpus *corpus)
{
    (void)corpus;
    struct trial trial;
    trial_start(&trial, options);
    print_slowdown_heading();
    if (row_wanted(options, row_ids[0]))
        scale_achievements(&trial);
    if (row_wanted(options, row_ids[1]))
        scale_board(&trial);
    if (row_wanted(options, row_ids[2]))
        time_friends(&trial);
    puts("");
    return trial_end(&trial);
}

static const char *row_id(size_t index)
{
    return index < COUNT(row_ids) ? row_ids[index] : NULL;
}

const struct suite progress_suite = {row_id, run_suite};
