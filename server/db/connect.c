/*
 * The tables are in the schema `saveslot`. The functions are in a schema named for their hash, so
 * that servers of different builds can share a database while they are being upgraded. Every new
 * connection checks both, which also covers a database that was restored under a running server.
 */
#include "server/db/connect.h"

#include "server/base/embedded.h"
#include "server/base/log.h"
#include "server/db/patience.h"
#include "server/db/pooler.h"
#include "server/db/primary.h"

#include <sodium.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/*
 * A plan is made once and kept, perhaps while the tables are still empty, so the planner is told
 * to use the indexes that every statement was written for. Pages go on to the disk as they are
 * written, or a checkpoint would flush them all at once and stall every commit. A commit must reach
 * the disk.
 */
static const char session_settings[] =
    "SET client_min_messages = error; SET TimeZone = 'UTC'; SET DateStyle = 'ISO';"
    "SET extra_float_digits = 1; SET default_transaction_isolation = 'read committed';"
    "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off;"
    "SET enable_bitmapscan = off; SET jit = off; SET max_parallel_workers_per_gather = 0;"
    "SET backend_flush_after = '1MB';"
    "SELECT set_config('synchronous_commit', 'on', false)"
    " WHERE current_setting('synchronous_commit') = 'off'";

static const char drop_unused_functions[] =
    "DO $$ DECLARE name text; BEGIN"
    " FOR name IN SELECT nspname FROM pg_namespace WHERE nspname LIKE 'saveslot\\_code\\_%'"
    "  EXCEPT SELECT application_name FROM pg_stat_activity WHERE datname = current_database()"
    " LOOP EXECUTE format('DROP SCHEMA %I CASCADE', name); END LOOP; END $$";

/* An older server's functions don't fit the new tables. Its next connections are refused. */
static const char disconnect_older_servers[] =
    "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
    " WHERE datname = current_database() AND application_name LIKE 'saveslot\\_code\\_%'";

struct link {
    const char *url;
    PGconn *connection;
};

/* The last result, or NULL after logging why not. A migration may take as long as it needs. */
static PGresult *execute(struct link link, const char *statements)
{
    const char *fault = NULL;
    PGresult *last = NULL;
    for (bool has_more = PQsendQuery(link.connection, statements); has_more;) {
        fault = await_result(link.connection, link.url, INT64_MAX);
        PGresult *next = fault ? NULL : PQgetResult(link.connection);
        has_more = next != NULL;
        if (has_more) {
            PQclear(last);
            last = next;
        }
    }
    if (!fault && PQresultStatus(last) != PGRES_FATAL_ERROR)
        return last;
    log_line("cannot prepare the database: %s", fault ? fault : PQerrorMessage(link.connection));
    PQclear(last);
    return NULL;
}

/* Runs statements; with `number`, also reads the last one's first value. */
__attribute__((format(printf, 3, 4))) static bool run(struct link link, long *number,
                                                      const char *format, ...)
{
    char *statements;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&statements, format, arguments);
    va_end(arguments);
    if (length < 0)
        return false;

    PGresult *result = execute(link, statements);
    bool succeeded = result != NULL;
    if (succeeded && number)
        *number = strtol(PQgetvalue(result, 0, 0), NULL, 10);
    PQclear(result);
    free(statements);
    return succeeded;
}

static bool migrate(struct link link)
{
    long known = embedded_migration_count();
    long applied;
    if (!run(link, &applied,
             "CREATE SCHEMA IF NOT EXISTS saveslot; SET search_path = saveslot;"
             "CREATE TABLE IF NOT EXISTS schema_version (version integer PRIMARY KEY);"
             "SELECT coalesce(max(version), 0) FROM schema_version"))
        return false;
    if (applied > known) {
        log_line("the database has schema version %ld, which is newer than this server's %ld: "
                 "upgrade saveslotd",
                 applied, known);
        return false;
    }
    for (; applied < known; applied++)
        if (!run(link, NULL, "%s; %s; INSERT INTO schema_version VALUES (%ld)",
                 disconnect_older_servers, embedded_migrations[applied], applied + 1))
            return false;
    return true;
}

static bool install_functions(struct link link)
{
    unsigned char hash[crypto_generichash_BYTES_MIN];
    char build[2 * sizeof hash + 1];
    crypto_generichash(hash, sizeof hash, (const unsigned char *)embedded_functions,
                       strlen(embedded_functions), NULL, 0);
    sodium_bin2hex(build, sizeof build, hash, sizeof hash);

    long installed;
    if (!run(
            link, &installed,
            "SET application_name = saveslot_code_%s; SET search_path = saveslot_code_%s, saveslot;"
            "SELECT count(*) FROM pg_namespace WHERE nspname = 'saveslot_code_%s'",
            build, build, build))
        return false;
    /* Bodies are checked on first use instead, so the files may refer to each other freely. */
    return installed || run(link, NULL,
                            "%s; CREATE SCHEMA saveslot_code_%s;"
                            "SET LOCAL check_function_bodies = off; %s",
                            drop_unused_functions, build, embedded_functions);
}

static bool is_suitable(PGconn *connection)
{
    const char *encoding = PQparameterStatus(connection, "server_encoding");
    if (PQserverVersion(connection) < 150000)
        log_line("saveslot needs PostgreSQL 15 or later, and this is %d",
                 PQserverVersion(connection) / 10000);
    else if (!encoding || strcmp(encoding, "UTF8") != 0)
        log_line("the database's encoding must be UTF8: create it with ENCODING 'UTF8'");
    else
        return true;
    return false;
}

PGconn *db_connect_bare(const char *url)
{
    PGconn *connection = pooler_is_exhausted() ? NULL : primary_connect(url);
    if (connection && is_suitable(connection) && pooler_gives_session(connection, url))
        return connection;
    PQfinish(connection);
    return NULL;
}

PGconn *db_connect(const char *url)
{
    struct link link = {url, db_connect_bare(url)};
    if (link.connection && PQsetnonblocking(link.connection, 1) == 0 &&
        run(link, NULL, "%s", session_settings) &&
        run(link, NULL, "BEGIN; SELECT pg_advisory_xact_lock(hashtext('saveslot'), 0)") &&
        migrate(link) && install_functions(link) && run(link, NULL, "COMMIT"))
        return link.connection;
    PQfinish(link.connection);
    return NULL;
}
