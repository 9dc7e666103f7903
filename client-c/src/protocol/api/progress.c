/* Stats, achievements, journals, settings and leaderboards. */
#include "client-c/src/protocol/model/updates.h"

#include "client-c/src/core/arguments.h"
#include "client-c/src/core/result.h"
#include "client-c/src/protocol/http/request.h"

saveslot_status saveslot_update_progress(saveslot_client *client, const saveslot_updates *updates,
                                         const char *idempotency_key, saveslot_applied **out)
{
    saveslot_begin(client, out);
    if (!updates)
        return saveslot_fail(client, SAVESLOT_INVALID, "There are no updates.");
    struct saveslot_request request = {.client = client, .method = "POST"};
    saveslot_add_path(&request, "/v1/progress", NULL);
    saveslot_add_key(&request, idempotency_key);
    json_t *reply = saveslot_exchange(&request, saveslot_updates_json(client, updates));
    saveslot_applied *applied = saveslot_result_new(sizeof *applied, reply);
    if (applied)
        saveslot_applied_read(applied, reply, applied);
    return saveslot_deliver(client, applied, out);
}

static json_t *get(saveslot_client *client, const char *path, void *out)
{
    saveslot_begin(client, out);
    struct saveslot_request request = {.client = client, .method = "GET"};
    saveslot_add_path(&request, path, NULL);
    return saveslot_exchange(&request, NULL);
}

static json_t *member(void *result, const json_t *reply, const char *key, json_type type)
{
    json_t *value = json_object_get(reply, key);
    saveslot_result_expect(result, value && json_typeof(value) == type);
    return value;
}

static void read_stats(saveslot_stats *stats, json_t *by_name)
{
    const char *name, *scope;
    json_t *stat, *value;
    size_t wanted = 0;
    json_object_foreach (by_name, name, stat)
        wanted += 1 + json_object_size(json_object_get(stat, "scopes"));
    saveslot_stat *next = saveslot_result_array(stats, wanted, sizeof *next, &stats->count);
    stats->items = next;
    json_object_foreach (next ? by_name : NULL, name, stat) {
        json_t *scopes = json_object_get(stat, "scopes");
        *next++ = (saveslot_stat){name, NULL, saveslot_json_number(stat, "total")};
        json_object_foreach (scopes, scope, value)
            *next++ = (saveslot_stat){name, scope, saveslot_json_number(scopes, scope)};
    }
}

saveslot_status saveslot_get_stats(saveslot_client *client, saveslot_stats **out)
{
    json_t *reply = get(client, "/v1/stats", out);
    saveslot_stats *stats = saveslot_result_new(sizeof *stats, reply);
    if (stats) {
        read_stats(stats, member(stats, reply, "stats", JSON_OBJECT));
        stats->json = saveslot_result_dump(stats, reply);
    }
    return saveslot_deliver(client, stats, out);
}

static saveslot_achievement read_achievement(void *result, const json_t *json)
{
    const json_t *progress = json_object_get(json, "progress");
    return (saveslot_achievement){
        .id = saveslot_result_text(result, json, "id"),
        .name = saveslot_json_text(json, "name"),
        .description = saveslot_json_text(json, "description"),
        .unlocked_at = saveslot_json_text(json, "unlocked_at"),
        .hidden = saveslot_json_flag(json, "hidden"),
        .progress = saveslot_json_number(progress, "value"),
        .target = saveslot_json_number(progress, "target"),
        .rarity = saveslot_json_number(json, "rarity"),
    };
}

saveslot_status saveslot_get_achievements(saveslot_client *client, saveslot_achievements **out)
{
    json_t *reply = get(client, "/v1/achievements", out);
    saveslot_achievements *list = saveslot_result_new(sizeof *list, reply);
    if (list) {
        const json_t *rows = member(list, reply, "achievements", JSON_ARRAY);
        saveslot_achievement *items =
            saveslot_result_array(list, json_array_size(rows), sizeof *items, &list->count);
        for (size_t i = 0; i < list->count; i++)
            items[i] = read_achievement(list, json_array_get(rows, i));
        list->items = items;
        list->json = saveslot_result_dump(list, reply);
    }
    return saveslot_deliver(client, list, out);
}

static void read_journals(saveslot_journals *journals, json_t *by_name)
{
    const char *name, *entry;
    json_t *journal, *state;
    size_t wanted = 0;
    json_object_foreach (by_name, name, journal)
        wanted += json_object_size(journal);
    saveslot_journal_entry *next =
        saveslot_result_array(journals, wanted, sizeof *next, &journals->count);
    journals->items = next;
    json_object_foreach (next ? by_name : NULL, name, journal)
        json_object_foreach (journal, entry, state)
            *next++ = (saveslot_journal_entry){name, entry,
                                               saveslot_result_text(journals, journal, entry)};
}

saveslot_status saveslot_get_journals(saveslot_client *client, saveslot_journals **out)
{
    json_t *reply = get(client, "/v1/journals", out);
    saveslot_journals *journals = saveslot_result_new(sizeof *journals, reply);
    if (journals) {
        read_journals(journals, member(journals, reply, "journals", JSON_OBJECT));
        journals->json = saveslot_result_dump(journals, reply);
    }
    return saveslot_deliver(client, journals, out);
}

static saveslot_status deliver_settings(saveslot_client *client, json_t *reply,
                                        saveslot_settings **out)
{
    saveslot_settings *settings = saveslot_result_new(sizeof *settings, reply);
    if (settings) {
        const char *name;
        json_t *value, *object = member(settings, reply, "settings", JSON_OBJECT);
        saveslot_setting *next = saveslot_result_array(settings, json_object_size(object),
                                                       sizeof *next, &settings->count);
        settings->items = next;
        json_object_foreach (next ? object : NULL, name, value)
            *next++ = (saveslot_setting){name, saveslot_result_dump(settings, value)};
        settings->object = saveslot_result_dump(settings, object);
        settings->json = saveslot_result_dump(settings, reply);
    }
    return saveslot_deliver(client, settings, out);
}

saveslot_status saveslot_get_settings(saveslot_client *client, saveslot_settings **settings)
{
    return deliver_settings(client, get(client, "/v1/settings", settings), settings);
}

saveslot_status saveslot_patch_settings(saveslot_client *client, const char *patch,
                                        const char *idempotency_key, saveslot_settings **settings)
{
    saveslot_begin(client, settings);
    struct saveslot_request request = {
        .client = client, .method = "PATCH", .json = patch ? patch : "{}"};
    saveslot_add_path(&request, "/v1/settings", NULL);
    saveslot_add_key(&request, idempotency_key);
    return deliver_settings(client, saveslot_exchange(&request, NULL), settings);
}

static saveslot_ranking read_ranking(void *result, const json_t *json)
{
    const json_t *player = json_object_get(json, "player");
    return (saveslot_ranking){
        .rank = saveslot_json_integer(json, "rank"),
        .estimated = saveslot_json_flag(json, "estimated"),
        .player_id = saveslot_result_text(result, player, "id"),
        .display_name = saveslot_json_text(player, "display_name"),
        .value = saveslot_json_number(json, "value"),
        .subject = saveslot_json_text(json_object_get(json, "identity"), "subject"),
        .external_id = saveslot_json_text(json, "external_id"),
    };
}

static saveslot_leaderboard *leaderboard_new(json_t *reply)
{
    struct {
        saveslot_leaderboard board;
        saveslot_ranking me;
    } *result = saveslot_result_new(sizeof *result, reply);
    if (!result)
        return NULL;
    saveslot_leaderboard *board = &result->board;
    const json_t *rows = member(result, reply, "entries", JSON_ARRAY);
    saveslot_ranking *items =
        saveslot_result_array(result, json_array_size(rows), sizeof *items, &board->count);
    for (size_t i = 0; i < board->count; i++)
        items[i] = read_ranking(result, json_array_get(rows, i));
    const json_t *me = json_object_get(reply, "me");
    if (json_is_object(me))
        result->me = read_ranking(result, me);
    board->items = items;
    board->me = json_is_object(me) ? &result->me : NULL;
    board->next_cursor = saveslot_json_text(reply, "next_cursor");
    board->json = saveslot_result_dump(result, reply);
    return board;
}

/* Takes `friends`, which is NULL for the whole board. */
static saveslot_status get_board(saveslot_client *client, const char *id, json_t *friends,
                                 const saveslot_leaderboard_query *query,
                                 saveslot_leaderboard **out)
{
    static const saveslot_leaderboard_query defaults;
    query = query ? query : &defaults;
    saveslot_number limit = saveslot_number_from_integer(query->limit);
    struct saveslot_request request = {.client = client, .method = friends ? "POST" : "GET"};
    saveslot_add_path(&request, "/v1/leaderboards/", id);
    if (friends)
        saveslot_add_path(&request, "/friends", NULL);
    saveslot_add_query(&request, "around", query->around_me ? "me" : NULL);
    saveslot_add_query(&request, "period", query->period);
    saveslot_add_query(&request, "cursor", query->cursor);
    saveslot_add_query(&request, "limit", query->limit ? limit.text : NULL);
    return saveslot_deliver(client, leaderboard_new(saveslot_exchange(&request, friends)), out);
}

saveslot_status saveslot_get_leaderboard(saveslot_client *client, const char *id,
                                         const saveslot_leaderboard_query *query,
                                         saveslot_leaderboard **out)
{
    saveslot_begin(client, out);
    return get_board(client, id, NULL, query, out);
}

saveslot_status saveslot_get_friends_leaderboard(saveslot_client *client, const char *id,
                                                 const saveslot_friends *friends,
                                                 const saveslot_leaderboard_query *query,
                                                 saveslot_leaderboard **out)
{
    static const saveslot_friends nobody;
    friends = friends ? friends : &nobody;
    saveslot_begin(client, out);
    json_t *body = json_object();
    saveslot_put_texts(client, body, "players", friends->player_ids, friends->player_count);
    saveslot_put_texts(client, body, "external_ids", friends->external_ids,
                       friends->external_id_count);
    json_t *identities = saveslot_put(client, body, "identities", json_array());
    for (size_t i = 0; i < friends->subject_count; i++) {
        json_t *identity = saveslot_append(client, identities, json_object());
        saveslot_put_text(client, identity, "provider", friends->provider);
        saveslot_put_text(client, identity, "subject", friends->subjects[i]);
    }
    return get_board(client, id, body, query, out);
}
