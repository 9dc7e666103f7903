/*
 * saveslot_fields.h: turns a struct into JSON and back, from a table of its fields. Optional, for
 * C99 and C++. Numbers are exact and the same in any locale. Any thread.
 *
 *     struct hero { char name[32]; int health; int16_t bag[20]; int bag_count; };
 *
 *     static const saveslot_field hero_fields[] = {
 *         SAVESLOT_FIELD(struct hero, name, SAVESLOT_TEXT("Nobody")),
 *         SAVESLOT_FIELD(struct hero, health, SAVESLOT_INT(100)),
 *         SAVESLOT_LIST(struct hero, bag, bag_count, SAVESLOT_INT(0)),
 *         SAVESLOT_END};
 *
 *     saveslot_fields_write(hero_fields, &hero, NULL, &json, &problem);
 *     saveslot_fields_read(hero_fields, &hero, NULL, save->data, save->size, &problem);
 *
 * A field that a save lacks gets its default, and one that the table lacks is ignored.
 */
#ifndef SAVESLOT_FIELDS_H
#define SAVESLOT_FIELDS_H

#include "saveslot.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What a member holds, with its default ---- */

#define SAVESLOT_BOOL(value) SAVESLOT_KIND_BOOL, (value) != 0, 0, NULL, NULL
/* Of any width; an enum is an INT. */
#define SAVESLOT_INT(value) SAVESLOT_KIND_INT, (uint64_t)(value), 0, NULL, NULL
#define SAVESLOT_UINT(value) SAVESLOT_KIND_UINT, (uint64_t)(value), 0, NULL, NULL
/* A float or a double. */
#define SAVESLOT_REAL(value) SAVESLOT_KIND_REAL, 0, (double)(value), NULL, NULL
/* An array of char, not a pointer. */
#define SAVESLOT_TEXT(value) SAVESLOT_KIND_TEXT, 0, 0, (value), NULL
#define SAVESLOT_STRUCT(fields) SAVESLOT_KIND_STRUCT, 0, 0, NULL, (fields)

/* ---- The rows of a table ---- */

#define SAVESLOT_FIELD(type, member, ...) SAVESLOT_FIELD_AS(#member, type, member, __VA_ARGS__)
/* For a member that was renamed: `name` is what saves call it. */
#define SAVESLOT_FIELD_AS(name, type, member, ...) \
    SAVESLOT_ROW_(name, offsetof(type, member), SAVESLOT_SIZE_(type, member), 0, 0, 0, __VA_ARGS__)
/* A whole array. Items that a save lacks get the default. */
#define SAVESLOT_ARRAY(type, member, ...) SAVESLOT_ITEMS_(type, member, 0, 0, __VA_ARGS__)
/* The part of an array that is in use, which the integer member `count` says. */
#define SAVESLOT_LIST(type, member, count, ...) \
    SAVESLOT_ITEMS_(type, member, offsetof(type, count), SAVESLOT_SIZE_(type, count), __VA_ARGS__)

/* clang-format off */
/* Whatever the program's own two functions put in and take out: see below. */
#define SAVESLOT_CUSTOM(name, on_export, on_load) \
    {name, 0, 0, 0, 0, 0, SAVESLOT_KIND_CUSTOM, 0, 0, NULL, NULL, on_export, on_load}
#define SAVESLOT_END SAVESLOT_CUSTOM(NULL, NULL, NULL)

#define SAVESLOT_ROW_(...) {__VA_ARGS__, NULL, NULL}
/* clang-format on */
#define SAVESLOT_SIZE_(type, member) sizeof(((type *)0)->member)
#define SAVESLOT_ITEMS_(type, member, ...)                                          \
    SAVESLOT_ROW_(#member, offsetof(type, member), SAVESLOT_SIZE_(type, member[0]), \
                  SAVESLOT_SIZE_(type, member) / SAVESLOT_SIZE_(type, member[0]), __VA_ARGS__)

typedef enum saveslot_field_kind {
    SAVESLOT_KIND_BOOL,
    SAVESLOT_KIND_INT,
    SAVESLOT_KIND_UINT,
    SAVESLOT_KIND_REAL,
    SAVESLOT_KIND_TEXT,
    SAVESLOT_KIND_STRUCT,
    SAVESLOT_KIND_CUSTOM
} saveslot_field_kind;

/* The value of a custom field: a list of structs. Valid during the callback that receives it. */
typedef struct saveslot_records saveslot_records;

typedef struct saveslot_field {
    const char *name;
    size_t offset, size;             /* of the member, or of an array's first item */
    size_t capacity;                 /* 0 unless it is an array */
    size_t count_offset, count_size; /* 0 unless it is a list */

    saveslot_field_kind kind;
    uint64_t default_integer;
    double default_real;
    const char *default_text;
    const struct saveslot_field *fields;

    /*
     * Each gets the struct whose table this is. On loading, the rows above have been filled in, and
     * a save that lacks the field gives no records. Returning false fails the whole call.
     */
    bool (*on_export)(const void *object, saveslot_records *records, void *user);
    bool (*on_load)(void *object, saveslot_records *records, void *user);
} saveslot_field;

/* ---- Writing and reading ---- */

/* Such as "party[2].health: 300 does not fit in 8 bits." A call accepts NULL for it. */
typedef struct saveslot_fields_problem {
    char detail[256];
} saveslot_fields_problem;

/* *json ends with a NUL, and is for saveslot_free(). `user` goes to the callbacks. */
SAVESLOT_API saveslot_status saveslot_fields_write(const saveslot_field *fields, const void *object,
                                                   void *user, char **json,
                                                   saveslot_fields_problem *problem);
/*
 * Sets every member in the table, and no other; "{}" gives a struct of defaults. JSON that doesn't
 * fit the table is SAVESLOT_INCOMPATIBLE, other text is SAVESLOT_DAMAGED, and both leave the struct
 * as it was. Only a failure inside a custom field leaves it partly loaded.
 */
SAVESLOT_API saveslot_status saveslot_fields_read(const saveslot_field *fields, void *object,
                                                  void *user, const void *json, size_t size,
                                                  saveslot_fields_problem *problem);

/* For callbacks. A failure fails the whole call, whatever the callback then returns. */
SAVESLOT_API bool saveslot_records_add(saveslot_records *records, const saveslot_field *fields,
                                       const void *object);
SAVESLOT_API size_t saveslot_records_count(const saveslot_records *records);
/* An index past the last record gives the defaults. */
SAVESLOT_API bool saveslot_records_get(saveslot_records *records, size_t index,
                                       const saveslot_field *fields, void *object);

#ifdef __cplusplus
}
#endif

#endif
