#include "server/api/worker/worker.h"

#include "server/api/input/inputs.h"
#include "server/base/clock.h"
#include "server/base/text.h"

#include <string.h>

enum {
    BRIEF_JOB_MS = 1000
};

void fail_database(struct request *request, const struct db *db, enum db_status status)
{
    if (status == DB_UNAVAILABLE)
        request_fail(request, "unavailable",
                     "The database is down, hung or read-only. Try again; with its base or its "
                     "Idempotency-Key, a write is safe to repeat.");
    else if (status == DB_TIMED_OUT)
        request_fail(request, "unavailable",
                     "The database took too long, and nothing was changed. Try again.");
    else if (status == DB_FULL)
        request_fail(request, "storage_full", "The server's disk is full. Nothing was stored.");
    else if (status == DB_DAMAGED)
        request_fail(request, "content_damaged",
                     "Part of the database that this request needs is damaged on disk. Other "
                     "versions and slots may be sound. The operator can repair it.");
    else if (status == DB_BAD_VALUE && json_object_get(request->query, "cursor"))
        refuse_cursor(request); /* of a list's inputs, it alone is taken apart by casts in SQL */
    else if (status == DB_BAD_VALUE)
        request_fail(request, "invalid_field", "A value can't be stored: %s.", db_error(db));
    else if (status == DB_BUG)
        request_fail(request, "internal_error", "The server failed, and has logged why.");
}

static bool take_refusal(struct request *request, struct worker *worker)
{
    const char *problem = db_get_text(worker->db, "problem");
    if (problem) {
        request_refuse(request, problem);
        worker->was_refused_in_sql = true;
    }
    /* A sign-in found its player's lock taken, and will wait in that player's queue instead. */
    if (problem && strcmp(request_problem_code(request).text, "player_locked") == 0) {
        const char *id = strrchr(problem, ':') + strlen(":\"");
        text_from_hex(id, strcspn(id, "\""), request->player_id, UUID_BYTES);
        request_retry_in_bulk(request);
    }
    return request_ok(request);
}

bool call(struct request *request, struct worker *worker, const char *function,
          struct db_value arguments)
{
    if (!request_ok(request))
        return false;
    fail_database(request, worker->db, db_call(worker->db, function, arguments));
    return take_refusal(request, worker);
}

struct row_filter {
    struct request *request;
    struct worker *worker;
    void (*on_row)(struct db *db, void *context);
    void *context;
};

static void filter_row(struct db *db, void *context)
{
    const struct row_filter *filter = context;
    if (take_refusal(filter->request, filter->worker))
        filter->on_row(db, filter->context);
}

bool call_each(struct request *request, struct worker *worker, const char *function,
               struct db_value arguments, void (*on_row)(struct db *db, void *context),
               void *context)
{
    struct row_filter filter = {request, worker, on_row, context};
    if (request_ok(request))
        fail_database(request, worker->db,
                      db_each(worker->db, function, arguments, filter_row, &filter));
    return request_ok(request);
}

_Static_assert((int)MAX_GROUP_REQUESTS <= (int)MAX_GROUP_CALLS, "a request makes one last call");

void call_last(struct request *request, struct worker *worker, const char *function,
               struct db_value arguments, handler *then)
{
    bool is_sign_in = request->route->access == ACCESS_OPEN;
    /* An operator's call takes other locks than one player's. */
    if (worker->is_grouping && (is_sign_in || worker->credential.is_players) &&
        request_ok(request)) {
        size_t number = db_group_add(
            worker->group, is_sign_in ? NULL : worker->credential.player_id, function, arguments);
        worker->waiting[number].request = request;
        worker->waiting[number].then = then;
        worker->waiting[number].memo = worker->memo;
        worker->waiting_count = number + 1;
    } else if (call(request, worker, function, arguments)) {
        then(request, worker);
    }
}

void offer_to_batch(const struct request *request, struct worker *worker, const char *function,
                    struct db_value record)
{
    if (worker->waiting_count > 0 && worker->waiting[worker->waiting_count - 1].request == request)
        db_group_offer(worker->group, function, record);
}

bool call_batched(struct request *request, struct worker *worker, const struct batched_read *read,
                  struct db_value arguments)
{
    bool is_added =
        worker->is_batching && request->route->access == ACCESS_PLAYER &&
        worker->credential.is_players && request_ok(request) &&
        batch_add(&worker->batch, read->function, request, &worker->credential, arguments);
    if (is_added)
        worker->batch_answer = read->answer;
    return is_added;
}

void call_resume(struct request *request, struct worker *worker)
{
    fail_database(request, worker->db, db_group_take(worker->group, worker->resumed));
    worker->memo = worker->waiting[worker->resumed].memo;
    if (take_refusal(request, worker))
        worker->waiting[worker->resumed].then(request, worker);
}

void answer_with_row(struct request *request, struct worker *worker)
{
    const char *body = db_get_text(worker->db, "body");
    const char *etag = db_get_text(worker->db, "tag");
    request->reply.status = (unsigned)db_get_number(worker->db, "status");
    if (body)
        reply_with(request, request->reply.status, "application/json", body);
    if (etag)
        reply_etag(request, etag);
    /* A proxy may rewrite an ETag, so whatever is about one slot also names the rev itself. */
    const char *rev = etag && request_parameter(request, "slot")
                          ? request_copy(request, etag, strcspn(etag, "."))
                          : NULL;
    if (rev)
        reply_header(request, "Save-Rev", rev);
}

bool answer(struct request *request, struct worker *worker, const char *function,
            struct db_value arguments)
{
    if (call(request, worker, function, arguments))
        answer_with_row(request, worker);
    return request_ok(request);
}

enum read_status checked_read(struct request *request, enum read_status status)
{
    if (status == READ_FAILED)
        request_fail(request, "unavailable",
                     "Stored content could not be read just now. Try again.");
    else if (status == READ_COLD && request_with_bucket(request))
        request_fail(request, "unavailable",
                     "This save is in cold storage, which can't be reached just now. Try again.");
    return status;
}

void tidy_up(struct worker *worker, const char *function, struct db_value arguments)
{
    enum db_status logged = db_call(worker->db, function, arguments);
    (void)logged;
}

void run_job_briefly(struct request *request, struct worker *worker, const char *step)
{
    struct db_value game = DB_ROW(db_text(game_id(request, request_parameter(request, "game"))));
    for (int64_t end_ms = clock_ms() + BRIEF_JOB_MS; clock_ms() < end_ms;)
        if (db_call(worker->db, step, game) != DB_OK || !db_get_number(worker->db, step))
            break;
}

struct db_value sender(struct request *request, const struct worker *worker)
{
    if (!worker->settings->rate_limit)
        return db_text(NULL);
    char name[INET6_ADDRSTRLEN];
    address_of_sender(request->peer, request_header(request, "X-Forwarded-For"),
                      worker->settings->trusted_proxies, name);
    return db_text(request_copy(request, name, strlen(name)));
}
