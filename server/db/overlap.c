#include "server/db/overlap.h"

#include "server/db/session.h"

#include <poll.h>

enum {
    MAX_STALL_MS = 100
};

/* If the socket stalls, session_receive() sends the rest, and judges the silence. */
static void flush(PGconn *connection)
{
    struct pollfd socket = {PQsocket(connection), POLLOUT, 0};
    while (PQflush(connection) > 0 && poll(&socket, 1, MAX_STALL_MS) > 0)
        continue;
}

enum db_status db_call_overlapped(struct db *db, const char *function, struct db_value arguments,
                                  void (*meanwhile)(void *context), void *context)
{
    db->encoded.size = 0;
    session_encode(&db->encoded, arguments);
    struct encoded_call call = {function, arguments.size, db->encoded.bytes};
    enum db_status status = db->encoded.failed ? DB_UNAVAILABLE : session_prepare(db, &call);
    if (status == DB_OK)
        status = session_send(db, &call);
    if (status == DB_OK) {
        flush(db->connection);
        meanwhile(context);
        status = session_receive(db, function, NULL, NULL);
    }
    if (status != DB_OK)
        db_forget(db);
    return status;
}
