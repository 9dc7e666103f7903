#include "tests/simulation/world.h"

#include "tests/support/clock.h"

#include <libpq-fe.h>

enum {
    RUNS_BETWEEN_VACUUMS = 100
};
static const int64_t start_ms = 1893492000000; /* 2030-01-01 10:00 UTC */

static void execute(struct world *world, const char *statements)
{
    PGresult *result = PQexec(world->connection, statements);
    require(PQresultStatus(result) != PGRES_FATAL_ERROR, "%.200s\n%s", statements,
            PQerrorMessage(world->connection));
    PQclear(result);
}

struct world *world_create(void)
{
    struct world *world = (struct world *)bytes_new(sizeof *world).data;
    world->server = server_start(.database = database_create_with_clock(),
                                 .flags = {"--jobs", "off", "--workers", "1"},
                                 .env = {"SAVESLOT_QUICK_LIMIT=0"});
    world->connection = PQconnectdb(world->server->database);
    execute(world, file_read("tests/simulation/world.sql").data);
    world->now_ms = start_ms;
    world_tell_time(world);
    return world;
}

void world_keep_as_start(struct world *world)
{
    execute(world, "SELECT start.take()");
}

void world_begin_run(struct world *world)
{
    execute(world, "SELECT start.put_back(), backup.take()");
    if (++world->runs % RUNS_BETWEEN_VACUUMS == 0) {
        execute(world, "VACUUM");
        execute(world, "CHECKPOINT"); /* so that the log's files are used again */
    }
    world->now_ms = start_ms;
    world->server_ms = 0;
}

void world_tell_time(struct world *world)
{
    if (world->server_ms != world->now_ms)
        execute(world,
                textf("SELECT setval('test_clock.stopped_at', %lld000)", (long long)world->now_ms));
    world->server_ms = world->now_ms;
}

void world_back_up(struct world *world)
{
    execute(world, "SELECT backup.take()");
}

void world_restore(struct world *world)
{
    execute(world, "SELECT backup.put_back()");
}
