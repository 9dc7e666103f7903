/*
 * Walks a table of fields, to JSON or from it. Reading walks twice, first only to check, so that a
 * save that does not fit changes nothing. Members are moved with memcpy(), as a struct may be
 * packed. Any thread.
 */
#include "saveslot_fields.h"

#include "client.h"
#include "common/names.h"
#include "json.h"
#include "result.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(misc-no-recursion): tables nest, down to MAX_DEPTH */

enum {
    MAX_DEPTH = 200
};

struct walk {
    saveslot_status status; /* the first fault, which ends the walk */
    saveslot_fields_problem problem;
    void *user;
    bool checking;
};

/* Where the walk is: at a field, or at an item if there is no name. */
struct place {
    struct walk *walk;
    const struct place *outer;
    const char *name;
    size_t index;
    int depth;
};

struct saveslot_records {
    const struct place *place;
    json_t *array;
};

static struct place inside(const struct place *outer, const char *name, size_t index)
{
    return (struct place){outer->walk, outer, name, index, outer->depth + 1};
}

static void describe(const struct place *place, char *text, size_t size)
{
    if (!place->outer)
        return;
    describe(place->outer, text, size);
    size_t used = strlen(text);
    if (place->name)
        snprintf(text + used, size - used, "%s%s", used ? "." : "", place->name);
    else
        snprintf(text + used, size - used, "[%zu]", place->index);
}

SAVESLOT_PRINTF(3)
static bool fault(const struct place *place, saveslot_status status, const char *format, ...)
{
    struct walk *walk = place->walk;
    if (walk->status != SAVESLOT_OK)
        return false;
    char path[128] = "", cause[120];
    describe(place, path, sizeof path);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    snprintf(walk->problem.detail, sizeof walk->problem.detail, "%s: %s.", *path ? path : "Save",
             cause);
    walk->status = status;
    return false;
}

static bool no_memory(const struct place *place)
{
    return fault(place, SAVESLOT_NO_MEMORY, "out of memory");
}

static bool is_integer_size(size_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static bool check_row(const struct place *place, const saveslot_field *field)
{
    const bool suits[] = {
        [SAVESLOT_KIND_BOOL] = is_integer_size(field->size),
        [SAVESLOT_KIND_INT] = is_integer_size(field->size),
        [SAVESLOT_KIND_UINT] = is_integer_size(field->size),
        [SAVESLOT_KIND_REAL] = field->size == sizeof(float) || field->size == sizeof(double),
        [SAVESLOT_KIND_TEXT] = field->default_text && strlen(field->default_text) < field->size,
        [SAVESLOT_KIND_STRUCT] = field->fields != NULL,
        [SAVESLOT_KIND_CUSTOM] = field->on_export && field->on_load,
    };
    if (place->depth > MAX_DEPTH)
        return fault(place, SAVESLOT_INVALID, "nested more than %d deep", MAX_DEPTH);
    if ((size_t)field->kind >= sizeof suits || !suits[field->kind] ||
        (field->count_size && !is_integer_size(field->count_size)))
        return fault(place, SAVESLOT_INVALID, "the table's row does not suit the member");
    return true;
}

/* ---- Integers of any width ---- */

union integer {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
};

static uint64_t all_bits(size_t size)
{
    return size < sizeof(uint64_t) ? (UINT64_C(1) << 8 * size) - 1 : UINT64_MAX;
}

static uint64_t load_bits(const char *member, size_t size)
{
    union integer value = {0};
    memcpy(&value, member, size);
    return size == 1 ? value.u8 : size == 2 ? value.u16 : size == 4 ? value.u32 : value.u64;
}

static void store_bits(char *member, size_t size, uint64_t bits)
{
    union integer value = size == 1   ? (union integer){.u8 = (uint8_t)bits}
                          : size == 2 ? (union integer){.u16 = (uint16_t)bits}
                          : size == 4 ? (union integer){.u32 = (uint32_t)bits}
                                      : (union integer){.u64 = bits};
    memcpy(member, &value, size);
}

/* ---- Writing ---- */

static json_t *write_integer(const saveslot_field *field, const char *member)
{
    uint64_t bits = load_bits(member, field->size), mask = all_bits(field->size);
    bool negative = field->kind == SAVESLOT_KIND_INT && bits > mask / 2;
    saveslot_number number = {""};
    snprintf(number.text, sizeof number.text, "%s%" PRIu64, negative ? "-" : "",
             negative ? mask - bits + 1 : bits);
    return saveslot_json_from_number(number);
}

/* The double with the fewest digits that is still this float: 0.1, not 0.100000001490116. */
static double shortest(float value)
{
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g", digits, (double)value);
        double read_back = strtod(text, NULL);
        if ((float)read_back == value)
            return read_back;
    }
    return value;
}

static json_t *write_real(const saveslot_field *field, const char *member)
{
    union {
        float narrow;
        double wide;
    } real = {0};
    memcpy(&real, member, field->size);
    double value = field->size == sizeof(float) ? shortest(real.narrow) : real.wide;
    /* JSON has no such numbers, but a game's arithmetic slip must not stop it from saving. */
    if (!isfinite(value))
        return json_string(isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
    return saveslot_json_from_number(saveslot_number_from_double(value));
}

static json_t *write_text(const struct place *place, const char *text, size_t capacity)
{
    if (!memchr(text, '\0', capacity)) {
        fault(place, SAVESLOT_INVALID, "the text does not end with a NUL");
        return NULL;
    }
    size_t size = strlen(text);
    if (saveslot_is_text(text, size))
        return json_string(text);
    /* Nor must a name that was cut in the middle of a character. */
    char *hex = malloc(2 * size + 1);
    json_t *json =
        hex ? json_pack("{ss}", "hex", sodium_bin2hex(hex, 2 * size + 1, (const void *)text, size))
            : NULL;
    free(hex);
    return json;
}

static json_t *write_struct(const struct place *place, const saveslot_field *fields,
                            const char *object);

static json_t *write_item(const struct place *place, const saveslot_field *field,
                          const char *member)
{
    switch (field->kind) {
    case SAVESLOT_KIND_BOOL:
        return json_boolean(load_bits(member, field->size));
    case SAVESLOT_KIND_REAL:
        return write_real(field, member);
    case SAVESLOT_KIND_TEXT:
        return write_text(place, member, field->size);
    case SAVESLOT_KIND_STRUCT:
        return write_struct(place, field->fields, member);
    default:
        return write_integer(field, member);
    }
}

static json_t *write_field(const struct place *place, const saveslot_field *field,
                           const char *object)
{
    if (field->kind != SAVESLOT_KIND_CUSTOM && !field->capacity)
        return write_item(place, field, object + field->offset);

    json_t *array = json_array();
    if (array && field->kind == SAVESLOT_KIND_CUSTOM &&
        !field->on_export(object, &(saveslot_records){place, array}, place->walk->user))
        fault(place, SAVESLOT_CANCELLED, "the game's export callback failed");
    uint64_t count = field->count_size ? load_bits(object + field->count_offset, field->count_size)
                                       : field->capacity;
    if (count > field->capacity)
        fault(place, SAVESLOT_INVALID, "its count is not between 0 and %zu", field->capacity);
    for (size_t i = 0; i < count && place->walk->status == SAVESLOT_OK; i++) {
        struct place item = inside(place, NULL, i);
        if (json_array_append_new(
                array, write_item(&item, field, object + field->offset + i * field->size)))
            no_memory(&item);
    }
    return array;
}

static json_t *write_struct(const struct place *place, const saveslot_field *fields,
                            const char *object)
{
    json_t *json = json_object();
    for (; fields->name && place->walk->status == SAVESLOT_OK; fields++) {
        struct place field = inside(place, fields->name, 0);
        if (json_object_get(json, fields->name))
            fault(&field, SAVESLOT_INVALID, "the table has this name twice");
        else if (check_row(&field, fields) &&
                 json_object_set_new(json, fields->name, write_field(&field, fields, object)))
            no_memory(&field);
    }
    return json;
}

/* ---- Reading. NULL stands for a value that the save lacks. ---- */

static bool misfit(const struct place *place, const char *expected)
{
    return fault(place, SAVESLOT_INCOMPATIBLE, "expected %s", expected);
}

static bool parse_whole(saveslot_number number, uint64_t *magnitude)
{
    if (strpbrk(number.text, "eE")) {
        double value = fabs(saveslot_number_to_double(number));
        *magnitude = value <= 0x1p53 ? (uint64_t)value : 0;
        return (double)*magnitude == value;
    }
    char *end;
    errno = 0;
    *magnitude = strtoull(number.text + (number.text[0] == '-'), &end, 10);
    return errno == 0 && !end[strspn(end, ".0")];
}

static bool read_integer(const struct place *place, const saveslot_field *field, const json_t *json,
                         uint64_t *bits)
{
    if (field->kind == SAVESLOT_KIND_BOOL) {
        *bits = json_is_true(json);
        return json_is_boolean(json) || misfit(place, "true or false");
    }
    saveslot_number number = saveslot_json_as_number(json);
    if (!*number.text)
        return misfit(place, "a number");
    bool negative = *number.text == '-', is_signed = field->kind == SAVESLOT_KIND_INT;
    uint64_t mask = all_bits(field->size), magnitude;
    uint64_t most = is_signed ? mask / 2 + negative : negative ? 0 : mask;
    if (!parse_whole(number, &magnitude) || magnitude > most)
        return fault(place, SAVESLOT_INCOMPATIBLE, "%s does not fit %s integer of %zu bits",
                     number.text, is_signed ? "a signed" : "an unsigned", 8 * field->size);
    *bits = negative ? 0 - magnitude : magnitude;
    return true;
}

static bool read_real(const struct place *place, const saveslot_field *field, const json_t *json,
                      char *member)
{
    saveslot_number number = saveslot_json_as_number(json);
    const char *word = json_is_string(json) ? json_string_value(json) : "";
    double value = json ? saveslot_number_to_double(number) : field->default_real;
    float narrow = (float)value;
    if (json && isinf(field->size == sizeof narrow ? narrow : value))
        return fault(place, SAVESLOT_INCOMPATIBLE, "%s is too large", number.text);
    if (!strcmp(word, "nan") || !strcmp(word, "inf") || !strcmp(word, "-inf"))
        value = narrow = *word == 'n' ? NAN : *word == 'i' ? INFINITY : -INFINITY;
    else if (json && !*number.text)
        return misfit(place, "a number");
    if (!place->walk->checking)
        memcpy(member, field->size == sizeof narrow ? (void *)&narrow : &value, field->size);
    return true;
}

static bool read_text(const struct place *place, const saveslot_field *field, const json_t *json,
                      char *member)
{
    const char *hex = saveslot_json_text(json, "hex");
    const char *text = json ? json_string_value(json) : field->default_text;
    if (hex ? hex[strspn(hex, "0123456789abcdef")] || strlen(hex) % 2
            : !text || (json && strlen(text) != json_string_length(json)))
        return misfit(place, "text");
    size_t size = hex ? strlen(hex) / 2 : strlen(text);
    if (size >= field->size)
        return fault(place, SAVESLOT_INCOMPATIBLE, "%zu bytes of text, where %zu fit", size,
                     field->size - 1);
    if (place->walk->checking)
        return true;
    memset(member, 0, field->size);
    if (hex)
        sodium_hex2bin((void *)member, size, hex, 2 * size, NULL, NULL, NULL);
    else
        memcpy(member, text, size + 1);
    return true;
}

static bool read_struct(const struct place *place, const saveslot_field *fields, const json_t *json,
                        char *object);

static bool read_item(const struct place *place, const saveslot_field *field, const json_t *json,
                      char *member)
{
    json = json_is_null(json) ? NULL : json;
    if (field->kind == SAVESLOT_KIND_STRUCT)
        return read_struct(place, field->fields, json, member);
    if (field->kind == SAVESLOT_KIND_TEXT)
        return read_text(place, field, json, member);
    if (field->kind == SAVESLOT_KIND_REAL)
        return read_real(place, field, json, member);
    uint64_t bits = field->default_integer;
    if (json && !read_integer(place, field, json, &bits))
        return false;
    if (!place->walk->checking)
        store_bits(member, field->size, bits);
    return true;
}

static bool read_field(const struct place *place, const saveslot_field *field, json_t *json,
                       char *object)
{
    struct walk *walk = place->walk;
    if (field->kind != SAVESLOT_KIND_CUSTOM && !field->capacity)
        return read_item(place, field, json, object + field->offset);
    if (json && !json_is_null(json) && !json_is_array(json))
        return misfit(place, "an array");
    if (field->kind == SAVESLOT_KIND_CUSTOM) {
        if (!walk->checking &&
            !field->on_load(object, &(saveslot_records){place, json}, walk->user))
            fault(place, SAVESLOT_CANCELLED, "the game's load callback failed");
        return walk->status == SAVESLOT_OK;
    }

    size_t count = json_array_size(json);
    if (count > field->capacity || (field->count_size && count > all_bits(field->count_size)))
        return fault(place, SAVESLOT_INCOMPATIBLE, "%zu items are more than it holds", count);
    if (field->count_size && !walk->checking)
        store_bits(object + field->count_offset, field->count_size, count);
    for (size_t i = 0; i < (field->count_size ? count : field->capacity); i++) {
        struct place item = inside(place, NULL, i);
        if (!read_item(&item, field, json_array_get(json, i),
                       object + field->offset + i * field->size))
            return false;
    }
    return true;
}

static bool read_struct(const struct place *place, const saveslot_field *fields, const json_t *json,
                        char *object)
{
    if (json && !json_is_object(json))
        return misfit(place, "an object");
    for (; fields->name; fields++) {
        struct place field = inside(place, fields->name, 0);
        if (!check_row(&field, fields) ||
            !read_field(&field, fields, json_object_get(json, fields->name), object))
            return false;
    }
    return true;
}

static bool check_and_read(const struct place *place, const saveslot_field *fields,
                           const json_t *json, char *object)
{
    place->walk->checking = true;
    bool fits = place->walk->status == SAVESLOT_OK && read_struct(place, fields, json, object);
    place->walk->checking = false;
    return fits && read_struct(place, fields, json, object);
}

/* NOLINTEND(misc-no-recursion) */

/* ---- The calls ---- */

static saveslot_status finish(const struct walk *walk, json_t *json,
                              saveslot_fields_problem *problem)
{
    json_decref(json);
    if (problem)
        *problem = walk->problem;
    return walk->status;
}

saveslot_status saveslot_fields_write(const saveslot_field *fields, const void *object, void *user,
                                      char **json, saveslot_fields_problem *problem)
{
    struct walk walk = {.user = user};
    struct place top = {.walk = &walk};
    json_t *tree = write_struct(&top, fields, object);
    char *text = walk.status == SAVESLOT_OK ? saveslot_json_dump(tree) : NULL;
    *json = text ? saveslot_result_new(strlen(text) + 1, NULL) : NULL;
    if (*json)
        memcpy(*json, text, strlen(text) + 1);
    else
        no_memory(&top);
    free(text);
    return finish(&walk, tree, problem);
}

saveslot_status saveslot_fields_read(const saveslot_field *fields, void *object, void *user,
                                     const void *json, size_t size,
                                     saveslot_fields_problem *problem)
{
    struct walk walk = {.user = user};
    struct place top = {.walk = &walk};
    json_t *tree = saveslot_json_parse(json, size);
    if (tree)
        check_and_read(&top, fields, tree, object);
    else if (errno == ENOMEM)
        no_memory(&top);
    else
        fault(&top, SAVESLOT_DAMAGED, "not JSON, or cut short");
    return finish(&walk, tree, problem);
}

bool saveslot_records_add(saveslot_records *records, const saveslot_field *fields,
                          const void *object)
{
    struct place item = inside(records->place, NULL, saveslot_records_count(records));
    if (json_array_append_new(records->array, write_struct(&item, fields, object)))
        no_memory(&item);
    return item.walk->status == SAVESLOT_OK;
}

size_t saveslot_records_count(const saveslot_records *records)
{
    return json_array_size(records->array);
}

bool saveslot_records_get(saveslot_records *records, size_t index, const saveslot_field *fields,
                          void *object)
{
    struct place item = inside(records->place, NULL, index);
    return check_and_read(&item, fields, json_array_get(records->array, index), object);
}
