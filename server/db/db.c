#include "server/db/db.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/db/connect.h"
#include "server/db/primary.h"

#include <assert.h>
#include <endian.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ARGUMENTS = 16,
    MAX_FUNCTIONS = 256,
    SILENCE_LIMIT_MS = 30000,
    SUSPICIOUS_SILENCE_MS = 1000,
    CHECK_AFTER_IDLE_MS = 20,
    KEPT_BUFFER_BYTES = 2 << 20,
};

struct db {
    const char *url;
    PGconn *connection;
    PGresult *result;
    int64_t last_used_ms;
    const char *prepared[MAX_FUNCTIONS];
    size_t prepared_count;
    struct buffer encoded;
    char error[256];
};

struct db *db_create(const char *url)
{
    struct db *db = calloc(1, sizeof *db);
    if (db)
        db->url = url;
    return db;
}

static void disconnect(struct db *db)
{
    PQfinish(db->connection);
    db->connection = NULL;
    db->prepared_count = 0;
}

void db_forget(struct db *db)
{
    PQclear(db->result);
    db->result = NULL;
    if (db->encoded.capacity > KEPT_BUFFER_BYTES || db->encoded.failed)
        buffer_free(&db->encoded);
}

void db_free(struct db *db)
{
    if (!db)
        return;
    db_forget(db);
    disconnect(db);
    buffer_free(&db->encoded);
    free(db);
}

static bool is_readable(const struct db *db, int timeout_ms)
{
    return poll(&(struct pollfd){PQsocket(db->connection), POLLIN, 0}, 1, timeout_ms) > 0;
}

static bool ensure_connected(struct db *db)
{
    /* An idle connection has nothing to read but a goodbye. Noticing it now spares a request. */
    if (db->connection && clock_ms() - db->last_used_ms > CHECK_AFTER_IDLE_MS &&
        (is_readable(db, 0) || primary_has_left(db->connection))) {
        primary_doubt(db->connection);
        disconnect(db);
    }
    if (!db->connection)
        db->connection = db_connect(db->url);
    return db->connection != NULL;
}

static enum db_status connection_lost(struct db *db, const char *function, const char *reason)
{
    log_line("lost the database during %s: %s", function, reason);
    primary_doubt(db->connection);
    disconnect(db);
    return DB_UNAVAILABLE;
}

static enum db_status classify(struct db *db, const char *function, const PGresult *failure)
{
    const char *state = PQresultErrorField(failure, PG_DIAG_SQLSTATE);
    /* 08 and 57 are lost connections and shutdowns; 25006 is a primary that became a standby. */
    if (!state || strncmp(state, "57", 2) == 0 || strcmp(state, "25006") == 0 ||
        (strncmp(state, "08", 2) == 0 && strcmp(state, "08P01") != 0))
        return connection_lost(db, function, PQresultErrorMessage(failure));

    snprintf(db->error, sizeof db->error, "%s",
             PQresultErrorField(failure, PG_DIAG_MESSAGE_PRIMARY));
    if (strncmp(state, "22", 2) == 0 || strncmp(state, "54", 2) == 0)
        return DB_BAD_VALUE;
    const char *context = PQresultErrorField(failure, PG_DIAG_CONTEXT);
    log_line("%s failed with %s: %s (%s)", function, state, db->error, context ? context : "");
    if (strcmp(state, "53100") == 0)
        return DB_FULL;
    return strncmp(state, "53", 2) == 0 || strncmp(state, "40", 2) == 0 ? DB_UNAVAILABLE : DB_BUG;
}

/*
 * A frozen primary's kernel keeps its connections alive, so during a silence we look for a standby
 * that has taken over. Returns NULL once there is something to read, or else why we gave up.
 */
static const char *await_answer(const struct db *db)
{
    for (int64_t start_ms = clock_ms(); !is_readable(db, SUSPICIOUS_SILENCE_MS);) {
        if (clock_ms() - start_ms > SILENCE_LIMIT_MS)
            return "no answer for 30 seconds";
        if (!primary_has_left(db->connection))
            primary_look_again(db->url);
        if (primary_has_left(db->connection))
            return "another host has become the primary";
    }
    return NULL;
}

/* Reads to the end of a call, where alone its commit is known. Keeps the last good result. */
static enum db_status receive(struct db *db, const char *function,
                              void (*on_row)(struct db *, void *), void *context)
{
    enum db_status status = DB_OK;
    while (db->connection) {
        while (PQisBusy(db->connection)) {
            const char *fault = await_answer(db);
            if (fault)
                return connection_lost(db, function, fault);
            if (!PQconsumeInput(db->connection))
                return connection_lost(db, function, PQerrorMessage(db->connection));
        }
        PGresult *result = PQgetResult(db->connection);
        if (!result)
            break;
        if (PQresultStatus(result) == PGRES_FATAL_ERROR) {
            status = classify(db, function, result);
            PQclear(result);
            continue;
        }
        PQclear(db->result);
        db->result = result;
        if (on_row && PQresultStatus(result) == PGRES_SINGLE_TUPLE)
            on_row(db, context);
    }
    db->last_used_ms = clock_ms();
    return status;
}

static enum db_status prepare(struct db *db, const char *function, size_t count)
{
    for (size_t i = 0; i < db->prepared_count; i++)
        if (strcmp(db->prepared[i], function) == 0)
            return DB_OK;

    char query[256];
    int length = snprintf(query, sizeof query, "SELECT * FROM %s(", function);
    for (size_t i = 0; i < count; i++)
        length +=
            snprintf(query + length, sizeof query - (size_t)length, "%s$%zu", i ? "," : "", i + 1);
    snprintf(query + length, sizeof query - (size_t)length, ")");
    if (!PQsendPrepare(db->connection, function, query, 0, NULL))
        return connection_lost(db, function, PQerrorMessage(db->connection));

    enum db_status status = receive(db, function, NULL, NULL);
    assert(db->prepared_count < MAX_FUNCTIONS);
    if (status == DB_OK)
        db->prepared[db->prepared_count++] = function;
    return status;
}

static bool send_call(struct db *db, const char *function, size_t count)
{
    const char *values[MAX_ARGUMENTS];
    int lengths[MAX_ARGUMENTS];
    int formats[MAX_ARGUMENTS];
    const char *next = db->encoded.bytes;
    for (size_t i = 0; i < count; i++) {
        uint32_t length;
        memcpy(&length, next, sizeof length);
        next += sizeof length;
        values[i] = length == UINT32_MAX ? NULL : next;
        lengths[i] = values[i] ? (int)be32toh(length) : 0;
        formats[i] = 1;
        next += lengths[i];
    }
    return PQsendQueryPrepared(db->connection, function, (int)count, values, lengths, formats, 1);
}

enum db_status db_each(struct db *db, const char *function, struct db_value arguments,
                       void (*on_row)(struct db *, void *), void *context)
{
    /* Encoding comes first, because an argument may point into the last result. */
    assert(arguments.size <= MAX_ARGUMENTS);
    db->encoded.size = 0;
    for (size_t i = 0; i < arguments.size; i++)
        db_value_encode(&db->encoded, (const struct db_value *)arguments.data + i);

    enum db_status status = !db->encoded.failed && ensure_connected(db)
                                ? prepare(db, function, arguments.size)
                                : DB_UNAVAILABLE;
    if (status == DB_OK && !send_call(db, function, arguments.size))
        status = connection_lost(db, function, PQerrorMessage(db->connection));
    if (status == DB_OK && on_row)
        PQsetSingleRowMode(db->connection);
    if (status == DB_OK)
        status = receive(db, function, on_row, context);
    if (status != DB_OK)
        db_forget(db);
    return status;
}

enum db_status db_call(struct db *db, const char *function, struct db_value arguments)
{
    return db_each(db, function, arguments, NULL, NULL);
}

const char *db_error(const struct db *db)
{
    return db->error;
}

const void *db_get_bytes(const struct db *db, const char *column, size_t *size)
{
    int number = PQfnumber(db->result, column);
    bool is_present =
        number >= 0 && PQntuples(db->result) > 0 && !PQgetisnull(db->result, 0, number);
    *size = is_present ? (size_t)PQgetlength(db->result, 0, number) : 0;
    return is_present ? PQgetvalue(db->result, 0, number) : NULL;
}

/* libpq ends every value with a NUL, binary ones too. */
const char *db_get_text(const struct db *db, const char *column)
{
    return db_get_bytes(db, column, &(size_t){0});
}

int64_t db_get_number(const struct db *db, const char *column)
{
    size_t size;
    const unsigned char *bytes = db_get_bytes(db, column, &size);
    uint64_t number = size > 0 && bytes[0] >= 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[i];
    return (int64_t)number;
}

bool db_copy(const struct db *db, const char *column, void *bytes, size_t size)
{
    size_t found;
    const void *value = db_get_bytes(db, column, &found);
    if (!value || found != size)
        return false;
    memcpy(bytes, value, size);
    return true;
}
