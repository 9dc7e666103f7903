/* From a struct to JSON. It refuses whatever could not be read back. */
#include "client-c/src/fields/walk.h"

#include "client-c/src/core/result.h"
#include "common/names.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

static uint64_t load_bits(const char *member, size_t size)
{
    union integer value = {0};
    memcpy(&value, member, size);
    return size == 1 ? value.u8 : size == 2 ? value.u16 : size == 4 ? value.u32 : value.u64;
}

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
    /* JSON has no such numbers, but an arithmetic bug must not stop a program from saving. */
    if (!isfinite(value))
        return json_string(isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
    return saveslot_json_from_number(saveslot_number_from_double(value));
}

static json_t *write_text(const struct place *place, const char *text, size_t capacity)
{
    if (!memchr(text, '\0', capacity)) {
        saveslot_walk_fault(place, SAVESLOT_INVALID, "the text does not end with a NUL");
        return NULL;
    }
    size_t size = strlen(text);
    if (saveslot_is_text(text, size))
        return json_string(text);
    /* Text that is not UTF-8, such as a name cut in mid-character, is saved as hex. */
    char *hex = malloc(2 * size + 1);
    json_t *json =
        hex ? json_pack("{ss}", "hex", sodium_bin2hex(hex, 2 * size + 1, (const void *)text, size))
            : NULL;
    free(hex);
    return json;
}

/* NOLINTBEGIN(misc-no-recursion): tables nest, to a depth that is checked */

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
        saveslot_walk_fault(place, SAVESLOT_CANCELLED, "the game's export callback failed");
    uint64_t count = field->count_size ? load_bits(object + field->count_offset, field->count_size)
                                       : field->capacity;
    if (count > field->capacity)
        saveslot_walk_fault(place, SAVESLOT_INVALID, "its count is not between 0 and %zu",
                            field->capacity);
    for (size_t i = 0; i < count && place->walk->status == SAVESLOT_OK; i++) {
        struct place item = inside(place, NULL, i);
        if (json_array_append_new(
                array, write_item(&item, field, object + field->offset + i * field->size)))
            saveslot_walk_no_memory(&item);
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
            saveslot_walk_fault(&field, SAVESLOT_INVALID, "the table has this name twice");
        else if (saveslot_walk_check_row(&field, fields) &&
                 json_object_set_new(json, fields->name, write_field(&field, fields, object)))
            saveslot_walk_no_memory(&field);
    }
    return json;
}

/* NOLINTEND(misc-no-recursion) */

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
        saveslot_walk_no_memory(&top);
    free(text);
    return saveslot_walk_finish(&walk, tree, problem);
}

bool saveslot_records_add(saveslot_records *records, const saveslot_field *fields,
                          const void *object)
{
    struct place item = inside(records->place, NULL, saveslot_records_count(records));
    if (json_array_append_new(records->array, write_struct(&item, fields, object)))
        saveslot_walk_no_memory(&item);
    return item.walk->status == SAVESLOT_OK;
}
