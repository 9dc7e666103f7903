#include "client-c/src/base/text.h"

#include <stdlib.h>
#include <string.h>

void saveslot_cut_text(char *buffer, size_t capacity, const char *text)
{
    buffer[0] = '\0';
    if (!text)
        return;
    size_t size = strnlen(text, capacity - 1);
    while (size > 0 && (text[size] & 0xc0) == 0x80)
        size--;
    memcpy(buffer, text, size);
    buffer[size] = '\0';
}

bool saveslot_same_text(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) == 0 : one == other;
}

const char *saveslot_trim(const char *text, const char *outer, size_t *size)
{
    text += strspn(text, outer);
    for (*size = strlen(text); *size > 0 && strchr(outer, text[*size - 1]);)
        --*size;
    return text;
}

char *saveslot_trimmed(const char *text)
{
    size_t size;
    text = saveslot_trim(text, " \t\r\n", &size);
    char *copy = calloc(size + 1, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

char saveslot_lower(char character)
{
    return (char)(character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character);
}

bool saveslot_same_letters(const char *one, const char *other, size_t size)
{
    for (size_t i = 0; i < size && (one[i] || other[i]); i++)
        if (saveslot_lower(one[i]) != saveslot_lower(other[i]))
            return false;
    return true;
}
