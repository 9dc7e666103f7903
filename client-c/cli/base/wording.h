/* Sizes, times and counts as people read them. */
#ifndef SAVESLOT_CLI_BASE_WORDING_H
#define SAVESLOT_CLI_BASE_WORDING_H

#include <stddef.h>
#include <stdint.h>

const char *size_text(uint64_t bytes);
/* To the second, in local time. NULL for NULL. */
const char *time_text(const char *rfc3339);
const char *count_text(size_t count, const char *noun);

#endif
