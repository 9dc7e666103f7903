#include "server/api/worker/delta_bases.h"

#include "common/delta.h"

#include <string.h>

enum {
    SEARCHED_BYTES = 16 << 10
};

/*
 * The hash in the first delta's header, found without parsing the body. Other bytes that look like
 * one cost only a look among the caller's own content.
 */
static const unsigned char *first_base(struct request *request)
{
    const struct buffer *body = &request->body.memory;
    if (request->route->body != BODY_LARGE || request->lane != LANE_QUICK ||
        request->body.on_disk || body->size == 0)
        return NULL;
    const char *delta =
        memmem(body->bytes, body->size < SEARCHED_BYTES ? body->size : SEARCHED_BYTES,
               SAVESLOT_DELTA_MAGIC, sizeof SAVESLOT_DELTA_MAGIC);
    return delta ? saveslot_delta_base(delta, body->size - (size_t)(delta - body->bytes)) : NULL;
}

static void keep_base(struct request *request, void *context)
{
    struct worker *worker = context;
    struct delta_base base = {request, .content = content_of_row(worker->db)};
    const void *frame = db_get_bytes(worker->db, "frame", &base.frame_size);
    base.frame = request_copy(request, frame, base.frame_size);
    if (base.frame)
        worker->delta_bases[worker->delta_base_count++] = base;
}

void delta_bases_fetch(struct request *const *requests, size_t count, struct worker *worker)
{
    struct batch *batch = &worker->batch;
    worker->delta_base_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct credential credential;
        const unsigned char *hash = first_base(requests[i]);
        if (hash && !credential_read(requests[i], &credential).is_null && credential.is_players)
            batch_add(batch, "delta_base_batch", requests[i], &credential,
                      DB_ROW(db_bytes(hash, sizeof(struct sha256))));
    }
    /* With no database to ask, no handler need wait for it again. */
    if (batch_run(batch, worker->db, keep_base, worker) == DB_UNAVAILABLE)
        for (size_t i = 0; i < batch->count; i++)
            fail_database(batch->requests[i], worker->db, DB_UNAVAILABLE);
    batch->count = 0;
}

bool delta_base_load(const struct request *request, struct worker *worker,
                     const struct sha256 *hash, struct buffer *plain)
{
    for (size_t i = 0; i < worker->delta_base_count; i++) {
        const struct delta_base *base = &worker->delta_bases[i];
        if (base->request == request && sha256_equal(&base->content.hash, hash) &&
            content_read_stored(worker->codec, reading_of(base->content, NULL, NULL), base->frame,
                                0, base->frame_size, plain))
            return true;
    }
    buffer_free(plain);
    return false;
}
