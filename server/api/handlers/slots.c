/* Listing slots, versions and templates; pinning and deleting. */
#include "server/api/handlers/handlers.h"
#include "server/api/input/inputs.h"
#include "server/api/transfer/bodies.h"

#include <string.h>

static void answer_with_list(struct request *request, struct worker *worker)
{
    answer_with_row(request, worker);
    reply_header(request, "Save-Progress", db_get_text(worker->db, "progress_tag"));
}

void slots_list(struct request *request, struct worker *worker)
{
    static const struct batched_read usual = {"slot_list_batch", answer_with_list};
    struct fields query = fields_of_query(request);
    struct page page = page_of_query(request, 1000);
    struct db_value with_deleted = db_bool(field_flag(&query, "deleted", false));
    struct db_value tags = tags_header(request, "If-None-Match");
    struct db_value tag = tags.size > 0 ? *(const struct db_value *)tags.data : db_text(NULL);
    if (tags.size > 1 ||
        !call_batched(request, worker, &usual, DB_ROW(with_deleted, page.limit, page.after, tag)))
        call_last(request, worker, "slot_list",
                  DB_ROW(worker->caller, with_deleted, page.limit, page.after, tags),
                  answer_with_list);
}

void slot_delete(struct request *request, struct worker *worker)
{
    struct fields query = fields_of_query(request);
    bool purges = field_flag(&query, "purge", false);
    const char *ends = field_playthrough(&query, "ends", true);
    if (purges && ends && strcmp(ends, "none") != 0)
        field_fail(&query, "purge", "erases a whole slot, so it can't go with the id in \"ends\"");
    if (ends && strcmp(ends, "base") == 0)
        field_require(&query, "base");
    answer(request, worker, "slot_delete",
           DB_ROW(worker->caller, idempotency_key(request), slot_parameter(request),
                  precondition(&query), db_bool(purges), db_text(ends)));
}

void run_revive(struct request *request, struct worker *worker)
{
    struct fields query = fields_of_query(request);
    answer(request, worker, "run_revive",
           DB_ROW(worker->caller, slot_parameter(request), db_text(field_ref(&query, "version"))));
}

void versions_list(struct request *request, struct worker *worker)
{
    struct page page = page_of_query(request, 100);
    answer(request, worker, "version_list",
           DB_ROW(worker->caller, slot_parameter(request), page.limit, page.after));
}

void version_get(struct request *request, struct worker *worker)
{
    struct fields query = fields_of_query(request);
    answer(request, worker, "version_get",
           DB_ROW(worker->caller, slot_parameter(request), version_parameter(request),
                  db_text(field_ref(&query, "since"))));
}

void version_update(struct request *request, struct worker *worker)
{
    struct fields body = fields_of_body(request, worker, "pinned");
    field_require(&body, "pinned");
    answer(request, worker, "version_pin",
           DB_ROW(worker->caller, idempotency_key(request), slot_parameter(request),
                  version_parameter(request), field_bool(&body, "pinned")));
}

void templates_list(struct request *request, struct worker *worker)
{
    struct page page = page_of_query(request, 100);
    answer(request, worker, "template_list", DB_ROW(worker->caller, page.limit, page.after));
}
