/*
 * From JSON text to jansson's values. Its own reader can't keep a number's digits, and in 2.14,
 * when memory runs out, it drops characters without a word or reads past its buffer.
 */
#include "client-c/src/base/json.h"

#include "client-c/src/base/buffer.h"
#include "client-c/src/base/number.h"
#include "common/names.h"

#include <errno.h>
#include <math.h>
#include <sodium.h>
#include <string.h>

enum {
    MAX_DEPTH = 2048
};

struct reader {
    const char *at, *end;
    bool exact;
    bool malformed;               /* any other failure is a lack of memory */
    struct saveslot_buffer texts; /* the keys that wait for their values, then the latest text */
};

static bool require(struct reader *reader, bool holds)
{
    reader->malformed |= !holds;
    return holds;
}

static bool take(struct reader *reader, const char *text)
{
    size_t size = strlen(text);
    bool found = (size_t)(reader->end - reader->at) >= size && memcmp(reader->at, text, size) == 0;
    reader->at += found ? size : 0;
    return found;
}

/* Steps over any number of these characters. Returns whether there was one. */
static bool take_all(struct reader *reader, const char *set)
{
    const char *start = reader->at;
    while (reader->at < reader->end && *reader->at && strchr(set, *reader->at))
        reader->at++;
    return reader->at > start;
}

static void take_space(struct reader *reader)
{
    take_all(reader, " \t\r\n");
}

static bool take_token(struct reader *reader, const char *text)
{
    take_space(reader);
    return take(reader, text);
}

static bool take_number(struct reader *reader)
{
    static const char digits[] = "0123456789";
    take(reader, "-");
    if (!(take(reader, "0") || take_all(reader, digits)) ||
        (take(reader, ".") && !take_all(reader, digits)))
        return false;
    if (!take(reader, "e") && !take(reader, "E"))
        return true;
    if (!take(reader, "+"))
        take(reader, "-");
    return take_all(reader, digits);
}

bool saveslot_json_is_number(const char *text)
{
    struct reader reader = {.at = text, .end = text + strlen(text)};
    return take_number(&reader) && reader.at == reader.end;
}

static uint32_t take_code_unit(struct reader *reader)
{
    unsigned char pair[2] = {0};
    if (require(reader, reader->end - reader->at >= 4 &&
                            sodium_hex2bin(pair, 2, reader->at, 4, NULL, NULL, NULL) == 0))
        reader->at += 4;
    return (uint32_t)pair[0] << 8 | pair[1];
}

/* From just after a \u. */
static void add_code_point(struct reader *reader)
{
    uint32_t code = take_code_unit(reader);
    if (code >> 10 == 0xd800 >> 10 && take(reader, "\\u")) {
        uint32_t low = take_code_unit(reader);
        require(reader, low >> 10 == 0xdc00 >> 10);
        code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    }
    require(reader, code < 0xd800 || code > 0xdfff);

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
    if (require(reader, letter != NULL))
        saveslot_buffer_add(&reader->texts, &meanings[letter - letters], 1);
}

/* Adds a string to `texts`, from just after its opening quote. */
static bool add_string(struct reader *reader)
{
    while (!reader->malformed) {
        const char *start = reader->at;
        while (reader->at < reader->end && *reader->at != '"' && *reader->at != '\\' &&
               (unsigned char)*reader->at >= ' ')
            reader->at++;
        require(reader, saveslot_is_text(start, (size_t)(reader->at - start)));
        saveslot_buffer_add(&reader->texts, start, (size_t)(reader->at - start));
        if (take(reader, "\""))
            break;
        if (require(reader, take(reader, "\\")))
            add_escape(reader);
    }
    return !reader->malformed && !reader->texts.failed;
}

/* A string or a number, held as json.h describes. */
static json_t *read_text(struct reader *reader)
{
    struct saveslot_buffer *texts = &reader->texts;
    const char *start = reader->at;
    size_t mark = texts->size;
    bool is_string = take(reader, "\"");
    saveslot_buffer_add(texts, "", 1);
    if (is_string ? !add_string(reader)
                  : !require(reader, take_number(reader)) ||
                        !saveslot_buffer_add(texts, start, (size_t)(reader->at - start)))
        return NULL;

    const char *text = texts->bytes + mark + 1;
    size_t size = texts->size - mark - 1;
    texts->size = mark;
    if (!is_string && !reader->exact) {
        double value = saveslot_decimal_value(text);
        return require(reader, isfinite(value)) ? json_real(value) : NULL;
    }
    bool is_marked = !is_string || (size > 0 && !*text);
    return json_stringn_nocheck(text - is_marked, size + is_marked);
}

/* NOLINTBEGIN(misc-no-recursion): down to MAX_DEPTH */

static json_t *read_value(struct reader *reader, int depth);

static bool read_member(struct reader *reader, json_t *object, int depth)
{
    struct saveslot_buffer *texts = &reader->texts;
    size_t mark = texts->size;
    if (!require(reader, take_token(reader, "\"")) || !add_string(reader))
        return false;
    size_t size = texts->size - mark;
    if (!require(reader, strlen(texts->bytes + mark) == size && take_token(reader, ":")) ||
        !saveslot_buffer_add(texts, "", 1))
        return false;
    json_t *value = read_value(reader, depth);
    texts->size = mark;
    return json_object_set_new_nocheck(object, texts->bytes + mark, value) == 0;
}

/* Takes an empty object or array, and fills it from just after its opening bracket. */
static json_t *read_container(struct reader *reader, json_t *container, const char *closing,
                              int depth)
{
    bool sound = container && require(reader, depth <= MAX_DEPTH);
    if (sound && take_token(reader, closing))
        return container;
    for (bool more = sound; more; more = sound && take_token(reader, ","))
        sound = json_is_object(container)
                    ? read_member(reader, container, depth)
                    : json_array_append_new(container, read_value(reader, depth)) == 0;
    if (sound && require(reader, take(reader, closing)))
        return container;
    json_decref(container);
    return NULL;
}

static json_t *read_value(struct reader *reader, int depth)
{
    if (take_token(reader, "{"))
        return read_container(reader, json_object(), "}", depth + 1);
    if (take(reader, "["))
        return read_container(reader, json_array(), "]", depth + 1);
    if (take(reader, "true"))
        return json_true();
    if (take(reader, "false"))
        return json_false();
    return take(reader, "null") ? json_null() : read_text(reader);
}

/* NOLINTEND(misc-no-recursion) */

static json_t *parse(const char *text, size_t size, bool exact)
{
    text = size > 0 ? text : "";
    struct reader reader = {.at = text, .end = text + size, .exact = exact};
    take(&reader, "\xef\xbb\xbf");
    json_t *json = read_value(&reader, 0);
    take_space(&reader);
    if (json && !require(&reader, reader.at == reader.end)) {
        json_decref(json);
        json = NULL;
    }
    saveslot_buffer_free(&reader.texts);
    errno = json || reader.malformed ? 0 : ENOMEM;
    return json;
}

json_t *saveslot_json_parse(const char *text, size_t size)
{
    return parse(text, size, true);
}

json_t *saveslot_json_parse_reals(const char *text, size_t size)
{
    return parse(text, size, false);
}
