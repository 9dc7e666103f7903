#include "server/api/input/document.h"

#include "common/json.h"
#include "common/names.h"
#include "server/api/input/lines.h"
#include "server/base/text.h"

#include <string.h>

/* What a value is to the document. */
enum role {
    ROLE_DOCUMENT,
    ROLE_SECTION, /* definitions by name */
    ROLE_DEFINITION,
    ROLE_CONDITION,
    ROLE_WORD_LISTS,
    /* Those above are objects. */
    ROLE_CONDITIONS,
    ROLE_WORDS,
    ROLE_NAME,
    ROLE_WORD,
    ROLE_OTHER
};

/* The path to a value, for a refusal's JSON pointer. */
struct place {
    const struct place *parent;
    const char *key;
};

struct writer {
    struct request *request;
    struct saveslot_buffer text;
};

// NOLINTNEXTLINE(misc-no-recursion): a name is at most five levels deep
static void add_pointer(struct saveslot_buffer *pointer, const struct place *place)
{
    if (!place)
        return;
    add_pointer(pointer, place->parent);
    saveslot_buffer_add_text(pointer, "/");
    for (const char *c = place->key; *c; c++)
        saveslot_buffer_add_text(pointer, *c == '~' ? "~0" : *c == '/' ? "~1" : (char[]){*c, '\0'});
}

static void refuse_name(struct request *request, const struct place *place, const char *fault)
{
    struct saveslot_buffer pointer = {0};
    add_pointer(&pointer, place);
    const char *text = request_own(request, pointer.bytes, free);
    if (text)
        refuse_at(request, "invalid_game", text,
                  request_format(request, "%s: the name %s. The game is unchanged.", text, fault));
}

/* Takes `json`. */
static void write_json(struct writer *writer, json_t *json)
{
    char *text = json_dumps(json, JSON_ENCODE_ANY);
    writer->text.failed |= !text;
    saveslot_buffer_add_text(&writer->text, text ? text : "");
    free(text);
    json_decref(json);
}

/* `taken` has the names that it must not repeat, or is NULL. */
static void write_name(struct writer *writer, const char *name, const struct place *place,
                       json_t *taken)
{
    size_t size;
    name = saveslot_line_trim(name, &size);
    const char *fault = json_object_getn(taken, name, size)
                            ? "is repeated"
                            : saveslot_progress_name_fault(name, size);
    if (fault)
        refuse_name(writer->request, place, fault);
    json_object_setn_new(taken, name, size, json_true());
    write_json(writer, json_stringn(name, size));
}

/* As it would stand in the key of a display name. */
static void write_word(struct writer *writer, const char *word, const struct place *place)
{
    const char *key = name_key(writer->request, word);
    write_name(writer, key ? key : word, place, NULL);
}

static enum role role_of_member(enum role role, const char *key)
{
    if (role == ROLE_DOCUMENT && strcmp(key, "display_names") == 0)
        return ROLE_WORD_LISTS;
    if (role == ROLE_WORD_LISTS)
        return ROLE_WORDS;
    if (role == ROLE_DOCUMENT)
        return text_lists("stats achievements leaderboards", key) ? ROLE_SECTION : ROLE_OTHER;
    if (role == ROLE_SECTION)
        return ROLE_DEFINITION;
    if (role == ROLE_DEFINITION && strcmp(key, "when") == 0)
        return ROLE_CONDITIONS;
    return text_lists("stat scope journal achievement", key) ? ROLE_NAME : ROLE_OTHER;
}

static void write_value(struct writer *writer, json_t *value, enum role role,
                        const struct place *place);

// NOLINTNEXTLINE(misc-no-recursion): each level has a later role
static void write_object(struct writer *writer, json_t *object, enum role role,
                         const struct place *parent)
{
    json_t *taken = role == ROLE_SECTION ? request_own_json(writer->request, json_object()) : NULL;
    const char *key, *separator = "";
    json_t *member;
    saveslot_buffer_add_text(&writer->text, "{");
    json_object_foreach (object, key, member) {
        struct place place = {parent, key};
        saveslot_buffer_add_text(&writer->text, separator);
        if (role == ROLE_SECTION)
            write_name(writer, key, &place, taken);
        else
            write_json(writer, json_string(key));
        saveslot_buffer_add_text(&writer->text, ":");
        write_value(writer, member, role_of_member(role, key), &place);
        separator = ",";
    }
    saveslot_buffer_add_text(&writer->text, "}");
}

// NOLINTNEXTLINE(misc-no-recursion): each level has a later role
static void write_list(struct writer *writer, json_t *list, enum role role,
                       const struct place *parent)
{
    saveslot_buffer_add_text(&writer->text, "[");
    for (size_t i = 0; i < json_array_size(list); i++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", i);
        saveslot_buffer_add_text(&writer->text, i > 0 ? "," : "");
        write_value(writer, json_array_get(list, i), role, &(struct place){parent, number});
    }
    saveslot_buffer_add_text(&writer->text, "]");
}

// NOLINTNEXTLINE(misc-no-recursion): each level has a later role
static void write_value(struct writer *writer, json_t *value, enum role role,
                        const struct place *place)
{
    size_t size;
    const char *source = saveslot_json_source(writer->request->body_reading, value, &size);
    if (json_is_object(value) && role <= ROLE_WORD_LISTS)
        write_object(writer, value, role, place);
    else if (json_is_array(value) && role == ROLE_CONDITIONS)
        write_list(writer, value, ROLE_CONDITION, place);
    else if (json_is_array(value) && role == ROLE_WORDS)
        write_list(writer, value, ROLE_WORD, place);
    else if (json_is_string(value) && role == ROLE_WORD)
        write_word(writer, json_string_value(value), place);
    else if (json_is_string(value) && role == ROLE_NAME)
        write_name(writer, json_string_value(value), place, NULL);
    else if (source)
        saveslot_buffer_add(&writer->text, source, size);
    else
        write_json(writer, json_incref(value));
}

const char *document_cleaned(const struct fields *body)
{
    if (!request_ok(body->request))
        return NULL;
    struct writer writer = {.request = body->request};
    write_object(&writer, body->object, ROLE_DOCUMENT, NULL);
    if (writer.text.failed)
        saveslot_buffer_free(&writer.text);
    return request_own(body->request, writer.text.bytes, free);
}
