/* A player's devices. */
#include "server/api/handlers/handlers.h"
#include "server/api/input/accounts.h"
#include "server/api/input/inputs.h"
#include "server/api/input/secrets.h"
#include "server/api/transfer/bodies.h"

enum {
    PAIRING_CODE_GROUPS = 2
};

void sessions_list(struct request *request, struct worker *worker)
{
    struct page page = page_of_query(request, 100);
    answer(request, worker, "session_list", DB_ROW(worker->caller, page.limit, page.after));
}

void session_delete(struct request *request, struct worker *worker)
{
    struct fields query = fields_of_query(request);
    answer(request, worker, "session_delete",
           DB_ROW(worker->caller, db_text(request_parameter(request, "id")),
                  db_bool(field_flag(&query, "abandon", false))));
}

void pairing_code_create(struct request *request, struct worker *worker)
{
    fields_of_body(request, worker, "");
    struct token code = code_generate(PAIRING_CODE_GROUPS);
    struct sha256 hash = code_hash(code.text);
    if (call(request, worker, "pairing_code_create",
             DB_ROW(worker->caller, db_bytes(&hash, sizeof hash))))
        reply_joined(request, 201, json_pack("{ss}", "pairing_code", code.text),
                     db_get_text(worker->db, "body"));
}
