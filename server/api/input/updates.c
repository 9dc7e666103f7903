#include "server/api/input/updates.h"

#include "server/api/input/inputs.h"
#include "server/api/input/lines.h"

#include <math.h>
#include <string.h>

enum {
    MAX_ITEMS = 1000
};

/* The fields of SQL's `updates`. */
enum column {
    STAT_NAMES,
    STAT_SCOPES,
    STAT_OPERATIONS,
    STAT_OPERANDS,
    UNLOCKS,
    JOURNAL_NAMES,
    JOURNAL_ENTRIES,
    JOURNAL_STATES,
    COLUMN_COUNT
};

struct reader {
    struct request *request;
    const char *pointer; /* of the updates, in the request */
    struct db_value *columns[COLUMN_COUNT];
};

static const char *read_name(const struct fields *item, const char *name)
{
    return field_required_line(item, name, MAX_PROGRESS_NAME_BYTES);
}

static const char *read_scope(const struct fields *item)
{
    const json_t *value = field_value(item, "scope");
    double number = json_number_value(value);
    if (json_is_number(value) && number == floor(number) && fabs(number) < 1e15)
        return request_format(item->request, "%.0f", number);
    const char *scope = field_line(item, "scope", MAX_PROGRESS_NAME_BYTES);
    return scope ? scope : "";
}

static void read_stat(struct reader *reader, const struct fields *item, size_t index)
{
    const char *operation = NULL;
    const char *operand = NULL;
    size_t operations = 0;
    const char *key;
    json_t *value;
    json_object_foreach (item->object, key, value) {
        if (strcmp(key, "name") == 0 || strcmp(key, "scope") == 0 || json_is_null(value))
            continue;
        operation = key;
        operand = field_exact_number(item, key);
        operations++;
    }
    if (operations != 1)
        field_fail(item, "add", "or set, max or min must be given, and only one of them");
    reader->columns[STAT_NAMES][index] = db_text(read_name(item, "name"));
    reader->columns[STAT_SCOPES][index] = db_text(read_scope(item));
    reader->columns[STAT_OPERATIONS][index] = db_text(operation);
    reader->columns[STAT_OPERANDS][index] = db_text(operand);
}

static void read_unlock(struct reader *reader, const struct fields *item, size_t index)
{
    reader->columns[UNLOCKS][index] = db_text(read_name(item, "id"));
}

static void read_entry(struct reader *reader, const struct fields *item, size_t index)
{
    const char *state = field_choice(item, "state", "new seen");
    reader->columns[JOURNAL_NAMES][index] = db_text(read_name(item, "name"));
    reader->columns[JOURNAL_ENTRIES][index] = db_text(read_name(item, "entry"));
    reader->columns[JOURNAL_STATES][index] = db_text(state ? state : "new");
}

static const struct section {
    const char *name;
    const char *known; /* an item's fields; NULL if an item is a bare id */
    enum column first, end;
    void (*read)(struct reader *reader, const struct fields *item, size_t index);
} sections[] = {
    {"stats", "name scope add set max min", STAT_NAMES, UNLOCKS, read_stat},
    {"unlock", NULL, UNLOCKS, JOURNAL_NAMES, read_unlock},
    {"journal", "name entry state", JOURNAL_NAMES, COLUMN_COUNT, read_entry},
};

static void read_section(struct reader *reader, const struct section *section, const json_t *list,
                         struct db_value *record)
{
    struct request *request = reader->request;
    size_t count = json_array_size(list);
    for (enum column column = section->first; column < section->end; column++) {
        reader->columns[column] = count ? request_allocate(request, count, sizeof *record) : NULL;
        record[column] = db_array(DB_TEXT, reader->columns[column], count);
    }
    for (size_t i = 0; i < count && request_ok(request); i++) {
        char place[48];
        char pointer[48];
        snprintf(place, sizeof place, "%s[%zu].", section->name, i);
        snprintf(pointer, sizeof pointer, "%s/%s/%zu", reader->pointer, section->name, i);
        json_t *value = json_array_get(list, i);
        if (!section->known)
            value = request_own_json(request, json_pack("{sO}", "id", value));
        /* An item that is no object has no name, which is then its fault. */
        struct fields item =
            fields_within(request, json_is_object(value) ? value : NULL, place, section->known);
        item.pointer = pointer;
        section->read(reader, &item, i);
    }
}

static struct db_value read_updates(const struct fields *updates, const char *pointer)
{
    struct reader reader = {updates->request, pointer, {0}};
    struct db_value *record = request_allocate(reader.request, COLUMN_COUNT, sizeof *record);
    const json_t *lists[sizeof sections / sizeof *sections];
    size_t total = 0;
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) {
        lists[i] = field_list(updates, sections[i].name, MAX_ITEMS);
        total += json_array_size(lists[i]);
    }
    if (total > MAX_ITEMS)
        request_fail(reader.request, "too_large", "A call may have up to %d items.", MAX_ITEMS);
    for (size_t i = 0; i < sizeof sections / sizeof *sections && request_ok(reader.request); i++)
        read_section(&reader, &sections[i], lists[i], record);
    return db_record(record, COLUMN_COUNT);
}

struct db_value updates_of_body(const struct fields *body)
{
    return read_updates(body, "");
}

struct db_value updates_of_manifest(const struct fields *manifest)
{
    if (!field_json(manifest, "updates", SMALL_BODY_BYTES))
        return db_null(DB_RECORD);
    if (request_parameter(manifest->request, "game"))
        field_fail(manifest, "updates", "is a player's progress, so a template takes none");
    struct fields updates = fields_within(manifest->request, field_value(manifest, "updates"),
                                          "updates.", UPDATE_FIELDS);
    return read_updates(&updates, "/updates");
}
