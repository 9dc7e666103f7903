/* Undoing a bad release. */
#include "common/names.h"
#include "server/api/handlers/handlers.h"
#include "server/api/input/inputs.h"
#include "server/api/transfer/bodies.h"

/* Calls a function that changes a rollback, runs its first steps, and answers with its state. */
static void call_and_report(struct request *request, struct worker *worker, const char *function,
                            struct db_value arguments)
{
    if (!call(request, worker, function, arguments))
        return;
    struct db_value status = db_int4((int32_t)db_get_number(worker->db, "status"));
    const char *id = request_format(request, "%s", db_get_text(worker->db, "tag"));
    run_job_briefly(request, worker, "rollback_step");
    answer(request, worker, "rollback_get", DB_ROW(worker->caller, db_text(id), status));
}

static struct db_value rollback_parameter(const struct request *request)
{
    return db_text(request_parameter(request, "id"));
}

void rollback_create(struct request *request, struct worker *worker)
{
    struct fields body = fields_of_body(request, worker, "build since until");
    const char *build = field_text(&body, "build", SAVESLOT_BUILD_MAX_BYTES);
    const char *since = field_time(&body, "since");
    if (!build && !since)
        field_fail(&body, "build", "or \"since\" is required");
    call_and_report(request, worker, "rollback_create",
                    DB_ROW(worker->caller, db_text(build), db_text(since),
                           db_text(field_time(&body, "until"))));
}

void rollback_apply(struct request *request, struct worker *worker)
{
    fields_of_body(request, worker, "");
    call_and_report(request, worker, "rollback_set_state",
                    DB_ROW(worker->caller, rollback_parameter(request), db_text("applying")));
}

void rollback_cancel(struct request *request, struct worker *worker)
{
    fields_of_body(request, worker, "");
    call_and_report(request, worker, "rollback_set_state",
                    DB_ROW(worker->caller, rollback_parameter(request), db_text("cancelled")));
}

void rollback_get(struct request *request, struct worker *worker)
{
    answer(request, worker, "rollback_get",
           DB_ROW(worker->caller, rollback_parameter(request), db_int4(200)));
}

void rollbacks_list(struct request *request, struct worker *worker)
{
    struct page page = page_of_query(request, 100);
    answer(request, worker, "rollback_list", DB_ROW(worker->caller, page.limit, page.after));
}

void rollback_slots_list(struct request *request, struct worker *worker)
{
    struct fields query = fields_of_query(request);
    struct page page = page_of_query(request, 100);
    const char *outcome =
        field_choice(&query, "outcome", "planned restored moved_on no_earlier_version refused");
    answer(request, worker, "rollback_slot_list",
           DB_ROW(worker->caller, rollback_parameter(request), db_text(outcome), page.limit,
                  page.after));
}
