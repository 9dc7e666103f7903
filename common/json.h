/*
 * From JSON text to jansson's values, for the server and the client. jansson's own reader can't
 * keep a number's digits, and in 2.14, when memory runs out, it silently drops characters or reads
 * past its buffer. Any thread.
 */
#ifndef SAVESLOT_COMMON_JSON_H
#define SAVESLOT_COMMON_JSON_H

#include "common/buffer.h"

#include <jansson.h>

enum saveslot_json_outcome {
    SAVESLOT_JSON_READ,
    SAVESLOT_JSON_MALFORMED,
    SAVESLOT_JSON_TOO_LARGE, /* it passes max_values or max_containers */
    SAVESLOT_JSON_NO_MEMORY
};

/* Zeroed, it reads any JSON, and makes each number a json_real(). */
struct saveslot_json_reading {
    /*
     * Holds a number as a string of a NUL and its digits instead. A real string that starts with a
     * NUL is then held with one more.
     */
    bool numbers_as_text;
    bool is_strict;     /* refuses a repeated key and \u0000, and nests a little less deeply */
    bool keeps_sources; /* for saveslot_json_source(); it needs is_strict */
    /* 0 for no limit. The digits bound both a number's length and the value of its exponent. */
    size_t max_values, max_containers, max_number_digits;

    /* Results. Free `sources` afterwards, if they were kept. */
    enum saveslot_json_outcome outcome;
    const char *fault;   /* if malformed, a static phrase such as "a key is repeated" */
    size_t line, column; /* of that fault, from 1, in characters */
    struct saveslot_buffer sources;
};

/* Accepts any value, and a BOM. NULL on failure. */
json_t *saveslot_json_read(struct saveslot_json_reading *reading, const char *text, size_t size);
/*
 * Where a number, an object or an array stands in the text that was read, exactly as it was
 * written, with no NUL after it. NULL for any other value.
 */
const char *saveslot_json_source(const struct saveslot_json_reading *reading, const json_t *value,
                                 size_t *size);

/* Whether the text is a number in JSON's grammar. */
bool saveslot_json_is_number(const char *text);
/* The nearest double to such a number, of any length, in any locale. */
double saveslot_decimal_value(const char *text);

#endif
