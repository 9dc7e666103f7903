#include "server/api/input/fields.h"

#include "common/json.h"
#include "server/base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>

/* Each value costs jansson up to 240 bytes, however short it is. */
enum {
    MAX_JSON_VALUES = 300000,
    MAX_JSON_OBJECTS = 50000, /* the kind that takes most memory */
    /* A quick worker holds a whole group of requests at once. */
    MAX_QUICK_JSON_VALUES = 4000,
    MAX_QUICK_JSON_BYTES = 128 << 10,
    MAX_NUMBER_DIGITS = 400,
    DAY_SECONDS = 24 * 60 * 60
};

static const char json_space[] = " \t\r\n";

struct fields fields_of_query(struct request *request)
{
    return (struct fields){request, request->query, .place = "", .is_query = true};
}

struct fields fields_within(struct request *request, json_t *object, const char *place,
                            const char *known)
{
    if (object && !json_is_object(object)) {
        request_fail(request, "invalid_field", "\"%.*s\" must be a JSON object.",
                     (int)strlen(place) - 1, place);
        object = NULL;
    }
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value)
        if (known && !text_lists(known, name))
            request_fail(request, "unknown_field",
                         "Unknown field \"%s%.100s\". The fields here are: %s.", place, name,
                         *known ? known : "none");
    return (struct fields){request, object, .place = place};
}

static void free_reading(void *thing)
{
    struct saveslot_json_reading *reading = thing;
    saveslot_buffer_free(&reading->sources);
    free(reading);
}

/* Reads within the quick lane's limits, unless the request is on another and has a token. */
static json_t *parse_object(struct request *request, struct saveslot_json_reading *reading,
                            const char *text, size_t size, const char *what)
{
    bool is_open = request->route->access == ACCESS_OPEN;
    bool is_quick = is_open || request->lane == LANE_QUICK;
    reading->is_strict = true;
    reading->max_values = is_quick ? MAX_QUICK_JSON_VALUES : MAX_JSON_VALUES;
    reading->max_containers = MAX_JSON_OBJECTS;
    /* PostgreSQL writes a number out in full, so a few bytes of exponent could become megabytes. */
    reading->max_number_digits = MAX_NUMBER_DIGITS;
    json_t *object = NULL;
    if (is_quick && size > MAX_QUICK_JSON_BYTES)
        reading->outcome = SAVESLOT_JSON_TOO_LARGE;
    else
        object = saveslot_json_read(reading, text, size);

    if (reading->outcome == SAVESLOT_JSON_MALFORMED)
        request_fail(request, "invalid_json", "%s is not valid JSON at line %zu, column %zu: %s.",
                     what, reading->line, reading->column, reading->fault);
    else if (reading->outcome != SAVESLOT_JSON_TOO_LARGE && request_own_json(request, object) &&
             !json_is_object(object))
        request_fail(request, "invalid_json", "%s must be a JSON object.", what);
    else if (!object && is_open)
        request_fail(request, "too_large", "%s is far longer than a sign-in needs.", what);
    else if (!object && request_in_lane(request, LANE_BULK))
        request_fail(request, "too_large", "%s has more than %d values, or %d objects and arrays.",
                     what, MAX_JSON_VALUES, MAX_JSON_OBJECTS);
    return request_ok(request) ? object : NULL;
}

static json_t *parse_body(struct request *request, const char *text, size_t size)
{
    struct saveslot_json_reading *reading =
        request_own(request, calloc(1, sizeof *reading), free_reading);
    if (!reading)
        return NULL;
    reading->keeps_sources = true;
    request->body_reading = reading;
    return parse_object(request, reading, text, size, "The body");
}

struct fields fields_of_json(struct request *request, const char *text, size_t size,
                             const char *known)
{
    text = request_ok(request) ? text_after_bom(text, &size) : "";
    bool is_blank = !request_ok(request) || strspn(text, json_space) == size;
    if (is_blank && (!known || *known))
        request_fail(request, "invalid_json", "The body is empty. Send a JSON object.");
    json_t *object = is_blank ? NULL : parse_body(request, text, size);
    struct fields fields = fields_within(request, object, "", known);
    fields.text = is_blank ? NULL : text;
    return fields;
}

void refuse_at(struct request *request, const char *code, const char *pointer, const char *detail)
{
    if (!request_ok(request))
        return;
    json_t *problem = json_pack("{ssssss}", "code", code, "detail", detail, "pointer", pointer);
    const char *text = request_own(request, json_dumps(problem, JSON_COMPACT), free);
    if (text)
        request_refuse(request, text);
    json_decref(problem);
}

void field_fail(const struct fields *fields, const char *name, const char *fault)
{
    struct request *request = fields->request;
    if (!fields->pointer)
        request_fail(request, "invalid_field", "\"%s%s\" %s.", fields->place, name, fault);
    else
        refuse_at(request, "invalid_update", fields->pointer,
                  request_format(request, "\"%s%s\" %s. Nothing was applied.", fields->place, name,
                                 fault));
}

void field_require(const struct fields *fields, const char *name)
{
    if (!field_value(fields, name))
        field_fail(fields, name, "is required");
}

json_t *field_value(const struct fields *fields, const char *name)
{
    json_t *value = json_object_get(fields->object, name);
    return json_is_null(value) ? NULL : value;
}

const char *field_text(const struct fields *fields, const char *name, size_t max_bytes)
{
    const json_t *value = field_value(fields, name);
    if (!value || (json_is_string(value) && json_string_length(value) <= max_bytes))
        return json_string_value(value);
    char fault[64];
    snprintf(fault, sizeof fault, "must be a string of at most %zu bytes", max_bytes);
    field_fail(fields, name, fault);
    return NULL;
}

char *field_trimmed(const struct fields *fields, const char *name, size_t max_bytes)
{
    const char *text = field_text(fields, name, max_bytes);
    char *copy = text ? request_copy(fields->request, text, strlen(text)) : NULL;
    return copy ? text_trim(copy) : NULL;
}

const char *field_choice(const struct fields *fields, const char *name, const char *choices)
{
    char *word = field_trimmed(fields, name, 64);
    for (char *c = word; c && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    if (!word || text_lists(choices, word))
        return word;
    char fault[128];
    snprintf(fault, sizeof fault, "must be one of: %s", choices);
    field_fail(fields, name, fault);
    return NULL;
}

/* PostgreSQL takes offsets of under 16 hours, and no fraction of a leap second. So it gets UTC. */
static const char *time_in_utc(struct request *request, const char *text)
{
    struct tm parts = {0};
    const char *fraction = strspn(text, "0123456789") == 4 ? strptime(text, "%FT%T", &parts) : NULL;
    int digits = fraction && *fraction == '.' ? (int)strspn(++fraction, "0123456789") : 0;
    const char *rest = fraction ? strptime(fraction + digits, "%z", &parts) : NULL;
    if (!rest || *rest || parts.tm_year <= 1 - 1900 || parts.tm_year >= 9999 - 1900 ||
        parts.tm_sec > 60 || labs(parts.tm_gmtoff) >= DAY_SECONDS)
        return NULL;

    struct tm minute = parts;
    minute.tm_sec = 0;
    time_t moment = timegm(&minute) + parts.tm_sec - parts.tm_gmtoff;
    char after_year[32];
    if (minute.tm_mday != parts.tm_mday)
        return NULL;
    strftime(after_year, sizeof after_year, "%m-%dT%T", gmtime_r(&moment, &parts));
    return request_format(request, "%04d-%s.%.*s0Z", parts.tm_year + 1900, after_year, digits,
                          fraction);
}

const char *field_time(const struct fields *fields, const char *name)
{
    char *text = field_trimmed(fields, name, 64);
    if (!text)
        return NULL;
    /* In a query, an offset's unescaped + arrives as a space. */
    for (size_t i = 0; text[i]; i++)
        text[i] = (char)(text[i] != ' ' ? toupper((unsigned char)text[i]) : i == 10 ? 'T' : '+');

    const char *utc = time_in_utc(fields->request, text);
    if (utc)
        return utc;
    field_fail(fields, name, "must be an RFC 3339 time, such as 2027-01-02T15:04:05Z");
    return NULL;
}

const char *field_json(const struct fields *fields, const char *name, size_t max_bytes)
{
    struct request *request = fields->request;
    const json_t *value = field_value(fields, name);
    if (!value)
        return NULL;
    size_t length = json_string_length(value);
    const char *text = json_string_value(value);
    if (fields->is_query)
        value = parse_object(request, &(struct saveslot_json_reading){0}, text, length, name);
    else
        text = saveslot_json_source(request->body_reading, value, &length);

    if (!json_is_object(value))
        field_fail(fields, name, "must be a JSON object");
    else if (length > max_bytes)
        request_fail(request, "invalid_field", "\"%s\" may be up to %zu bytes.", name, max_bytes);
    else
        return text ? request_copy(request, text, length) : request_own(request, NULL, NULL);
    return NULL;
}

const char *field_exact_number(const struct fields *fields, const char *name)
{
    const json_t *value = field_value(fields, name);
    size_t length;
    const char *text = json_is_number(value)
                           ? saveslot_json_source(fields->request->body_reading, value, &length)
                           : NULL;
    if (value && !text)
        field_fail(fields, name, "must be a number");
    return text ? request_copy(fields->request, text, length) : NULL;
}

struct db_value field_bool(const struct fields *fields, const char *name)
{
    const json_t *value = field_value(fields, name);
    const char *word = fields->is_query ? field_choice(fields, name, "true false 1 0") : NULL;
    if (word || json_is_boolean(value))
        return db_bool(word ? text_lists("true 1", word) : json_is_true(value));
    if (value)
        field_fail(fields, name, "must be true or false");
    return db_null(DB_BOOL);
}

bool field_flag(const struct fields *fields, const char *name, bool fallback)
{
    struct db_value flag = field_bool(fields, name);
    return flag.is_null ? fallback : flag.number;
}

static double read_number(const struct fields *fields, const char *name, double min, double max,
                          bool is_whole)
{
    const json_t *value = field_value(fields, name);
    if (!value)
        return NAN;
    json_t *parsed = fields->is_query
                         ? saveslot_json_read(&(struct saveslot_json_reading){0},
                                              json_string_value(value), json_string_length(value))
                         : NULL;
    if (parsed)
        value = parsed;
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    json_decref(parsed);
    if (number >= min && number <= max && (!is_whole || number == floor(number)))
        return number;
    request_fail(fields->request, "invalid_field", "\"%s%s\" must be a %snumber from %.0f to %.0f.",
                 fields->place, name, is_whole ? "whole " : "", min, max);
    return NAN;
}

struct db_value field_int4(const struct fields *fields, const char *name, int32_t min, int32_t max)
{
    double number = read_number(fields, name, min, max, true);
    return isnan(number) ? db_null(DB_INT4) : db_int4((int32_t)number);
}

struct db_value field_int8(const struct fields *fields, const char *name, int64_t min, int64_t max)
{
    double number = read_number(fields, name, (double)min, (double)max, true);
    return isnan(number) ? db_null(DB_INT8) : db_int8((int64_t)number);
}

struct db_value field_float8(const struct fields *fields, const char *name, double min, double max)
{
    return db_float8(read_number(fields, name, min, max, false));
}

json_t *field_list(const struct fields *fields, const char *name, size_t max_count)
{
    json_t *list = field_value(fields, name);
    if (list && fields->is_query) {
        char *rest = field_trimmed(fields, name, SIZE_MAX);
        list = request_own_json(fields->request, json_array());
        while (rest && *rest)
            json_array_append_new(list, json_string(text_trim(strsep(&rest, ","))));
    }
    if (list && !json_is_array(list))
        field_fail(fields, name, "must be an array");
    else if (json_array_size(list) > max_count)
        request_fail(fields->request, "too_large", "\"%s\" may have up to %zu items.", name,
                     max_count);
    return request_ok(fields->request) ? list : NULL;
}
