#include "server/api/input/updates.h"

#include "server/api/input/inputs.h"
#include "server/api/input/lines.h"
#include "server/base/text.h"

#include <math.h>
#include <string.h>

enum {
    MAX_ITEMS = 1000,
    MAX_TIMES = 10000,
    MAX_SERIES_IDS = 10000,
    MAX_OFFER_NAME_BYTES = 64,
    MAX_KEY_BYTES = 255
};
/* Of an update's number, an age or a time. */
static const int64_t max_whole = 100000000000000;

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
    /* For each stat's item; NULL outside a series. The last two describe an offer. */
    struct db_value *times, *ages_ms, *operations, *seen_ms;
};

static struct db_value read_whole(const struct fields *fields, const char *name)
{
    return field_int8(fields, name, 0, max_whole);
}

static const char *read_name(const struct fields *item, const char *name)
{
    return field_progress_name(item, name, true);
}

static const char *read_scope(const struct fields *item)
{
    const json_t *value = field_value(item, "scope");
    double number = json_number_value(value);
    if (json_is_number(value) && number == floor(number) && fabs(number) < 1e15)
        return request_format(item->request, "%.0f", number);
    const char *scope = field_progress_name(item, "scope", false);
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
        if (text_lists("name scope times age_ms operation seen_ms", key) || json_is_null(value))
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
    if (reader->times) {
        reader->times[index] = field_int4(item, "times", 0, MAX_TIMES);
        reader->ages_ms[index] = read_whole(item, "age_ms");
        reader->operations[index] = db_text(field_choice(item, "operation", "add set max min"));
        reader->seen_ms[index] = read_whole(item, "seen_ms");
    }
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
    const char *known, *known_in_series; /* an item's fields; NULL if an item is a bare id */
    enum column first, end;
    void (*read)(struct reader *reader, const struct fields *item, size_t index);
} sections[] = {
    {"stats", "name scope add set max min",
     "name scope add set max min offer times age_ms operation seen_ms", STAT_NAMES, UNLOCKS,
     read_stat},
    {"unlock", NULL, NULL, UNLOCKS, JOURNAL_NAMES, read_unlock},
    {"journal", "name entry state", "name entry state", JOURNAL_NAMES, COLUMN_COUNT, read_entry},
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
            fields_within(request, json_is_object(value) ? value : NULL, place,
                          reader->times ? section->known_in_series : section->known);
        item.pointer = pointer;
        section->read(reader, &item, i);
    }
}

static struct db_value read_updates(const struct fields *updates, struct reader reader)
{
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
    return read_updates(body, (struct reader){.request = body->request, .pointer = ""});
}

static struct db_value series_id(const struct fields *fields, const char *name, const char *text)
{
    struct db_value id = uuid_value(fields->request, text);
    if (id.is_null)
        field_fail(fields, name, "needs a UUID for a series");
    return id;
}

static struct db_value keep_record(struct request *request, const struct db_value *fields,
                                   size_t count)
{
    const void *kept = request_copy(request, (const char *)fields, count * sizeof *fields);
    return db_record(kept, count);
}

/* The columns of SQL's `offer_request` that come from "includes". */
struct included {
    struct db_value *ids, *marks, *firsts, *item_places, *item_times, *item_operands;
    size_t item_count;
};

static void read_included(struct request *request, json_t *value, size_t index,
                          struct included *out)
{
    struct fields entry = fields_within(request, json_is_object(value) ? value : NULL,
                                        "series.includes[].", "id mark first stats");
    field_require(&entry, "mark");
    out->ids[index] = series_id(&entry, "id", field_trimmed(&entry, "id", 64));
    out->marks[index] = field_int8(&entry, "mark", 1, max_whole);
    out->firsts[index] = field_int8(&entry, "first", 1, max_whole);
    const json_t *stats = field_list(&entry, "stats", MAX_ITEMS);
    for (size_t i = 0; i < json_array_size(stats) && request_ok(request); i++, out->item_count++) {
        value = json_array_get(stats, i);
        struct fields item = fields_within(request, json_is_object(value) ? value : NULL,
                                           "series.includes[].stats[].", "value times");
        field_require(&item, "value");
        out->item_places[out->item_count] = db_int4((int32_t)index + 1);
        out->item_times[out->item_count] = field_int4(&item, "times", 0, MAX_TIMES);
        out->item_operands[out->item_count] = db_text(field_exact_number(&item, "value"));
    }
}

static struct db_value *new_column(struct request *request, size_t count)
{
    return request_allocate(request, count + 1, sizeof(struct db_value));
}

static struct db_value read_offer(const struct fields *series, const struct reader *reader,
                                  size_t stat_count)
{
    struct request *request = series->request;
    const char *player = field_text(series, "offer_of", MAX_OFFER_NAME_BYTES);
    const json_t *list = field_list(series, "includes", MAX_SERIES_IDS);
    if (!player) {
        if (list)
            field_require(series, "offer_of");
        return db_null(DB_RECORD);
    }
    size_t count = json_array_size(list), item_count = 0;
    for (size_t i = 0; i < count; i++)
        item_count += json_array_size(json_object_get(json_array_get(list, i), "stats"));
    struct included included = {new_column(request, count),
                                new_column(request, count),
                                new_column(request, count),
                                new_column(request, item_count),
                                new_column(request, item_count),
                                new_column(request, item_count),
                                0};
    for (size_t i = 0; i < count && request_ok(request); i++)
        read_included(request, json_array_get(list, i), i, &included);
    const struct db_value fields[] = {
        db_text(player),
        db_array(DB_TEXT, stat_count ? reader->operations : NULL, stat_count),
        db_array(DB_INT8, stat_count ? reader->seen_ms : NULL, stat_count),
        db_array(DB_UUID, list ? included.ids : NULL, count),
        db_array(DB_INT8, included.marks, count),
        db_array(DB_INT8, included.firsts, count),
        db_array(DB_INT4, included.item_places, item_count),
        db_array(DB_INT4, included.item_times, item_count),
        db_array(DB_TEXT, included.item_operands, item_count)};
    return keep_record(request, fields, sizeof fields / sizeof *fields);
}

struct series_request updates_of_series(const struct fields *body)
{
    struct request *request = body->request;
    size_t count = json_array_size(field_list(body, "stats", MAX_ITEMS));
    struct reader reader = {.request = request,
                            .pointer = "",
                            .times = request_allocate(request, count, sizeof *reader.times),
                            .ages_ms = request_allocate(request, count, sizeof *reader.ages_ms),
                            .operations =
                                request_allocate(request, count, sizeof *reader.operations),
                            .seen_ms = request_allocate(request, count, sizeof *reader.seen_ms)};
    struct db_value updates = read_updates(body, reader);
    struct fields series = fields_within(request, field_value(body, "series"), "series.",
                                         "id first last may_skip not_before_ms as_of_ms unless_key "
                                         "offer_of includes settings_age_ms");
    field_require(&series, "first");
    field_require(&series, "last");
    struct db_value first = field_int8(&series, "first", 1, max_whole);
    const struct db_value fields[] = {series_id(&series, "id", field_trimmed(&series, "id", 64)),
                                      first,
                                      field_int8(&series, "last", first.number, max_whole),
                                      db_bool(field_flag(&series, "may_skip", false)),
                                      read_whole(&series, "not_before_ms"),
                                      read_whole(&series, "as_of_ms"),
                                      db_text(field_text(&series, "unless_key", MAX_KEY_BYTES)),
                                      read_offer(&series, &reader, count),
                                      db_array(DB_INT4, count ? reader.times : NULL, count),
                                      db_array(DB_INT8, count ? reader.ages_ms : NULL, count),
                                      db_text(field_json(body, "settings", SMALL_BODY_BYTES)),
                                      read_whole(&series, "settings_age_ms")};
    return (struct series_request){updates,
                                   keep_record(request, fields, sizeof fields / sizeof *fields)};
}

struct db_value series_ids(const struct fields *body)
{
    const json_t *list = field_list(body, "series", MAX_SERIES_IDS);
    size_t count = json_array_size(list);
    struct db_value *ids = request_allocate(body->request, count, sizeof *ids);
    for (size_t i = 0; i < count && request_ok(body->request); i++)
        ids[i] = series_id(body, "series", json_string_value(json_array_get(list, i)));
    return db_array(DB_UUID, count ? ids : NULL, count);
}

struct db_value updates_of_manifest(const struct fields *manifest)
{
    if (!field_json(manifest, "updates", SMALL_BODY_BYTES))
        return db_null(DB_RECORD);
    if (request_parameter(manifest->request, "game"))
        field_fail(manifest, "updates", "is a player's progress, so a template takes none");
    struct fields updates = fields_within(manifest->request, field_value(manifest, "updates"),
                                          "updates.", UPDATE_FIELDS);
    return read_updates(&updates,
                        (struct reader){.request = manifest->request, .pointer = "/updates"});
}
