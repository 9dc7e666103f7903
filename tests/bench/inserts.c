/* Saves of 1 MiB that don't compress, against PostgreSQL taking the same bytes with no server. */
#include "tests/bench/suites.h"
#include "tests/bench/trial.h"

#include <poll.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#define GOAL_PERCENT 85.0

enum {
    FEW_CONNECTIONS = 4,
    MANY_CONNECTIONS = 16,
};

static void execute(const struct server *server, const char *statements)
{
    PGresult *result = PQexec(server->database, statements);
    if (PQresultStatus(result) != PGRES_COMMAND_OK)
        die("%s", PQerrorMessage(server->database));
    PQclear(result);
}

static void send_insert(PGconn *connection, const struct pool *noise)
{
    const char *bytes =
        (const char *)noise->plain + randombytes_uniform((uint32_t)(noise->size - MIB));
    if (!PQsendQueryPrepared(connection, "", 1, &bytes, &(int){MIB}, &(int){1}, 1))
        die("%s", PQerrorMessage(connection));
}

static void finish_insert(PGconn *connection)
{
    for (PGresult *result; (result = PQgetResult(connection)); PQclear(result))
        if (PQresultStatus(result) != PGRES_COMMAND_OK)
            die("%s", PQerrorMessage(connection));
}

/* A short round would otherwise leave most of its table's pages for the next one to write. */
static double time_of_checkpoint(const struct trial *trial)
{
    execute(&trial->server, "CHECKPOINT");
    return now_seconds();
}

/* Each connection commits one insert at a time. */
static double insert_rate(const struct trial *trial, size_t count)
{
    const struct pool *noise = trial->audience.population.pool;
    PGconn *connections[MANY_CONNECTIONS];
    struct pollfd sockets[MANY_CONNECTIONS];
    for (size_t i = 0; i < count; i++) {
        connections[i] = PQconnectdb(trial->server.database_url);
        PQclear(
            PQprepare(connections[i], "", "INSERT INTO bench_blobs (bytes) VALUES ($1)", 0, NULL));
        sockets[i] = (struct pollfd){PQsocket(connections[i]), POLLIN, 0};
    }
    double start = time_of_checkpoint(trial);
    size_t inserts = count;
    for (size_t i = 0; i < count; i++)
        send_insert(connections[i], noise);
    while (now_seconds() - start < (double)trial->options->seconds) {
        poll(sockets, count, -1);
        for (size_t i = 0; i < count; i++) {
            if (!sockets[i].revents)
                continue;
            finish_insert(connections[i]);
            send_insert(connections[i], noise);
            inserts++;
        }
    }
    for (size_t i = 0; i < count; i++) {
        finish_insert(connections[i]);
        PQfinish(connections[i]);
    }
    return (double)inserts / (time_of_checkpoint(trial) - start);
}

static double save_rate(struct trial *trial)
{
    double start = time_of_checkpoint(trial);
    size_t saves = audience_run(&trial->audience, SAVE, (double)trial->options->seconds).successes;
    return (double)saves / (time_of_checkpoint(trial) - start);
}

static void compare(struct trial *trial)
{
    size_t rounds = trial->options->pairs;
    double *served = allocate(3 * rounds, sizeof *served);
    double *alone = served + rounds, *percents = alone + rounds;
    for (size_t i = 0; i < rounds; i++) {
        double few = insert_rate(trial, FEW_CONNECTIONS);
        served[i] = save_rate(trial);
        double many = insert_rate(trial, MANY_CONNECTIONS);
        alone[i] = few > many ? few : many;
        percents[i] = 100 * served[i] / alone[i];
        fprintf(stderr, "  saveslot %.0f/s; PostgreSQL %.0f/s on %d connections, %.0f/s on %d\n",
                served[i], few, FEW_CONNECTIONS, many, MANY_CONNECTIONS);
    }
    double percent = percentile(percents, rounds, 0.5);
    printf("| Saves of 1 MiB that don't compress, a second | PostgreSQL alone | Share | Goal |\n"
           "|--:|--:|--:|---|\n| %.0f | %.0f | **%.0f%%** | %.0f%%%s |\n\n",
           percentile(served, rounds, 0.5), percentile(alone, rounds, 0.5), percent, GOAL_PERCENT,
           percent < GOAL_PERCENT ? ", missed" : "");
    free(served);
}

static bool run_suite(const struct options *options, const struct corpus *corpus)
{
    (void)corpus;
    struct pool noise = pool_of_noise();
    struct trial trial;
    trial_start(&trial, options);
    trial.audience.population.pool = &noise;
    trial.audience.population.save_bytes = MIB;
    trial.audience.population.slots = 1;
    execute(&trial.server, "CREATE TABLE bench_blobs (id bigserial PRIMARY KEY, bytes bytea);"
                           "ALTER TABLE bench_blobs ALTER bytes SET STORAGE EXTERNAL");
    /* So that neither side is the one that first grows the log. */
    audience_run_each(&trial.audience, SAVE, 1, 1);
    compare(&trial);
    audience_run_each(&trial.audience, LOAD, 1, 1);
    execute(&trial.server, "DROP TABLE bench_blobs");
    pool_free(&noise);
    return trial_end(&trial);
}

static const char *row_id(size_t index)
{
    return index == 0 ? "postgres-1m" : NULL;
}

const struct suite inserts_suite = {row_id, run_suite};
