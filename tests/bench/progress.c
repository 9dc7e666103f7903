/* How progress scales: with the achievements that a game defines, and the players on a board. */
#include "tests/bench/suites.h"
#include "tests/bench/trial.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const row_ids[] = {"scale-achievements", "scale-board"};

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
    puts("");
    return trial_end(&trial);
}

static const char *row_id(size_t index)
{
    return index < COUNT(row_ids) ? row_ids[index] : NULL;
}

const struct suite progress_suite = {row_id, run_suite};
