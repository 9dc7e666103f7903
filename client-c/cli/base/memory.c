#include "client-c/cli/base/memory.h"

#include "client-c/src/base/text.h"
#include "common/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Keeps them reachable, so that a leak checker reports only the library's leaks. */
static struct saveslot_buffer kept;

void *keep(const void *allocation)
{
    if (!allocation || !saveslot_buffer_add(&kept, &allocation, sizeof allocation)) {
        fputs("saveslot: Out of memory.\n", stderr);
        exit(EXIT_FAILURE);
    }
    return (void *)allocation;
}

void *new_array(size_t count, size_t item_size)
{
    return keep(calloc(count + 1, item_size));
}

char *textf(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return keep(size < 0 ? NULL : text);
}

char *trimmed(const char *text)
{
    return keep(saveslot_trimmed(text));
}
