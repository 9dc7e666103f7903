/*
 * The client's bookmark is "NAME ENCODING LENGTH ID": what is being sent, and the upload that it
 * is going to. It outlives a failed call, so that the next one can continue.
 */
#include "client-c/src/protocol/content/tus.h"

#include "client-c/src/protocol/http/request.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_PIECE_BYTES = 2 << 20,
    LEAST_PIECE_BYTES = 32 << 10,
    PIECE_MS = 10000,
};

struct upload {
    saveslot_client *client;
    struct saveslot_tus_source *source;
    char description[128]; /* the bookmark up to the id */
    uint64_t offset, piece_bytes;
    bool offset_known, finished, was_cut;
};

const char *saveslot_upload_bookmark(const saveslot_client *client)
{
    return client->bookmark[0] ? client->bookmark : NULL;
}

static const char *bookmarked_id(const saveslot_client *client)
{
    const char *space = strrchr(client->bookmark, ' ');
    return space ? space + 1 : NULL;
}

static struct saveslot_request new_request(saveslot_client *client, const char *method)
{
    struct saveslot_request request = {.client = client, .method = method};
    const char *id = bookmarked_id(client);
    saveslot_add_path(&request, id ? "/v1/uploads/" : "/v1/uploads", id);
    saveslot_add_header(&request, "Tus-Resumable", "1.0.0");
    return request;
}

void saveslot_tus_abandon(saveslot_client *client)
{
    if (!bookmarked_id(client))
        return;
    /* A copy shares the connections, but has a problem of its own. */
    saveslot_client copy = *client;
    copy.problem_storage = NULL;
    saveslot_clear_problem(&copy);
    struct saveslot_request request = new_request(&copy, "DELETE");
    saveslot_exchange_nothing(&request);
    saveslot_clear_problem(&copy);
    client->curl = copy.curl;
    client->reply_headers = copy.reply_headers;
    client->traffic = copy.traffic;
    client->bookmark[0] = '\0';
}

static void add_metadata(struct saveslot_request *request, const struct saveslot_tus_source *source)
{
    enum {
        BASE64 = sodium_base64_VARIANT_ORIGINAL
    };
    char sha256[96], encoding[24], metadata[160];
    sodium_bin2base64(sha256, sizeof sha256, (const unsigned char *)source->name,
                      strlen(source->name), BASE64);
    sodium_bin2base64(encoding, sizeof encoding, (const unsigned char *)source->encoding,
                      strlen(source->encoding), BASE64);
    snprintf(metadata, sizeof metadata, source->is_file ? "encoding %s,sha256 %s" : "encoding %s",
             encoding, sha256);
    saveslot_add_header(request, "Upload-Metadata", metadata);
}

static void create(struct upload *upload)
{
    saveslot_client *client = upload->client;
    struct saveslot_request request = new_request(client, "POST");
    saveslot_add_header(&request, "Upload-Length",
                        saveslot_number_from_integer((int64_t)upload->source->span.size).text);
    add_metadata(&request, upload->source);
    if (saveslot_send(&request)) {
        /* Only the id is taken, so that the token goes nowhere but to the server's address. */
        const char *location = saveslot_header(client, "Location");
        const char *slash = location ? strrchr(location, '/') : NULL;
        if (request.http_status == 201 && slash && slash[1] && !strchr(slash, ' '))
            snprintf(client->bookmark, sizeof client->bookmark, "%s%s", upload->description,
                     slash + 1);
        else
            saveslot_foreign_reply(client, request.http_status);
        upload->offset = 0;
        upload->offset_known = true;
    }
    saveslot_request_free(&request);
}

/*
 * The server stores every piece but the last twice, and a proxy that buffers requests drops all of
 * a piece that is cut. So a piece is PIECE_MS of a good link, and on a poor one what gets through.
 */
static void size_next_piece(struct upload *upload, uint64_t sent_bytes, int64_t took_ms)
{
    saveslot_status status = upload->client->problem.status;
    uint64_t size = upload->piece_bytes;
    upload->was_cut |= status == SAVESLOT_OFFLINE;
    if (status == SAVESLOT_OFFLINE)
        size = sent_bytes / 2 < FIRST_PIECE_BYTES ? sent_bytes / 2 : FIRST_PIECE_BYTES;
    else if (status == SAVESLOT_OK && upload->was_cut)
        size = sent_bytes + sent_bytes / 4;
    else if (status == SAVESLOT_OK)
        size = sent_bytes * PIECE_MS / (uint64_t)(took_ms + 1);
    upload->piece_bytes = size > LEAST_PIECE_BYTES ? size : LEAST_PIECE_BYTES;
}

/* Asks where the upload stands, or sends its next piece. */
static void step(struct upload *upload)
{
    saveslot_client *client = upload->client;
    const struct saveslot_span *whole = &upload->source->span;
    bool sending = upload->offset_known;
    struct saveslot_request request = new_request(client, sending ? "PATCH" : "HEAD");
    if (sending) {
        uint64_t size = whole->size - upload->offset;
        size = size < upload->piece_bytes ? size : upload->piece_bytes;
        size = size < client->body_limit_bytes ? size : client->body_limit_bytes;
        request.span = (struct saveslot_span){whole->spool, whole->offset + upload->offset, size};
        saveslot_add_header(&request, "Content-Type", "application/offset+octet-stream");
        saveslot_add_header(&request, "Upload-Offset",
                            saveslot_number_from_integer((int64_t)upload->offset).text);
    }
    upload->offset_known = false;
    int64_t start_ms = saveslot_host_monotonic_ms(&client->host);
    saveslot_send(&request);
    if (sending && request.connected)
        size_next_piece(upload, request.span.size,
                        saveslot_host_monotonic_ms(&client->host) - start_ms);
    if (saveslot_ok(client)) {
        const char *text = saveslot_header(client, "Upload-Offset");
        uint64_t offset = text ? strtoull(text, NULL, 10) : UINT64_MAX;
        const char *sha256 = saveslot_header(client, "Save-Sha256");
        upload->finished = offset == whole->size && saveslot_is_hash(sha256);
        if (upload->finished)
            memcpy(upload->source->sha256, sha256, SAVESLOT_HASH_BYTES);
        upload->offset_known = true;
        if (offset > whole->size || (sending && offset <= upload->offset && !upload->finished))
            saveslot_foreign_reply(client, request.http_status);
        else
            upload->offset = offset;
    } else if (saveslot_lower_body_limit(client, request.span.size)) {
        upload->offset_known = true;
    }
    saveslot_request_free(&request);
}

/* A reply to HEAD has no body to name its problem; creating the upload again will. */
static bool is_lost(const saveslot_client *client)
{
    int status = client->problem.http_status;
    return saveslot_problem_is(client, "upload_not_found") ||
           (client->problem.status == SAVESLOT_BAD_REPLY && status >= 400 && status < 500);
}

bool saveslot_tus_upload(saveslot_client *client, struct saveslot_tus_source *source)
{
    struct upload upload = {.client = client, .source = source, .piece_bytes = FIRST_PIECE_BYTES};
    int size = snprintf(upload.description, sizeof upload.description, "%s %s %" PRIu64 " ",
                        source->name, source->encoding, source->span.size);
    if (bookmarked_id(client) && strncmp(client->bookmark, upload.description, (size_t)size) != 0)
        saveslot_tus_abandon(client);

    struct saveslot_retries retries = {.begun = true};
    uint64_t meter_start = client->meter.done, offset_at_failure = 0;
    for (int restarts = 0, mismatches = 0; !upload.finished || !saveslot_ok(client);) {
        client->meter.done = meter_start + upload.offset;
        if (saveslot_ok(client)) {
            (bookmarked_id(client) ? step : create)(&upload);
        } else if (is_lost(client) && restarts++ < 2) {
            client->bookmark[0] = '\0';
            saveslot_clear_problem(client);
        } else if (saveslot_problem_is(client, "offset_mismatch") && mismatches++ < 100) {
            saveslot_clear_problem(client); /* a cut piece was still being stored */
        } else if (saveslot_wait_to_resume(client, &retries, upload.offset > offset_at_failure)) {
            offset_at_failure = upload.offset;
        } else {
            break;
        }
    }
    if ((upload.finished && source->is_file) || client->problem.status == SAVESLOT_REFUSED)
        client->bookmark[0] = '\0';
    client->meter.done = meter_start + upload.offset;
    return saveslot_ok(client);
}
