#include "server/base/text.h"

#include "common/names.h"

#include <ctype.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

void text_make_valid(char *text)
{
    if (!saveslot_is_text(text, strlen(text)))
        for (; *text; text++)
            if ((unsigned char)*text >= 0x80)
                *text = '?';
}

const char *text_after_bom(const char *text, size_t *size)
{
    if (*size < 3 || memcmp(text, "\xef\xbb\xbf", 3) != 0)
        return text;
    *size -= 3;
    return text + 3;
}

bool text_lists(const char *list, const char *word)
{
    size_t word_length = strlen(word);
    while (list && *list) {
        size_t length = strcspn(list, " ");
        if (length == word_length && memcmp(list, word, length) == 0)
            return true;
        list += length + (list[length] == ' ');
    }
    return false;
}

bool text_to_count(const char *text, uint64_t *count)
{
    char *end;
    *count = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && *end == '\0' && *count <= INT64_MAX;
}

bool text_from_hex(const char *text, size_t length, unsigned char *bytes, size_t size)
{
    size_t found;
    return sodium_hex2bin(bytes, size, text, length, "-", &found, NULL) == 0 && found == size;
}
