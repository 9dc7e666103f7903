#include "tests/sync/local/kit.h"

#include <sqlite3.h>
#include <stdlib.h>

void expect_status_at(const char *file, int line, saveslot_sync *sync, saveslot_status got,
                      saveslot_status wanted)
{
    if (got != wanted) {
        const saveslot_problem *problem = saveslot_sync_problem(sync);
        fail_at(file, line, "wanted %s, got %s (%s: %s)", saveslot_status_name(wanted),
                saveslot_status_name(got), problem->code, problem->detail);
    }
}

saveslot_sync *open_store_with(saveslot_sync_options options)
{
    saveslot_sync *sync;
    saveslot_status status = saveslot_sync_open(&options, &sync);
    ok(sync, status);
    return sync;
}

saveslot_status write_text_with(saveslot_sync *sync, const char *slot, const char *text,
                                saveslot_sync_draft draft)
{
    saveslot_sync_file file = {.data = text, .size = strlen(text)};
    draft.files = &file;
    draft.file_count = 1;
    return saveslot_sync_write(sync, slot, &draft, NULL);
}

static const char *kept(const char *text)
{
    return text ? bytes_of(text).data : NULL;
}

struct loaded_text load(saveslot_sync *sync, const char *slot)
{
    saveslot_sync_loaded *loaded;
    saveslot_status status = saveslot_sync_load(sync, slot, &loaded);
    if (status != SAVESLOT_OK)
        return (struct loaded_text){.text = saveslot_status_name(status)};
    struct loaded_text result = {kept(loaded->data), loaded->info, loaded->recovery};
    result.info.rev = kept(loaded->info.rev);
    result.info.label = kept(loaded->info.label);
    saveslot_free(loaded);
    return result;
}

static const char *joined(const char *list, const char *item)
{
    return textf("%s%s%s", list, *list ? "," : "", item);
}

const char *slot_names(saveslot_sync *sync)
{
    saveslot_sync_infos *slots;
    ok(sync, saveslot_sync_list(sync, &slots));
    const char *names = "";
    for (size_t i = 0; i < slots->count; i++)
        names = joined(names, slots->items[i].slot);
    saveslot_free(slots);
    return names;
}

static const char *side_text(saveslot_sync *sync, const saveslot_sync_info *side)
{
    if (side->deleted)
        return "(deleted)";
    saveslot_sync_loaded *loaded;
    ok(sync, saveslot_sync_peek(sync, side->id, &loaded));
    const char *text = textf(side->ancestor ? "(was %s)" : "%s", (const char *)loaded->data);
    saveslot_free(loaded);
    return text;
}

const char *side_texts(saveslot_sync *sync, const char *slot)
{
    saveslot_sync_infos *sides;
    ok(sync, saveslot_sync_sides(sync, slot, &sides));
    const char *texts = "";
    for (size_t i = 0; i < sides->count; i++)
        texts = joined(texts, side_text(sync, &sides->items[i]));
    saveslot_free(sides);
    return texts;
}

void choose(saveslot_sync *sync, const char *slot, const char *text)
{
    saveslot_sync_infos *sides;
    ok(sync, saveslot_sync_sides(sync, slot, &sides));
    size_t i = 0;
    while (i < sides->count && strcmp(side_text(sync, &sides->items[i]), text) != 0)
        i++;
    require(i < sides->count, "no side is %s", text);
    ok(sync, saveslot_sync_choose(sync, sides->items[i].id));
    saveslot_free(sides);
}

saveslot_sync_state state_of(saveslot_sync *sync)
{
    saveslot_sync_state state;
    saveslot_sync_get_state(sync, &state);
    return state;
}

const char *events(saveslot_sync *sync, saveslot_event_type type)
{
    const char *list = "";
    for (saveslot_sync_event event; saveslot_sync_poll(sync, &event);) {
        if (event.type == type)
            list = joined(list, textf("%s:%s", event.name, event.code));
    }
    return list;
}

static int keep_last(void *last, int count, char **values, char **names)
{
    (void)names;
    *(long long *)last = values[count - 1] ? strtoll(values[count - 1], NULL, 10) : 0;
    return 0;
}

long long tamper(const char *folder, const char *sql)
{
    sqlite3 *database;
    long long last = 0;
    require(sqlite3_open(textf("%s/saves.db", folder), &database) == SQLITE_OK &&
                sqlite3_exec(database, sql, keep_last, &last, NULL) == SQLITE_OK,
            "%s", sqlite3_errmsg(database));
    sqlite3_close(database);
    return last;
}
