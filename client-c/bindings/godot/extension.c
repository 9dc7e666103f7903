/* saveslot_flat.h for GDScript, as the static methods of the class SaveslotNative. */
#include "client-c/bindings/godot/interface.h"
#include "saveslot_flat.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ARGUMENTS = 4
};

typedef struct godot_variant *const *variants;

static struct godot godot;
static void *library;
static struct godot_name class_name, size_name, resize_name;

static void *unwrap(struct godot_variant *variant)
{
    return godot.variant_get_ptr_internal_getter(godot.variant_get_type(variant))(variant);
}

static int32_t integer_of(struct godot_variant *variant)
{
    return (int32_t) * (const int64_t *)unwrap(variant);
}

static void set_integer(struct godot_variant *variant, int64_t value)
{
    godot.get_variant_from_type_constructor(GODOT_INT)(variant, &value);
}

/* For free(); or NULL. */
static char *text_of(struct godot_variant *variant)
{
    int64_t size = godot.string_to_utf8_chars(unwrap(variant), NULL, 0);
    char *text = calloc((size_t)size + 1, 1);
    if (text)
        godot.string_to_utf8_chars(unwrap(variant), text, size);
    return text;
}

/* Godot 4.6's JSON.stringify() leaves most control characters bare, and writes one as \v. */
static char *json_of(struct godot_variant *variant)
{
    char *text = text_of(variant);
    char *json = text ? malloc(strlen(text) * strlen("\\u0000") + 1) : NULL, *end = json;
    for (const char *at = text; json && *at; at++) {
        bool is_vertical_tab = at[0] == '\\' && at[1] == 'v';
        if (is_vertical_tab || (unsigned char)*at < ' ') {
            end += snprintf(end, sizeof "\\u0000", "\\u%04x", is_vertical_tab ? '\v' : *at & 31);
            at += is_vertical_tab;
        } else if ((*end++ = *at) == '\\' && at[1]) {
            *end++ = *++at;
        }
    }
    if (json)
        *end = '\0';
    free(text);
    return json;
}

static int64_t call_on(struct godot_variant *bytes, const struct godot_name *method,
                       struct godot_variant *argument)
{
    struct godot_variant result;
    godot.variant_call(bytes, method, &argument, argument != NULL, &result,
                       &(struct godot_error){0});
    return *(const int64_t *)unwrap(&result);
}

static void create_handle(variants given, struct godot_variant *result)
{
    (void)given;
    set_integer(result, saveslot_flat_new());
}

static void close_handle(variants given, struct godot_variant *result)
{
    (void)result;
    saveslot_flat_close(integer_of(given[0]));
}

/* A call that can't be passed on is made with no name, so that it fails and has a reply. */
static void send_call(variants given, struct godot_variant *result)
{
    char *name = text_of(given[1]), *json = json_of(given[2]);
    int64_t size = call_on(given[3], &size_name, NULL);
    const void *bytes =
        size > 0 ? godot.packed_byte_array_operator_index_const(unwrap(given[3]), 0) : NULL;
    set_integer(result,
                saveslot_flat_call(integer_of(given[0]), json && size <= UINT32_MAX ? name : NULL,
                                   json, json ? (uint32_t)strlen(json) : 0, bytes, (uint32_t)size));
    free(name);
    free(json);
}

static void begin_call(variants given, struct godot_variant *result)
{
    char *name = text_of(given[1]), *json = json_of(given[2]);
    set_integer(result, saveslot_flat_begin(integer_of(given[0]), json ? name : NULL, json,
                                            json ? (uint32_t)strlen(json) : 0));
    free(name);
    free(json);
}

static void cancel_call(variants given, struct godot_variant *result)
{
    (void)result;
    saveslot_flat_cancel(integer_of(given[0]), integer_of(given[1]));
}

static void poll_events(variants given, struct godot_variant *result)
{
    set_integer(result, saveslot_flat_poll(integer_of(given[0])));
}

static void get_reply(variants given, struct godot_variant *result)
{
    struct godot_string reply;
    godot.string_new_with_utf8_chars(&reply, saveslot_flat_reply(integer_of(given[0])));
    godot.get_variant_from_type_constructor(GODOT_STRING)(result, &reply);
    godot.variant_get_ptr_destructor(GODOT_STRING)(&reply);
}

/* Empty if there is no room for it, which its size in the reply gives away. */
static void get_file(variants given, struct godot_variant *result)
{
    int32_t handle = integer_of(given[0]);
    uint32_t index = (uint32_t)integer_of(given[1]), size = saveslot_flat_file_size(handle, index);
    struct godot_variant wanted;
    set_integer(&wanted, size);
    godot.variant_construct(GODOT_BYTES, result, NULL, 0, &(struct godot_error){0});
    if (size > 0 && call_on(result, &resize_name, &wanted) == 0)
        memcpy(godot.packed_byte_array_operator_index(unwrap(result), 0),
               saveslot_flat_file(handle, index), size);
}

static const struct method {
    const char *name;
    void (*run)(variants given, struct godot_variant *result);
    enum godot_type takes[MAX_ARGUMENTS];
} methods[] = {
    {"create", create_handle, {GODOT_NIL}},
    {"close", close_handle, {GODOT_INT}},
    {"send", send_call, {GODOT_INT, GODOT_STRING, GODOT_STRING, GODOT_BYTES}},
    {"begin", begin_call, {GODOT_INT, GODOT_STRING, GODOT_STRING}},
    {"cancel", cancel_call, {GODOT_INT, GODOT_INT}},
    {"poll", poll_events, {GODOT_INT}},
    {"reply", get_reply, {GODOT_INT}},
    {"file", get_file, {GODOT_INT, GODOT_INT}},
};

static void dispatch(const void *user, void *object, variants given, int64_t count,
                     struct godot_variant *result, struct godot_error *error)
{
    (void)object;
    const struct method *method = user;
    for (int32_t i = 0; i < MAX_ARGUMENTS && method->takes[i] != GODOT_NIL; i++) {
        int32_t type = (int32_t)method->takes[i];
        if (i >= count || godot.variant_get_type(given[i]) != type) {
            *error = i >= count ? (struct godot_error){GODOT_TOO_FEW_ARGUMENTS, 0, i + 1}
                                : (struct godot_error){GODOT_INVALID_ARGUMENT, i, type};
            return;
        }
    }
    method->run(given, result);
}

static struct godot_name name_of(const char *text)
{
    struct godot_name name;
    godot.string_name_new_with_utf8_chars(&name, text);
    return name;
}

static void free_name(struct godot_name name)
{
    godot.variant_get_ptr_destructor(GODOT_NAME)(&name);
}

static void enter(void *user, int32_t level)
{
    (void)user;
    if (level != GODOT_SCENE_LEVEL)
        return;
    class_name = name_of("SaveslotNative");
    size_name = name_of("size");
    resize_name = name_of("resize");
    struct godot_name parent = name_of("Object"), no_name = {0};
    godot.classdb_register_extension_class4(
        library, &class_name, &parent, &(struct godot_class){.is_abstract = 1, .is_exposed = 1});
    free_name(parent);

    struct godot_property any = {.name = &no_name,
                                 .class_name = &no_name,
                                 .hint_text = &(struct godot_string){0},
                                 .usage = GODOT_NIL_IS_VARIANT};
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        struct godot_name name = name_of(methods[i].name);
        /* Godot gives a variadic method its arguments as variants, so one function serves all. */
        struct godot_method method = {.name = &name,
                                      .user = &methods[i],
                                      .call = dispatch,
                                      .flags = GODOT_NORMAL_METHOD | GODOT_VARIADIC_METHOD |
                                               GODOT_STATIC_METHOD,
                                      .has_result = 1,
                                      .result = &any};
        godot.classdb_register_extension_class_method(library, &class_name, &method);
        free_name(name);
    }
}

static void leave(void *user, int32_t level)
{
    (void)user;
    if (level != GODOT_SCENE_LEVEL)
        return;
    godot.classdb_unregister_extension_class(library, &class_name);
    free_name(class_name);
    free_name(size_name);
    free_name(resize_name);
}

/* The entry point that saveslot.gdextension names. */
SAVESLOT_API uint8_t saveslot_godot_start(godot_function (*find)(const char *name), void *self,
                                          struct godot_start *start);

uint8_t saveslot_godot_start(godot_function (*find)(const char *name), void *self,
                             struct godot_start *start)
{
#define FIND(name) (godot.name = (__typeof__(godot.name))find(#name))
    library = self;
    *start = (struct godot_start){.first_level = GODOT_SCENE_LEVEL, .enter = enter, .leave = leave};
    return FIND(variant_get_type) && FIND(get_variant_from_type_constructor) &&
           FIND(variant_get_ptr_internal_getter) && FIND(variant_get_ptr_destructor) &&
           FIND(variant_construct) && FIND(variant_call) && FIND(string_new_with_utf8_chars) &&
           FIND(string_to_utf8_chars) && FIND(string_name_new_with_utf8_chars) &&
           FIND(packed_byte_array_operator_index) && FIND(packed_byte_array_operator_index_const) &&
           FIND(classdb_register_extension_class4) &&
           FIND(classdb_register_extension_class_method) &&
           FIND(classdb_unregister_extension_class);
}
