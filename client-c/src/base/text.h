/* Small string helpers. Any thread. */
#ifndef SAVESLOT_BASE_TEXT_H
#define SAVESLOT_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __MINGW32__
#define SAVESLOT_PRINTF(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#elif defined(__GNUC__)
#define SAVESLOT_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#else
#define SAVESLOT_PRINTF(at)
#endif

/* Copies text, or "" for NULL, cutting between characters if it is too long. */
void saveslot_cut_text(char *buffer, size_t capacity, const char *text);
#define PUT_TEXT(array, text) saveslot_cut_text(array, sizeof(array), text)
/* Whether both are NULL, or equal. */
bool saveslot_same_text(const char *one, const char *other);

/* For ASCII letters only, in any locale. */
char saveslot_lower(char character);
/* Whether the first `size` bytes, or all of a shorter text, are equal but for the case of those. */
bool saveslot_same_letters(const char *one, const char *other, size_t size);

/* The text less any of these characters at its ends: where that starts, and its size. */
const char *saveslot_trim(const char *text, const char *outer, size_t *size);
/* A copy without outer white space, for free(); or NULL. */
char *saveslot_trimmed(const char *text);

#endif
