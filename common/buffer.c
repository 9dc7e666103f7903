#include "common/buffer.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(struct saveslot_buffer *buffer, size_t size)
{
    if (size < buffer->capacity - buffer->size)
        return true;
    if (size > SIZE_MAX / 4 || buffer->size > SIZE_MAX / 4)
        return false;
    size_t capacity = buffer->size * 2 + size + 64;
    char *bytes = realloc(buffer->bytes, capacity);
    if (!bytes)
        return false;
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

bool saveslot_buffer_add(struct saveslot_buffer *buffer, const void *bytes, size_t size)
{
    buffer->failed = buffer->failed || !make_room(buffer, size);
    if (buffer->failed)
        return false;
    if (size > 0)
        memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
    buffer->bytes[buffer->size] = '\0';
    return true;
}

bool saveslot_buffer_add_text(struct saveslot_buffer *buffer, const char *text)
{
    return saveslot_buffer_add(buffer, text, strlen(text));
}

void saveslot_buffer_free(struct saveslot_buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct saveslot_buffer){0};
}
