/* Growable bytes. Zeroed is empty. After a failed append, `failed` stays set and appends stop. */
#ifndef SAVESLOT_COMMON_BUFFER_H
#define SAVESLOT_COMMON_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

struct saveslot_buffer {
    char *bytes; /* NULL until the first append; then followed by a NUL */
    size_t size, capacity;
    bool failed;
};

bool saveslot_buffer_add(struct saveslot_buffer *buffer, const void *bytes, size_t size);
bool saveslot_buffer_add_text(struct saveslot_buffer *buffer, const char *text);
void saveslot_buffer_free(struct saveslot_buffer *buffer);

#endif
