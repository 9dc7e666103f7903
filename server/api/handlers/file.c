/* Downloading one file. */
#include "server/api/handlers/handlers.h"
#include "server/api/input/inputs.h"
#include "server/api/transfer/delivery.h"
#include "server/http/headers.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

struct download {
    struct content content;
    char rev[24];
    char tag[48];
    uint64_t format;
};

static struct download download_of_row(const struct db *db)
{
    struct download download = {content_of_row(db),
                                .format = (uint64_t)db_get_number(db, "format")};
    const char *template_rev = db_get_text(db, "template_rev");
    snprintf(download.rev, sizeof download.rev, "%s", db_get_text(db, "rev"));
    snprintf(download.tag, sizeof download.tag, "%s%s%s", download.rev, template_rev ? "." : "",
             template_rev ? template_rev : "");
    return download;
}

static void describe(struct request *request, const struct download *download)
{
    reply_etag(request, download->tag);
    reply_header(request, "Save-Rev", download->rev);
    reply_number(request, "Save-Format", download->format);
    reply_header(request, "Save-Sha256", sha256_to_hex(&download->content.hash).text);
    reply_header(request, "Accept-Ranges", "bytes");
    reply_header(request, "Vary", "Accept-Encoding, Available-Dictionary");
    if (request->reply.status != 304)
        reply_header(request, "Content-Type", "application/octet-stream");
}

static bool header_names(struct request *request, const char *name, const char *tag)
{
    const char *value = request_header(request, name);
    struct tags tags;
    return value && header_tags(value, &tags) && tags_include(&tags, tag);
}

/* Narrows the reading to the request's Range, if it has one that applies. */
static bool apply_range(struct request *request, const char *tag, struct reading *reading)
{
    const char *range = request_header(request, "Range");
    uint64_t total = reading->content.size;
    if (!range || (request_header(request, "If-Range") && !header_names(request, "If-Range", tag)))
        return false;
    enum range_status status = header_range(range, total, &reading->offset, &reading->size);
    if (status == RANGE_UNSATISFIABLE) {
        char value[32];
        snprintf(value, sizeof value, "bytes */%" PRIu64, total);
        reply_header(request, "Content-Range", value);
        request_fail(request, "range_not_satisfiable", "The file has only %" PRIu64 " bytes.",
                     total);
    }
    return status == RANGE_OK;
}

static bool offered_dictionary(struct request *request, struct sha256 *hash)
{
    const char *value = request_header(request, "Available-Dictionary");
    size_t size;
    return value && header_accepts(request_header(request, "Accept-Encoding"), "dcz") &&
           sodium_base642bin(hash->bytes, sizeof hash->bytes, value, strlen(value), ":", &size,
                             NULL, sodium_base64_VARIANT_ORIGINAL) == 0 &&
           size == sizeof hash->bytes;
}

/* The whole content into the reply: as its frames, if the client takes zstd. */
static struct reading whole_reading(struct request *request, struct content content)
{
    struct spool *body = &request->reply.body;
    return header_accepts(request_header(request, "Accept-Encoding"), "zstd")
               ? reading_of(content, NULL, body)
               : reading_of(content, body, NULL);
}

static void send_content(struct request *request, struct worker *worker,
                         const struct download *download)
{
    struct reading reading = reading_of(download->content, &request->reply.body, NULL);
    bool is_range = apply_range(request, download->tag, &reading);
    if (download->content.size > QUICK_BODY_BYTES)
        request_in_lane(request, LANE_BULK);

    struct sha256 dictionary;
    bool is_delta = !is_range && offered_dictionary(request, &dictionary) &&
                    delivery_as_delta(request, worker, &download->content, &dictionary);
    if (!is_delta && !is_range)
        reading = whole_reading(request, download->content);
    if (!is_delta && request_ok(request) &&
        !content_read_inline(worker->db, worker->codec, reading))
        delivery_check(request, worker, content_read(worker->db, worker->codec, reading));
    if (!request_ok(request))
        return;

    request->reply.status = is_range ? 206 : 200;
    if (is_delta || reading.frames)
        reply_header(request, "Content-Encoding", is_delta ? "dcz" : "zstd");
    if (is_range) {
        char value[80];
        snprintf(value, sizeof value, "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64, reading.offset,
                 reading.offset + reading.size - 1, download->content.size);
        reply_header(request, "Content-Range", value);
    }
}

static bool is_head(const struct request *request)
{
    return strcmp(request->method, "HEAD") == 0;
}

static void answer_with_file(struct request *request, struct worker *worker)
{
    struct download download = download_of_row(worker->db);
    bool is_unchanged = header_names(request, "If-None-Match", download.tag);
    if (is_unchanged || is_head(request)) {
        request->reply.status = is_unchanged ? 304 : 200;
        request->reply.withheld_size = download.content.size;
    } else {
        send_content(request, worker, &download);
    }
    if (request_ok(request))
        describe(request, &download);
}

static void answer_with_whole_file(struct request *request, struct worker *worker)
{
    struct download download = download_of_row(worker->db);
    struct reading reading = whole_reading(request, download.content);
    if (!content_read_inline(worker->db, worker->codec, reading))
        return;
    request->reply.status = 200;
    if (reading.frames)
        reply_header(request, "Content-Encoding", "zstd");
    describe(request, &download);
}

void file_get(struct request *request, struct worker *worker)
{
    static const struct batched_read usual = {"file_locate_batch", answer_with_whole_file};
    bool surely_sends = !is_head(request) && !request_header(request, "If-None-Match") &&
                        !request_header(request, "Available-Dictionary");
    struct db_value slot = slot_parameter(request);
    struct db_value version = version_parameter(request);
    struct db_value path = db_text(file_path(request, request_parameter(request, "path")));
    bool is_usual = surely_sends && version.is_null && !request_header(request, "Range");
    if (!is_usual || !call_batched(request, worker, &usual, DB_ROW(slot, path)))
        call_last(request, worker, "file_locate",
                  DB_ROW(worker->caller, slot, version, path, db_bool(surely_sends)),
                  answer_with_file);
}
