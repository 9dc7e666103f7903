#include "client-c/src/core/result.h"

#include "common/buffer.h"

#include <stdlib.h>

/* Lies just before the result. */
union owner {
    struct {
        json_t *reply;
        struct saveslot_buffer blocks; /* of void * */
        bool malformed;
    };
    max_align_t alignment;
};

static union owner *owner_of(const void *result)
{
    return (union owner *)result - 1;
}

void *saveslot_result_new(size_t size, json_t *reply)
{
    union owner *owner = size < SIZE_MAX / 2 ? calloc(1, sizeof *owner + size) : NULL;
    if (!owner) {
        json_decref(reply);
        return NULL;
    }
    owner->reply = reply;
    return owner + 1;
}

void saveslot_free(void *result)
{
    if (!result)
        return;
    union owner *owner = owner_of(result);
    void **blocks = (void **)owner->blocks.bytes;
    for (size_t i = 0; i < owner->blocks.size / sizeof *blocks; i++)
        free(blocks[i]);
    saveslot_buffer_free(&owner->blocks);
    json_decref(owner->reply);
    free(owner);
}

void *saveslot_result_own(void *result, void *block)
{
    struct saveslot_buffer *blocks = &owner_of(result)->blocks;
    if (block && saveslot_buffer_add(blocks, &block, sizeof block))
        return block;
    free(block);
    blocks->failed = true;
    return NULL;
}

void *saveslot_result_array(void *result, size_t wanted, size_t item_size, size_t *count)
{
    void *items = wanted > 0 ? saveslot_result_own(result, calloc(wanted, item_size)) : NULL;
    *count = items ? wanted : 0;
    return items;
}

const char *const *saveslot_result_texts(void *result, const json_t *array, size_t *count)
{
    const char **texts =
        saveslot_result_array(result, json_array_size(array), sizeof *texts, count);
    for (size_t i = 0; i < *count; i++) {
        texts[i] = json_string_value(json_array_get(array, i));
        saveslot_result_expect(result, texts[i] != NULL);
    }
    return texts;
}

const char *saveslot_result_dump(void *result, const json_t *json)
{
    return json ? saveslot_result_own(result, saveslot_json_dump(json)) : NULL;
}

void saveslot_result_expect(void *result, bool holds)
{
    owner_of(result)->malformed |= !holds;
}

const char *saveslot_result_text(void *result, const json_t *object, const char *key)
{
    const char *text = saveslot_json_text(object, key);
    saveslot_result_expect(result, text != NULL);
    return text ? text : "";
}

saveslot_status saveslot_result_status(const void *result)
{
    if (!result || owner_of(result)->blocks.failed)
        return SAVESLOT_NO_MEMORY;
    return owner_of(result)->malformed ? SAVESLOT_BAD_REPLY : SAVESLOT_OK;
}

bool saveslot_result_is_sound(const void *result)
{
    return saveslot_result_status(result) == SAVESLOT_OK;
}
