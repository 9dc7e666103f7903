#include "client-c/src/fields/walk.h"

#include <stdarg.h>
#include <string.h>

enum {
    MAX_DEPTH = 200
};

/* NOLINTNEXTLINE(misc-no-recursion): down to MAX_DEPTH */
static void describe(const struct place *place, char *text, size_t size)
{
    if (!place->outer)
        return;
    describe(place->outer, text, size);
    size_t used = strlen(text);
    if (place->name)
        snprintf(text + used, size - used, "%s%s", used ? "." : "", place->name);
    else
        snprintf(text + used, size - used, "[%zu]", place->index);
}

bool saveslot_walk_fault(const struct place *place, saveslot_status status, const char *format, ...)
{
    struct walk *walk = place->walk;
    if (walk->status != SAVESLOT_OK)
        return false;
    char path[128] = "", cause[120];
    describe(place, path, sizeof path);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    snprintf(walk->problem.detail, sizeof walk->problem.detail, "%s: %s.", *path ? path : "Save",
             cause);
    walk->status = status;
    return false;
}

bool saveslot_walk_no_memory(const struct place *place)
{
    return saveslot_walk_fault(place, SAVESLOT_NO_MEMORY, "out of memory");
}

static bool is_integer_size(size_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

bool saveslot_walk_check_row(const struct place *place, const saveslot_field *field)
{
    const bool suits[] = {
        [SAVESLOT_KIND_BOOL] = is_integer_size(field->size),
        [SAVESLOT_KIND_INT] = is_integer_size(field->size),
        [SAVESLOT_KIND_UINT] = is_integer_size(field->size),
        [SAVESLOT_KIND_REAL] = field->size == sizeof(float) || field->size == sizeof(double),
        [SAVESLOT_KIND_TEXT] = field->default_text && strlen(field->default_text) < field->size,
        [SAVESLOT_KIND_STRUCT] = field->fields != NULL,
        [SAVESLOT_KIND_CUSTOM] = field->on_export && field->on_load,
    };
    if (place->depth > MAX_DEPTH)
        return saveslot_walk_fault(place, SAVESLOT_INVALID, "nested more than %d deep", MAX_DEPTH);
    if ((size_t)field->kind >= sizeof suits || !suits[field->kind] ||
        (field->count_size && !is_integer_size(field->count_size)))
        return saveslot_walk_fault(place, SAVESLOT_INVALID,
                                   "the table's row does not suit the member");
    return true;
}

saveslot_status saveslot_walk_finish(const struct walk *walk, json_t *json,
                                     saveslot_fields_problem *problem)
{
    json_decref(json);
    if (problem)
        *problem = walk->problem;
    return walk->status;
}

size_t saveslot_records_count(const saveslot_records *records)
{
    return json_array_size(records->array);
}
