#include "server/http/headers.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool ends_with(const char *text, size_t length, const char *suffix)
{
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length &&
           memcmp(text + length - suffix_length, suffix, suffix_length) == 0;
}

bool header_tags(const char *value, struct tags *tags)
{
    tags->count = 0;
    for (value += strspn(value, ", \t"); *value; value += strspn(value, "\", \t")) {
        value += strncmp(value, "W/", 2) == 0 ? 2 : 0;
        value += *value == '"';
        size_t length = strcspn(value, "\", \t");
        size_t kept = length - (ends_with(value, length, "-gzip") ? 5 : 0);
        if (tags->count == MAX_TAGS || kept > MAX_TAG_BYTES)
            return false;
        for (size_t i = 0; i < kept; i++)
            if (value[i] <= ' ' || value[i] > '~')
                return false;
        memcpy(tags->each[tags->count], value, kept);
        tags->each[tags->count++][kept] = '\0';
        value += length;
    }
    return tags->count > 0;
}

bool tags_include(const struct tags *tags, const char *tag)
{
    for (size_t i = 0; i < tags->count; i++)
        if (strcmp(tags->each[i], tag) == 0 || strcmp(tags->each[i], "*") == 0)
            return true;
    return false;
}

/* Steps over digits. A number too large to hold is the largest there is. */
static bool read_digits(const char **text, uint64_t *number)
{
    size_t length = strspn(*text, "0123456789");
    if (length > 0)
        *number = strtoull(*text, NULL, 10);
    *text += length;
    return length > 0;
}

enum range_status header_range(const char *value, uint64_t total, uint64_t *offset, uint64_t *size)
{
    if (strncasecmp(value, "bytes=", 6) != 0)
        return RANGE_IGNORED;
    value += 6;
    uint64_t first = 0;
    uint64_t last = UINT64_MAX;
    bool has_first = read_digits(&value, &first);
    if (*value++ != '-')
        return RANGE_IGNORED;
    bool has_last = read_digits(&value, &last);
    if (*value || !(has_first || has_last) || last < first)
        return RANGE_IGNORED;

    /* The end of an empty file is all of it, which no Content-Range can say. */
    if (!has_first && total == 0 && last > 0)
        return RANGE_IGNORED;
    if (!has_first) {
        first = last < total ? total - last : 0;
        last = UINT64_MAX;
    }
    if (first >= total)
        return RANGE_UNSATISFIABLE;
    *offset = first;
    *size = (last < total ? last + 1 : total) - first;
    return RANGE_OK;
}

static bool starts_with_token(const char *text, const char *token)
{
    size_t length = strlen(token);
    return strncasecmp(text, token, length) == 0 && strchr(" \t;,=", text[length]);
}

bool header_accepts(const char *value, const char *coding)
{
    while (value && *value) {
        value += strspn(value, ", \t");
        size_t length = strcspn(value, ",");
        if (starts_with_token(value, coding)) {
            const char *weight = memchr(value, '=', length);
            return !weight || strtod(weight + 1, NULL) > 0;
        }
        value += length;
    }
    return false;
}

bool header_is_type(const char *value, const char *type)
{
    return value && starts_with_token(value, type);
}

bool header_parameter(const char *value, const char *name, char *output, size_t output_size)
{
    while ((value = strchr(value, ';'))) {
        value += 1 + strspn(value + 1, " \t");
        bool is_wanted = starts_with_token(value, name);
        value += strcspn(value, "=;");
        if (*value != '=')
            continue;
        value += 1 + strspn(value + 1, " \t");
        bool is_quoted = *value == '"';
        value += is_quoted;
        size_t length = strcspn(value, is_quoted ? "\"" : "; \t");
        if (is_wanted) {
            if (length >= output_size)
                return false;
            memcpy(output, value, length);
            output[length] = '\0';
            return true;
        }
        value += length;
    }
    return false;
}

enum metadata_status header_metadata(const char *value, const char *key, char *output,
                                     size_t output_size)
{
    size_t key_length = strlen(key);
    for (; value && *value; value += strcspn(value, ",")) {
        value += strspn(value, ", \t");
        if (strncmp(value, key, key_length) != 0 || value[key_length] != ' ')
            continue;
        value += key_length;
        size_t size = 0;
        bool is_read =
            sodium_base642bin((unsigned char *)output, output_size - 1, value, strcspn(value, ","),
                              " \t", &size, NULL, sodium_base64_VARIANT_ORIGINAL) == 0;
        output[size] = '\0';
        return is_read && strlen(output) == size ? METADATA_OK : METADATA_MALFORMED;
    }
    return METADATA_ABSENT;
}
