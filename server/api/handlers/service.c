/* What the server says about itself. */
#include "server/api/handlers/handlers.h"
#include "server/base/embedded.h"

void service_health(struct request *request, struct worker *worker)
{
    (void)worker;
    reply_with(request, 200, "application/json", "{\"status\":\"ok\"}");
}

void service_ready(struct request *request, struct worker *worker)
{
    if (worker->settings->is_draining)
        request_fail(request, "unavailable", "This server is stopping. Try another.");
    answer(request, worker, "server_ready", db_record(NULL, 0));
}

void service_spec(struct request *request, struct worker *worker)
{
    (void)worker;
    reply_with(request, 200, "application/yaml", embedded_openapi);
}
