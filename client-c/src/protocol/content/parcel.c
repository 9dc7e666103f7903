#include "client-c/src/protocol/content/parcel.h"

#include "client-c/src/base/json.h"
#include "client-c/src/core/arguments.h"
#include "client-c/src/host/files.h"
#include "common/delta.h"
#include "common/names.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEVEL = 3,
    ALWAYS_TRY_DELTA_BYTES = 64 << 10,
};

const char *saveslot_parcel_path(const struct saveslot_parcel *parcel)
{
    return parcel->upload->path ? parcel->upload->path : "save";
}

static bool pays(size_t packed_size, size_t plain_size)
{
    return packed_size < plain_size - plain_size / 32;
}

static uint64_t word_at(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/*
 * Zipped or encrypted saves share nothing with the last one, and should not pay for finding that
 * out. This notes the word at each of STRIDE adjacent offsets in SAMPLES places of the new bytes,
 * then looks at every STRIDE-th word of the old: a run that covers a sample is found wherever it
 * has moved to.
 */
static bool worth_a_delta(const struct saveslot_base *base, const char *plain, size_t size)
{
    enum {
        SAMPLES = 64,
        STRIDE = 64,
        TABLE_BITS = 14
    };
    const uint64_t spread = 0x9e3779b97f4a7c15;
    uint64_t *seen = size > ALWAYS_TRY_DELTA_BYTES ? calloc(1U << TABLE_BITS, sizeof *seen) : NULL;
    if (!seen)
        return true;
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        for (size_t step = 0; step < STRIDE; step++) {
            uint64_t word = word_at(plain + sample * (size / SAMPLES) + size / SAMPLES / 2 + step);
            seen[word * spread >> (64 - TABLE_BITS)] = word;
        }
    }
    bool found = false;
    for (size_t offset = 0; !found && offset + sizeof *seen <= base->size; offset += STRIDE) {
        uint64_t word = word_at((const char *)base->bytes + offset);
        found = seen[word * spread >> (64 - TABLE_BITS)] == word;
    }
    free(seen);
    return found;
}

/* False if the file must go some other way. */
static bool pack_delta(struct saveslot_parcels *parcels, struct saveslot_parcel *parcel,
                       const char *plain, size_t size)
{
    const saveslot_content *previous = &parcel->upload->previous;
    struct saveslot_base base;
    char base_sha256[SAVESLOT_HASH_BYTES];
    void *delta = NULL;
    size_t delta_size = 0;
    bool packed = saveslot_base_load(previous, &base) && worth_a_delta(&base, plain, size);
    if (packed) {
        unsigned char binary[SAVESLOT_BINARY_HASH_BYTES];
        saveslot_base_hash(previous, &base, base_sha256);
        saveslot_hash_to_binary(base_sha256, binary);
        parcel->unsent = strcmp(base_sha256, parcel->sha256) != 0;
        packed = !parcel->unsent ||
                 (saveslot_delta_encode(base.bytes, base.size, binary, plain, size, LEVEL, &delta,
                                        &delta_size) == SAVESLOT_DELTA_OK &&
                  pays(delta_size, size));
    }
    if (packed && parcel->unsent) {
        parcel->encoding = "dcz";
        memcpy(parcel->base_sha256, base_sha256, sizeof base_sha256);
        saveslot_spool_add(parcels->client, &parcels->spool, delta, delta_size);
    }
    free(delta);
    free(base.owned);
    return packed;
}

static bool add_to_spool(void *context, const void *bytes, size_t size)
{
    struct saveslot_parcels *parcels = context;
    return saveslot_spool_add(parcels->client, &parcels->spool, bytes, size);
}

/*
 * The same for a file that is too large for memory. It is read again, so it may have changed since
 * it was hashed: the server then says so, and the whole file is packed.
 */
static bool pack_patch(struct saveslot_parcels *parcels, struct saveslot_parcel *parcel)
{
    const saveslot_upload *upload = parcel->upload;
    struct saveslot_seekable base = {0}, plain = {0};
    char base_sha256[SAVESLOT_HASH_BYTES];
    unsigned char binary[SAVESLOT_BINARY_HASH_BYTES];
    bool packed = saveslot_content_hash(parcels->client, &upload->previous, base_sha256) &&
                  saveslot_seekable_open(&base, parcels->client, &upload->previous) &&
                  saveslot_seekable_open(&plain, parcels->client, &upload->content);
    parcel->unsent = !packed || strcmp(base_sha256, parcel->sha256) != 0;
    if (packed && parcel->unsent) {
        saveslot_hash_to_binary(base_sha256, binary);
        packed = saveslot_patch_encode(base.source, binary, plain.source,
                                       (struct saveslot_output){add_to_spool, parcels}) ==
                 SAVESLOT_DELTA_OK;
    }
    if (packed && parcel->unsent) {
        parcel->encoding = SAVESLOT_PATCH_CODING;
        memcpy(parcel->base_sha256, base_sha256, sizeof base_sha256);
    }
    saveslot_seekable_close(&plain);
    saveslot_seekable_close(&base);
    return packed;
}

/* Returns the size of what it put in `packed`, which has room for `size`; or 0 if it doesn't pay.
 */
static size_t compress_within(struct saveslot_parcels *parcels, const char *plain, size_t size,
                              char *packed)
{
    /* Given too little room to pay, zstd gives up, as it does when it has no memory. */
    size_t packed_size = ZSTD_compress2(parcels->compressor, packed, size, plain, size);
    ZSTD_CCtx_reset(parcels->compressor, ZSTD_reset_session_only);
    return !ZSTD_isError(packed_size) && pays(packed_size, size) ? packed_size : 0;
}

static void pack_plain(struct saveslot_parcels *parcels, struct saveslot_parcel *parcel,
                       const char *plain, size_t size)
{
    char *packed = size > 0 ? malloc(size) : NULL;
    size_t packed_size = packed ? compress_within(parcels, plain, size, packed) : 0;
    parcel->encoding = packed_size ? "zstd" : "identity";
    saveslot_spool_add(parcels->client, &parcels->spool, packed_size ? packed : plain,
                       packed_size ? packed_size : size);
    free(packed);
}

/* Judges a large file by samples. If it is all zipped or encrypted, neither side then runs zstd. */
static bool may_compress(struct saveslot_parcels *parcels, const saveslot_content *content)
{
    enum {
        SAMPLES = 32,
        SAMPLE_BYTES = 256 << 10
    };
    struct saveslot_seekable seekable;
    char *plain = malloc(2 * (size_t)SAMPLE_BYTES);
    bool is_noise = saveslot_seekable_open(&seekable, parcels->client, content) && plain &&
                    seekable.source.size >= SAMPLE_BYTES;
    const struct saveslot_source *source = &seekable.source;
    for (uint64_t sample = 0; is_noise && sample < SAMPLES; sample++) {
        uint64_t offset = (source->size - SAMPLE_BYTES) / (SAMPLES - 1) * sample;
        is_noise = source->read(source->context, offset, plain, SAMPLE_BYTES) &&
                   !compress_within(parcels, plain, SAMPLE_BYTES, plain + SAMPLE_BYTES);
    }
    saveslot_seekable_close(&seekable);
    free(plain);
    return !is_noise;
}

void saveslot_compress(struct saveslot_parcels *parcels, struct saveslot_spool *spool,
                       const void *bytes, size_t size, bool last)
{
    char packed[16 << 10];
    ZSTD_inBuffer input = {bytes, size, 0};
    for (bool more = true; more && saveslot_ok(parcels->client);) {
        ZSTD_outBuffer output = {packed, sizeof packed, 0};
        size_t left = ZSTD_compressStream2(parcels->compressor, &output, &input,
                                           last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(left))
            saveslot_no_memory(parcels->client);
        saveslot_spool_add(parcels->client, spool, packed, output.pos);
        more = last ? left > 0 : input.pos < input.size;
    }
}

/*
 * Points the parcel at one that already carries its content, or notes that the server holds it.
 * `known` maps a hash to its carrier's index, or to null for the server.
 */
static bool is_known(struct saveslot_parcels *parcels, struct saveslot_parcel *parcel,
                     const json_t *known)
{
    const json_t *holder = json_object_get(known, parcel->sha256);
    if (json_is_integer(holder))
        parcel->carrier = &parcels->items[json_integer_value(holder)];
    parcel->unsent = holder == NULL;
    return holder != NULL;
}

/*
 * With no `known`, packs the whole file whatever the server is thought to have. False if a patch
 * was tried and didn't pay, which leaves the file hashed but not packed.
 */
static bool pack(struct saveslot_parcels *parcels, struct saveslot_parcel *parcel,
                 const json_t *known)
{
    saveslot_client *client = parcels->client;
    struct saveslot_reader reader;
    saveslot_reader_open(&reader, client, &parcel->upload->content);
    parcel->span = (struct saveslot_span){&parcels->spool, parcels->spool.size, 0};
    parcel->base_sha256[0] = '\0';

    size_t size = 0;
    const char *plain = NULL;
    bool large = reader.size > SAVESLOT_DELTA_MAX_FILE_BYTES;
    bool tries_patch = large && known && saveslot_has_bytes(&parcel->upload->previous);
    if (tries_patch) {
        while (saveslot_reader_next(&reader, SAVESLOT_CHUNK_BYTES, &size))
            continue;
    } else if (large && !may_compress(parcels, &parcel->upload->content)) {
        parcel->encoding = "identity";
        while ((plain = saveslot_reader_next(&reader, SAVESLOT_CHUNK_BYTES, &size)))
            saveslot_spool_add(client, &parcels->spool, plain, size);
    } else if (large) {
        parcel->encoding = "zstd";
        ZSTD_CCtx_setPledgedSrcSize(parcels->compressor, reader.size);
        while ((plain = saveslot_reader_next(&reader, SAVESLOT_CHUNK_BYTES, &size)))
            saveslot_compress(parcels, &parcels->spool, plain, size, reader.offset == reader.size);
    } else {
        plain = saveslot_reader_next(&reader, SAVESLOT_DELTA_MAX_FILE_BYTES, &size);
    }

    char sha256[SAVESLOT_HASH_BYTES];
    saveslot_hash_finish(&reader.hash, sha256);
    if (parcel->sha256[0] && strcmp(parcel->sha256, sha256) != 0)
        saveslot_content_changed(client, saveslot_parcel_path(parcel));
    memcpy(parcel->sha256, sha256, sizeof sha256);
    bool is_needed = saveslot_ok(client) && !is_known(parcels, parcel, known);
    if (is_needed && !large && !(known && plain && pack_delta(parcels, parcel, plain, size)))
        pack_plain(parcels, parcel, plain, size);
    bool is_packed = !is_needed || !tries_patch || pack_patch(parcels, parcel);
    parcel->span.size = parcels->spool.size - parcel->span.offset;
    if (!is_packed)
        client->meter.done -= reader.offset;
    saveslot_reader_close(&reader);
    return is_packed;
}

bool saveslot_parcel_pack_whole(struct saveslot_parcels *parcels, struct saveslot_parcel *parcel)
{
    parcels->client->meter = (struct saveslot_meter){.phase = SAVESLOT_PREPARING};
    pack(parcels, parcel, NULL);
    return saveslot_ok(parcels->client);
}

static void check(saveslot_client *client, const struct saveslot_parcel *parcel)
{
    const saveslot_upload *upload = parcel->upload;
    const char *path = saveslot_parcel_path(parcel);
    const char *fault = saveslot_path_fault(path, strlen(path));
    if (fault)
        saveslot_fail(client, SAVESLOT_INVALID, "The path '%s' %s.", path, fault);
    else if (upload->content.sha256 && !saveslot_is_hash(upload->content.sha256))
        saveslot_fail(client, SAVESLOT_INVALID, "The hash of '%s' is not 64 lower-case hex digits.",
                      path);
    else if (!upload->content.sha256 && !saveslot_has_bytes(&upload->content) && !upload->shared)
        saveslot_fail(client, SAVESLOT_INVALID, "'%s' has no data, file or hash.", path);
}

/* For the meter alone: a file that cannot be read fails when it is packed. */
static uint64_t size_of(const saveslot_content *content)
{
    uint64_t size = content->size;
    FILE *file = content->file && size == 0 ? saveslot_file_open(content->file, "rb") : NULL;
    if (file) {
        saveslot_file_size(file, &size);
        fclose(file);
    }
    return size;
}

bool saveslot_parcels_pack(struct saveslot_parcels *parcels, const saveslot_upload *uploads,
                           size_t count)
{
    saveslot_client *client = parcels->client;
    json_t *known = json_object();
    parcels->items = calloc(count + 1, sizeof *parcels->items);
    parcels->compressor = ZSTD_createCCtx();
    if (!known || !parcels->items || !parcels->compressor) {
        json_decref(known);
        saveslot_no_memory(client);
        return false;
    }
    parcels->count = count;
    ZSTD_CCtx_setParameter(parcels->compressor, ZSTD_c_compressionLevel, LEVEL);

    client->meter = (struct saveslot_meter){.phase = SAVESLOT_PREPARING};
    for (size_t i = 0; i < count; i++) {
        parcels->items[i] =
            (struct saveslot_parcel){.upload = &uploads[i], .carrier = &parcels->items[i]};
        check(client, &parcels->items[i]);
        client->meter.total += client->on_progress ? size_of(&uploads[i].content) : 0;
        if (saveslot_is_hash(uploads[i].previous.sha256))
            saveslot_put(client, known, uploads[i].previous.sha256, json_null());
    }
    for (size_t i = 0; parcels->since && i < parcels->since->file_count; i++)
        saveslot_put(client, known, parcels->since->files[i].sha256, json_null());
    for (size_t i = 0; i < count && saveslot_ok(client); i++) {
        struct saveslot_parcel *parcel = &parcels->items[i];
        const saveslot_content *content = &uploads[i].content;
        if (content->sha256)
            memcpy(parcel->sha256, content->sha256, sizeof parcel->sha256);
        if (!saveslot_has_bytes(content))
            continue;
        if (!is_known(parcels, parcel, known) && !pack(parcels, parcel, known))
            pack(parcels, parcel, NULL);
        if (parcel->carrier == parcel)
            saveslot_put(client, known, parcel->sha256, json_integer((json_int_t)i));
    }
    json_decref(known);
    return saveslot_tick(client);
}

void saveslot_parcels_free(struct saveslot_parcels *parcels)
{
    free(parcels->items);
    saveslot_spool_free(&parcels->spool);
    ZSTD_freeCCtx(parcels->compressor);
}
