#include "server/api/transfer/prefetch.h"

#include <string.h>

enum {
    LEAST_WORTHWHILE = 2
};

struct fetched {
    struct sha256 hash; /* first, for by_hash() */
    uint64_t size;
    struct span frames; /* the base's if it is a delta, and then its own */
    size_t base_size;
};

struct prefetch {
    struct spool frames;
    struct buffer fetched; /* in the order of their hashes */
};

static void take_row(struct db *db, void *context)
{
    struct prefetch *prefetch = context;
    struct content content = content_of_row(db);
    struct fetched fetched = {content.hash, content.size,
                              .frames = {&prefetch->frames, prefetch->frames.size, 0}};
    size_t size;
    const void *base = db_get_bytes(db, "base_frame", &fetched.base_size);
    const void *frame = db_get_bytes(db, "frame", &size);
    if (base)
        spool_append(&prefetch->frames, base, fetched.base_size);
    spool_append(&prefetch->frames, frame, size);
    fetched.frames.size = fetched.base_size + size;
    buffer_append(&prefetch->fetched, &fetched, sizeof fetched);
}

void prefetch_begin(struct request *request, struct worker *worker, struct buffer *hashes)
{
    size_t count = hashes->failed ? 0 : hashes->size / sizeof(struct sha256);
    struct db_value *values =
        count >= LEAST_WORTHWHILE ? request_allocate(request, count, sizeof *values) : NULL;
    worker->prefetch = values ? request_allocate(request, 1, sizeof *worker->prefetch) : NULL;
    if (worker->prefetch) {
        for (size_t i = 0; i < count; i++)
            values[i] = db_bytes(hashes->bytes + i * sizeof(struct sha256), sizeof(struct sha256));
        call_each(request, worker, "content_prefetch",
                  DB_ROW(worker->caller, db_array(DB_BYTES, values, count)), take_row,
                  worker->prefetch);
    }
    buffer_free(hashes);
}

void prefetch_end(struct worker *worker)
{
    if (worker->prefetch) {
        spool_free(&worker->prefetch->frames);
        buffer_free(&worker->prefetch->fetched);
    }
    worker->prefetch = NULL;
}

static int by_hash(const void *one, const void *other)
{
    return memcmp(one, other, sizeof(struct sha256));
}

static bool read_fetched(struct worker *worker, const struct sha256 *hash, struct buffer *plain,
                         struct spool *frames)
{
    struct prefetch *prefetch = worker->prefetch;
    if (!prefetch || prefetch->frames.error || prefetch->fetched.size == 0)
        return false;
    const struct fetched *fetched =
        bsearch(hash, prefetch->fetched.bytes, prefetch->fetched.size / sizeof *fetched,
                sizeof *fetched, by_hash);
    struct buffer scratch = {0};
    size_t size;
    const char *bytes = fetched ? span_view(fetched->frames, 0, SIZE_MAX, &scratch, &size) : NULL;
    bool is_read = bytes && content_read_stored(
                                worker->codec,
                                reading_of((struct content){.size = fetched->size}, NULL, frames),
                                bytes, fetched->base_size, size - fetched->base_size, plain);
    buffer_free(&scratch);
    return is_read;
}

bool prefetch_load(struct worker *worker, const struct sha256 *hash, struct buffer *plain)
{
    if (read_fetched(worker, hash, plain, NULL))
        return true;
    buffer_free(plain);
    return false;
}

bool prefetch_frames(struct worker *worker, const struct sha256 *hash, struct spool *frames)
{
    return read_fetched(worker, hash, NULL, frames);
}
