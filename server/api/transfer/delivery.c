#include "server/api/transfer/delivery.h"

#include "common/delta.h"
#include "server/api/input/inputs.h"
#include "server/api/transfer/prefetch.h"
#include "server/content/patches.h"

#include <errno.h>
#include <string.h>

enum {
    DELTA_LEVEL = 3
};

struct fallback {
    char rev[24];
    struct content content;
};

static void take_fallback(struct db *db, void *context)
{
    struct fallback fallback = {.content = content_of_row(db)};
    snprintf(fallback.rev, sizeof fallback.rev, "%s", db_get_text(db, "rev"));
    buffer_append(context, &fallback, sizeof fallback);
}

/* Reads versions, newest first, until all the files of one are sound. NULL if none is. */
static const char *newest_sound_version(struct request *request, struct worker *worker)
{
    struct buffer rows = {0};
    call_each(request, worker, "fallback_contents", DB_ROW(worker->caller, slot_parameter(request)),
              take_fallback, &rows);
    const struct fallback *files = (const void *)rows.bytes;
    size_t count = rows.failed ? 0 : rows.size / sizeof *files;
    const char *found = NULL;
    bool is_sound = true;
    for (size_t i = 0; i < count && !found && request_ok(request); i++) {
        struct reading reading = reading_of(files[i].content, NULL, NULL);
        is_sound = is_sound && checked_read(request, content_read(worker->db, worker->codec,
                                                                  reading)) == READ_OK;
        if (i + 1 < count && strcmp(files[i].rev, files[i + 1].rev) == 0)
            continue;
        if (is_sound)
            found = request_copy(request, files[i].rev, strlen(files[i].rev));
        is_sound = true;
    }
    buffer_free(&rows);
    return found;
}

static void report_damage(struct request *request, struct worker *worker)
{
    const char *rev = newest_sound_version(request, worker);
    const char *problem =
        rev ? request_format(
                  request,
                  "{\"code\":\"content_damaged\",\"detail\":\"The stored file is damaged. "
                  "The newest sound version is %s.\",\"sound_version\":\"%s\"}",
                  rev, rev)
            : "{\"code\":\"content_damaged\",\"detail\":\"The stored file is damaged, and the slot "
              "has no sound version. The operator can restore a backup.\",\"sound_version\":null}";
    if (problem)
        request_refuse(request, problem);
}

void delivery_check(struct request *request, struct worker *worker, enum read_status status)
{
    if (request->reply.body.error)
        request_fail_system(request, request->reply.body.error);
    else if (status == READ_DAMAGED && request_in_lane(request, LANE_BULK))
        report_damage(request, worker);
    else if (checked_read(request, status) == READ_GONE)
        request_fail(request, "unavailable",
                     "The save changed while it was being read. Try again.");
}

void delivery_read(struct request *request, struct worker *worker, struct reading reading)
{
    if (!content_read_inline(worker->db, worker->codec, reading))
        delivery_check(request, worker, content_read(worker->db, worker->codec, reading));
}

void delivery_as_one_frame(struct request *request, struct worker *worker,
                           const struct content *content)
{
    struct spool plain = {0};
    delivery_read(request, worker, reading_of(*content, &plain, NULL));
    if (request_ok(request) &&
        !codec_pack_stream(worker->codec, spool_span(&plain), &request->reply.body))
        request_fail_system(request, plain.error ? plain.error : ENOMEM);
    spool_free(&plain);
}

bool delivery_as_delta(struct request *request, struct worker *worker,
                       const struct content *content, const struct sha256 *dictionary)
{
    struct buffer base = {0};
    struct buffer plain = {0};
    void *delta = NULL;
    size_t size = 0;
    if (content->size <= SAVESLOT_DELTA_MAX_FILE_BYTES &&
        dictionary_load(request, worker, dictionary, false, &base) &&
        !prefetch_load(worker, &content->hash, &plain))
        delivery_check(request, worker, content_load(worker->db, worker->codec, *content, &plain));
    bool pays =
        plain.bytes && request_ok(request) &&
        saveslot_delta_encode(base.bytes, base.size, dictionary->bytes, plain.bytes, plain.size,
                              DELTA_LEVEL, &delta, &size) == SAVESLOT_DELTA_OK &&
        size < content->frames_size / 8 * 7;
    if (pays)
        spool_append(&request->reply.body, delta, size);
    free(delta);
    buffer_free(&plain);
    buffer_free(&base);
    return pays;
}

bool delivery_as_patch(struct request *request, struct worker *worker,
                       const struct content *content, const struct sha256 *dictionary)
{
    struct spool base = {0};
    struct spool plain = {0};
    struct spool patch = {0};
    bool has_base = content->size > SAVESLOT_DELTA_MAX_FILE_BYTES &&
                    dictionary_spool(request, worker, dictionary, false, &base);
    if (has_base)
        delivery_check(request, worker,
                       content_read(worker->db, worker->codec, reading_of(*content, &plain, NULL)));
    bool pays =
        has_base && request_ok(request) &&
        saveslot_patch_encode(spool_as_source(&base), dictionary->bytes, spool_as_source(&plain),
                              spool_as_output(&patch)) == SAVESLOT_DELTA_OK &&
        patch.size < content->frames_size / 8 * 7;
    if (pays)
        span_copy(spool_span(&patch), &request->reply.body);
    spool_free(&patch);
    spool_free(&plain);
    spool_free(&base);
    return pays;
}
