/* The arguments of a database call. A value borrows what it points to, until the call returns. */
#ifndef SERVER_DB_VALUE_H
#define SERVER_DB_VALUE_H

#include "server/base/buffer.h"

#include <stdint.h>

enum {
    UUID_BYTES = 16
};

/* PostgreSQL's own numbers for its built-in types, which never change. */
enum db_type {
    DB_BOOL = 16,
    DB_BYTES = 17,
    DB_INT8 = 20,
    DB_INT4 = 23,
    DB_TEXT = 25, /* also for a json parameter, whose binary form is the same */
    DB_FLOAT8 = 701,
    DB_RECORD = 2249,
    DB_UUID = 2950,
};

struct db_value {
    enum db_type type; /* of its elements, for an array */
    bool is_array;
    bool is_null;
    bool is_encoded;
    int64_t number;
    const void *data; /* the bytes, or the values of an array or a record */
    size_t size;      /* how many of them */
};

/* A NULL pointer, or a NaN, makes SQL's null. */
struct db_value db_text(const char *text);
struct db_value db_bytes(const void *bytes, size_t size);
struct db_value db_uuid(const unsigned char *uuid);
struct db_value db_float8(double number);
struct db_value db_array(enum db_type type, const struct db_value *elements, size_t count);
struct db_value db_bool(bool truth);
struct db_value db_int4(int32_t number);
struct db_value db_int8(int64_t number);
struct db_value db_null(enum db_type type);
struct db_value db_record(const struct db_value *fields, size_t count);
/* A record as db_value_encode() gave it. */
struct db_value db_encoded(const void *bytes, size_t size);

/* A composite value from its fields; also a call's list of arguments. Lives to the block's end. */
#define DB_ROW(...)                                   \
    db_record((const struct db_value[]){__VA_ARGS__}, \
              sizeof((const struct db_value[]){__VA_ARGS__}) / sizeof(struct db_value))

/* Appends a value in PostgreSQL's binary form, after its length in four bytes (-1 for null). */
void db_value_encode(struct buffer *output, const struct db_value *value);

#endif
