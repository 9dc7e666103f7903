/* Small saves: how they scale with the versions stored, and against PostgreSQL with no server. */
#include "tests/bench/program.h"
#include "tests/bench/suites.h"
#include "tests/bench/trial.h"

#include <stdlib.h>
#include <string.h>

static const char *const row_ids[] = {"scale-versions", "postgres-alone"};

/* Adds idle owners, each a copy of a player's rows, until there are at least $1 versions. */
#define COPY_ROWS(table, id_column)                                                  \
    " " table "_copied AS (INSERT INTO saveslot." table " SELECT copy.* FROM copies" \
    "  JOIN saveslot." table " original ON original." id_column " = player_id,"      \
    "  jsonb_populate_record(original, jsonb_build_object('" id_column "', new_id)) copy)"
// clang-format off
static const char add_idle_owners[] =
    "WITH sizes AS (SELECT count(*) AS stored, count(p.id) AS played"
    "  FROM saveslot.versions LEFT JOIN saveslot.players p ON p.id = owner_id),"
    " copies AS MATERIALIZED (SELECT id AS player_id, gen_random_uuid() AS new_id"
    "  FROM saveslot.players, sizes, generate_series(1, ceil(($1::real - stored) / played)::int)),"
    COPY_ROWS("vaults", "id") "," COPY_ROWS("slots", "owner_id") ","
    COPY_ROWS("versions", "owner_id") "," COPY_ROWS("contents", "owner_id")
    " SELECT 1";
// clang-format on

struct rates {
    double versions;
    double saves;
    double loads;
};

static struct rates rates_with(struct trial *trial, const char *versions)
{
    server_query(&trial->server, add_idle_owners, versions);
    PQclear(PQexec(trial->server.database, "VACUUM ANALYZE"));
    PQclear(PQexec(trial->server.database, "CHECKPOINT"));
    struct rates rates = {
        .versions = server_query(&trial->server, "SELECT count(*) FROM saveslot.versions", NULL)};
    rates.saves = trial_rate(trial, SAVE);
    rates.loads = trial_rate(trial, LOAD);
    return rates;
}

static void scale_versions(struct trial *trial)
{
    struct rates small = rates_with(trial, "100000");
    struct rates large = rates_with(trial, "1000000");
    char *title =
        text_of("save 1 KiB: %.0f stored versions, and %.0f", small.versions, large.versions);
    print_slowdown_heading();
    print_slowdown(title, small.saves, large.saves, 1.2);
    print_slowdown("load 1 KiB: the same", small.loads, large.loads, 1.2);
    puts("");
    free(title);
}

static double pgbench_rate(const struct trial *trial, size_t connections)
{
    char *clients = text_of("--client=%zu", connections);
    char *time = text_of("--time=%zu", trial->options->seconds * trial->options->pairs);
    FILE *output = program_output((const char *const[]){
        "pgbench", "--no-vacuum", "--protocol=prepared", "--file=tests/bench/slot_write.pgbench",
        "--define=is_ready=0", clients, time, trial->server.database_url, NULL});
    double rate = 0;
    for (char line[256]; fgets(line, sizeof line, output);)
        if (strncmp(line, "tps = ", 6) == 0)
            rate = strtod(line + 6, NULL);
    fclose(output);
    free(time);
    free(clients);
    return rate;
}

/* Last, because it moves the players' heads on without their knowing. */
static void compare_with_postgres(struct trial *trial)
{
    double served = trial_rate(trial, SAVE);
    puts("| Saves of 1 KiB | A second | saveslot's share of that |\n|---|--:|--:|");
    printf("| Through saveslot | %.0f | |\n", served);
    for (size_t connections = 4; connections <= 16; connections *= 4) {
        double alone = pgbench_rate(trial, connections);
        printf("| PostgreSQL alone, %zu connections | %.0f | %.0f%% |\n", connections, alone,
               100 * served / alone);
    }
    puts("");
}

static bool run_suite(const struct options *options, const struct corpus *corpus)
{
    struct pool text = pool_of_text(corpus);
    struct trial trial;
    trial_start(&trial, options);
    trial.audience.population.pool = &text;
    trial.audience.population.save_bytes = KIB;
    trial.audience.population.slots = 1;
    audience_run_each(&trial.audience, SAVE, WRITES_TO_FILL_HISTORY, WRITES_TO_FILL_HISTORY);
    if (row_wanted(options, row_ids[0]))
        scale_versions(&trial);
    if (row_wanted(options, row_ids[1]))
        compare_with_postgres(&trial);
    pool_free(&text);
    return trial_end(&trial);
}

static const char *row_id(size_t index)
{
    return index < COUNT(row_ids) ? row_ids[index] : NULL;
}

const struct suite versions_suite = {row_id, run_suite};
