/* As much of the GDExtension interface of Godot 4.4 and later as extension.c uses. */
#ifndef SAVESLOT_GODOT_INTERFACE_H
#define SAVESLOT_GODOT_INTERFACE_H

#include <stdint.h>

/* Room for Godot's own values. A variant is largest in a build with double precision. */
struct godot_variant {
    uint64_t hidden[5];
};
struct godot_string {
    void *hidden;
};
struct godot_name {
    void *hidden;
};

enum godot_type {
    GODOT_NIL = 0,
    GODOT_INT = 2,
    GODOT_STRING = 4,
    GODOT_NAME = 21,
    GODOT_BYTES = 29
};

enum {
    GODOT_SCENE_LEVEL = 2,
    GODOT_INVALID_ARGUMENT = 2,
    GODOT_TOO_FEW_ARGUMENTS = 4,
    GODOT_NORMAL_METHOD = 1,
    GODOT_VARIADIC_METHOD = 16,
    GODOT_STATIC_METHOD = 32,
    GODOT_NIL_IS_VARIANT = 1 << 17
};

struct godot_error {
    int32_t error, argument, expected;
};

struct godot_property {
    int32_t type;
    const struct godot_name *name, *class_name;
    uint32_t hint;
    const struct godot_string *hint_text;
    uint32_t usage;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): Godot's own layout
struct godot_method {
    const struct godot_name *name;
    const void *user;
    void (*call)(const void *user, void *object, struct godot_variant *const *arguments,
                 int64_t count, struct godot_variant *result, struct godot_error *error);
    void *typed_call;
    uint32_t flags;
    uint8_t has_result;
    const struct godot_property *result;
    int32_t result_metadata;
    uint32_t argument_count;
    void *arguments, *argument_metadata;
    uint32_t default_count;
    void *defaults;
};

struct godot_class {
    uint8_t is_virtual, is_abstract, is_exposed, is_runtime;
    void *icon, *instance_functions[17], *user;
};

struct godot_start {
    int32_t first_level;
    void *user;
    void (*enter)(void *user, int32_t level), (*leave)(void *user, int32_t level);
};

typedef void (*godot_function)(void);
typedef void (*godot_wrapper)(struct godot_variant *variant, const void *value);
typedef void *(*godot_unwrapper)(struct godot_variant *variant);
typedef void (*godot_destructor)(void *value);

/* Godot gives each by its name here. */
struct godot {
    int32_t (*variant_get_type)(const struct godot_variant *variant);
    godot_wrapper (*get_variant_from_type_constructor)(int32_t type);
    godot_unwrapper (*variant_get_ptr_internal_getter)(int32_t type);
    godot_destructor (*variant_get_ptr_destructor)(int32_t type);
    void (*variant_construct)(int32_t type, struct godot_variant *made, const void *arguments,
                              int32_t count, struct godot_error *error);
    void (*variant_call)(struct godot_variant *self, const struct godot_name *method,
                         struct godot_variant *const *arguments, int64_t count,
                         struct godot_variant *result, struct godot_error *error);
    void (*string_new_with_utf8_chars)(struct godot_string *made, const char *text);
    int64_t (*string_to_utf8_chars)(const struct godot_string *string, char *text, int64_t limit);
    void (*string_name_new_with_utf8_chars)(struct godot_name *made, const char *text);
    uint8_t *(*packed_byte_array_operator_index)(void *bytes, int64_t index);
    const uint8_t *(*packed_byte_array_operator_index_const)(const void *bytes, int64_t index);
    void (*classdb_register_extension_class4)(void *library, const struct godot_name *name,
                                              const struct godot_name *parent,
                                              const struct godot_class *description);
    void (*classdb_register_extension_class_method)(void *library, const struct godot_name *owner,
                                                    const struct godot_method *method);
    void (*classdb_unregister_extension_class)(void *library, const struct godot_name *name);
};

#endif
