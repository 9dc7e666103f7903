/*
 * From JSON to a struct. It walks twice, first only to check, so that a save that does not fit
 * changes nothing. A NULL json_t stands for a value that the save lacks.
 */
#include "client-c/src/fields/walk.h"

#include <errno.h>
#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

static void store_bits(char *member, size_t size, uint64_t bits)
{
    union integer value = size == 1   ? (union integer){.u8 = (uint8_t)bits}
                          : size == 2 ? (union integer){.u16 = (uint16_t)bits}
                          : size == 4 ? (union integer){.u32 = (uint32_t)bits}
                                      : (union integer){.u64 = bits};
    memcpy(member, &value, size);
}

static bool wrong_type(const struct place *place, const char *expected)
{
    return saveslot_walk_fault(place, SAVESLOT_INCOMPATIBLE, "expected %s", expected);
}

static bool parse_whole(saveslot_number number, uint64_t *magnitude)
{
    if (strpbrk(number.text, "eE")) {
        double value = fabs(saveslot_number_to_double(number));
        *magnitude = value < 0x1p53 ? (uint64_t)value : 0;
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
        return json_is_boolean(json) || wrong_type(place, "true or false");
    }
    saveslot_number number = saveslot_json_as_number(json);
    if (!*number.text)
        return wrong_type(place, "a number");
    bool negative = *number.text == '-', is_signed = field->kind == SAVESLOT_KIND_INT;
    uint64_t mask = all_bits(field->size), magnitude;
    uint64_t most = is_signed ? mask / 2 + negative : negative ? 0 : mask;
    if (!parse_whole(number, &magnitude) || magnitude > most)
        return saveslot_walk_fault(place, SAVESLOT_INCOMPATIBLE,
                                   "%s does not fit %s integer of %zu bits", number.text,
                                   is_signed ? "a signed" : "an unsigned", 8 * field->size);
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
        return saveslot_walk_fault(place, SAVESLOT_INCOMPATIBLE, "%s is too large", number.text);
    if (!strcmp(word, "nan") || !strcmp(word, "inf") || !strcmp(word, "-inf"))
        value = narrow = *word == 'n' ? NAN : *word == 'i' ? INFINITY : -INFINITY;
    else if (json && !*number.text)
        return wrong_type(place, "a number");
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
        return wrong_type(place, "text");
    size_t size = hex ? strlen(hex) / 2 : strlen(text);
    if (size >= field->size)
        return saveslot_walk_fault(place, SAVESLOT_INCOMPATIBLE, "%zu bytes of text, where %zu fit",
                                   size, field->size - 1);
    if (place->walk->checking)
        return true;
    memset(member, 0, field->size);
    if (hex)
        sodium_hex2bin((void *)member, size, hex, 2 * size, NULL, NULL, NULL);
    else
        memcpy(member, text, size + 1);
    return true;
}

/* NOLINTBEGIN(misc-no-recursion): tables nest, to a depth that is checked */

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
        return wrong_type(place, "an array");
    if (field->kind == SAVESLOT_KIND_CUSTOM) {
        if (!walk->checking &&
            !field->on_load(object, &(saveslot_records){place, json}, walk->user))
            saveslot_walk_fault(place, SAVESLOT_CANCELLED, "the game's load callback failed");
        return walk->status == SAVESLOT_OK;
    }

    size_t count = json_array_size(json);
    if (count > field->capacity || (field->count_size && count > all_bits(field->count_size)))
        return saveslot_walk_fault(place, SAVESLOT_INCOMPATIBLE, "%zu items are more than it holds",
                                   count);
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
        return wrong_type(place, "an object");
    for (; fields->name; fields++) {
        struct place field = inside(place, fields->name, 0);
        if (!saveslot_walk_check_row(&field, fields) ||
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
        saveslot_walk_no_memory(&top);
    else
        saveslot_walk_fault(&top, SAVESLOT_DAMAGED, "not JSON, or cut short");
    return saveslot_walk_finish(&walk, tree, problem);
}

bool saveslot_records_get(saveslot_records *records, size_t index, const saveslot_field *fields,
                          void *object)
{
    struct place item = inside(records->place, NULL, index);
    return check_and_read(&item, fields, json_array_get(records->array, index), object);
}
