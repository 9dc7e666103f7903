/* The inside of a `struct db`, and the steps of a call. For db/ only. */
#ifndef SERVER_DB_SESSION_H
#define SERVER_DB_SESSION_H

#include "server/db/db.h"

#include <libpq-fe.h>

enum {
    MAX_FUNCTIONS = 256,
    KEPT_BUFFER_BYTES = 2 << 20
};

/* A call whose arguments have been encoded. */
struct encoded_call {
    const char *function;
    size_t count;
    const char *arguments;
};

struct db {
    const char *url;
    char time_settings[96]; /* statements for each new connection, or empty */
    uint64_t timeouts;
    PGconn *connection;
    PGresult *result;
    int64_t last_used_ms;
    const char *prepared[MAX_FUNCTIONS];
    size_t prepared_count;
    struct buffer encoded;
    char error[256];
};

void session_encode(struct buffer *output, struct db_value arguments);
/* Connects and prepares the function, if that has not been done. */
enum db_status session_prepare(struct db *db, const struct encoded_call *call);
enum db_status session_send(struct db *db, const struct encoded_call *call);
/* Reads one statement's results, and keeps the last good one. */
enum db_status session_receive(struct db *db, const char *function,
                               void (*on_row)(struct db *, void *), void *context);
/* All three steps. */
enum db_status session_run(struct db *db, const struct encoded_call *call,
                           void (*on_row)(struct db *, void *), void *context);
/* Logs why, and disconnects. */
enum db_status session_lost(struct db *db, const char *function, const char *reason);

#endif
