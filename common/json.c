#include "common/json.h"

#include "common/names.h"

#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEPTH = 2048,
    /* So that what a server accepts can still be read inside any reply. */
    MAX_STRICT_DEPTH = MAX_DEPTH - 32
};

struct source {
    const json_t *value;
    const char *text;
    size_t size;
};

/* Reading stops at the first fault. A failure with no fault recorded means that memory ran out. */
struct reader {
    struct saveslot_json_reading *reading;
    const char *at, *end, *fault_at;
    size_t values, containers;
    struct saveslot_buffer texts; /* the keys that wait for their values, then the latest text */
};

static bool require(struct reader *reader, bool holds, const char *fault)
{
    if (!holds && !reader->reading->outcome) {
        reader->reading->outcome = SAVESLOT_JSON_MALFORMED;
        reader->reading->fault = fault;
        reader->fault_at = reader->at;
    }
    return holds;
}

static bool count_within(struct reader *reader, size_t *count, size_t limit)
{
    if (++*count > limit && limit > 0)
        reader->reading->outcome = SAVESLOT_JSON_TOO_LARGE;
    return !reader->reading->outcome;
}

static bool take(struct reader *reader, const char *text)
{
    size_t size = strlen(text);
    bool found = (size_t)(reader->end - reader->at) >= size && memcmp(reader->at, text, size) == 0;
    reader->at += found ? size : 0;
    return found;
}

/* Returns whether there was one. */
static bool take_digits(struct reader *reader)
{
    const char *start = reader->at;
    while (reader->at < reader->end && *reader->at >= '0' && *reader->at <= '9')
        reader->at++;
    return reader->at > start;
}

static void take_space(struct reader *reader)
{
    while (reader->at < reader->end && (*reader->at == ' ' || *reader->at == '\n' ||
                                        *reader->at == '\r' || *reader->at == '\t'))
        reader->at++;
}

static bool take_token(struct reader *reader, const char *text)
{
    take_space(reader);
    return take(reader, text);
}

static bool take_number(struct reader *reader)
{
    take(reader, "-");
    if (!(take(reader, "0") || take_digits(reader)) || (take(reader, ".") && !take_digits(reader)))
        return false;
    if (!take(reader, "e") && !take(reader, "E"))
        return true;
    if (!take(reader, "+"))
        take(reader, "-");
    return take_digits(reader);
}

bool saveslot_json_is_number(const char *text)
{
    struct reader reader = {.at = text, .end = text + strlen(text)};
    return take_number(&reader) && reader.at == reader.end;
}

/* 1.25e3 is read as 125e1. Digits past the first MAX_DIGITS only move the point. */
double saveslot_decimal_value(const char *text)
{
    enum {
        MAX_DIGITS = 64,
        MAX_EXPONENT = 1 << 29
    };
    char plain[MAX_DIGITS + 24] = {*text == '-' ? '-' : '+', '0'};
    size_t size = 2;
    long shift = 0;
    bool in_fraction = false;
    for (text += *text == '-'; *text == '.' || (*text >= '0' && *text <= '9'); text++) {
        if (*text == '.') {
            in_fraction = true;
            continue;
        }
        shift += (size == MAX_DIGITS) - in_fraction;
        if (size < MAX_DIGITS && (size > 2 || *text != '0'))
            plain[size++] = *text;
    }
    long exponent = *text == 'e' || *text == 'E' ? strtol(text + 1, NULL, 10) : 0;
    bool is_extreme = exponent < -MAX_EXPONENT || exponent > MAX_EXPONENT;
    snprintf(plain + size, sizeof plain - size, "e%ld", is_extreme ? exponent : exponent + shift);
    return strtod(plain, NULL);
}

static uint32_t take_code_unit(struct reader *reader)
{
    unsigned char pair[2] = {0};
    if (require(reader,
                reader->end - reader->at >= 4 &&
                    sodium_hex2bin(pair, 2, reader->at, 4, NULL, NULL, NULL) == 0,
                "\\u needs four hex digits"))
        reader->at += 4;
    return (uint32_t)pair[0] << 8 | pair[1];
}

/* From just after a \u. */
static void add_code_point(struct reader *reader)
{
    uint32_t code = take_code_unit(reader);
    if (code >> 10 == 0xd800 >> 10 && take(reader, "\\u")) {
        uint32_t low = take_code_unit(reader);
        if (low >> 10 == 0xdc00 >> 10)
            code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    }
    require(reader, code < 0xd800 || code > 0xdfff, "half of a surrogate pair is missing");
    require(reader, code || !reader->reading->is_strict, "a string holds \\u0000");

    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned char bytes[4];
    size_t last = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    for (size_t i = last; i > 0; i--, code >>= 6)
        bytes[i] = (unsigned char)(0x80 | (code & 0x3f));
    bytes[0] = (unsigned char)(leads[last] | code);
    saveslot_buffer_add(&reader->texts, bytes, last + 1);
}

static void add_escape(struct reader *reader)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (take(reader, "u")) {
        add_code_point(reader);
        return;
    }
    const char *letter =
        reader->at < reader->end ? memchr(letters, *reader->at++, sizeof letters - 1) : NULL;
    if (require(reader, letter != NULL, "an escape is unknown"))
        saveslot_buffer_add(&reader->texts, &meanings[letter - letters], 1);
}

/* Adds a string to `texts`, from just after its opening quote. */
static bool add_string(struct reader *reader)
{
    while (!reader->reading->outcome) {
        const char *start = reader->at;
        while (reader->at < reader->end && *reader->at != '"' && *reader->at != '\\' &&
               (unsigned char)*reader->at >= ' ')
            reader->at++;
        require(reader, saveslot_is_text(start, (size_t)(reader->at - start)),
                "a string is not UTF-8");
        saveslot_buffer_add(&reader->texts, start, (size_t)(reader->at - start));
        if (take(reader, "\""))
            break;
        if (require(reader, take(reader, "\\"),
                    "a string is not closed, or holds a control character"))
            add_escape(reader);
    }
    return !reader->reading->outcome && !reader->texts.failed;
}

/* Makes a string of the latest text, which follows a NUL at `mark`, and removes it from `texts`. */
static json_t *take_text(struct reader *reader, size_t mark, bool with_nul)
{
    struct saveslot_buffer *texts = &reader->texts;
    size_t start = mark + !with_nul, size = texts->size - start;
    texts->size = mark;
    return json_stringn_nocheck(texts->bytes + start, size);
}

static json_t *read_string(struct reader *reader)
{
    struct saveslot_buffer *texts = &reader->texts;
    size_t mark = texts->size;
    saveslot_buffer_add(texts, "", 1);
    if (!add_string(reader))
        return NULL;
    bool starts_with_nul = texts->size > mark + 1 && !texts->bytes[mark + 1];
    return take_text(reader, mark, starts_with_nul && reader->reading->numbers_as_text);
}

static bool has_at_most(const char *number, size_t digits)
{
    const char *exponent = strpbrk(number, "eE");
    long power = exponent ? strtol(exponent + 1, NULL, 10) : 0;
    return strlen(number) <= digits && power <= (long)digits && power >= -(long)digits;
}

static json_t *read_number(struct reader *reader)
{
    struct saveslot_buffer *texts = &reader->texts;
    const char *start = reader->at;
    size_t mark = texts->size, max_digits = reader->reading->max_number_digits;
    saveslot_buffer_add(texts, "", 1);
    if (!require(reader, take_number(reader), "a value was expected") ||
        !saveslot_buffer_add(texts, start, (size_t)(reader->at - start)))
        return NULL;
    const char *text = texts->bytes + mark + 1;
    if (!require(reader, !max_digits || has_at_most(text, max_digits),
                 "a number has too many digits"))
        return NULL;
    if (reader->reading->numbers_as_text)
        return take_text(reader, mark, true);
    texts->size = mark;
    double value = saveslot_decimal_value(text);
    return require(reader, isfinite(value), "a number is too large") ? json_real(value) : NULL;
}

/* Takes the value that has just been read from `start`, and returns it, or NULL. */
static json_t *with_source(struct reader *reader, const char *start, json_t *value)
{
    struct source source = {value, start, (size_t)(reader->at - start)};
    if (!value || !reader->reading->keeps_sources ||
        saveslot_buffer_add(&reader->reading->sources, &source, sizeof source))
        return value;
    json_decref(value);
    return NULL;
}

/* NOLINTBEGIN(misc-no-recursion): down to MAX_DEPTH */

static json_t *read_value(struct reader *reader, int depth);

static bool read_member(struct reader *reader, json_t *object, int depth)
{
    struct saveslot_buffer *texts = &reader->texts;
    size_t mark = texts->size;
    if (!require(reader, take_token(reader, "\""), "a key in double quotes was expected") ||
        !add_string(reader))
        return false;
    const char *key = texts->bytes + mark;
    if (!require(reader, strlen(key) == texts->size - mark, "a key holds \\u0000") ||
        !require(reader, !reader->reading->is_strict || !json_object_get(object, key),
                 "a key is repeated") ||
        !require(reader, take_token(reader, ":"), "':' was expected") ||
        !saveslot_buffer_add(texts, "", 1))
        return false;
    json_t *value = read_value(reader, depth);
    texts->size = mark;
    return json_object_set_new_nocheck(object, texts->bytes + mark, value) == 0;
}

/* Takes an empty object or array, and fills it from just after its opening bracket. */
static json_t *read_container(struct reader *reader, json_t *container, int depth)
{
    bool is_object = json_is_object(container);
    const char *closing = is_object ? "}" : "]";
    int max_depth = reader->reading->is_strict ? MAX_STRICT_DEPTH : MAX_DEPTH;
    bool ok = container && require(reader, depth <= max_depth, "the nesting is too deep") &&
              count_within(reader, &reader->containers, reader->reading->max_containers);
    if (ok && take_token(reader, closing))
        return container;
    for (bool more = ok; more; more = ok && take_token(reader, ","))
        ok = is_object ? read_member(reader, container, depth)
                       : json_array_append_new(container, read_value(reader, depth)) == 0;
    if (ok && require(reader, take(reader, closing),
                      is_object ? "',' or '}' was expected" : "',' or ']' was expected"))
        return container;
    json_decref(container);
    return NULL;
}

static json_t *read_value(struct reader *reader, int depth)
{
    if (!count_within(reader, &reader->values, reader->reading->max_values))
        return NULL;
    take_space(reader);
    const char *start = reader->at;
    if (take(reader, "\""))
        return read_string(reader);
    if (take(reader, "{"))
        return with_source(reader, start, read_container(reader, json_object(), depth + 1));
    if (take(reader, "["))
        return with_source(reader, start, read_container(reader, json_array(), depth + 1));
    if (take(reader, "true"))
        return json_true();
    if (take(reader, "false"))
        return json_false();
    return take(reader, "null") ? json_null() : with_source(reader, start, read_number(reader));
}

/* NOLINTEND(misc-no-recursion) */

static void locate_fault(struct saveslot_json_reading *reading, const char *text, const char *fault)
{
    reading->line = reading->column = 1;
    for (; text < fault; text++) {
        reading->line += *text == '\n';
        reading->column = *text == '\n' ? 1 : reading->column + ((*text & 0xc0) != 0x80);
    }
}

static int by_address(const void *one, const void *other)
{
    uintptr_t first = (uintptr_t)((const struct source *)one)->value;
    uintptr_t second = (uintptr_t)((const struct source *)other)->value;
    return (first > second) - (first < second);
}

json_t *saveslot_json_read(struct saveslot_json_reading *reading, const char *text, size_t size)
{
    text = size > 0 ? text : "";
    struct reader reader = {.reading = reading, .at = text, .end = text + size};
    take(&reader, "\xef\xbb\xbf");
    text = reader.at;
    json_t *json = read_value(&reader, 0);
    take_space(&reader);
    saveslot_buffer_free(&reader.texts);

    struct saveslot_buffer *sources = &reading->sources;
    if (json && require(&reader, reader.at == reader.end, "more text follows the value")) {
        if (sources->size > 0)
            qsort(sources->bytes, sources->size / sizeof(struct source), sizeof(struct source),
                  by_address);
        return json;
    }
    if (reading->outcome == SAVESLOT_JSON_MALFORMED)
        locate_fault(reading, text, reader.fault_at);
    else if (!reading->outcome)
        reading->outcome = SAVESLOT_JSON_NO_MEMORY;
    saveslot_buffer_free(sources);
    json_decref(json);
    return NULL;
}

const char *saveslot_json_source(const struct saveslot_json_reading *reading, const json_t *value,
                                 size_t *size)
{
    const struct saveslot_buffer *sources = &reading->sources;
    const struct source *found = NULL;
    if (sources->size > 0)
        found = bsearch(&(struct source){.value = value}, sources->bytes,
                        sources->size / sizeof *found, sizeof *found, by_address);
    *size = found ? found->size : 0;
    return found ? found->text : NULL;
}
