/* What an operator does for one player. The route's {player} is part of the credential. */
#include "server/api/handlers/handlers.h"
#include "server/api/input/display_name.h"
#include "server/api/input/inputs.h"
#include "server/api/input/lines.h"
#include "server/api/transfer/bodies.h"

#include <string.h>

enum {
    MAX_SEARCH_BYTES = 256
};

void players_search(struct request *request, struct worker *worker)
{
    struct fields query = fields_of_query(request);
    struct page page = page_of_query(request, 50);
    const char *text = field_line(&query, "q", MAX_SEARCH_BYTES);
    answer(request, worker, "player_search",
           DB_ROW(worker->caller, db_text(text), db_text(name_key(request, text)), page.limit,
                  page.after));
}

void player_get(struct request *request, struct worker *worker)
{
    answer(request, worker, "player_get", DB_ROW(worker->caller));
}

void player_update(struct request *request, struct worker *worker)
{
    struct fields body =
        fields_of_body(request, worker, "banned hidden name_locked external_id display_name");
    struct display_name name = field_display_name(&body);
    bool relinks = json_object_get(body.object, "external_id") != NULL;
    answer(request, worker, "player_update",
           DB_ROW(worker->caller, field_bool(&body, "banned"), field_bool(&body, "hidden"),
                  field_bool(&body, "name_locked"), db_bool(relinks),
                  db_text(field_line(&body, "external_id", MAX_EXTERNAL_ID_BYTES)),
                  db_bool(name.is_given), db_text(name.shown), db_text(name.key)));
}

static bool is_reset(const struct request *request)
{
    return strcmp(request->method, "DELETE") == 0;
}

static struct db_value name_parameter(struct request *request)
{
    return db_text(progress_name_parameter(request, "name"));
}

void stat_correct(struct request *request, struct worker *worker)
{
    struct fields query = fields_of_query(request);
    const char *value = NULL;
    if (!is_reset(request)) {
        struct fields body = fields_of_body(request, worker, "value");
        field_require(&body, "value");
        value = field_exact_number(&body, "value");
    }
    answer(request, worker, "stat_correct",
           DB_ROW(worker->caller, name_parameter(request),
                  db_text(field_progress_name(&query, "scope", false)), db_text(value)));
}

void achievement_correct(struct request *request, struct worker *worker)
{
    answer(request, worker, "achievement_correct",
           DB_ROW(worker->caller, name_parameter(request), db_bool(!is_reset(request))));
}

void journal_reset(struct request *request, struct worker *worker)
{
    answer(request, worker, "journal_reset", DB_ROW(worker->caller, name_parameter(request)));
}
