/* The slot calls that move no content. */
#include "client-c/src/core/result.h"
#include "client-c/src/protocol/content/changes.h"
#include "client-c/src/protocol/http/request.h"
#include "client-c/src/protocol/model/version.h"

#include <stdlib.h>
#include <string.h>

static saveslot_status list(struct saveslot_request *request, const char *name, const char *etag,
                            saveslot_versions **out)
{
    json_t *reply = saveslot_exchange_pages(request, name, etag);
    saveslot_versions *versions = saveslot_result_new(sizeof *versions, reply);
    if (versions) {
        const json_t *rows = json_object_get(reply, name);
        saveslot_version *items =
            saveslot_result_array(versions, json_array_size(rows), sizeof *items, &versions->count);
        for (size_t i = 0; i < versions->count; i++)
            saveslot_version_read(versions, json_array_get(rows, i), &items[i]);
        versions->items = items;
        const char *tag = saveslot_json_text(reply, "etag");
        versions->etag = tag ? saveslot_result_own(versions, strdup(tag)) : NULL;
        json_object_del(reply, "etag");
        versions->json = saveslot_result_dump(versions, reply);
    }
    return saveslot_deliver(request->client, versions, out);
}

saveslot_status saveslot_list_slots(saveslot_client *client, bool with_deleted, const char *etag,
                                    saveslot_versions **slots)
{
    saveslot_begin(client, slots);
    struct saveslot_request request = {.client = client, .method = "GET"};
    saveslot_add_slots(&request);
    saveslot_add_query(&request, "deleted", with_deleted ? "true" : NULL);
    saveslot_add_query(&request, "limit", client->templates_of ? "1000" : NULL);
    saveslot_status status =
        list(&request, client->templates_of ? "templates" : "slots", etag, slots);
    bool answered = status == SAVESLOT_OK || status == SAVESLOT_UNCHANGED;
    const char *tag = answered ? saveslot_header(client, "Save-Progress") : NULL;
    snprintf(client->progress_tag, sizeof client->progress_tag, "%s", tag ? tag : "");
    return status;
}

const char *saveslot_progress_tag(const saveslot_client *client)
{
    return client->progress_tag[0] ? client->progress_tag : NULL;
}

saveslot_status saveslot_list_versions(saveslot_client *client, const char *slot,
                                       saveslot_versions **versions)
{
    saveslot_begin(client, versions);
    struct saveslot_request request = {.client = client, .method = "GET"};
    saveslot_add_slot(&request, slot);
    saveslot_add_path(&request, "/versions?limit=1000", NULL);
    return list(&request, "versions", NULL, versions);
}

saveslot_status saveslot_list_templates(saveslot_client *client, saveslot_versions **templates)
{
    if (client->templates_of)
        return saveslot_list_slots(client, false, NULL, templates);
    saveslot_begin(client, templates);
    struct saveslot_request request = {.client = client, .method = "GET"};
    saveslot_add_path(&request, "/v1/templates?limit=1000", NULL);
    return list(&request, "templates", NULL, templates);
}

saveslot_status saveslot_get_version(saveslot_client *client, const char *slot, const char *version,
                                     saveslot_version **result)
{
    return saveslot_get_version_since(client, slot, version, NULL, result);
}

saveslot_status saveslot_get_version_since(saveslot_client *client, const char *slot,
                                           const char *version, const saveslot_version *known,
                                           saveslot_version **result)
{
    saveslot_begin(client, result);
    known = saveslot_changes_base(known, slot);
    struct saveslot_request request = {.client = client, .method = "GET"};
    saveslot_add_version(&request, slot, version);
    saveslot_add_query(&request, "since", known ? known->rev : NULL);
    json_t *reply = saveslot_changes_apply(client, saveslot_exchange(&request, NULL), known);
    return saveslot_version_deliver(client, reply, result);
}

saveslot_status saveslot_pin(saveslot_client *client, const char *slot, const char *version,
                             bool pinned, saveslot_version **result)
{
    saveslot_begin(client, result);
    struct saveslot_request request = {.client = client,
                                       .method = "PATCH",
                                       .json = pinned ? "{\"pinned\":true}" : "{\"pinned\":false}"};
    saveslot_add_version(&request, slot, version);
    return saveslot_version_deliver(client, saveslot_exchange(&request, NULL), result);
}

saveslot_status saveslot_delete(saveslot_client *client, const char *slot,
                                const saveslot_deletion *deletion, saveslot_tombstone **out)
{
    static const saveslot_deletion defaults;
    deletion = deletion ? deletion : &defaults;
    saveslot_begin(client, out);
    struct saveslot_request request = {.client = client, .method = "DELETE"};
    saveslot_add_slot(&request, slot);
    saveslot_add_query(&request, "base", deletion->base);
    saveslot_add_query(&request, "ends", deletion->ends);
    saveslot_add_query(&request, "purge", deletion->purge ? "true" : NULL);
    if (deletion->resolve_count > 0)
        saveslot_add_query(&request, "resolves", deletion->resolves[0]);
    for (size_t i = 1; i < deletion->resolve_count; i++)
        saveslot_add_path(&request, ",", deletion->resolves[i]);
    saveslot_add_key(&request, deletion->idempotency_key);
    if (saveslot_exchange_nothing(&request) != SAVESLOT_OK)
        return client->problem.status;

    const char *rev = saveslot_header(client, "Save-Rev");
    saveslot_tombstone *tombstone = saveslot_result_new(sizeof *tombstone, NULL);
    if (tombstone && rev)
        tombstone->rev = saveslot_result_own(tombstone, strdup(rev));
    return saveslot_deliver(client, tombstone, out);
}
