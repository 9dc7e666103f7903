#include "client-c/src/protocol/model/updates.h"

#include "client-c/src/core/arguments.h"
#include "client-c/src/core/client.h"
#include "client-c/src/core/result.h"

static void add_stat(saveslot_client *client, json_t *list, const saveslot_stat_update *update)
{
    static const char *const operations[] = {[SAVESLOT_ADD] = "add",
                                             [SAVESLOT_SET] = "set",
                                             [SAVESLOT_MAX] = "max",
                                             [SAVESLOT_MIN] = "min"};
    json_t *item = saveslot_append(client, list, json_object());
    saveslot_put_text(client, item, "name", update->name);
    saveslot_put_text(client, item, "scope", update->scope);
    if ((size_t)update->operation < sizeof operations / sizeof *operations)
        saveslot_put_number(client, item, operations[update->operation], update->value);
    else
        saveslot_fail(client, SAVESLOT_INVALID, "A stat update has an unknown operation.");
}

json_t *saveslot_updates_json(saveslot_client *client, const saveslot_updates *updates)
{
    if (updates->json)
        return saveslot_parse_argument(client, "updates", updates->json);
    json_t *body = json_object();
    if (!body)
        saveslot_no_memory(client);

    json_t *stats = updates->stat_count ? saveslot_put(client, body, "stats", json_array()) : NULL;
    for (size_t i = 0; i < updates->stat_count; i++)
        add_stat(client, stats, &updates->stats[i]);
    saveslot_put_texts(client, body, "unlock", updates->unlocks, updates->unlock_count);
    json_t *journal =
        updates->entry_count ? saveslot_put(client, body, "journal", json_array()) : NULL;
    for (size_t i = 0; i < updates->entry_count; i++) {
        json_t *item = saveslot_append(client, journal, json_object());
        saveslot_put_text(client, item, "name", updates->entries[i].journal);
        saveslot_put_text(client, item, "entry", updates->entries[i].entry);
        saveslot_put_text(client, item, "state", updates->entries[i].state);
    }
    return body;
}

void saveslot_applied_read(void *result, const json_t *json, saveslot_applied *applied)
{
    const json_t *rows = json_object_get(json, "stats");
    saveslot_result_expect(result, json_is_array(rows));
    saveslot_stat *stats =
        saveslot_result_array(result, json_array_size(rows), sizeof *stats, &applied->stat_count);
    for (size_t i = 0; i < applied->stat_count; i++) {
        const json_t *row = json_array_get(rows, i);
        stats[i] =
            (saveslot_stat){saveslot_result_text(result, row, "name"),
                            saveslot_json_text(row, "scope"), saveslot_json_number(row, "value")};
    }
    rows = json_object_get(json, "discovered");
    saveslot_journal_entry *entries = saveslot_result_array(
        result, json_array_size(rows), sizeof *entries, &applied->discovered_count);
    for (size_t i = 0; i < applied->discovered_count; i++) {
        const json_t *row = json_array_get(rows, i);
        entries[i] = (saveslot_journal_entry){saveslot_result_text(result, row, "name"),
                                              saveslot_result_text(result, row, "entry"),
                                              saveslot_json_text(row, "state")};
    }
    applied->stats = stats;
    applied->discovered = entries;
    applied->unlocked =
        saveslot_result_texts(result, json_object_get(json, "unlocked"), &applied->unlocked_count);
    applied->json = saveslot_result_dump(result, json);
}
