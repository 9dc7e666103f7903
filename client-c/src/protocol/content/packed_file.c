#include "client-c/src/protocol/content/packed_file.h"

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

const char *saveslot_packed_file_path(const struct saveslot_packed_file *file)
{
    return file->upload->path ? file->upload->path : "save";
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
static bool pack_delta(struct saveslot_packed_files *files, struct saveslot_packed_file *file,
                       const char *plain, size_t size)
{
    const saveslot_content *previous = &file->upload->previous;
    struct saveslot_base base;
    char base_sha256[SAVESLOT_HASH_BYTES];
    void *delta = NULL;
    size_t delta_size = 0;
    bool packed = saveslot_base_load(previous, &base) && worth_a_delta(&base, plain, size);
    if (packed) {
        unsigned char binary[SAVESLOT_BINARY_HASH_BYTES];
        saveslot_base_hash(previous, &base, base_sha256);
        saveslot_hash_to_binary(base_sha256, binary);
        file->unsent = strcmp(base_sha256, file->sha256) != 0;
        packed = !file->unsent ||
                 (saveslot_delta_encode(base.bytes, base.size, binary, plain, size, LEVEL, &delta,
                                        &delta_size) == SAVESLOT_DELTA_OK &&
                  pays(delta_size, size));
    }
    if (packed && file->unsent) {
        file->encoding = "dcz";
        memcpy(file->base_sha256, base_sha256, sizeof base_sha256);
        saveslot_spool_add(files->client, &files->spool, delta, delta_size);
    }
    free(delta);
    free(base.owned);
    return packed;
}

static bool add_to_spool(void *context, const void *bytes, size_t size)
{
    struct saveslot_packed_files *files = context;
    return saveslot_spool_add(files->client, &files->spool, bytes, size);
}

/*
 * The same for a file that is too large for memory. It is read again, so it may have changed since
 * it was hashed: the server then says so, and the whole file is packed.
 */
static bool pack_patch(struct saveslot_packed_files *files, struct saveslot_packed_file *file)
{
    const saveslot_upload *upload = file->upload;
    struct saveslot_seekable base = {0}, plain = {0};
    char base_sha256[SAVESLOT_HASH_BYTES];
    unsigned char binary[SAVESLOT_BINARY_HASH_BYTES];
    bool packed = saveslot_content_hash(files->client, &upload->previous, base_sha256) &&
                  saveslot_seekable_open(&base, files->client, &upload->previous) &&
                  saveslot_seekable_open(&plain, files->client, &upload->content);
    file->unsent = !packed || strcmp(base_sha256, file->sha256) != 0;
    if (packed && file->unsent) {
        saveslot_hash_to_binary(base_sha256, binary);
        packed = saveslot_patch_encode(base.source, binary, plain.source,
                                       (struct saveslot_output){add_to_spool, files}) ==
                 SAVESLOT_DELTA_OK;
    }
    if (packed && file->unsent) {
        file->encoding = SAVESLOT_PATCH_CODING;
        memcpy(file->base_sha256, base_sha256, sizeof base_sha256);
    }
    saveslot_seekable_close(&plain);
    saveslot_seekable_close(&base);
    return packed;
}

/*
 * Returns the size of what it put in `packed`, which has room for `size`; or 0 if it doesn't pay.
 */
static size_t compress_within(struct saveslot_packed_files *files, const char *plain, size_t size,
                              char *packed)
{
    /* Given too little room to pay, zstd gives up, as it does when it has no memory. */
    size_t packed_size = ZSTD_compress2(files->compressor, packed, size, plain, size);
    ZSTD_CCtx_reset(files->compressor, ZSTD_reset_session_only);
    return !ZSTD_isError(packed_size) && pays(packed_size, size) ? packed_size : 0;
}

static void pack_plain(struct saveslot_packed_files *files, struct saveslot_packed_file *file,
                       const char *plain, size_t size)
{
    char *packed = size > 0 ? malloc(size) : NULL;
    size_t packed_size = packed ? compress_within(files, plain, size, packed) : 0;
    file->encoding = packed_size ? "zstd" : "identity";
    saveslot_spool_add(files->client, &files->spool, packed_size ? packed : plain,
                       packed_size ? packed_size : size);
    free(packed);
}

/* Judges a large file by samples. If it is all zipped or encrypted, neither side then runs zstd. */
static bool may_compress(struct saveslot_packed_files *files, const saveslot_content *content)
{
    enum {
        SAMPLES = 32,
        SAMPLE_BYTES = 256 << 10
    };
    struct saveslot_seekable seekable;
    char *plain = malloc(2 * (size_t)SAMPLE_BYTES);
    bool is_noise = saveslot_seekable_open(&seekable, files->client, content) && plain &&
                    seekable.source.size >= SAMPLE_BYTES;
    const struct saveslot_source *source = &seekable.source;
    for (uint64_t sample = 0; is_noise && sample < SAMPLES; sample++) {
        uint64_t offset = (source->size - SAMPLE_BYTES) / (SAMPLES - 1) * sample;
        is_noise = source->read(source->context, offset, plain, SAMPLE_BYTES) &&
                   !compress_within(files, plain, SAMPLE_BYTES, plain + SAMPLE_BYTES);
    }
    saveslot_seekable_close(&seekable);
    free(plain);
    return !is_noise;
}

void saveslot_compress(struct saveslot_packed_files *files, struct saveslot_spool *spool,
                       const void *bytes, size_t size, bool last)
{
    char packed[16 << 10];
    ZSTD_inBuffer input = {bytes, size, 0};
    for (bool more = true; more && saveslot_ok(files->client);) {
        ZSTD_outBuffer output = {packed, sizeof packed, 0};
        size_t left = ZSTD_compressStream2(files->compressor, &output, &input,
                                           last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(left))
            saveslot_no_memory(files->client);
        saveslot_spool_add(files->client, spool, packed, output.pos);
        more = last ? left > 0 : input.pos < input.size;
    }
}

/*
 * Points the file at one that already carries its content, or notes that the server holds it.
 * `known` maps a hash to its original's index, or to null for the server.
 */
static bool is_known(struct saveslot_packed_files *files, struct saveslot_packed_file *file,
                     const json_t *known)
{
    const json_t *holder = json_object_get(known, file->sha256);
    if (json_is_integer(holder))
        file->original = &files->items[json_integer_value(holder)];
    file->unsent = holder == NULL;
    return holder != NULL;
}

/*
 * With no `known`, packs the whole file whatever the server is thought to have. False if a patch
 * was tried and didn't pay, which leaves the file hashed but not packed.
 */
static bool pack(struct saveslot_packed_files *files, struct saveslot_packed_file *file,
                 const json_t *known)
{
    saveslot_client *client = files->client;
    struct saveslot_reader reader;
    saveslot_reader_open(&reader, client, &file->upload->content);
    file->span = (struct saveslot_span){&files->spool, files->spool.size, 0};
    file->base_sha256[0] = '\0';

    size_t size = 0;
    const char *plain = NULL;
    bool large = reader.size > SAVESLOT_DELTA_MAX_FILE_BYTES;
    bool tries_patch = large && known && saveslot_has_bytes(&file->upload->previous);
    if (tries_patch) {
        while (saveslot_reader_next(&reader, SAVESLOT_CHUNK_BYTES, &size))
            continue;
    } else if (large && !may_compress(files, &file->upload->content)) {
        file->encoding = "identity";
        while ((plain = saveslot_reader_next(&reader, SAVESLOT_CHUNK_BYTES, &size)))
            saveslot_spool_add(client, &files->spool, plain, size);
    } else if (large) {
        file->encoding = "zstd";
        ZSTD_CCtx_setPledgedSrcSize(files->compressor, reader.size);
        while ((plain = saveslot_reader_next(&reader, SAVESLOT_CHUNK_BYTES, &size)))
            saveslot_compress(files, &files->spool, plain, size, reader.offset == reader.size);
    } else {
        plain = saveslot_reader_next(&reader, SAVESLOT_DELTA_MAX_FILE_BYTES, &size);
    }

    char sha256[SAVESLOT_HASH_BYTES];
    saveslot_hash_finish(&reader.hash, sha256);
    if (file->sha256[0] && strcmp(file->sha256, sha256) != 0)
        saveslot_content_changed(client, saveslot_packed_file_path(file));
    memcpy(file->sha256, sha256, sizeof sha256);
    bool is_needed = saveslot_ok(client) && !is_known(files, file, known);
    if (is_needed && !large && !(known && plain && pack_delta(files, file, plain, size)))
        pack_plain(files, file, plain, size);
    bool is_packed = !is_needed || !tries_patch || pack_patch(files, file);
    file->span.size = files->spool.size - file->span.offset;
    if (!is_packed)
        client->meter.done -= reader.offset;
    saveslot_reader_close(&reader);
    return is_packed;
}

bool saveslot_pack_whole_file(struct saveslot_packed_files *files,
                              struct saveslot_packed_file *file)
{
    files->client->meter = (struct saveslot_meter){.phase = SAVESLOT_PREPARING};
    pack(files, file, NULL);
    return saveslot_ok(files->client);
}

static void check(saveslot_client *client, const struct saveslot_packed_file *file)
{
    const saveslot_upload *upload = file->upload;
    const char *path = saveslot_packed_file_path(file);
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

bool saveslot_pack_files(struct saveslot_packed_files *files, const saveslot_upload *uploads,
                         size_t count)
{
    saveslot_client *client = files->client;
    json_t *known = json_object();
    files->items = calloc(count + 1, sizeof *files->items);
    files->compressor = ZSTD_createCCtx();
    if (!known || !files->items || !files->compressor) {
        json_decref(known);
        saveslot_no_memory(client);
        return false;
    }
    files->count = count;
    ZSTD_CCtx_setParameter(files->compressor, ZSTD_c_compressionLevel, LEVEL);

    client->meter = (struct saveslot_meter){.phase = SAVESLOT_PREPARING};
    for (size_t i = 0; i < count; i++) {
        files->items[i] =
            (struct saveslot_packed_file){.upload = &uploads[i], .original = &files->items[i]};
        check(client, &files->items[i]);
        client->meter.total += client->on_progress ? size_of(&uploads[i].content) : 0;
        if (saveslot_is_hash(uploads[i].previous.sha256))
            saveslot_put(client, known, uploads[i].previous.sha256, json_null());
    }
    for (size_t i = 0; files->since && i < files->since->file_count; i++)
        saveslot_put(client, known, files->since->files[i].sha256, json_null());
    for (size_t i = 0; i < count && saveslot_ok(client); i++) {
        struct saveslot_packed_file *file = &files->items[i];
        const saveslot_content *content = &uploads[i].content;
        if (content->sha256)
            memcpy(file->sha256, content->sha256, sizeof file->sha256);
        if (!saveslot_has_bytes(content))
            continue;
        if (!is_known(files, file, known) && !pack(files, file, known))
            pack(files, file, NULL);
        if (file->original == file)
            saveslot_put(client, known, file->sha256, json_integer((json_int_t)i));
    }
    json_decref(known);
    return saveslot_tick(client);
}

void saveslot_packed_files_free(struct saveslot_packed_files *files)
{
    free(files->items);
    saveslot_spool_free(&files->spool);
    ZSTD_freeCCtx(files->compressor);
}
