/* Games: their documents, which SQL checks because numbers must stay exact, and their totals. */
#include "server/api/handlers/handlers.h"
#include "server/api/input/document.h"
#include "server/api/input/inputs.h"
#include "server/api/transfer/bodies.h"

void games_list(struct request *request, struct worker *worker)
{
    struct page page = page_of_query(request, 100);
    answer(request, worker, "game_list", DB_ROW(worker->caller, page.limit, page.after));
}

void game_get(struct request *request, struct worker *worker)
{
    answer(request, worker, "game_get", DB_ROW(worker->caller));
}

void game_put(struct request *request, struct worker *worker)
{
    struct fields body = fields_of_body(request, worker, NULL);
    if (answer(request, worker, "game_put",
               DB_ROW(worker->caller, db_text(body.text), db_text(document_cleaned(&body)))))
        run_job_briefly(request, worker, "catch_up_step");
}

void game_delete(struct request *request, struct worker *worker)
{
    struct fields query = fields_of_query(request);
    if (answer(request, worker, "game_delete",
               DB_ROW(worker->caller, db_text(field_trimmed(&query, "confirm", 256)))))
        run_job_briefly(request, worker, "deletion_step");
}

void game_overview(struct request *request, struct worker *worker)
{
    answer(request, worker, "game_overview", DB_ROW(worker->caller));
}

void game_stats(struct request *request, struct worker *worker)
{
    answer(request, worker, "game_stats", DB_ROW(worker->caller));
}
