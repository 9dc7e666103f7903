/* Stats, achievements, journals, settings and leaderboards. */
#include "server/api/handlers/handlers.h"
#include "server/api/input/friends.h"
#include "server/api/input/inputs.h"
#include "server/api/input/lines.h"
#include "server/api/input/updates.h"
#include "server/api/transfer/bodies.h"

#include <ctype.h>
#include <string.h>

void progress_post(struct request *request, struct worker *worker)
{
    const char *batch_function = "progress_batch";
    struct fields body = fields_of_body(request, worker, UPDATE_FIELDS " series settings");
    if (field_value(&body, "series")) {
        struct series_request sent = updates_of_series(&body);
        call_last(request, worker, "series_post", DB_ROW(worker->caller, sent.updates, sent.series),
                  answer_with_row);
        offer_to_batch(request, worker, batch_function,
                       DB_ROW(worker->caller, sent.updates, sent.series));
        return;
    }
    fields_within(request, body.object, "", UPDATE_FIELDS " series");
    struct db_value key = idempotency_key(request);
    struct db_value updates = updates_of_body(&body);
    call_last(request, worker, "progress_post", DB_ROW(worker->caller, key, updates),
              answer_with_row);
    if (key.is_null)
        offer_to_batch(request, worker, batch_function,
                       DB_ROW(worker->caller, updates, db_null(DB_RECORD)));
}

void progress_snapshot(struct request *request, struct worker *worker)
{
    struct fields body = fields_of_body(request, worker, "series");
    answer(request, worker, "progress_snapshot", DB_ROW(worker->caller, series_ids(&body)));
}

/* The route's last segment names the part. */
void progress_get(struct request *request, struct worker *worker)
{
    answer(request, worker, "progress_get",
           DB_ROW(worker->caller, db_text(strrchr(request->route->pattern, '/') + 1)));
}

void settings_patch(struct request *request, struct worker *worker)
{
    struct fields body = fields_of_body(request, worker, NULL);
    answer(request, worker, "settings_patch",
           DB_ROW(worker->caller, idempotency_key(request), db_text(body.text)));
}

struct board_query {
    struct db_value id, period, is_around;
    struct page page;
};

static struct board_query read_board_query(struct request *request)
{
    struct fields query = fields_of_query(request);
    bool is_around = field_choice(&query, "around", "me") != NULL;
    struct page page = page_of_query(request, is_around ? 11 : 100);
    char *period = field_trimmed(&query, "period", 32);
    for (char *c = period; c && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return (struct board_query){db_text(progress_name_parameter(request, "id")), db_text(period),
                                db_bool(is_around), page};
}

void leaderboard_get(struct request *request, struct worker *worker)
{
    struct board_query query = read_board_query(request);
    call_last(request, worker, "leaderboard_get",
              DB_ROW(worker->caller, query.id, query.period, query.is_around, query.page.limit,
                     query.page.after),
              answer_with_row);
}

void friends_board_get(struct request *request, struct worker *worker)
{
    struct board_query query = read_board_query(request);
    struct fields body = fields_of_body(request, worker, FRIENDS_FIELDS);
    answer(request, worker, "friends_board_get",
           DB_ROW(worker->caller, query.id, query.period, query.is_around, query.page.limit,
                  query.page.after, friends_of_body(&body)));
}
