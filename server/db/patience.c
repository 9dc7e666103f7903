/*
 * A frozen PostgreSQL's kernel keeps its connections alive, so silence alone can't tell a hang from
 * a long call. After a second of it, we ask whether the database answers anyone else.
 */
#include "server/db/patience.h"

#include "server/base/clock.h"
#include "server/db/primary.h"

#include <poll.h>

static bool is_ready(const PGconn *connection, short events, int timeout_ms)
{
    return poll(&(struct pollfd){PQsocket(connection), events, 0}, 1, timeout_ms) > 0;
}

bool has_input(const PGconn *connection)
{
    return is_ready(connection, POLLIN, 0);
}

static const char *await_socket(const PGconn *connection, short events, const char *url,
                                int64_t silence_limit_ms)
{
    for (int64_t start_ms = clock_ms(); !is_ready(connection, events, SUSPICIOUS_SILENCE_MS);) {
        if (clock_ms() - start_ms > silence_limit_ms)
            return "the call has gone unanswered for too long";
        const char *fault = primary_inquire(connection, url);
        /* The answer may have come while we asked. */
        if (fault && !is_ready(connection, events, 0))
            return fault;
    }
    return NULL;
}

const char *await_result(PGconn *connection, const char *url, int64_t silence_limit_ms)
{
    while (PQisBusy(connection)) {
        short events = PQflush(connection) > 0 ? POLLIN | POLLOUT : POLLIN;
        const char *fault = await_socket(connection, events, url, silence_limit_ms);
        if (fault)
            return fault;
        if (!PQconsumeInput(connection))
            return PQerrorMessage(connection);
        primary_note_life();
    }
    return NULL;
}
