#include "server/api/input/lines.h"

#include "common/names.h"

#include <utf8proc.h>

/* Copies valid UTF-8 without its outer spaces. NULL if it has a control character inside. */
static char *trim_line(struct request *request, const char *text)
{
    size_t size;
    text = saveslot_line_trim(text, &size);
    return saveslot_line_fault(text, size) ? NULL : request_copy(request, text, size);
}

const char *field_progress_name(const struct fields *fields, const char *name, bool is_required)
{
    size_t size;
    const char *text = field_text(fields, name, SMALL_BODY_BYTES);
    text = saveslot_line_trim(text ? text : "", &size);
    const char *fault = size > 0 || is_required ? saveslot_progress_name_fault(text, size) : NULL;
    if (fault)
        field_fail(fields, name, fault);
    return size > 0 && !fault ? request_copy(fields->request, text, size) : NULL;
}

const char *progress_name_parameter(struct request *request, const char *name)
{
    json_t *object = json_pack("{ss}", name, request_parameter(request, name));
    struct fields path = fields_within(request, request_own_json(request, object), "", NULL);
    return field_progress_name(&path, name, true);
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
