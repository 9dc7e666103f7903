#include "client-c/src/base/json.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define MARK "\\u0000"
enum {
    MARK_BYTES = sizeof MARK - 1
};

static json_t *parse(const char *text, size_t size, bool numbers_as_text)
{
    struct saveslot_json_reading reading = {.numbers_as_text = numbers_as_text};
    json_t *json = saveslot_json_read(&reading, text, size);
    errno = reading.outcome == SAVESLOT_JSON_NO_MEMORY ? ENOMEM : 0;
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

static bool starts_with(const char *at, const char *end, const char *prefix)
{
    return (size_t)(end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

/* Steps from inside a string to just past its closing quote. */
static const char *skip_string(const char *at, const char *end)
{
    while (at < end && *at != '"')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at < end ? at + 1 : end;
}

static int add_dumped(const char *bytes, size_t size, void *buffer)
{
    return saveslot_buffer_add(buffer, bytes, size) ? 0 : -1;
}

/* jansson 2.14's json_dumps() leaves out part of a key if memory runs out there. */
char *saveslot_json_dump(const json_t *json)
{
    struct saveslot_buffer dumped = {0};
    if (json_dump_callback(json, add_dumped, &dumped, JSON_COMPACT | JSON_ENCODE_ANY) != 0 ||
        dumped.failed) {
        saveslot_buffer_free(&dumped);
        return NULL;
    }
    char *text = dumped.bytes;
    char *out = text;
    for (const char *at = text, *end = text + strlen(text); at < end;) {
        if (*at != '"') {
            *out++ = *at++;
            continue;
        }
        const char *after = skip_string(++at, end);
        bool marked = starts_with(at, end, MARK);
        at += marked ? MARK_BYTES : 0;
        bool number = marked && !starts_with(at, end, MARK);
        size_t size = (size_t)(after - at) - number;
        if (!number)
            *out++ = '"';
        memmove(out, at, size);
        out += size;
        at = after;
    }
    *out = '\0';
    return text;
}

/* The digits of a held number, or NULL. */
static const char *digits_of(const json_t *value)
{
    const char *text = json_string_value(value);
    return json_string_length(value) > 1 && text[0] == '\0' && text[1] != '\0' ? text + 1 : NULL;
}

const char *saveslot_json_text(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return digits_of(value) ? NULL : json_string_value(value);
}

saveslot_number saveslot_json_as_number(const json_t *value)
{
    saveslot_number number = {""};
    const char *digits = digits_of(value);
    if (digits && strlen(digits) < sizeof number.text) {
        memcpy(number.text, digits, strlen(digits));
    } else if (digits) {
        double rounded = saveslot_decimal_value(digits);
        if (isfinite(rounded))
            return saveslot_number_from_double(rounded);
        number = rounded < 0 ? (saveslot_number){"-1e999"} : (saveslot_number){"1e999"};
    }
    return number;
}

json_t *saveslot_json_from_number(saveslot_number number)
{
    char held[1 + sizeof number.text] = "";
    memcpy(held + 1, number.text, sizeof number.text);
    return json_stringn_nocheck(held, 1 + strlen(number.text));
}

saveslot_number saveslot_json_number(const json_t *object, const char *key)
{
    return saveslot_json_as_number(json_object_get(object, key));
}

int64_t saveslot_json_integer(const json_t *object, const char *key)
{
    return saveslot_number_to_integer(saveslot_json_number(object, key));
}

bool saveslot_json_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}
