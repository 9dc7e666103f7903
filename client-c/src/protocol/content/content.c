#include "client-c/src/protocol/content/content.h"

#include "client-c/src/host/files.h"
#include "common/delta.h"

#include <stdlib.h>
#include <string.h>

bool saveslot_has_bytes(const saveslot_content *content)
{
    return content->file || content->data || content->read;
}

static bool uses_read(const saveslot_content *content)
{
    return !content->file && !content->data && content->read;
}

bool saveslot_reader_open(struct saveslot_reader *reader, saveslot_client *client,
                          const saveslot_content *content)
{
    *reader = (struct saveslot_reader){.client = client, .content = content, .size = content->size};
    saveslot_hash_start(&reader->hash);
    if (content->file) {
        reader->file = saveslot_file_open(content->file, "rb");
        if (!reader->file || !saveslot_file_size(reader->file, &reader->size))
            saveslot_file_fault(client, "read", content->file);
    } else if (!saveslot_has_bytes(content) && content->size > 0) {
        saveslot_fail(client, SAVESLOT_INVALID, "A file has a size but no data.");
    }
    return saveslot_ok(client);
}

static const char *read_chunk(struct saveslot_reader *reader, size_t size)
{
    if (!reader->chunk)
        reader->chunk = malloc(size);
    if (!reader->chunk) {
        saveslot_no_memory(reader->client);
        return NULL;
    }
    const saveslot_content *content = reader->content;
    if (uses_read(content)) {
        if (!content->read(content->user, reader->offset, reader->chunk, size))
            saveslot_file_fault(reader->client, "read", "a file of the save");
        return saveslot_ok(reader->client) ? reader->chunk : NULL;
    }
    bool whole = fread(reader->chunk, size, 1, reader->file) == 1;
    bool grew = whole && reader->offset + size == reader->size && fgetc(reader->file) != EOF;
    if (ferror(reader->file))
        saveslot_file_fault(reader->client, "read", reader->content->file);
    else if (!whole || grew)
        saveslot_content_changed(reader->client, reader->content->file);
    return saveslot_ok(reader->client) ? reader->chunk : NULL;
}

const char *saveslot_reader_next(struct saveslot_reader *reader, size_t most, size_t *size)
{
    uint64_t left = reader->size - reader->offset;
    *size = left < most ? (size_t)left : most;
    if (!saveslot_tick(reader->client) || *size == 0)
        return NULL;
    const char *bytes = reader->file || uses_read(reader->content)
                            ? read_chunk(reader, *size)
                            : (const char *)reader->content->data + reader->offset;
    if (bytes)
        saveslot_hash_add(&reader->hash, bytes, *size);
    reader->offset += *size;
    reader->client->meter.done += *size;
    return bytes;
}

void saveslot_reader_close(struct saveslot_reader *reader)
{
    if (reader->file)
        fclose(reader->file);
    free(reader->chunk);
}

void saveslot_content_changed(saveslot_client *client, const char *name)
{
    if (!saveslot_ok(client))
        return;
    saveslot_fail(client, SAVESLOT_FILE_ERROR, "'%s' changed while it was being read.", name);
    client->problem.code = "file_changed";
}

saveslot_status saveslot_hash(saveslot_client *client, const saveslot_content *content,
                              char sha256[65])
{
    saveslot_begin(client, NULL);
    struct saveslot_reader reader;
    saveslot_reader_open(&reader, client, content);
    client->meter = (struct saveslot_meter){SAVESLOT_PREPARING, 0, reader.size};
    for (size_t size; saveslot_reader_next(&reader, SAVESLOT_CHUNK_BYTES, &size);)
        continue;
    saveslot_hash_finish(&reader.hash, sha256);
    saveslot_reader_close(&reader);
    return client->problem.status;
}

bool saveslot_base_load(const saveslot_content *content, struct saveslot_base *base)
{
    *base = (struct saveslot_base){0};
    if (uses_read(content)) {
        bool fits = content->size > 0 && content->size <= SAVESLOT_DELTA_MAX_FILE_BYTES;
        void *bytes = fits ? malloc(content->size) : NULL;
        if (bytes && content->read(content->user, 0, bytes, content->size))
            *base = (struct saveslot_base){bytes, content->size, bytes};
        else
            free(bytes);
        return base->bytes != NULL;
    }
    if (!content->file) {
        *base = (struct saveslot_base){.bytes = content->data, .size = content->size};
        return base->bytes && base->size > 0 && base->size <= SAVESLOT_DELTA_MAX_FILE_BYTES;
    }
    FILE *file = saveslot_file_open(content->file, "rb");
    if (!file)
        return false;
    uint64_t size = 0;
    bool fits =
        saveslot_file_size(file, &size) && size > 0 && size <= SAVESLOT_DELTA_MAX_FILE_BYTES;
    void *bytes = fits ? malloc((size_t)size) : NULL;
    if (bytes && fread(bytes, (size_t)size, 1, file) == 1)
        *base = (struct saveslot_base){bytes, (size_t)size, bytes};
    else
        free(bytes);
    fclose(file);
    return base->bytes != NULL;
}

void saveslot_base_hash(const saveslot_content *content, const struct saveslot_base *base,
                        char sha256[SAVESLOT_HASH_BYTES])
{
    if (saveslot_is_hash(content->sha256))
        memcpy(sha256, content->sha256, SAVESLOT_HASH_BYTES);
    else
        saveslot_hash_bytes(base->bytes, base->size, sha256);
}

static bool read_seekable(void *context, uint64_t offset, void *bytes, size_t size)
{
    struct saveslot_seekable *seekable = context;
    if (!saveslot_tick(seekable->client))
        return false;
    if (seekable->file)
        return saveslot_file_seek(seekable->file, offset) &&
               fread(bytes, 1, size, seekable->file) == size;
    const saveslot_content *content = seekable->content;
    if (uses_read(content))
        return content->read(content->user, offset, bytes, size);
    memcpy(bytes, (const char *)content->data + offset, size);
    return true;
}

bool saveslot_seekable_open(struct saveslot_seekable *seekable, saveslot_client *client,
                            const saveslot_content *content)
{
    *seekable = (struct saveslot_seekable){
        .source = {read_seekable, seekable, content->size}, .client = client, .content = content};
    if (!content->file)
        return saveslot_has_bytes(content);
    seekable->file = saveslot_file_open(content->file, "rb");
    return seekable->file && saveslot_file_size(seekable->file, &seekable->source.size);
}

void saveslot_seekable_close(struct saveslot_seekable *seekable)
{
    if (seekable->file)
        fclose(seekable->file);
}

bool saveslot_content_hash(saveslot_client *client, const saveslot_content *content,
                           char sha256[SAVESLOT_HASH_BYTES])
{
    if (saveslot_is_hash(content->sha256)) {
        memcpy(sha256, content->sha256, SAVESLOT_HASH_BYTES);
        return true;
    }
    struct saveslot_seekable seekable;
    struct saveslot_hasher hasher;
    char chunk[16 << 10];
    bool is_read = saveslot_seekable_open(&seekable, client, content);
    saveslot_hash_start(&hasher);
    for (uint64_t offset = 0; is_read && offset < seekable.source.size; offset += sizeof chunk) {
        uint64_t left = seekable.source.size - offset;
        size_t size = left < sizeof chunk ? (size_t)left : sizeof chunk;
        is_read = read_seekable(&seekable, offset, chunk, size);
        saveslot_hash_add(&hasher, chunk, is_read ? size : 0);
    }
    saveslot_hash_finish(&hasher, sha256);
    saveslot_seekable_close(&seekable);
    return is_read;
}
