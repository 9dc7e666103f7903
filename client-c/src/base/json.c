#include "client-c/src/base/json.h"

#include "client-c/src/base/buffer.h"

#include <errno.h>
#include <string.h>

#define MARK "\\u0000"
enum {
    MARK_BYTES = sizeof MARK - 1
};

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

static const char *skip_digits(const char *at, const char *end)
{
    const char *start = at;
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at > start ? at : NULL;
}

/* Steps past a number in JSON's grammar. NULL if there is none. */
static const char *skip_number(const char *at, const char *end)
{
    at += starts_with(at, end, "-");
    at = starts_with(at, end, "0") ? at + 1 : skip_digits(at, end);
    if (at && starts_with(at, end, "."))
        at = skip_digits(at + 1, end);
    if (at && at < end && (*at == 'e' || *at == 'E'))
        at = skip_digits(at + 1 + (at + 1 < end && (at[1] == '+' || at[1] == '-')), end);
    return at;
}

bool saveslot_json_is_number(const char *text)
{
    const char *end = text + strlen(text);
    return skip_number(text, end) == end;
}

static bool quote_numbers(struct saveslot_buffer *quoted, const char *at, const char *end)
{
    const char *copied = at;
    while (at < end) {
        const char *start = at++;
        if (*start == '"') {
            if (starts_with(at, end, MARK)) {
                saveslot_buffer_add(quoted, copied, (size_t)(at - copied));
                saveslot_buffer_add_text(quoted, MARK);
                copied = at;
            }
            at = skip_string(at, end);
        } else if (*start == '-' || (*start >= '0' && *start <= '9')) {
            at = skip_number(start, end);
            if (!at)
                return false;
            saveslot_buffer_add(quoted, copied, (size_t)(start - copied));
            saveslot_buffer_add_text(quoted, "\"" MARK);
            saveslot_buffer_add(quoted, start, (size_t)(at - start));
            saveslot_buffer_add_text(quoted, "\"");
            copied = at;
        }
    }
    return saveslot_buffer_add(quoted, copied, (size_t)(end - copied));
}

json_t *saveslot_json_parse(const char *text, size_t size)
{
    errno = 0;
    if (size == 0)
        return NULL;
    const char *end = text + size;
    if (starts_with(text, end, "\xef\xbb\xbf"))
        text += 3;
    struct saveslot_buffer quoted = {0};
    json_t *json = NULL;
    if (quote_numbers(&quoted, text, end))
        json = json_loadb(quoted.bytes, quoted.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    saveslot_buffer_free(&quoted);
    return json;
}

char *saveslot_json_dump(const json_t *json)
{
    char *text = json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY);
    if (!text)
        return NULL;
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
        json_t *rounded = json_loads(digits, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
        number = saveslot_number_from_double(json_real_value(rounded));
        json_decref(rounded);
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
