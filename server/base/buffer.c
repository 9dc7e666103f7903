#include "server/base/buffer.h"

#include <stdlib.h>
#include <string.h>

char *buffer_reserve(struct buffer *buffer, size_t size)
{
    if (!buffer->failed && (!buffer->bytes || size > buffer->capacity - buffer->size)) {
        size_t capacity = buffer->capacity ? buffer->capacity * 2 : 512;
        if (capacity < buffer->size + size)
            capacity = buffer->size + size;
        char *bytes = realloc(buffer->bytes, capacity);
        if (bytes) {
            buffer->bytes = bytes;
            buffer->capacity = capacity;
        }
        buffer->failed = !bytes;
    }
    return buffer->failed ? NULL : buffer->bytes + buffer->size;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    char *end = buffer_reserve(buffer, size);
    if (end && size > 0) {
        memcpy(end, bytes, size);
        buffer->size += size;
    }
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}
