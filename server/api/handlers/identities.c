/* A player's accounts with providers. */
#include "server/api/handlers/handlers.h"
#include "server/api/transfer/bodies.h"
#include "server/api/worker/ticket.h"

static const char *provider_parameter(struct request *request)
{
    return provider_name(request, request_parameter(request, "provider"));
}

void identities_list(struct request *request, struct worker *worker)
{
    answer(request, worker, "identity_list", DB_ROW(worker->caller));
}

void identity_link(struct request *request, struct worker *worker)
{
    struct fields body = fields_of_body(request, worker, "ticket");
    struct db_value ticket = ticket_check(&body, worker, NULL, provider_parameter(request));
    if (call(request, worker, "identity_link", DB_ROW(worker->caller, ticket)) &&
        ticket_was_current(request, worker))
        answer_with_row(request, worker);
}

void identity_unlink(struct request *request, struct worker *worker)
{
    answer(request, worker, "identity_unlink",
           DB_ROW(worker->caller, db_text(provider_parameter(request))));
}
