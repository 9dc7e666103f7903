#include "client-c/src/engine/store/batch.h"

#include "client-c/src/core/client.h"
#include "client-c/src/engine/base/events.h"
#include "client-c/src/engine/store/keys.h"
#include "client-c/src/engine/store/view.h"
#include "client-c/src/protocol/model/updates.h"
#include "common/names.h"

#include <string.h>

enum {
    MAX_BATCH_ROWS = 4096
};
/* Below this, a double adds millionths exactly. */
static const double max_sum = 1e9;

struct item {
    struct update update; /* `value` is the result of all `times` */
    int64_t run, first_row;
    char pointer[32]; /* where it is in the body, as a refusal names it */
};

/* How many updates may travel as one item. */
struct strides {
    int64_t needed;  /* to fit them all in one request */
    int64_t allowed; /* since the server refused more; 0 if it has not */
};

/* Fractions, such as a frame's time, are always summed until they make one. */
static bool has_room(const struct item *item, const struct update *next, int64_t run,
                     struct strides strides)
{
    double sum = item->update.value + next->value, size = sum < 0 ? -sum : sum;
    if (item->run != run || item->update.times == strides.allowed)
        return false;
    if (next->kind != UPDATE_ADD)
        return item->update.times < strides.needed;
    return size <= 1 || (size < max_sum && item->update.times < strides.needed);
}

/* Moves as many of a row's updates into items as fit. Returns how many. */
static int64_t pack_row(struct batch *batch, size_t limit, const struct row *row,
                        struct strides strides)
{
    struct update next = saveslot_update_of(row);
    int64_t id = row->at[5].integer, run = row->at[6].integer, taken = 0, waiting = next.times;
    for (next.times = 1; taken < waiting; taken++) {
        struct item *last = batch->count > 0 ? &batch->items[batch->count - 1] : NULL;
        if (last && has_room(last, &next, run, strides)) {
            last->update.value = saveslot_update_operate(&next, last->update.value);
            last->update.times++;
        } else if (batch->count < limit) {
            batch->items[batch->count++] =
                (struct item){.update = next, .run = run, .first_row = id};
        } else {
            break;
        }
    }
    return taken;
}

/* Sums no more than it takes to fit one request, so that a stat's rules rarely notice. */
static void pack(struct task *task, struct batch *batch, size_t limit)
{
    const struct row *first =
        QUERY(task,
              "SELECT kind, name, part, value, times, id, run,"
              "  (SELECT stride FROM strides WHERE name = u.name)"
              "  FROM updates u WHERE +account = account() ORDER BY run, id LIMIT ?",
              SQL_INT(MAX_BATCH_ROWS));
    batch->items = first ? saveslot_task_allocate(task, limit, sizeof *batch->items) : NULL;
    if (!batch->items)
        return;
    batch->is_setting = first->at[0].integer == UPDATE_SETTING;
    batch->id = QUERY_VALUE(task, "SELECT coalesce(max(id), 0) + 1 FROM batches").integer;
    int64_t total = 0;
    for (const struct row *row = first; row; row = row->next)
        total += row->at[4].integer;
    int64_t needed = (total + MAX_BATCH_ITEMS - 1) / MAX_BATCH_ITEMS;

    for (const struct row *row = first; row; row = row->next) {
        if (row != first && (batch->is_setting || row->at[0].integer == UPDATE_SETTING))
            break;
        int64_t taken = pack_row(batch, limit, row, (struct strides){needed, row->at[7].integer});
        if (taken > 0) {
            QUERY(task, "UPDATE updates SET batch = ?, taken = ? WHERE id = ?", SQL_INT(batch->id),
                  SQL_INT(taken), SQL_INT(row->at[5].integer));
        }
        if (taken < row->at[4].integer)
            break;
    }
}

static const char *setting_body(struct task *task, const struct update *update)
{
    return QUERY_VALUE(task, "SELECT '{' || json_quote(?) || ':' || ? || '}'",
                       SQL_TEXT(update->name), SQL_TEXT(update->part))
        .text;
}

/* Notes where the item stands in the body. Returns its index in that list. */
static size_t place(struct item *item, const char *list, size_t *count)
{
    snprintf(item->pointer, sizeof item->pointer, "/%s/%d", list, (int)*count);
    return (*count)++;
}

/* A name that damage has spoilt goes empty, for the server to refuse, so that it blocks nothing. */
static const char *sound(const char *text)
{
    return text && saveslot_is_text(text, strlen(text)) ? text : "";
}

static const char *progress_body(struct task *task, const struct batch *batch)
{
    saveslot_stat_update *stats = saveslot_task_allocate(task, batch->count, sizeof *stats);
    const char **unlocks = saveslot_task_allocate(task, batch->count, sizeof *unlocks);
    saveslot_journal_entry *entries = saveslot_task_allocate(task, batch->count, sizeof *entries);
    if (!stats || !unlocks || !entries)
        return NULL;
    saveslot_updates updates = {.stats = stats, .unlocks = unlocks, .entries = entries};
    for (struct item *item = batch->items; item < batch->items + batch->count; item++) {
        const struct update *update = &item->update;
        const char *name = sound(update->name), *part = sound(update->part);
        if (update->kind == UPDATE_UNLOCK)
            unlocks[place(item, "unlock", &updates.unlock_count)] = name;
        else if (update->kind == UPDATE_NOTE)
            entries[place(item, "journal", &updates.entry_count)] = (saveslot_journal_entry){
                name, part, update->value >= SAVESLOT_ENTRY_SEEN ? "seen" : "new"};
        else
            stats[place(item, "stats", &updates.stat_count)] =
                (saveslot_stat_update){.name = name,
                                       .scope = *part ? part : NULL,
                                       .operation = (saveslot_operation)update->kind,
                                       .value = saveslot_number_from_double(update->value)};
    }
    saveslot_client *client = saveslot_task_client(task);
    saveslot_clear_problem(client);
    json_t *body = saveslot_updates_json(client, &updates);
    saveslot_task_found_memory(task, saveslot_last_problem(client)->status != SAVESLOT_NO_MEMORY);
    return saveslot_task_dump(task, body);
}

struct batch saveslot_batch_next(struct task *task, size_t limit)
{
    const struct row *row = QUERY(task, "SELECT id, key, body, is_setting, key IN inherited"
                                        "  FROM batches WHERE account = account() ORDER BY id");
    if (row) {
        return (struct batch){.id = row->at[0].integer,
                              .key = row->at[1].text,
                              .body = row->at[2].text,
                              .is_setting = row->at[3].integer,
                              .is_inherited = row->at[4].integer};
    }
    struct batch batch = {0};
    pack(task, &batch, limit);
    if (batch.count == 0)
        return (struct batch){0};
    batch.body =
        batch.is_setting ? setting_body(task, &batch.items->update) : progress_body(task, &batch);
    batch.key = saveslot_keys_next(task, "progress");
    QUERY(task, "INSERT INTO batches VALUES (?, account(), ?, ?, ?)", SQL_INT(batch.id),
          SQL_TEXT(batch.key), SQL_INT(batch.is_setting), SQL_TEXT(batch.body));
    return batch;
}

void saveslot_batch_confirm(struct task *task, const struct batch *batch, json_t *confirmed)
{
    const struct row *row = QUERY(
        task, "SELECT kind, name, part, value, taken FROM updates WHERE batch = ? ORDER BY run, id",
        SQL_INT(batch->id));
    for (; row; row = row->next) {
        struct update update = saveslot_update_of(row);
        saveslot_view_apply(task, confirmed, &update);
    }
    QUERY(task, "DELETE FROM updates WHERE batch = ? AND taken >= times", SQL_INT(batch->id));
    QUERY(task, "UPDATE updates SET times = times - taken WHERE batch = ?", SQL_INT(batch->id));
    saveslot_batch_release(task, batch);
}

void saveslot_batch_release(struct task *task, const struct batch *batch)
{
    QUERY(task, "UPDATE updates SET batch = NULL, taken = 0 WHERE batch = ?", SQL_INT(batch->id));
    QUERY(task, "DELETE FROM batches WHERE id = ?", SQL_INT(batch->id));
}

static const struct item *item_at(const struct batch *batch, const char *pointer)
{
    for (const struct item *item = batch->items; item < batch->items + batch->count; item++) {
        size_t size = strlen(item->pointer);
        if (batch->count == 1 || (strncmp(pointer, item->pointer, size) == 0 &&
                                  (pointer[size] == '\0' || pointer[size] == '/')))
            return item;
    }
    return NULL;
}

size_t saveslot_batch_blame(struct task *task, const struct batch *batch,
                            const struct fault *refusal)
{
    if (batch->count == 0)
        return MAX_BATCH_ITEMS;
    const struct item *item = item_at(batch, refusal->pointer);
    if (!item)
        return batch->count / 2;
    if (item->update.times > 1) {
        QUERY(task, "REPLACE INTO strides VALUES (?, ?)", SQL_TEXT(item->update.name),
              SQL_INT(item->update.times / 2));
        return MAX_BATCH_ITEMS;
    }
    /* Equal updates before it may be within a bound that it crosses: they go first. */
    if (item > batch->items && item[-1].run == item->run)
        return (size_t)(item - batch->items);
    QUERY(task, "DELETE FROM updates WHERE id = ?", SQL_INT(item->first_row));
    saveslot_events_stage(task, SAVESLOT_EVENT_REFUSED, item->update.name, refusal);
    return MAX_BATCH_ITEMS;
}
