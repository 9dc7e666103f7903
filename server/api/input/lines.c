#include "server/api/input/lines.h"

#include <utf8proc.h>

static bool is_space(utf8proc_int32_t character)
{
    return utf8proc_category(character) == UTF8PROC_CATEGORY_ZS || character == 0xfeff ||
           (character >= '\t' && character <= '\r');
}

/* Copies valid UTF-8 without its outer spaces. NULL if it has a control character inside. */
static char *trim_line(struct request *request, const char *text)
{
    const char *start = NULL;
    const char *end = text;
    const char *control = NULL;
    for (const char *next = text; *next;) {
        utf8proc_int32_t character;
        const char *here = next;
        next += utf8proc_iterate((const utf8proc_uint8_t *)here, -1, &character);
        if (!is_space(character)) {
            start = start ? start : here;
            end = next;
        }
        if (start && !control && utf8proc_category(character) == UTF8PROC_CATEGORY_CC)
            control = here;
    }
    if (control && control < end)
        return NULL;
    return request_copy(request, start ? start : text, start ? (size_t)(end - start) : 0);
}

const char *field_line(const struct fields *fields, const char *name, size_t max_bytes)
{
    const char *text = field_text(fields, name, max_bytes);
    const char *line = text ? trim_line(fields->request, text) : NULL;
    if (text && !line)
        field_fail(fields, name, "must not hold a control character");
    return line && *line ? line : NULL;
}

const char *field_required_line(const struct fields *fields, const char *name, size_t max_bytes)
{
    const char *line = field_line(fields, name, max_bytes);
    if (!line)
        field_fail(fields, name, "is required, and must not be blank");
    return line;
}

const char *name_key(struct request *request, const char *name)
{
    const char *folded =
        name ? request_own(request, utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)name), free)
             : NULL;
    return folded ? trim_line(request, folded) : NULL;
}
