#include "client-c/src/protocol/content/sink.h"

#include "client-c/src/host/files.h"
#include "client-c/src/protocol/http/request.h"
#include "common/delta.h"

#include <stdlib.h>
#include <string.h>
#include <zstd_errors.h>

enum {
    FLUSH_EVERY_BYTES = 16 << 20
};

static void damaged(struct saveslot_sink *sink)
{
    saveslot_fail(sink->client, SAVESLOT_BAD_REPLY,
                  "'%s' did not arrive as it was saved, so it was not used. Try again.",
                  sink->name);
}

void saveslot_sink_start(struct saveslot_sink *sink)
{
    saveslot_hash_start(&sink->hash);
}

void saveslot_sink_expect(struct saveslot_sink *sink, enum saveslot_coding coding)
{
    sink->coding = coding;
    sink->streaming = false;
    saveslot_buffer_free(&sink->held);
}

void saveslot_sink_expect_reply(struct saveslot_sink *sink)
{
    const char *encoding = saveslot_header(sink->client, "Content-Encoding");
    bool plain = !encoding || saveslot_same_letters(encoding, "identity", SIZE_MAX);
    saveslot_sink_expect(sink, plain ? SAVESLOT_CODING_PLAIN : SAVESLOT_CODING_PACKED);
}

static void add_plain(struct saveslot_sink *sink, const char *bytes, size_t size)
{
    if (size > sink->max_size - sink->size)
        damaged(sink);
    if (size == 0 || !saveslot_ok(sink->client))
        return;
    if (sink->memory)
        memcpy(sink->memory + sink->size, bytes, size);
    else if (sink->buffer && !saveslot_buffer_add(sink->buffer, bytes, size))
        saveslot_no_memory(sink->client);
    else if (sink->file && fwrite(bytes, size, 1, sink->file) != 1)
        saveslot_file_fault(sink->client, "write", sink->name);
    if (sink->file && sink->size / FLUSH_EVERY_BYTES != (sink->size + size) / FLUSH_EVERY_BYTES)
        saveslot_file_begin_flush(sink->file);
    saveslot_hash_add(&sink->hash, bytes, size);
    sink->size += size;
    sink->client->meter.done += size;
}

static void add_frames(struct saveslot_sink *sink, const char *bytes, size_t size)
{
    char plain[32 << 10];
    ZSTD_inBuffer input = {bytes, size, 0};
    for (bool more = true; more && saveslot_tick(sink->client);) {
        ZSTD_outBuffer output = {plain, sizeof plain, 0};
        size_t result = ZSTD_decompressStream(*sink->decompressor, &output, &input);
        if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
            saveslot_no_memory(sink->client);
        else if (ZSTD_isError(result))
            damaged(sink);
        add_plain(sink, plain, output.pos);
        more = input.pos < input.size || output.pos == output.size;
    }
}

static void start_frames(struct saveslot_sink *sink)
{
    if (!*sink->decompressor)
        *sink->decompressor = ZSTD_createDCtx();
    if (!*sink->decompressor) {
        saveslot_no_memory(sink->client);
        return;
    }
    ZSTD_DCtx_reset(*sink->decompressor, ZSTD_reset_session_only);
    sink->streaming = true;
    add_frames(sink, sink->held.bytes, sink->held.size);
    saveslot_buffer_free(&sink->held);
}

static bool holds_delta(const struct saveslot_sink *sink)
{
    return saveslot_delta_base(sink->held.bytes, sink->held.size) ||
           saveslot_patch_base(sink->held.bytes, sink->held.size);
}

void saveslot_sink_add(struct saveslot_sink *sink, const char *bytes, size_t size)
{
    if (sink->coding == SAVESLOT_CODING_PLAIN)
        add_plain(sink, bytes, size);
    else if (sink->streaming)
        add_frames(sink, bytes, size);
    else if (sink->held.size > 2 * (size_t)SAVESLOT_DELTA_MAX_FILE_BYTES)
        damaged(sink);
    else if (!saveslot_buffer_add(&sink->held, bytes, size))
        saveslot_no_memory(sink->client);
    else if (sink->held.size >= SAVESLOT_DELTA_HEADER_BYTES && !holds_delta(sink))
        start_frames(sink);
}

static void apply_delta(struct saveslot_sink *sink)
{
    struct saveslot_base base = {0};
    void *plain = NULL;
    size_t size = 0;
    enum saveslot_delta_status status = SAVESLOT_DELTA_DAMAGED;
    if (sink->previous && saveslot_base_load(sink->previous, &base))
        status = saveslot_delta_decode(base.bytes, base.size, sink->held.bytes, sink->held.size,
                                       SAVESLOT_DELTA_MAX_FILE_BYTES, &plain, &size);
    sink->used_delta = true;
    if (status == SAVESLOT_DELTA_OK)
        add_plain(sink, plain, size);
    else if (status == SAVESLOT_DELTA_NO_MEMORY)
        saveslot_no_memory(sink->client);
    else
        damaged(sink);
    free(plain);
    free(base.owned);
}

static bool add_rebuilt(void *context, const void *bytes, size_t size)
{
    struct saveslot_sink *sink = context;
    add_plain(sink, bytes, size);
    return saveslot_ok(sink->client);
}

/* Whatever went wrong, a second try with no patch may do better. */
static void apply_patch(struct saveslot_sink *sink)
{
    struct saveslot_seekable base = {0};
    sink->used_delta = true;
    if (!sink->previous || !saveslot_seekable_open(&base, sink->client, sink->previous) ||
        saveslot_patch_decode(base.source, sink->held.bytes, sink->held.size, sink->max_size,
                              (struct saveslot_output){add_rebuilt, sink}) != SAVESLOT_DELTA_OK)
        damaged(sink);
    saveslot_seekable_close(&base);
}

bool saveslot_sink_verify(struct saveslot_sink *sink, const char *sha256)
{
    if (saveslot_patch_base(sink->held.bytes, sink->held.size))
        apply_patch(sink);
    else if (holds_delta(sink))
        apply_delta(sink);
    else if (sink->held.size > 0)
        start_frames(sink);
    char actual[SAVESLOT_HASH_BYTES];
    saveslot_hash_finish(&sink->hash, actual);
    if (strcmp(actual, sha256) != 0)
        damaged(sink);
    return saveslot_ok(sink->client);
}

void saveslot_sink_free(struct saveslot_sink *sink)
{
    saveslot_buffer_free(&sink->held);
}
