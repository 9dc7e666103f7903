/* Small string helpers. Any thread. */
#ifndef SERVER_BASE_TEXT_H
#define SERVER_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Cuts ASCII white space from both ends, in place, and returns the new start. */
char *text_trim(char *text);
/* Makes text that isn't UTF-8, or was cut in mid-character, into ASCII, in place. */
void text_make_valid(char *text);
/* Steps over a UTF-8 byte order mark. */
const char *text_after_bom(const char *text, size_t *size);
/* Whether `word` is in a list of words separated by spaces. A NULL list is empty. */
bool text_lists(const char *list, const char *word);
/* Reads a string of decimal digits, and nothing else, below 2^63. */
bool text_to_count(const char *text, uint64_t *count);
/* Reads exactly `size` bytes from hex digits of either case. Dashes are skipped, as in a UUID. */
bool text_from_hex(const char *text, size_t length, unsigned char *bytes, size_t size);

#endif
