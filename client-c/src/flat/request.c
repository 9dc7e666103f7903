#include "client-c/src/flat/request.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum {
    MAX_ARGUMENT_BYTES = 8 << 20 /* room for the longest paths of a version's most files */
};

static bool is_number(const json_t *value)
{
    saveslot_number number = saveslot_json_as_number(value);
    return number.text[0] && isfinite(saveslot_number_to_double(number));
}

/* Some languages write every number with a point, so 3.0 will do. */
static bool is_integer(const json_t *value)
{
    double number = saveslot_number_to_double(saveslot_json_as_number(value));
    return is_number(value) && fabs(number) <= MAX_EXACT_INTEGER &&
           number == (double)(int64_t)number;
}

static bool is_text(const json_t *value)
{
    return json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value);
}

/* What the value should have been, or NULL if it is that. */
static const char *type_fault(const char *type, const json_t *value)
{
    switch (json_is_null(value) ? 'a' : *type) {
    case 't':
        return is_text(value) ? NULL : "text with no NUL";
    case 'n':
        return is_number(value) ? NULL : "a number";
    case 'i':
        return is_integer(value) ? NULL : "a whole number";
    case 'f':
        return json_is_boolean(value) ? NULL : "true or false";
    case 'o':
        return json_is_object(value) ? NULL : "an object";
    case 'l':
        return json_is_array(value) ? NULL : "a list";
    default:
        return NULL;
    }
}

static const char *type_of(const char *takes, const char *key)
{
    for (const char *at = takes; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, ":");
        if (length == strlen(key) && memcmp(at, key, length) == 0)
            return at + length + 1;
        at += strcspn(at, " ");
    }
    return NULL;
}

void saveslot_flat_check(struct flat_request *request, const char *what, const char *takes,
                         const json_t *object)
{
    struct task *task = &request->task;
    if (!json_is_object(object))
        saveslot_task_fail(task, SAVESLOT_INVALID, "\"%s\" takes a JSON object.", what);
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        const char *type = type_of(takes, key);
        if (!type)
            saveslot_task_fail(task, SAVESLOT_INVALID, "\"%s\" takes no \"%s\".", what, key);
        else if (type_fault(type, value))
            saveslot_task_fail(task, SAVESLOT_INVALID, "In \"%s\", \"%s\" must be %s.", what, key,
                               type_fault(type, value));
    }
}

void saveslot_flat_parse(struct flat_request *request, const char *what, const char *takes,
                         const char *json, size_t size)
{
    if (size > MAX_ARGUMENT_BYTES)
        saveslot_task_fail(&request->task, SAVESLOT_INVALID, "The arguments are over 8 MiB.");
    if (failed(&request->task) || !json || size == 0)
        return;
    request->arguments = saveslot_json_parse(json, size);
    saveslot_task_found_memory(&request->task, request->arguments || errno != ENOMEM);
    saveslot_flat_check(request, what, takes, request->arguments);
}

const char *saveslot_flat_text(const struct flat_request *request, const char *key)
{
    return saveslot_json_text(request->arguments, key);
}

double saveslot_flat_number(const struct flat_request *request, const char *key)
{
    return saveslot_number_to_double(saveslot_json_number(request->arguments, key));
}

int32_t saveslot_flat_int32(struct flat_request *request, const char *key)
{
    int64_t value = saveslot_json_integer(request->arguments, key);
    if (value >= INT32_MIN && value <= INT32_MAX)
        return (int32_t)value;
    saveslot_task_fail(&request->task, SAVESLOT_INVALID, "\"%s\" must fit in 32 bits.", key);
    return 0;
}

bool saveslot_flat_flag(const struct flat_request *request, const char *key)
{
    return saveslot_json_flag(request->arguments, key);
}

const char *saveslot_flat_json(struct flat_request *request, const char *key)
{
    json_t *value = json_object_get(request->arguments, key);
    if (!value || json_is_null(value))
        return NULL;
    return saveslot_task_dump(&request->task, json_incref(value));
}

static bool is_word(const char *text, const char *word)
{
    size_t size;
    text = saveslot_trim(text, " \t\r\n", &size);
    return size == strlen(word) && saveslot_same_letters(text, word, size);
}

int saveslot_flat_choice(struct flat_request *request, const char *key, const char *const *names)
{
    const char *text = saveslot_flat_text(request, key);
    for (int i = 0; names[i]; i++)
        if (!text || is_word(text, names[i]))
            return i;
    const char *list = names[0];
    for (int i = 1; names[i]; i++)
        list = saveslot_task_format(&request->task, "%s, %s", list, names[i]);
    saveslot_task_fail(&request->task, SAVESLOT_INVALID, "\"%s\" must be one of: %s.", key, list);
    return 0;
}

bool saveslot_flat_take_status(struct flat_request *request, saveslot_status status)
{
    if (status != SAVESLOT_OK)
        saveslot_task_take_problem(&request->task, saveslot_sync_problem(request->sync));
    return !failed(&request->task);
}

void saveslot_flat_put(struct flat_request *request, const char *key, json_t *value)
{
    saveslot_task_found_memory(&request->task,
                               json_object_set_new(request->reply, key, value) == 0);
}

void saveslot_flat_put_all(struct flat_request *request, json_t *object)
{
    saveslot_task_found_memory(&request->task, json_object_update_new(request->reply, object) == 0);
}

json_t *saveslot_flat_from_double(double value)
{
    return isfinite(value) ? saveslot_json_from_number(saveslot_number_from_double(value))
                           : json_null();
}

json_t *saveslot_flat_from_json(const char *text)
{
    return text ? saveslot_json_parse(text, strlen(text)) : json_null();
}
