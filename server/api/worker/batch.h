/*
 * Reads of one kind that waited together, answered by one SQL statement. Starting a statement costs
 * PostgreSQL several times what a read's lookups do. For one worker.
 *
 * The function takes an array for each argument, after arrays of the players and their tokens'
 * hashes. It returns a row, with the request's `number`, only for the usual case. Any other request
 * is handled again alone, so refusals and renewals are the ordinary call's business.
 */
#ifndef SERVER_API_WORKER_BATCH_H
#define SERVER_API_WORKER_BATCH_H

#include "server/api/worker/credential.h"
#include "server/db/db.h"
#include "server/http/server.h"

enum {
    MAX_BATCH_COLUMNS = 6
};

/* A zeroed one is empty. */
struct batch {
    const char *function;
    size_t count;
    size_t width;
    struct request *requests[MAX_GROUP_REQUESTS];
    struct credential credentials[MAX_GROUP_REQUESTS];
    struct db_value columns[MAX_BATCH_COLUMNS][MAX_GROUP_REQUESTS];
};

/* Borrows the arguments, which are no arrays or records. False if the batch is for another
 * function. */
bool batch_add(struct batch *batch, const char *function, struct request *request,
               const struct credential *credential, struct db_value arguments);
/* `on_row` is given the request that the current row is for. */
enum db_status batch_run(const struct batch *batch, struct db *db,
                         void (*on_row)(struct request *request, void *context), void *context)
    __attribute__((warn_unused_result));

#endif
