#include "server/export/names.h"

#include "server/base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum {
    SEGMENT_BYTES = 160
};

/* Windows takes these for devices, whatever extension follows. */
static bool is_device(const char *name)
{
    char stem[8] = "";
    size_t length = strcspn(name, ". ");
    for (size_t i = 0; i < length && length < sizeof stem; i++)
        stem[i] = (char)(isdigit((unsigned char)name[i]) ? '#' : tolower((unsigned char)name[i]));
    return text_lists("con prn aux nul com# lpt# conin$ conout$", stem);
}

/* Windows also forbids some characters, and drops a final dot or space. */
static void make_safe(char safe[SEGMENT_BYTES], const char *segment, size_t length)
{
    snprintf(safe, SEGMENT_BYTES - 1, "%.*s", (int)length, segment);
    for (char *c = safe; *c; c++)
        if (strchr("<>:\"\\|?*", *c) || (!c[1] && strchr(". ", *c)))
            *c = '_';
    if (is_device(safe)) {
        memmove(safe + 1, safe, strlen(safe) + 1);
        *safe = '_';
    }
}

/* Counts one more claim on a path, and returns how many there were before; -1 for no memory. */
static json_int_t claim(struct namer *namer, const json_t *path)
{
    const utf8proc_uint8_t *text = (const utf8proc_uint8_t *)json_string_value(path);
    char *folded = text ? (char *)utf8proc_NFKC_Casefold(text) : NULL;
    json_int_t earlier = json_integer_value(json_object_get(namer->taken, folded));
    bool is_counted = json_object_set_new(namer->taken, folded, json_integer(earlier + 1)) == 0;
    free(folded);
    return is_counted ? earlier : -1;
}

/* A name that is taken gains a number before its extension, as in hero~2.sav. */
static json_t *place(struct namer *namer, const char *folder, const char *segment, size_t length)
{
    char name[SEGMENT_BYTES];
    make_safe(name, segment, length);
    const char *slash = *folder ? "/" : "";
    const char *dot = strrchr(name + 1, '.');
    int stem = (int)(dot ? (size_t)(dot - name) : strlen(name));

    json_t *path = json_sprintf("%s%s%s", folder, slash, name);
    json_int_t earlier = claim(namer, path);
    for (json_int_t number = earlier + 1; earlier > 0; number++) {
        json_decref(path);
        path = json_sprintf("%s%s%.*s~%" JSON_INTEGER_FORMAT "%s", folder, slash, stem, name,
                            number, name + stem);
        earlier = claim(namer, path);
    }
    if (earlier == 0)
        return path;
    json_decref(path);
    return NULL;
}

const char *namer_name(struct namer *namer, const char *path)
{
    if (!namer->given)
        *namer = (struct namer){json_object(), json_object()};
    const char *result = "";
    for (const char *segment = path; *segment;) {
        size_t length = strcspn(segment, "/");
        size_t end = (size_t)(segment - path) + length;
        json_t *given = json_object_getn(namer->given, path, end);
        if (!given) {
            given = place(namer, result, segment, length);
            if (json_object_setn_new(namer->given, path, end, given) != 0)
                return NULL;
        }
        result = json_string_value(given);
        segment += length + (segment[length] == '/');
    }
    return result;
}

void namer_clear(struct namer *namer)
{
    json_decref(namer->given);
    json_decref(namer->taken);
    *namer = (struct namer){0};
}
