#include "client-c/cli/folders/names.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/src/base/text.h"
#include "common/names.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

enum {
    READABLE_BYTES = 100, /* of a substitute, before its hash */
    HASH_DIGITS = 16,
};

static bool has_c1_control(const char *text)
{
    for (const char *at = text; (at = strchr(at, '\xc2')); at++)
        if ((unsigned char)at[1] < 0xa0)
            return true;
    return false;
}

const char *name_encode(const char *name)
{
    bool is_text = saveslot_is_text(name, strlen(name)) && !has_c1_control(name);
    char *text = new_array(3 * strlen(name), 1), *out = text;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (*at < ' ' || *at == '%' || *at == '\\' || *at == 0x7f || (*at > 0x7f && !is_text))
            out += sprintf(out, "%%%02X", *at);
        else
            *out++ = (char)*at;
    }
    return text;
}

const char *name_decode(const char *text)
{
    if (!text)
        return NULL;
    char *name = new_array(strlen(text), 1);
    for (char *out = name; *text; out++) {
        *out = *text++;
        if (*out != '%')
            continue;
        if (strnlen(text, 2) < 2 ||
            sodium_hex2bin((unsigned char *)out, 1, text, 2, NULL, NULL, NULL) != 0 || !*out)
            return NULL;
        text += 2;
    }
    return name;
}

const char *name_decode_inside(const char *text)
{
    const char *name = name_decode(text);
    if (!name)
        return NULL;
    const char *parts = textf("/%s/", name);
    return strstr(parts, "//") || strstr(parts, "/./") || strstr(parts, "/../") ? NULL : name;
}

/* The start of the name, for people, then '~' and its hash. */
static const char *substitute_name(const char *name)
{
    char start[READABLE_BYTES + 1];
    PUT_TEXT(start, name_encode(name));
    for (char *slash; (slash = strchr(start, '/'));)
        *slash = '_';
    return textf("%s~%.*s", start, HASH_DIGITS, name_for(name));
}

/* A name that looks like a substitute gets one too, so it can't be taken for another file's. */
static bool is_usable_path(const char *path)
{
    for (const char *at = path; (at = strchr(at, '~')); at++)
        if (strspn(at + 1, "0123456789abcdef") == HASH_DIGITS && strchr("/", at[1 + HASH_DIGITS]))
            return false;
    return !saveslot_path_fault(path, strlen(path));
}

const char *path_for_name(const char *name)
{
    if (is_usable_path(name))
        return name;
    const char *path = "", *separator = "";
    for (char *rest = textf("%s", name), *part; (part = strsep(&rest, "/")); separator = "/")
        path =
            textf("%s%s%s", path, separator, is_usable_path(part) ? part : substitute_name(part));
    return strlen(path) <= SAVESLOT_PATH_MAX_BYTES ? path : substitute_name(name);
}

/* A substitute spells the whole of a short name, which serves if a writer has lost the field. */
static const char *spelled_in(const char *path)
{
    const char *text = "", *separator = "";
    for (char *rest = textf("%s", path), *part; (part = strsep(&rest, "/")); separator = "/") {
        char *hash = is_usable_path(part) ? NULL : strrchr(part, '~');
        if (hash)
            *hash = '\0';
        text = textf("%s%s%s", text, separator, hash ? part : name_encode(part));
    }
    return text;
}

const char *name_of_file(const saveslot_file *file)
{
    const char *text = file->attributes.name;
    if (!text && strchr(file->path, '~'))
        text = spelled_in(file->path);
    const char *name = name_decode_inside(text);
    return name && strcmp(path_for_name(name), file->path) == 0 ? name : file->path;
}

const char *extension_of(const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return *name ? strrchr(name + 1, '.') : NULL;
}
