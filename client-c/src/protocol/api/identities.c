/* A player's accounts with providers. */
#include "client-c/src/core/arguments.h"
#include "client-c/src/core/result.h"
#include "client-c/src/protocol/http/request.h"

static saveslot_status deliver_identities(saveslot_client *client, json_t *reply,
                                          saveslot_identities **out)
{
    saveslot_identities *identities = saveslot_result_new(sizeof *identities, reply);
    if (identities) {
        const json_t *rows = json_object_get(reply, "identities");
        saveslot_result_expect(identities, json_is_array(rows));
        saveslot_identity *items = saveslot_result_array(identities, json_array_size(rows),
                                                         sizeof *items, &identities->count);
        for (size_t i = 0; i < identities->count; i++) {
            const json_t *row = json_array_get(rows, i);
            items[i] = (saveslot_identity){saveslot_result_text(identities, row, "provider"),
                                           saveslot_result_text(identities, row, "subject"),
                                           saveslot_json_text(row, "linked_at")};
        }
        identities->items = items;
        identities->json = saveslot_result_dump(identities, reply);
    }
    return saveslot_deliver(client, identities, out);
}

static struct saveslot_request request_about(saveslot_client *client, const char *method,
                                             const char *provider)
{
    struct saveslot_request request = {.client = client, .method = method};
    if (!provider || !*provider)
        saveslot_fail(client, SAVESLOT_INVALID, "The provider's name is missing.");
    saveslot_add_path(&request, "/v1/me/identities/", provider);
    return request;
}

saveslot_status saveslot_list_identities(saveslot_client *client, saveslot_identities **identities)
{
    saveslot_begin(client, identities);
    struct saveslot_request request = {.client = client, .method = "GET"};
    saveslot_add_path(&request, "/v1/me/identities", NULL);
    return deliver_identities(client, saveslot_exchange(&request, NULL), identities);
}

saveslot_status saveslot_link_identity(saveslot_client *client, const char *provider,
                                       const char *ticket, saveslot_identities **identities)
{
    saveslot_begin(client, identities);
    json_t *body = json_object();
    saveslot_put_text(client, body, "ticket", ticket);
    struct saveslot_request request = request_about(client, "PUT", provider);
    return deliver_identities(client, saveslot_exchange(&request, body), identities);
}

saveslot_status saveslot_unlink_identity(saveslot_client *client, const char *provider)
{
    saveslot_begin(client, NULL);
    struct saveslot_request request = request_about(client, "DELETE", provider);
    return saveslot_exchange_nothing(&request);
}
