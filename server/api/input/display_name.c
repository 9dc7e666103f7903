#include "server/api/input/display_name.h"

#include "common/names.h"
#include "server/api/input/lines.h"

#include <string.h>
#include <utf8proc.h>

enum {
    MAX_DISPLAY_NAME_BYTES = 128,
    MAX_STACKED_MARKS = 6 /* Tibetan needs the most */
};

/*
 * Of the format characters, scripts need the joiners and Mongolian's separator, and flags the tags.
 */
static bool is_dropped(utf8proc_int32_t code)
{
    bool is_needed =
        code == 0x200c || code == 0x200d || code == 0x180e || (code >= 0xe0020 && code <= 0xe007f);
    return utf8proc_category(code) == UTF8PROC_CATEGORY_CF && !is_needed;
}

static bool is_mark(utf8proc_category_t category)
{
    return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_ME;
}

/* An unassigned character may be an emoji that is newer than utf8proc. Two symbols are blank. */
static bool is_visible(utf8proc_int32_t code)
{
    const utf8proc_property_t *property = utf8proc_get_property(code);
    const char kind = *utf8proc_category_string(code);
    bool is_new_emoji = code >= 0x1f000 && code <= 0x1fffd;
    return (strchr("LNPS", kind) || is_new_emoji) && !property->ignorable && code != 0x2800 &&
           code != 0x1d159;
}

/* Copies `text` to `kept`. Returns NULL, or a phrase that completes "the name ...". */
static const char *clean(const char *text, char *kept)
{
    bool has_visible = false;
    for (int marks = 0; *text;) {
        utf8proc_int32_t code;
        size_t size = (size_t)utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &code);
        utf8proc_category_t category = utf8proc_category(code);
        if (category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP)
            return "must be one line";
        has_visible |= is_visible(code);
        marks = is_visible(code) ? 0 : marks + is_mark(category);
        if (!has_visible && marks > 0)
            return "must not start with an accent";
        if (marks > MAX_STACKED_MARKS)
            return "has too many accents on one letter";
        if (!is_dropped(code))
            kept = mempcpy(kept, text, size);
        text += size;
    }
    return has_visible ? NULL : "must show a letter, a digit or a symbol";
}

struct display_name field_display_name(const struct fields *fields)
{
    struct request *request = fields->request;
    struct display_name name = {.is_given = json_object_get(fields->object, "display_name")};
    const char *typed = field_line(fields, "display_name", MAX_DISPLAY_NAME_BYTES);
    if (!typed)
        return name;
    char kept[MAX_DISPLAY_NAME_BYTES + 1] = "";
    const char *fault = clean(typed, kept);
    if (fault)
        field_fail(fields, "display_name", fault);
    size_t size;
    const char *line = saveslot_line_trim(kept, &size);
    name.shown = request_copy(request, line, size);
    name.key = name_key(request, name.shown);
    return name;
}
