#include "server/db/value.h"

#include <endian.h>
#include <math.h>
#include <string.h>

struct db_value db_text(const char *text)
{
    return (struct db_value){DB_TEXT, .is_null = !text, .data = text, text ? strlen(text) : 0};
}

struct db_value db_bytes(const void *bytes, size_t size)
{
    return (struct db_value){DB_BYTES, .is_null = !bytes, .data = bytes, size};
}

struct db_value db_uuid(const unsigned char *uuid)
{
    return (struct db_value){DB_UUID, .is_null = !uuid, .data = uuid, UUID_BYTES};
}

struct db_value db_float8(double number)
{
    struct db_value value = {DB_FLOAT8, .is_null = isnan(number)};
    memcpy(&value.number, &number, sizeof number);
    return value;
}

struct db_value db_array(enum db_type type, const struct db_value *elements, size_t count)
{
    return (struct db_value){type, .is_array = true, .is_null = !elements, .data = elements, count};
}

struct db_value db_bool(bool truth)
{
    return (struct db_value){DB_BOOL, .number = truth};
}

struct db_value db_int4(int32_t number)
{
    return (struct db_value){DB_INT4, .number = number};
}

struct db_value db_int8(int64_t number)
{
    return (struct db_value){DB_INT8, .number = number};
}

struct db_value db_null(enum db_type type)
{
    return (struct db_value){type, .is_null = true};
}

struct db_value db_record(const struct db_value *fields, size_t count)
{
    return (struct db_value){DB_RECORD, .data = fields, count};
}

struct db_value db_encoded(const void *bytes, size_t size)
{
    return (struct db_value){DB_RECORD, .is_encoded = true, .data = bytes, size};
}

static void append_integer(struct buffer *output, uint64_t number, size_t width)
{
    uint64_t big_endian = htobe64(number);
    buffer_append(output, (const char *)&big_endian + sizeof big_endian - width, width);
}

/* A record names the type of each field, and an array type has a number of its own. */
static uint32_t type_number(const struct db_value *value)
{
    if (!value->is_array)
        return value->type;
    switch (value->type) {
    case DB_BOOL:
        return 1000;
    case DB_BYTES:
        return 1001;
    case DB_INT4:
        return 1007;
    case DB_INT8:
        return 1016;
    case DB_UUID:
        return 2951;
    default:
        return 1009; /* text[] */
    }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the values that our own code nests
void db_value_encode(struct buffer *output, const struct db_value *value)
{
    if (value->is_encoded) {
        buffer_append(output, value->data, value->size);
        return;
    }
    append_integer(output, UINT32_MAX, 4);
    if (value->is_null)
        return;

    size_t start = output->size;
    const struct db_value *items = value->data;
    if (value->is_array) {
        const uint64_t header[] = {1 /* dimension */, 0, value->type, value->size, 1 /* first */};
        for (size_t i = 0; i < sizeof header / sizeof *header; i++)
            append_integer(output, header[i], 4);
        for (size_t i = 0; i < value->size; i++)
            db_value_encode(output, &items[i]);
    } else if (value->type == DB_RECORD) {
        append_integer(output, value->size, 4);
        for (size_t i = 0; i < value->size; i++) {
            append_integer(output, type_number(&items[i]), 4);
            db_value_encode(output, &items[i]);
        }
    } else if (value->data) {
        buffer_append(output, value->data, value->size);
    } else {
        size_t width = value->type == DB_BOOL ? 1 : value->type == DB_INT4 ? 4 : 8;
        append_integer(output, (uint64_t)value->number, width);
    }

    uint32_t length = htobe32((uint32_t)(output->size - start));
    if (!output->failed)
        memcpy(output->bytes + start - sizeof length, &length, sizeof length);
}
