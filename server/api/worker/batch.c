#include "server/api/worker/batch.h"

#include <assert.h>

bool batch_add(struct batch *batch, const char *function, struct request *request,
               const struct credential *credential, struct db_value arguments)
{
    if (batch->count > 0 && batch->function != function)
        return false;
    size_t row = batch->count++;
    batch->function = function;
    batch->width = 2 + arguments.size;
    assert(row < MAX_GROUP_REQUESTS && batch->width <= MAX_BATCH_COLUMNS);

    batch->requests[row] = request;
    batch->credentials[row] = *credential;
    batch->columns[0][row] = db_uuid(batch->credentials[row].player_id);
    batch->columns[1][row] = db_bytes(&batch->credentials[row].secret_hash, sizeof(struct sha256));
    for (size_t i = 0; i < arguments.size; i++)
        batch->columns[2 + i][row] = ((const struct db_value *)arguments.data)[i];
    return true;
}

struct run {
    const struct batch *batch;
    void (*on_row)(struct request *request, void *context);
    void *context;
};

static void take_row(struct db *db, void *context)
{
    const struct run *run = context;
    run->on_row(run->batch->requests[db_get_number(db, "number") - 1], run->context);
}

enum db_status batch_run(const struct batch *batch, struct db *db,
                         void (*on_row)(struct request *request, void *context), void *context)
{
    if (batch->count == 0)
        return DB_OK;
    struct db_value arrays[MAX_BATCH_COLUMNS];
    for (size_t i = 0; i < batch->width; i++)
        arrays[i] = db_array(batch->columns[i][0].type, batch->columns[i], batch->count);
    return db_each(db, batch->function, db_record(arrays, batch->width), take_row,
                   &(struct run){batch, on_row, context});
}
