/* Growable bytes in memory. A zeroed buffer is empty. Its user bounds what goes in. */
#ifndef SERVER_BASE_BUFFER_H
#define SERVER_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

struct buffer {
    char *bytes;
    size_t size;
    size_t capacity;
    bool failed; /* memory ran out; sticks, so that one check after many appends is enough */
};

/* Makes room for `size` more bytes and returns where they go, or NULL. The size doesn't change. */
char *buffer_reserve(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
/* Leaves the buffer empty and usable. */
void buffer_free(struct buffer *buffer);

#endif
