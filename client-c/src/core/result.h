/*
 * What calls hand back: one allocation that owns all that it points to, for saveslot_free(). Its
 * text is borrowed from the parsed reply, which it keeps. Faults stick to the result, so code that
 * fills one in checks nothing until saveslot_deliver().
 */
#ifndef SAVESLOT_CORE_RESULT_H
#define SAVESLOT_CORE_RESULT_H

#include "client-c/src/base/json.h"

/* Zeroed. Takes `reply`, which may be NULL, even when it fails. */
void *saveslot_result_new(size_t size, json_t *reply);

/* Takes a block from malloc(), and returns it. NULL marks the result as out of memory. */
void *saveslot_result_own(void *result, void *block);
/* A zeroed array with *count set to `wanted`; or NULL with *count 0. */
void *saveslot_result_array(void *result, size_t wanted, size_t item_size, size_t *count);
const char *const *saveslot_result_texts(void *result, const json_t *array, size_t *count);
const char *saveslot_result_dump(void *result, const json_t *json);

/* Unless `holds`, the reply cannot be the server's. */
void saveslot_result_expect(void *result, bool holds);
/* A member that every real reply has. */
const char *saveslot_result_text(void *result, const json_t *object, const char *key);
/* NO_MEMORY, for NULL too; BAD_REPLY; or OK. */
saveslot_status saveslot_result_status(const void *result);
bool saveslot_result_is_sound(const void *result);

#endif
