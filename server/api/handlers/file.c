/* Downloading one file. */
#include "server/api/handlers/handlers.h"
#include "server/api/input/inputs.h"
#include "server/api/transfer/conditions.h"
#include "server/api/transfer/delivery.h"
#include "server/api/transfer/streaming.h"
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

/* Only the plain bytes have a strong tag, so that a range never continues compressed ones. */
static void describe(struct request *request, const struct download *download, const char *coding)
{
    char tag[sizeof download->tag + 4];
    snprintf(tag, sizeof tag, "%s\"%s\"", coding ? "W/" : "", download->tag);
    reply_header(request, "ETag", tag);
    if (coding)
        reply_header(request, "Content-Encoding", coding);
    reply_header(request, "Save-Rev", download->rev);
    reply_number(request, "Save-Format", download->format);
    reply_header(request, "Save-Sha256", sha256_to_hex(&download->content.hash).text);
    reply_header(request, "Accept-Ranges", "bytes");
    reply_header(request, "Vary", "Accept-Encoding, Available-Dictionary, Save-Frames");
    if (request->reply.status != 304)
        reply_header(request, "Content-Type", "application/octet-stream");
}

static bool offered_dictionary(struct request *request, const char *coding, struct sha256 *hash)
{
    const char *value = request_header(request, "Available-Dictionary");
    size_t size;
    return value && header_accepts(request_header(request, "Accept-Encoding"), coding) &&
           sodium_base642bin(hash->bytes, sizeof hash->bytes, value, strlen(value), ":", &size,
                             NULL, sodium_base64_VARIANT_ORIGINAL) == 0 &&
           size == sizeof hash->bytes;
}

static bool takes_zstd(struct request *request)
{
    return header_accepts(request_header(request, "Accept-Encoding"), "zstd");
}

static void send_reading(struct request *request, struct worker *worker, struct reading reading)
{
    if (!streaming_begin(request, worker, reading) && request_ok(request))
        delivery_read(request, worker, reading);
}

/* Puts the whole content in the reply, and returns its coding, or NULL. */
static const char *send_whole(struct request *request, struct worker *worker,
                              struct content content)
{
    struct spool *body = &request->reply.body;
    struct sha256 dictionary;
    if (offered_dictionary(request, "dcz", &dictionary) &&
        delivery_as_delta(request, worker, &content, &dictionary))
        return "dcz";
    if (offered_dictionary(request, SAVESLOT_PATCH_CODING, &dictionary) &&
        delivery_as_patch(request, worker, &content, &dictionary))
        return SAVESLOT_PATCH_CODING;
    if (!request_ok(request))
        return NULL;
    /* Long content is stored as several frames, and some decoders stop after one, with no error. */
    bool takes_frames = content.size <= PIECE_BYTES ||
                        header_accepts(request_header(request, "Save-Frames"), "several");
    /* Plain bytes are quicker to take in, and can be resumed. */
    bool is_incompressible =
        content.size > MAX_UNSTREAMED_BYTES && content.frames_size >= content.size;
    if (takes_zstd(request) && takes_frames && !is_incompressible) {
        send_reading(request, worker, reading_of(content, NULL, body));
        return "zstd";
    }
    if (takes_zstd(request) && content.frames_size < content.size / 8 * 7) {
        delivery_as_one_frame(request, worker, &content);
        return "zstd";
    }
    send_reading(request, worker, reading_of(content, body, NULL));
    return NULL;
}

/* Returns the reply's coding, or NULL. */
static const char *send_content(struct request *request, struct worker *worker,
                                const struct download *download)
{
    uint64_t total = download->content.size;
    struct reading reading = reading_of(download->content, &request->reply.body, NULL);
    bool is_range = conditions_range(request, download->tag, total, &reading.offset, &reading.size);
    if (!request_ok(request) || (total > QUICK_BODY_BYTES && !request_in_lane(request, LANE_BULK)))
        return NULL;
    request->reply.status = is_range ? 206 : 200;
    if (!is_range)
        return send_whole(request, worker, download->content);
    send_reading(request, worker, reading);
    if (request_ok(request))
        reply_header(request, "Content-Range",
                     request_format(request, "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64,
                                    reading.offset, reading.offset + reading.size - 1, total));
    return NULL;
}

static bool is_head(const struct request *request)
{
    return strcmp(request->method, "HEAD") == 0;
}

static void answer_with_file(struct request *request, struct worker *worker)
{
    struct download download = download_of_row(worker->db);
    const char *coding = NULL;
    bool is_wanted = conditions_hold(request, download.tag);
    if (is_wanted && is_head(request)) {
        request->reply.status = 200;
        request->reply.withheld_size = download.content.size;
    } else if (is_wanted) {
        coding = send_content(request, worker, &download);
    }
    if (request_ok(request))
        describe(request, &download, coding);
}

static void answer_with_whole_file(struct request *request, struct worker *worker)
{
    struct download download = download_of_row(worker->db);
    struct spool *body = &request->reply.body;
    bool is_packed = takes_zstd(request);
    struct reading reading =
        reading_of(download.content, is_packed ? NULL : body, is_packed ? body : NULL);
    if (!content_read_inline(worker->db, worker->codec, reading))
        return;
    request->reply.status = 200;
    describe(request, &download, is_packed ? "zstd" : NULL);
}

void file_get(struct request *request, struct worker *worker)
{
    static const struct batched_read usual = {"file_locate_batch", answer_with_whole_file};
    bool surely_sends = !is_head(request) && !request_header(request, "If-None-Match") &&
                        !request_header(request, "Available-Dictionary");
    struct db_value slot = slot_parameter(request);
    struct db_value version = version_parameter(request);
    struct db_value path = db_text(file_path(request, request_parameter(request, "path")));
    bool is_usual = surely_sends && version.is_null && !request_header(request, "Range") &&
                    !request_header(request, "If-Match");
    if (!is_usual || !call_batched(request, worker, &usual, DB_ROW(slot, path)))
        call_last(request, worker, "file_locate",
                  DB_ROW(worker->caller, slot, version, path, db_bool(surely_sends)),
                  answer_with_file);
}
