#include "common/names.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Decodes the character at *offset and steps past it. Returns 0 for NUL or a malformed one. */
static uint32_t next_character(const char *text, size_t size, size_t *offset)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    uint32_t code = (unsigned char)text[(*offset)++];
    if (code < 0x80)
        return code;
    if (code < 0xc0 || code >= 0xf8)
        return 0;

    size_t followers = code < 0xe0 ? 1 : code < 0xf0 ? 2 : 3;
    code &= 0x3fU >> followers;
    for (size_t i = 0; i < followers; i++) {
        if (*offset == size || ((unsigned char)text[*offset] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | ((unsigned char)text[(*offset)++] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[followers] || code > 0x10ffff || surrogate ? 0 : code;
}

bool saveslot_is_text(const char *text, size_t size)
{
    for (size_t offset = 0; offset < size;)
        if (next_character(text, size, &offset) == 0)
            return false;
    return true;
}

/* Unicode's space separators, the ASCII controls that act as spaces, and a BOM. */
static bool is_space(uint32_t code)
{
    return code == ' ' || (code >= '\t' && code <= '\r') || code == 0xa0 || code == 0x1680 ||
           (code >= 0x2000 && code <= 0x200a) || code == 0x202f || code == 0x205f ||
           code == 0x3000 || code == 0xfeff;
}

const char *saveslot_line_trim(const char *text, size_t *size)
{
    size_t start = 0, end = 0;
    for (size_t offset = 0, length = strlen(text); offset < length;) {
        size_t here = offset;
        if (is_space(next_character(text, length, &offset)))
            continue;
        start = end > 0 ? start : here;
        end = offset;
    }
    *size = end - start;
    return text + start;
}

const char *saveslot_line_fault(const char *line, size_t size)
{
    for (size_t offset = 0; offset < size;) {
        bool nul = line[offset] == '\0';
        uint32_t code = next_character(line, size, &offset);
        if (code == 0 && !nul)
            return "is not valid UTF-8";
        if (code < 0x20 || (code >= 0x7f && code <= 0x9f))
            return "holds a control character";
    }
    return NULL;
}

const char *saveslot_progress_name_fault(const char *line, size_t size)
{
    if (size == 0)
        return "is empty";
    if (size > SAVESLOT_NAME_MAX_BYTES)
        return "is longer than 128 bytes";
    return saveslot_line_fault(line, size);
}

const char *saveslot_name_fault(const char *name, size_t size)
{
    const char *fault = saveslot_progress_name_fault(name, size);
    if (fault)
        return fault;
    if (size <= 2 && name[0] == '.' && name[size - 1] == '.')
        return "is '.' or '..'";
    return memchr(name, '/', size) ? "holds a '/'" : NULL;
}

const char *saveslot_path_fault(const char *path, size_t size)
{
    if (size > SAVESLOT_PATH_MAX_BYTES)
        return "is longer than 512 bytes";
    if (memchr(path, '\\', size))
        return "holds a '\\' (folders are joined by '/')";
    for (const char *end = path + size;;) {
        const char *slash = memchr(path, '/', (size_t)(end - path));
        size_t part_size = (size_t)((slash ? slash : end) - path);
        if (part_size == 0 && size > 0)
            return "starts or ends with '/', or holds '//'";
        if (part_size > SAVESLOT_NAME_MAX_BYTES)
            return "has a part longer than 128 bytes";
        if (part_size > 0 && part_size <= 2 && path[0] == '.' && path[part_size - 1] == '.')
            return "has a part that is '.' or '..'";
        const char *fault = saveslot_name_fault(path, part_size);
        if (fault || !slash)
            return fault;
        path = slash + 1;
    }
}

int saveslot_path_order(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

size_t saveslot_path_clash(const char *path, const void *files, size_t count, size_t file_size)
{
    char folder[SAVESLOT_PATH_MAX_BYTES + 1];
    snprintf(folder, sizeof folder, "%s", path);
    for (char *slash; (slash = strrchr(folder, '/')) != NULL;) {
        *slash = '\0';
        if (bsearch(&(const char *){folder}, files, count, file_size, saveslot_path_order))
            return (size_t)(slash - folder);
    }
    return 0;
}
