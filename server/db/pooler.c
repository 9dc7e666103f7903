/*
 * A pooler accepts any number of connections, and finds each a session only when it sends a
 * statement. We keep settings and prepared statements in ours, so it must stay the same one.
 */
#include "server/db/pooler.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/db/patience.h"
#include "server/db/primary.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    SESSION_WAIT_MS = 1500,
    RETRY_DELAY_MS = 2000,
    NO_ANSWER = 0,
};

static _Atomic int64_t exhausted_until_ms;
static atomic_bool is_known_to_keep_sessions;

/* The id of the PostgreSQL process that runs a connection's next statement. */
static long ask_process(PGconn *connection, const char *url)
{
    long process = NO_ANSWER;
    for (bool has_more = PQsendQuery(connection, "SELECT pg_backend_pid()"); has_more;) {
        if (await_result(connection, url, SESSION_WAIT_MS))
            return NO_ANSWER;
        PGresult *result = PQgetResult(connection);
        has_more = result != NULL;
        if (PQntuples(result) == 1)
            process = strtol(PQgetvalue(result, 0, 0), NULL, 10);
        PQclear(result);
    }
    return process;
}

/*
 * A round-robin pool gives our next statement another session. One that reuses the latest session
 * gives ours to another connection.
 */
static bool shares_sessions(PGconn *connection, const char *url, long process)
{
    if (ask_process(connection, url) != process)
        return true;
    PGconn *other = primary_connect(url);
    bool is_shared = other && ask_process(other, url) == process;
    PQfinish(other);
    return is_shared || ask_process(connection, url) != process;
}

bool pooler_gives_session(PGconn *connection, const char *url)
{
    int64_t start_ms = clock_ms();
    long process = ask_process(connection, url);
    if (process == NO_ANSWER && clock_ms() - start_ms < SESSION_WAIT_MS) {
        log_line("cannot connect to the database: %s", PQerrorMessage(connection));
        return false;
    }
    if (process == NO_ANSWER) {
        exhausted_until_ms = clock_ms() + RETRY_DELAY_MS;
        log_line(
            "the database took a connection, but gave it no session: if it is behind a pooler, "
            "the pool must hold every connection of each server (see --workers)");
        return false;
    }
    /* A pooler makes up the process id that it reports to a new connection. */
    if (process == PQbackendPID(connection) || is_known_to_keep_sessions)
        return true;
    is_known_to_keep_sessions = !shares_sessions(connection, url, process);
    if (!is_known_to_keep_sessions)
        log_line("the database is behind a pooler that shares sessions between connections: set "
                 "PgBouncer's pool_mode to session, or connect to PostgreSQL itself");
    return is_known_to_keep_sessions;
}

bool pooler_is_exhausted(void)
{
    return clock_ms() < exhausted_until_ms;
}
