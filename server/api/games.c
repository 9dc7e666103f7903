/* The game document. SQL checks it, because its numbers must stay exact. */
#include "server/api/bodies.h"
#include "server/api/handlers.h"

void game_get(struct request *request, struct worker *worker)
{
    answer(request, worker, "game_get", DB_ROW(worker->caller));
}

void game_put(struct request *request, struct worker *worker)
{
    struct fields body = fields_of_body(request, worker, NULL);
    answer(request, worker, "game_put", DB_ROW(worker->caller, db_text(body.text)));
}
