/* The tool runs one command and exits, so what it allocates lives until then. None returns NULL. */
#ifndef SAVESLOT_CLI_BASE_MEMORY_H
#define SAVESLOT_CLI_BASE_MEMORY_H

#include <stddef.h>

/* Takes any pointer, a library's result included. NULL exits as out of memory. */
void *keep(const void *allocation);
/* Zeroed. */
void *new_array(size_t count, size_t item_size);
char *textf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
/* A copy without outer white space. */
char *trimmed(const char *text);

#endif
