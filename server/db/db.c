#include "server/db/session.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/text.h"
#include "server/db/connect.h"
#include "server/db/patience.h"
#include "server/db/primary.h"

#include <assert.h>
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ARGUMENTS = 16,
    SILENCE_LIMIT_MS = 30000,
    CHECK_AFTER_IDLE_MS = 20,
};

struct db *db_create(const char *url)
{
    struct db *db = calloc(1, sizeof *db);
    if (db)
        db->url = url;
    return db;
}

void db_limit_time(struct db *db, unsigned limit_ms, bool is_quick)
{
    snprintf(db->time_settings, sizeof db->time_settings,
             "SET saveslot.is_quick = %d; SET statement_timeout = %u", is_quick, limit_ms);
}

uint64_t db_timeouts(const struct db *db)
{
    return db->timeouts;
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

static bool ensure_connected(struct db *db)
{
    /* An idle connection has nothing to read but a goodbye. Noticing it now spares a request. */
    if (db->connection && clock_ms() - db->last_used_ms > CHECK_AFTER_IDLE_MS &&
        (has_input(db->connection) || primary_has_left(db->connection))) {
        primary_doubt(db->connection);
        disconnect(db);
    }
    if (db->connection)
        return true;
    db->connection = db_connect(db->url);
    if (db->connection && *db->time_settings &&
        (!PQsendQuery(db->connection, db->time_settings) ||
         session_receive(db, "the time limit", NULL, NULL) != DB_OK))
        disconnect(db);
    return db->connection != NULL;
}

enum db_status session_lost(struct db *db, const char *function, const char *reason)
{
    log_line("lost the database during %s: %s", function, reason);
    primary_doubt(db->connection);
    disconnect(db);
    return DB_UNAVAILABLE;
}

static enum db_status classify(struct db *db, const char *function, const PGresult *failure)
{
    const char *state = PQresultErrorField(failure, PG_DIAG_SQLSTATE);
    if (state && strcmp(state, "57014") == 0) {
        db->timeouts++;
        return DB_TIMED_OUT;
    }
    /* 08 and 57 are lost connections and shutdowns; 25006 is a primary that became a standby. */
    if (!state || strncmp(state, "57", 2) == 0 || strcmp(state, "25006") == 0 ||
        (strncmp(state, "08", 2) == 0 && strcmp(state, "08P01") != 0))
        return session_lost(db, function, PQresultErrorMessage(failure));

    snprintf(db->error, sizeof db->error, "%s",
             PQresultErrorField(failure, PG_DIAG_MESSAGE_PRIMARY));
    /* A number, a time, a text or a cursor that can't be read, or JSON that nests too deeply. */
    if (text_lists("22003 22007 22008 22009 22021 22P02 22P05 54001", state))
        return DB_BAD_VALUE;
    /* A group gave way to a lock's holder, as it was told to. */
    if (strcmp(state, "55P03") == 0)
        return DB_UNAVAILABLE;
    const char *context = PQresultErrorField(failure, PG_DIAG_CONTEXT);
    log_line("%s failed with %s: %s (%s)", function, state, db->error, context ? context : "");
    if (strcmp(state, "53100") == 0)
        return DB_FULL;
    if (text_lists("XX001 XX002", state))
        return DB_DAMAGED;
    return strncmp(state, "53", 2) == 0 || strncmp(state, "40", 2) == 0 ? DB_UNAVAILABLE : DB_BUG;
}

enum db_status session_receive(struct db *db, const char *function,
                               void (*on_row)(struct db *, void *), void *context)
{
    enum db_status status = DB_OK;
    bool has_row = false;
    while (db->connection) {
        const char *fault = await_result(db->connection, db->url, SILENCE_LIMIT_MS);
        if (fault)
            return session_lost(db, function, fault);
        PGresult *result = PQgetResult(db->connection);
        if (!result)
            break;
        if (PQresultStatus(result) == PGRES_FATAL_ERROR) {
            status = classify(db, function, result);
            PQclear(result);
            continue;
        }
        /*
         * libpq 15 leaves a pipeline's first call in the single-row mode of the call before it. The
         * empty result that then follows its row must not replace that.
         */
        if (!on_row && has_row) {
            PQclear(result);
            continue;
        }
        PQclear(db->result);
        db->result = result;
        if (PQresultStatus(result) == PGRES_PIPELINE_SYNC)
            break;
        has_row = PQresultStatus(result) == PGRES_SINGLE_TUPLE;
        if (on_row && has_row)
            on_row(db, context);
    }
    db->last_used_ms = clock_ms();
    return status;
}

enum db_status session_prepare(struct db *db, const struct encoded_call *call)
{
    const char *function = call->function;
    if (!ensure_connected(db))
        return DB_UNAVAILABLE;
    for (size_t i = 0; i < db->prepared_count; i++)
        if (strcmp(db->prepared[i], function) == 0)
            return DB_OK;

    char query[256];
    int length = snprintf(query, sizeof query, "SELECT * FROM %s(", function);
    for (size_t i = 0; i < call->count; i++)
        length +=
            snprintf(query + length, sizeof query - (size_t)length, "%s$%zu", i ? "," : "", i + 1);
    snprintf(query + length, sizeof query - (size_t)length, ")");
    if (!PQsendPrepare(db->connection, function, query, 0, NULL))
        return session_lost(db, function, PQerrorMessage(db->connection));

    enum db_status status = session_receive(db, function, NULL, NULL);
    assert(db->prepared_count < MAX_FUNCTIONS);
    if (status == DB_OK)
        db->prepared[db->prepared_count++] = function;
    return status;
}

enum db_status session_send(struct db *db, const struct encoded_call *call)
{
    const char *values[MAX_ARGUMENTS];
    int lengths[MAX_ARGUMENTS];
    int formats[MAX_ARGUMENTS];
    const char *next = call->arguments;
    for (size_t i = 0; i < call->count; i++) {
        uint32_t length;
        memcpy(&length, next, sizeof length);
        next += sizeof length;
        values[i] = length == UINT32_MAX ? NULL : next;
        lengths[i] = values[i] ? (int)be32toh(length) : 0;
        formats[i] = 1;
        next += lengths[i];
    }
    if (PQsendQueryPrepared(db->connection, call->function, (int)call->count, values, lengths,
                            formats, 1))
        return DB_OK;
    return session_lost(db, call->function, PQerrorMessage(db->connection));
}

void session_encode(struct buffer *output, struct db_value arguments)
{
    assert(arguments.size <= MAX_ARGUMENTS);
    for (size_t i = 0; i < arguments.size; i++)
        db_value_encode(output, (const struct db_value *)arguments.data + i);
}

/* It reads to the end of the call, where alone the commit is known. */
enum db_status session_run(struct db *db, const struct encoded_call *call,
                           void (*on_row)(struct db *, void *), void *context)
{
    enum db_status status = session_prepare(db, call);
    if (status == DB_OK)
        status = session_send(db, call);
    if (status == DB_OK && on_row)
        PQsetSingleRowMode(db->connection);
    if (status == DB_OK)
        status = session_receive(db, call->function, on_row, context);
    if (status != DB_OK)
        db_forget(db);
    return status;
}

enum db_status db_each(struct db *db, const char *function, struct db_value arguments,
                       void (*on_row)(struct db *, void *), void *context)
{
    /* Encoding comes first, because an argument may point into the last result. */
    db->encoded.size = 0;
    session_encode(&db->encoded, arguments);
    if (!db->encoded.failed)
        return session_run(db, &(struct encoded_call){function, arguments.size, db->encoded.bytes},
                           on_row, context);
    db_forget(db);
    return DB_UNAVAILABLE;
}

enum db_status db_call(struct db *db, const char *function, struct db_value arguments)
{
    return db_each(db, function, arguments, NULL, NULL);
}

const char *db_error(const struct db *db)
{
    return db->error;
}
