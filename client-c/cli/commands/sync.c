/* `sync`, and `status`, which shows how each path that is synced stands. */
#include "client-c/cli/folders/sync.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/commands/commands.h"
#include "client-c/cli/folders/choice.h"
#include "client-c/cli/folders/playing.h"
#include "client-c/cli/folders/registry.h"
#include "client-c/cli/remote/describe.h"

#include <string.h>

void run_sync(struct session *session, char **words)
{
    side_given();
    sync_path(&(struct sync_job){.session = session, .slot = words[0], .path = words[1]});
}

struct state {
    const char *code, *words;
};

static struct state state_of(const struct record *record, const struct changes *changes)
{
    const struct tracking *tracking = changes->tracking;
    if (playing_at(record->path))
        return (struct state){"playing", "a game is running"};
    if (tracking->incoming)
        return (struct state){"half_loaded", "a download was stopped half way"};
    if (record->conflicts > 0 ||
        (record->failure_code && strcmp(record->failure_code, "conflict") == 0))
        return (struct state){"conflict", "a conflict is waiting for a choice"};
    if (changes->files.count > 0 || notes_death(tracking))
        return (struct state){"unsent", "not sent yet"};
    if (record->failure)
        return (struct state){"failed", "the last sync failed"};
    if (!tracking->held || tracking->held->deleted)
        return (struct state){"no_save", "no save yet"};
    return (struct state){"synced", "synced"};
}

static json_t *texts_json(const struct names *texts)
{
    json_t *array = keep(json_array());
    for (size_t i = 0; i < texts->count; i++)
        if (json_array_append_new(array, json_string(printable_text(texts->items[i]))) != 0)
            keep(NULL);
    return array;
}

static struct names options_of(const struct record *record)
{
    const struct place *place = &record->place;
    size_t excludes = json_array_size(place->excludes), includes = json_array_size(place->includes);
    struct names options = names_new(excludes + includes + 2);
    for (size_t i = 0; i < excludes + includes; i++)
        options.items[options.count++] =
            textf("--%s '%s'", i < excludes ? "exclude" : "include",
                  json_string_value(i < excludes ? json_array_get(place->excludes, i)
                                                 : json_array_get(place->includes, i - excludes)));
    if (place->follows_links)
        options.items[options.count++] = "--follow-links";
    if (record->merges)
        options.items[options.count++] = "--merge";
    return options;
}

/* Prints it for people, and returns it for --json. */
static json_t *describe(const struct record *record)
{
    struct tracking tracking = tracking_read(record->owner, record->slot, &record->place);
    const char *obstacle = scan_obstacle(&record->place);
    struct changes changes = obstacle ? (struct changes){0} : changes_find(&tracking);
    struct state state = obstacle ? (struct state){"failed", obstacle} : state_of(record, &changes);
    struct names warnings = scan_warnings(&changes.scan), options = options_of(record);
    const saveslot_version *held = tracking.held && !tracking.held->deleted ? tracking.held : NULL;

    say("%s: %s", record->path, state.words);
    say("  Slot '%s' of the game '%s' at %s", record->slot, record->game, record->server);
    if (held)
        say("  Last synced: %s", version_text(held));
    if (changes.files.count > 0)
        say("  Changed since: %s", names_text(&changes.files));
    if (record->failure)
        say("  Failed %s: %s", time_text(record->failed_at), record->failure);
    for (size_t i = 0; i < warnings.count; i++)
        say("  %s", warnings.items[i]);
    for (size_t i = 0; i < options.count; i++)
        say("  Remembers %s", options.items[i]);
    return keep(json_pack(
        "{ss ss ss* ss* ss ss* ss* si sO sO sO so*}", "path", printable_text(record->path), "slot",
        printable_text(record->slot), "server", record->server, "game", record->game, "state",
        state.code, "rev", held ? held->rev : NULL, "synced_at", record->synced_at, "conflicts",
        record->conflicts, "changed", texts_json(&changes.files), "left_out", texts_json(&warnings),
        "options", texts_json(&options), "failure",
        json_pack("{ss ss ss}", "at", record->failed_at, "code", record->failure_code, "detail",
                  record->failure)));
}

void run_status(struct session *session, char **words)
{
    (void)session, (void)words;
    size_t count;
    struct record *records = records_all(&count);
    json_t *list = keep(json_array());
    for (size_t i = 0; i < count; i++) {
        struct record now = record_open(records[i].slot, records[i].path);
        if (json_array_append(list, describe(&now)) != 0)
            keep(NULL);
    }
    if (count == 0)
        say("This device syncs no folder yet.");
    print_json(textf("{\"folders\":%s}", (char *)keep(json_dumps(list, JSON_COMPACT))));
}
