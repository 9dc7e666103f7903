#include "server/api/input/inputs.h"

#include "common/names.h"
#include "server/base/text.h"
#include "server/http/headers.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    MAX_GAME_BYTES = 64,
    MAX_KEY_BYTES = 255,
    MAX_PLAYTHROUGH_BYTES = 64,
    MAX_AGE_DIGITS = 13, /* three centuries */
    MAX_RESOLVES = 1000,
    MAX_PAGE_ITEMS = 1000
};

const char *game_id(struct request *request, const char *text)
{
    char *id = request_copy(request, text, strlen(text));
    if (!id)
        return NULL;
    id = text_trim(id);
    size_t length = 0;
    for (; isalnum((unsigned char)id[length]) || id[length] == '-' || id[length] == '_'; length++)
        id[length] = (char)tolower((unsigned char)id[length]);
    if (id[length] || length == 0 || length > MAX_GAME_BYTES)
        request_fail(request, "invalid_name",
                     "A game's id is 1 to 64 letters, digits, '-' or '_', unlike \"%.100s\".",
                     text);
    return id;
}

const char *slot_name(struct request *request, const char *name)
{
    const char *fault = name ? saveslot_name_fault(name, strlen(name)) : NULL;
    if (fault)
        request_fail(request, "invalid_name", "The slot name \"%.200s\" %s.", name, fault);
    return name;
}

const char *file_path(struct request *request, const char *path)
{
    const char *fault = path ? saveslot_path_fault(path, strlen(path)) : NULL;
    if (fault)
        request_fail(request, "invalid_name", "The file path \"%.600s\" %s.", path, fault);
    return path;
}

struct db_value uuid_value(struct request *request, const char *text)
{
    unsigned char *uuid = text ? request_allocate(request, 1, UUID_BYTES) : NULL;
    return db_uuid(uuid && text_from_hex(text, strlen(text), uuid, UUID_BYTES) ? uuid : NULL);
}

struct db_value id_parameter(struct request *request)
{
    return uuid_value(request, request_parameter(request, "id"));
}

struct db_value slot_parameter(struct request *request)
{
    return db_text(slot_name(request, request_parameter(request, "slot")));
}

struct db_value version_parameter(struct request *request)
{
    const char *ref = request_parameter(request, "version");
    return db_text(ref && strcasecmp(ref, "head") != 0 ? ref : NULL);
}

/* A rev is opaque, so any short text may be one. It may still be in its ETag's quotes. */
static const char *read_ref(const struct fields *fields, const char *name, const json_t *value)
{
    double number = json_number_value(value);
    struct tags tags;
    if (number >= 1 && number <= INT32_MAX && number == floor(number))
        return request_format(fields->request, "%.0f", number);
    if (json_is_string(value) && header_tags(json_string_value(value), &tags) && tags.count == 1)
        return strcasecmp(tags.each[0], "head") == 0
                   ? "head"
                   : request_copy(fields->request, tags.each[0], strcspn(tags.each[0], "."));
    field_fail(fields, name, "must name a version: its number, its rev, or \"head\"");
    return NULL;
}

const char *field_ref(const struct fields *fields, const char *name)
{
    const json_t *value = field_value(fields, name);
    return value ? read_ref(fields, name, value) : NULL;
}

const char *field_playthrough(const struct fields *fields, const char *name, bool may_be_word)
{
    const char *id = field_trimmed(fields, name, MAX_PLAYTHROUGH_BYTES);
    if (!id)
        return NULL;
    size_t length = 0;
    while (isalnum((unsigned char)id[length]) || id[length] == '-' || id[length] == '_')
        length++;
    const char *word = strcasecmp(id, "none") == 0   ? "none"
                       : strcasecmp(id, "base") == 0 ? "base"
                                                     : NULL;
    if (length == 0 || id[length] || (word && !may_be_word))
        field_fail(fields, name, "must be an id of 1 to 64 letters, digits, '-' or '_'");
    return word ? word : id;
}

bool field_sha256(const struct fields *fields, const char *name, struct sha256 *hash)
{
    const char *hex = field_trimmed(fields, name, 128);
    if (hex && !sha256_from_hex(hex, hash))
        field_fail(fields, name, "must be a SHA-256 in 64 hex digits");
    return hex && request_ok(fields->request);
}

struct db_value idempotency_key(struct request *request)
{
    const char *key = request_header(request, "Idempotency-Key");
    if (!key)
        return db_text(NULL);
    size_t length = strlen(key);
    if (length >= 2 && key[0] == '"' && key[length - 1] == '"') {
        key++;
        length -= 2;
    }
    if (length == 0 || length > MAX_KEY_BYTES || !saveslot_is_text(key, length))
        request_fail(request, "bad_request", "Idempotency-Key must be 1 to 255 bytes of text.");
    return db_text(request_copy(request, key, length));
}

struct db_value age_header(struct request *request)
{
    const char *age = request_header(request, "Save-Age-Ms");
    if (!age)
        return db_null(DB_INT8);
    size_t digits = strspn(age, "0123456789");
    if (digits > 0 && digits <= MAX_AGE_DIGITS && !age[digits])
        return db_int8(strtoll(age, NULL, 10));
    request_fail(request, "bad_request",
                 "Save-Age-Ms must be a whole number of milliseconds, of up to 13 digits.");
    return db_null(DB_INT8);
}

struct db_value tags_header(struct request *request, const char *name)
{
    const char *header = request_header(request, name);
    struct tags *tags = header ? request_allocate(request, 1, sizeof *tags) : NULL;
    if (tags && !header_tags(header, tags))
        request_fail(request, "bad_request", "%s must be an ETag from this server, or *.", name);
    struct db_value *values =
        tags && request_ok(request) ? request_allocate(request, tags->count, sizeof *values) : NULL;
    for (size_t i = 0; values && i < tags->count; i++) {
        /* The tag of a version with links is REV.TEMPLATE_REV, and only its rev can be a base. */
        tags->each[i][strcspn(tags->each[i], ".")] = '\0';
        values[i] = db_text(tags->each[i]);
    }
    return db_array(DB_TEXT, values, values ? tags->count : 0);
}

static struct db_value read_resolves(const struct fields *fields)
{
    const json_t *list = field_list(fields, "resolves", MAX_RESOLVES);
    size_t count = json_array_size(list);
    struct db_value *refs = count ? request_allocate(fields->request, count, sizeof *refs) : NULL;
    for (size_t i = 0; refs && i < count; i++)
        refs[i] = db_text(read_ref(fields, "resolves", json_array_get(list, i)));
    return db_array(DB_TEXT, refs, count);
}

struct db_value precondition(const struct fields *fields)
{
    struct request *request = fields->request;
    struct db_value bases = tags_header(request, "If-Match");
    const char *base = field_ref(fields, "base");
    const char *none_match = request_header(request, "If-None-Match");
    const struct db_value *first_tag = bases.data;
    if (none_match && (strcmp(none_match, "*") != 0 || base || first_tag))
        request_fail(request, "bad_request",
                     "On a write, If-None-Match can only be * (create only), with no base.");
    else if (base && first_tag && strcmp(first_tag->data, base) != 0)
        request_fail(request, "bad_request", "If-Match and base differ. Send one of them.");

    struct db_value *values = request_allocate(request, 4, sizeof *values);
    if (!values)
        return db_null(DB_RECORD);
    values[3] = db_text(base);
    values[0] = base ? db_array(DB_TEXT, &values[3], 1) : bases;
    values[1] = db_bool(first_tag || none_match);
    values[2] = read_resolves(fields);
    return db_record(values, 3);
}

void refuse_cursor(struct request *request)
{
    struct fields query = fields_of_query(request);
    field_fail(&query, "cursor", "must be the next_cursor of the page before");
}

struct page page_of_query(struct request *request, int32_t default_limit)
{
    struct fields query = fields_of_query(request);
    struct db_value limit = field_int4(&query, "limit", 1, MAX_PAGE_ITEMS);
    const char *cursor = field_trimmed(&query, "cursor", 1024);
    size_t size = cursor ? strlen(cursor) / 2 : 0;
    char *after = cursor && *cursor ? request_allocate(request, size + 1, 1) : NULL;
    if (after && (!text_from_hex(cursor, strlen(cursor), (unsigned char *)after, size) ||
                  !saveslot_is_text(after, size)))
        refuse_cursor(request);
    return (struct page){limit.is_null ? db_int4(default_limit) : limit, db_text(after)};
}
