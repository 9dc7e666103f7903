/*
 * Fetches files in order, into memory or beside their destinations. Many come in one reply, each
 * after its length. A lone file comes by GET, as does the rest of one that was cut, with a Range.
 */
#include "client-c/src/base/paths.h"
#include "client-c/src/core/arguments.h"
#include "client-c/src/core/result.h"
#include "client-c/src/host/browser.h"
#include "client-c/src/host/files.h"
#include "client-c/src/protocol/content/sink.h"
#include "client-c/src/protocol/http/request.h"
#include "common/names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH_BYTES = 768 << 10, /* of request, to pass a proxy's usual limit */
    LENGTH_BYTES = 8,
    RESTART_BELOW_BYTES = 64 << 10, /* a Range is sent uncompressed, and takes a request */
};

struct job {
    saveslot_client *client;
    const saveslot_version *version;
    saveslot_download *downloads;
    size_t count;
    char **partial_paths;
    char tag[SAVESLOT_KEY_BYTES]; /* makes the names of partial files unique */
    bool no_deltas;               /* one has failed */
    ZSTD_DCtx *decompressor;
    char *write_buffer; /* for each large file in turn */

    size_t next; /* the first file that is not yet verified */
    bool open;   /* `sink` is that file's */
    struct saveslot_sink sink;

    /* The reply being read. */
    struct saveslot_request *request;
    bool begun;
    size_t batch_end;
    size_t length_bytes_read;
    uint64_t bytes_left;
};

/* Where the file is written as it arrives; or NULL. It is kept, so that clearing up can't fail. */
static const char *partial_path(struct job *job)
{
    const saveslot_download *download = &job->downloads[job->next];
    char **path = &job->partial_paths[job->next];
    if (!*path)
        *path = download->scratch ? strdup(download->to_file)
                                  : saveslot_partial_path(download->to_file, job->tag, job->next);
    return *path;
}

static void close_file(struct job *job)
{
    if (job->sink.file && fclose(job->sink.file) != 0)
        saveslot_file_fault(job->client, "write", job->sink.name);
    job->sink.file = NULL;
    saveslot_sink_free(&job->sink);
    job->open = false;
}

/* With stdio's own buffer, each 16 KiB that arrives takes two system calls. */
static void buffer_large_file(struct job *job)
{
    if (job->sink.max_size <= SAVESLOT_CHUNK_BYTES)
        return;
    if (!job->write_buffer)
        job->write_buffer = malloc(SAVESLOT_CHUNK_BYTES);
    if (job->write_buffer)
        setvbuf(job->sink.file, job->write_buffer, _IOFBF, SAVESLOT_CHUNK_BYTES);
}

static void open_file(struct job *job)
{
    saveslot_download *download = &job->downloads[job->next];
    job->open = true;
    job->sink = (struct saveslot_sink){
        .client = job->client,
        .name = download->to_file && !download->scratch ? download->to_file : download->file->path,
        .max_size = download->file->size,
        .previous = &download->previous,
        .decompressor = &job->decompressor,
    };
    saveslot_sink_start(&job->sink);
    if (download->to_file) {
        const char *path = partial_path(job);
        job->sink.file = path ? saveslot_file_open(path, "wb") : NULL;
        if (job->sink.file)
            buffer_large_file(job);
        else
            saveslot_file_fault(job->client, "write", job->sink.name);
        return;
    }
    if (!download->data && download->file->size < SIZE_MAX)
        download->data = saveslot_result_new((size_t)download->file->size + 1, NULL);
    job->sink.memory = download->data;
    if (!download->data)
        saveslot_no_memory(job->client);
}

static void restart_file(struct job *job)
{
    job->client->meter.done -= job->open ? job->sink.size : 0;
    close_file(job);
}

static void finish_file(struct job *job)
{
    const saveslot_download *download = &job->downloads[job->next];
    if (!saveslot_sink_verify(&job->sink, download->file->sha256))
        return;
    if (job->sink.file && !download->scratch && !saveslot_file_flush(job->sink.file))
        saveslot_file_fault(job->client, "write", job->sink.name);
    close_file(job);
    job->next++;
}

/* The hash of what a delta may be made against; false if there is nothing. */
static bool dictionary_of(const struct job *job, size_t index, char sha256[SAVESLOT_HASH_BYTES])
{
    const saveslot_content *previous = &job->downloads[index].previous;
    return !job->no_deltas && saveslot_has_bytes(previous) &&
           saveslot_content_hash(job->client, previous, sha256);
}

/* Only a file that comes alone can come as a patch. */
static bool may_be_patched(const struct job *job, size_t index)
{
    const saveslot_download *download = &job->downloads[index];
    return !job->no_deltas && download->file->size > SAVESLOT_DELTA_MAX_FILE_BYTES &&
           saveslot_has_bytes(&download->previous);
}

/* A page that is not the server's has none of its headers. */
static void begin_reply(struct job *job)
{
    job->begun = true;
    if (!saveslot_header(job->client, "Save-Rev"))
        saveslot_foreign_reply(job->client, job->request->http_status);
}

static void begin_one(struct job *job)
{
    begin_reply(job);
    if (job->request->http_status != 206)
        restart_file(job);
    if (!job->open)
        open_file(job);
    saveslot_sink_expect_reply(&job->sink);
}

static void receive_one(void *receiver, const char *bytes, size_t size)
{
    struct job *job = receiver;
    if (!job->begun)
        begin_one(job);
    saveslot_sink_add(&job->sink, bytes, size);
}

static void fetch_one(struct job *job, struct saveslot_request *request)
{
    request->method = "GET";
    request->receive = receive_one;
    saveslot_add_path(request, "/files", NULL);
    char path[SAVESLOT_PATH_MAX_BYTES + 1];
    snprintf(path, sizeof path, "%s", job->downloads[job->next].file->path);
    for (char *part = path, *slash; part; part = slash ? slash + 1 : NULL) {
        if ((slash = strchr(part, '/')))
            *slash = '\0';
        saveslot_add_path(request, "/", part);
    }

    saveslot_add_header(request, "Save-Frames", "several");
    char value[64], sha256[SAVESLOT_HASH_BYTES];
    if (job->open) {
        snprintf(value, sizeof value, "bytes=%" PRIu64 "-", job->sink.size);
        saveslot_add_header(request, "Range", value);
    } else if (dictionary_of(job, job->next, sha256)) {
        unsigned char binary[SAVESLOT_BINARY_HASH_BYTES];
        char base64[48];
        saveslot_hash_to_binary(sha256, binary);
        snprintf(value, sizeof value, ":%s:",
                 sodium_bin2base64(base64, sizeof base64, binary, sizeof binary,
                                   sodium_base64_VARIANT_ORIGINAL));
        saveslot_add_header(request, "Available-Dictionary", value);
        saveslot_add_header(request, "Accept-Encoding", "dcz, " SAVESLOT_PATCH_CODING ", zstd");
    } else {
        saveslot_add_header(request, "Accept-Encoding", "zstd");
    }
    if (saveslot_send(request) && !job->begun)
        begin_one(job);
    if (saveslot_ok(job->client))
        finish_file(job);
}

static void receive_batch(void *receiver, const char *bytes, size_t size)
{
    struct job *job = receiver;
    if (!job->begun)
        begin_reply(job);
    while (size > 0 && saveslot_ok(job->client)) {
        size_t used = 1;
        if (job->next == job->batch_end) {
            saveslot_foreign_reply(job->client, job->request->http_status);
        } else if (job->length_bytes_read < LENGTH_BYTES) {
            job->bytes_left = job->bytes_left << 8 | (unsigned char)*bytes;
            if (++job->length_bytes_read == LENGTH_BYTES) {
                open_file(job);
                saveslot_sink_expect(&job->sink, SAVESLOT_CODING_PACKED);
            }
        } else {
            used = job->bytes_left < size ? (size_t)job->bytes_left : size;
            saveslot_sink_add(&job->sink, bytes, used);
            job->bytes_left -= used;
        }
        if (job->length_bytes_read == LENGTH_BYTES && job->bytes_left == 0) {
            finish_file(job);
            job->length_bytes_read = 0;
        }
        bytes += used;
        size -= used;
    }
}

static char *describe_batch(struct job *job)
{
    saveslot_client *client = job->client;
    json_t *body = json_object();
    json_t *files = saveslot_put(client, body, "files", json_array());
    uint64_t room = client->body_limit_bytes < BATCH_BYTES ? client->body_limit_bytes : BATCH_BYTES;
    job->batch_end = job->next;
    for (uint64_t size = 0;
         job->batch_end < job->count && size < room && !may_be_patched(job, job->batch_end);
         job->batch_end++) {
        const char *path = job->downloads[job->batch_end].file->path;
        char sha256[SAVESLOT_HASH_BYTES];
        bool delta = dictionary_of(job, job->batch_end, sha256);
        json_t *entry = saveslot_append(client, files, json_object());
        saveslot_put_text(client, entry, "path", path);
        saveslot_put_text(client, entry, "dictionary", delta ? sha256 : NULL);
        size += strlen(path) + (delta ? 92 : 12);
    }
    char *text = saveslot_json_dump(body);
    if (!text)
        saveslot_no_memory(client);
    json_decref(body);
    return text;
}

static void fetch_batch(struct job *job, struct saveslot_request *request)
{
    char *body = describe_batch(job);
    request->method = "POST";
    request->json = body;
    request->receive = receive_batch;
    saveslot_add_path(request, "/download", NULL);
    job->length_bytes_read = 0;
    job->bytes_left = 0;
    if (saveslot_send(request) && job->next < job->batch_end)
        saveslot_fail(job->client, job->begun ? SAVESLOT_OFFLINE : SAVESLOT_BAD_REPLY,
                      "The reply from %s ended early.", job->client->server);
    saveslot_lower_body_limit(job->client, body ? strlen(body) : 0);
    free(body);
}

static bool comes_alone(const struct job *job)
{
    /* A browser can't ask for a delta as a reply's coding, but it can inside a batch. */
    bool needs_batch =
        saveslot_is_in_browser() && saveslot_has_bytes(&job->downloads[job->next].previous);
    return job->open || may_be_patched(job, job->next) ||
           (job->next + 1 == job->count && !needs_batch);
}

static void fetch(struct job *job)
{
    saveslot_client *client = job->client;
    struct saveslot_retries retries = {0};
    uint64_t most_done = 0;
    while (job->next < job->count && saveslot_ok(client)) {
        if (job->sink.size < RESTART_BELOW_BYTES || job->sink.size == job->sink.max_size)
            restart_file(job);
        struct saveslot_request request = {.client = client, .receiver = job};
        job->request = &request;
        job->begun = false;
        saveslot_add_version(&request, job->version->slot, job->version->rev);
        (comes_alone(job) ? fetch_one : fetch_batch)(job, &request);
        job->request = NULL;
        saveslot_request_free(&request);

        retries.begun |= job->begun;
        if (client->problem.status == SAVESLOT_BAD_REPLY && job->open && job->sink.used_delta &&
            !job->no_deltas) {
            job->no_deltas = true;
            saveslot_clear_problem(client);
            restart_file(job);
        }
        saveslot_wait_to_resume(client, &retries, client->meter.done > most_done);
        job->no_deltas |= retries.failures > 2; /* a delta cannot be resumed, but a file can */
        most_done = client->meter.done > most_done ? client->meter.done : most_done;
    }
    close_file(job);
}

/* Puts every file in its place, or clears up after a failure. */
static void put_in_place(struct job *job)
{
    for (size_t i = 0; i < job->count && i <= job->next; i++) {
        const saveslot_download *download = &job->downloads[i];
        char *path = job->partial_paths[i];
        if (path && saveslot_ok(job->client) && !download->scratch &&
            !saveslot_file_replace(path, download->to_file))
            saveslot_file_fault(job->client, "replace", download->to_file);
        if (path && !saveslot_ok(job->client))
            saveslot_file_remove(path);
        free(path);
    }
    for (size_t i = 0; i < job->count && !saveslot_ok(job->client); i++) {
        saveslot_free(job->downloads[i].data);
        job->downloads[i].data = NULL;
    }
}

saveslot_status saveslot_download_files(saveslot_client *client, const saveslot_version *version,
                                        saveslot_download *downloads, size_t count)
{
    saveslot_begin(client, NULL);
    client->meter.phase = SAVESLOT_RECEIVING;
    for (size_t i = 0; i < count; i++) {
        const saveslot_file *file = downloads[i].file;
        downloads[i].data = NULL;
        if (file && file->path && !saveslot_path_fault(file->path, strlen(file->path)) &&
            saveslot_is_hash(file->sha256))
            client->meter.total += file->size;
        else
            saveslot_fail(client, SAVESLOT_INVALID, "A download needs one of a version's files.");
    }
    struct job job = {.client = client, .version = version, .downloads = downloads, .count = count};
    if (!version)
        return saveslot_fail(client, SAVESLOT_INVALID, "A download needs a version.");
    saveslot_host_new_key(&client->host, job.tag);
    job.partial_paths = calloc(count + 1, sizeof *job.partial_paths);
    if (!job.partial_paths) {
        saveslot_no_memory(client);
    } else {
        fetch(&job);
        put_in_place(&job);
    }
    free(job.partial_paths);
    free(job.write_buffer);
    ZSTD_freeDCtx(job.decompressor);
    return client->problem.status;
}
