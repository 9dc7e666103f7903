/*
 * Reading the fields of a JSON object or of a query, with one set of rules and messages.
 * A fault is recorded as the request's problem, and the field then reads as absent. So does null.
 */
#ifndef SERVER_API_INPUT_FIELDS_H
#define SERVER_API_INPUT_FIELDS_H

#include "server/db/value.h"
#include "server/http/request.h"

/* The largest whole number that a double, and so every JSON parser, holds exactly. */
#define MAX_EXACT_INTEGER (INT64_C(1) << 53)

struct fields {
    struct request *request;
    json_t *object;      /* NULL has no fields */
    const char *text;    /* the JSON that it was parsed from, for a whole body */
    const char *place;   /* what comes before a field's name in a message, such as "files[2]." */
    const char *pointer; /* for an item of progress: its faults are refusals of that item */
    bool is_query;       /* every value is a string */
};

struct fields fields_of_query(struct request *request);
/*
 * Parses an object, which may have only the `known` fields (a list separated by spaces; NULL lets
 * any pass). Borrows the text. Blank text will do only if no field is known.
 */
struct fields fields_of_json(struct request *request, const char *text, size_t size,
                             const char *known);
/* An object inside another. Borrows `place`. */
struct fields fields_within(struct request *request, json_t *object, const char *place,
                            const char *known);

/* Records a problem that has a JSON pointer to its cause. */
void refuse_at(struct request *request, const char *code, const char *pointer, const char *detail);
/* Records a problem with a field. `fault` completes the sentence, as in "must be a string". */
void field_fail(const struct fields *fields, const char *name, const char *fault);
/* Records a problem if the field is absent. */
void field_require(const struct fields *fields, const char *name);

/* Each returns NULL, or SQL's null, if the field is absent. Text lasts as long as the request. */
json_t *field_value(const struct fields *fields, const char *name);
const char *field_text(const struct fields *fields, const char *name, size_t max_bytes);
/* A copy without outer spaces, which the caller may change. */
char *field_trimmed(const struct fields *fields, const char *name, size_t max_bytes);
/* One of a list of words separated by spaces, in any letter case. */
const char *field_choice(const struct fields *fields, const char *name, const char *choices);
/* An RFC 3339 time. */
const char *field_time(const struct fields *fields, const char *name);
/* A JSON object as it was written, because jansson would round its numbers. */
const char *field_json(const struct fields *fields, const char *name, size_t max_bytes);
/* Likewise a number, anywhere in the body. */
const char *field_exact_number(const struct fields *fields, const char *name);
struct db_value field_bool(const struct fields *fields, const char *name);
struct db_value field_int4(const struct fields *fields, const char *name, int32_t min, int32_t max);
/* Its bounds must be within MAX_EXACT_INTEGER of zero. */
struct db_value field_int8(const struct fields *fields, const char *name, int64_t min, int64_t max);
struct db_value field_float8(const struct fields *fields, const char *name, double min, double max);
/* An array. In a query it is a list separated by commas. */
json_t *field_list(const struct fields *fields, const char *name, size_t max_count);

/* A boolean that is `fallback` if absent. */
bool field_flag(const struct fields *fields, const char *name, bool fallback);

#endif
