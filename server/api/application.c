/* What happens around every handler. Runs on a worker. */
#include "server/api/api.h"
#include "server/api/input/inputs.h"
#include "server/api/transfer/bodies.h"
#include "server/api/worker/delta_bases.h"
#include "server/api/worker/worker.h"
#include "server/base/log.h"
#include "server/bucket/cold.h"

#include <string.h>

enum {
    RESTORE_BYTES = 2048,
    LONGEST_STATEMENT_MS = 5 * 60 * 1000,
};

static void free_worker(struct worker *worker)
{
    if (!worker)
        return;
    db_group_free(worker->group);
    db_free(worker->db);
    codec_free(worker->codec);
    free(worker);
}

static struct worker *create_worker(const void *context, enum lane lane)
{
    struct worker *worker = calloc(1, sizeof *worker);
    if (!worker)
        return NULL;
    worker->settings = context;
    worker->db = db_create(worker->settings->database_url);
    worker->group = db_group_create(worker->db);
    worker->codec = codec_create();
    if (!worker->db || !worker->group || !worker->codec) {
        free_worker(worker);
        return NULL;
    }
    unsigned quick_ms = lane == LANE_QUICK ? worker->settings->quick_limit_ms : 0;
    db_limit_time(worker->db, quick_ms ? quick_ms : LONGEST_STATEMENT_MS, quick_ms > 0);
    return worker;
}

/* SQL notes its own refusals of a write on the session; this adds those made before it ran. */
static void note_refusal(struct request *request, struct worker *worker)
{
    if (!request->problem || worker->was_refused_in_sql || request->route->body == BODY_SMALL ||
        worker->caller.is_null || request_problem_status(request) == 503)
        return;
    tidy_up(worker, "refusal_note",
            DB_ROW(worker->caller, db_text(request_parameter(request, "slot")),
                   db_text(request->problem)));
}

static void run(struct request *request, struct worker *worker,
                void (*step)(struct request *, struct worker *))
{
    uint64_t timeouts = db_timeouts(worker->db);
    log_about(request->id);
    bucket_set_wait(request->needs_bucket ? WAIT_BRIEFLY : WAIT_NEVER);
    worker->was_refused_in_sql = false;
    worker->is_repeat = false;
    worker->caller = request->route->access == ACCESS_OPEN
                         ? db_null(DB_RECORD)
                         : credential_read(request, &worker->credential);
    if (request_ok(request))
        step(request, worker);
    note_refusal(request, worker);
    /* On the quick lane a handler commits only in its last call, so it is safe to run again. */
    if (db_timeouts(worker->db) > timeouts && request->problem && request->lane == LANE_QUICK) {
        request_retry_in_bulk(request);
        request->was_slow = true;
    }
    if (request->needs_bucket && !request->reply.more)
        cold_forget();
    db_forget(worker->db);
    log_about(NULL);
}

/* An operator's restore or choice in a conflict is a short manifest, which adds no content. */
static bool needs_room(const struct request *request, const struct worker *worker)
{
    bool is_restore = (request->route->traits & MAY_RESTORE) && !worker->credential.is_players &&
                      request->declared_bytes > 0 && request->declared_bytes <= RESTORE_BYTES;
    return (request->route->traits & NEEDS_ROOM) && !is_restore;
}

/* A write that was applied already needs no room, and must get its first reply. */
static void refuse_unless_repeat(struct request *request, struct worker *worker)
{
    worker->is_repeat =
        (request->route->traits & MAY_REPEAT) && request_header(request, "Idempotency-Key") &&
        call(request, worker, "key_find", DB_ROW(worker->caller, idempotency_key(request))) &&
        db_get_number(worker->db, "is_used");
    if (!worker->is_repeat)
        request_fail(request, "storage_full",
                     "The server has no room for this write. Keep it, and send it again later.");
}

static void run_handler(struct request *request, struct worker *worker)
{
    struct storage *storage = worker->settings->storage;
    uint64_t size = request->body.size;
    if (!needs_room(request, worker)) {
        request->route->handler(request, worker);
    } else if (storage_begin_write(storage, size)) {
        request->route->handler(request, worker);
        storage_end_write(storage, size, request_ok(request));
    } else {
        refuse_unless_repeat(request, worker);
        if (request_ok(request))
            request->route->handler(request, worker);
    }
}

static void set_body_limit(struct request *request, struct worker *worker)
{
    struct allowance allowance = allowance_fetch(request, worker);
    bool is_put = strcmp(request->method, "PUT") == 0;
    uint64_t content_bytes = is_put ? allowance.file_bytes : allowance.write_bytes;
    /* Compression can make a file a little larger, and a manifest comes on top. */
    if (!is_put)
        request->body_limit = content_bytes + content_bytes / 128 + 2 * MAX_JSON_BYTES;
    else if (request_header(request, "Content-Encoding"))
        request->body_limit = content_bytes + content_bytes / 128 + 1024;
    else
        request->body_limit = content_bytes;
    request_check_size(request, request->declared_bytes);
    if (needs_room(request, worker) &&
        !storage_has_room(worker->settings->storage, request->declared_bytes))
        refuse_unless_repeat(request, worker);
}

static void admit(struct request *request, struct worker *worker)
{
    run(request, worker, set_body_limit);
}

static void answer_from_batch(struct request *request, void *context)
{
    struct worker *worker = context;
    worker->batch_answer(request, worker);
}

/* What the batch leaves unanswered is handled again, unless there is no database to ask. */
static void finish_batch(struct worker *worker)
{
    struct batch *batch = &worker->batch;
    enum db_status status = batch_run(batch, worker->db, answer_from_batch, worker);
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->requests[i]->reply.status)
            continue;
        if (status == DB_UNAVAILABLE)
            fail_database(batch->requests[i], worker->db, status);
        else
            run(batch->requests[i], worker, run_handler);
    }
    batch->count = 0;
    db_forget(worker->db);
}

void api_handle(struct request *const *requests, size_t count, struct worker *worker)
{
    delta_bases_fetch(requests, count, worker);
    worker->is_grouping = worker->is_batching = count > 1;
    for (size_t i = 0; i < count; i++)
        run(requests[i], worker, requests[i]->reply.more ? requests[i]->reply.more : run_handler);
    worker->is_batching = false;
    finish_batch(worker);
    worker->is_grouping = false;

    db_group_run(worker->group);
    for (worker->resumed = 0; worker->resumed < worker->waiting_count; worker->resumed++)
        run(worker->waiting[worker->resumed].request, worker, call_resume);
    worker->waiting_count = 0;
    db_group_clear(worker->group);
}

struct http_application api_application(const struct api_settings *settings)
{
    return (struct http_application){.routes = api_routes,
                                     .route_count = api_route_count,
                                     .context = settings,
                                     .create_worker = create_worker,
                                     .free_worker = free_worker,
                                     .identify = credential_identify,
                                     .admit = admit,
                                     .handle = api_handle,
                                     .traffic = settings->traffic};
}
