/* How progress scales: with the achievements that a game defines, and the players on a board. */
#include "tests/bench/operations.h"
#include "tests/bench/server.h"
#include "tests/bench/suites.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const row_ids[] = {"scale-achievements", "scale-board"};

struct trial {
    const struct options *options;
    struct server server;
    struct population population;
    size_t errors;
};

static double run(struct trial *trial, enum operation_id operation, double seconds)
{
    for (size_t i = 0; i < trial->population.count; i++)
        trial->population.players[i].calls_owed = 1;
    struct outcome outcome =
        drive(&(struct run){trial->server.url, &saveslot_operations[operation], &trial->population,
                            trial->options->connections, seconds});
    trial->errors += outcome.errors;
    return outcome.per_second;
}

static double median_rate(struct trial *trial, enum operation_id operation)
{
    size_t rounds = trial->options->pairs;
    double *rates = allocate(rounds, sizeof *rates);
    run(trial, operation, 1);
    for (size_t i = 0; i < rounds; i++)
        rates[i] = run(trial, operation, (double)trial->options->seconds);
    double median = percentile(rates, rounds, 0.5);
    free(rates);
    return median;
}

static void print_row(const char *title, double small, double large, double goal)
{
    printf("| %s | %.0f | %.0f | **%.2fx** | %.1fx%s |\n", title, small, large, small / large, goal,
           small / large > goal ? ", missed" : "");
}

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
    double few = median_rate(trial, ADD_STAT);
    kills_define(&trial->server, 500);
    print_row("stat update: 5 achievements on the stat, and 500", few, median_rate(trial, ADD_STAT),
              1.5);
}

static void scale_board(struct trial *trial)
{
    kills_define(&trial->server, 0);
    run(trial, SET_STAT, 0);
    fill_board(trial, 100000);
    double top = median_rate(trial, BOARD_TOP);
    double around = median_rate(trial, BOARD_AROUND);
    fill_board(trial, 1000000);
    print_row("top 100: 100,000 players, and 1,000,000", top, median_rate(trial, BOARD_TOP), 2);
    print_row("around me: the same", around, median_rate(trial, BOARD_AROUND), 2);
}

static bool run_suite(const struct options *options, const struct corpus *corpus)
{
    (void)corpus;
    struct trial trial = {options, server_start(options),
                          .population = population_of(options->players)};
    run(&trial, SIGN_IN, 0);
    puts("| Calls a second | Small | Large | Slower by | Goal |\n|---|--:|--:|--:|---|");
    if (row_wanted(options, row_ids[0]))
        scale_achievements(&trial);
    if (row_wanted(options, row_ids[1]))
        scale_board(&trial);
    puts("");
    free(trial.population.players);
    server_stop(&trial.server);
    return trial.errors == 0;
}

static const char *row_id(size_t index)
{
    return index < COUNT(row_ids) ? row_ids[index] : NULL;
}

const struct suite progress_suite = {row_id, run_suite};
