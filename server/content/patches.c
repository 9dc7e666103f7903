#include "server/content/patches.h"

static bool read_spool(void *spool, uint64_t offset, void *bytes, size_t size)
{
    return spool_read(spool, offset, bytes, size);
}

static bool write_spool(void *context, const void *bytes, size_t size)
{
    struct spool *spool = context;
    spool_append(spool, bytes, size);
    return spool->error == 0;
}

struct saveslot_source spool_as_source(struct spool *spool)
{
    return (struct saveslot_source){read_spool, spool, spool->size};
}

struct saveslot_output spool_as_output(struct spool *spool)
{
    return (struct saveslot_output){write_spool, spool};
}

enum saveslot_delta_status patch_apply(struct spool *base, struct span patch, uint64_t max_size,
                                       struct spool *plain)
{
    struct buffer scratch = {0};
    size_t size;
    const char *bytes = span_view(patch, 0, SAVESLOT_PATCH_MAX_BYTES, &scratch, &size);
    enum saveslot_delta_status status =
        bytes ? saveslot_patch_decode(spool_as_source(base), bytes, size, max_size,
                                      spool_as_output(plain))
              : SAVESLOT_DELTA_NO_MEMORY;
    buffer_free(&scratch);
    return status;
}
