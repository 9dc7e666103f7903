#include "server/api/accounts.h"

#include "server/api/secrets.h"

#include <errno.h>
#include <string.h>
#include <utf8proc.h>

enum {
    MAX_USERNAME_BYTES = 254,
    MIN_PASSWORD_BYTES = 8,
    MAX_PASSWORD_BYTES = 1024,
    RECOVERY_CODES = 8,
    RECOVERY_CODE_GROUPS = 4, /* 80 bits, so a quick hash is enough */
};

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

struct username field_username(const struct fields *fields)
{
    struct request *request = fields->request;
    struct username username = {field_line(fields, "username", MAX_USERNAME_BYTES), NULL};
    const char *folded =
        username.shown
            ? request_own(request, utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)username.shown),
                          free)
            : NULL;
    username.key = folded ? trim_line(request, folded) : NULL;
    if (field_value(fields, "username") && (!username.key || !*username.key))
        field_fail(fields, "username", "must not be blank");
    return username;
}

const char *field_password(const struct fields *fields, const char *name)
{
    const char *typed = field_text(fields, name, MAX_PASSWORD_BYTES);
    return typed
               ? request_own(fields->request, utf8proc_NFKC((const utf8proc_uint8_t *)typed), free)
               : NULL;
}

const char *field_new_password(const struct fields *fields)
{
    field_require(fields, "password");
    const char *password = field_password(fields, "password");
    if (password && strlen(password) < MIN_PASSWORD_BYTES)
        field_fail(fields, "password", "must have at least 8 characters");
    return password;
}

const char *new_password_hash(struct request *request, const char *password)
{
    struct password_hash *hash =
        request_in_lane(request, LANE_PASSWORD) ? request_allocate(request, 1, sizeof *hash) : NULL;
    if (hash && !password_hash(password, hash))
        request_fail_system(request, ENOMEM);
    return hash && request_ok(request) ? hash->text : NULL;
}

struct recovery_codes recovery_codes_draw(struct request *request)
{
    json_t *shown = request_own_json(request, json_array());
    struct sha256 *hashes = request_allocate(request, RECOVERY_CODES, sizeof *hashes);
    struct db_value *values = request_allocate(request, RECOVERY_CODES, sizeof *values);
    for (size_t i = 0; hashes && values && i < RECOVERY_CODES; i++) {
        struct token code = code_draw(RECOVERY_CODE_GROUPS);
        hashes[i] = code_hash(code.text);
        values[i] = db_bytes(&hashes[i], sizeof *hashes);
        if (json_array_append_new(shown, json_string(code.text)) != 0)
            request_fail_system(request, ENOMEM);
    }
    return (struct recovery_codes){shown, db_array(DB_BYTES, values, RECOVERY_CODES)};
}

void reply_joined(struct request *request, unsigned status, json_t *first, const char *body)
{
    char *members = request_own(request, json_dumps(first, JSON_COMPACT | JSON_EMBED), free);
    const char *joined =
        members ? request_format(request, "{%s%s%s", members, *members ? "," : "", body + 1) : NULL;
    if (joined)
        reply_with(request, status, "application/json", joined);
    json_decref(first);
}
