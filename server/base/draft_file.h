/*
 * A file that only its owner can read, and that appears whole or not at all. One at a time in a
 * process. Failures are logged.
 */
#ifndef SERVER_BASE_DRAFT_FILE_H
#define SERVER_BASE_DRAFT_FILE_H

#include <stdbool.h>

/* Returns a descriptor to write to, or -1. A signal that ends the process removes the draft. */
int draft_file_open(const char *path);
/* Puts a draft that `is_whole` in the path's place, durably. Returns whether it is there. */
bool draft_file_close(int draft, const char *path, bool is_whole);

#endif
