#include "server/api/input/accounts.h"

#include "server/api/input/lines.h"
#include "server/api/input/secrets.h"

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

struct username field_username(const struct fields *fields)
{
    const char *shown = field_line(fields, "username", MAX_USERNAME_BYTES);
    struct username username = {shown, name_key(fields->request, shown)};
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

bool password_matches(struct request *request, const char *password, const char *hash)
{
    enum password_verdict verdict = password_check(password, hash);
    if (verdict == PASSWORD_UNCHECKED)
        request_fail_system(request, ENOMEM);
    return verdict == PASSWORD_RIGHT;
}

struct recovery_codes recovery_codes_generate(struct request *request)
{
    json_t *shown = request_own_json(request, json_array());
    struct sha256 *hashes = request_allocate(request, RECOVERY_CODES, sizeof *hashes);
    struct db_value *values = request_allocate(request, RECOVERY_CODES, sizeof *values);
    for (size_t i = 0; hashes && values && i < RECOVERY_CODES; i++) {
        struct token code = code_generate(RECOVERY_CODE_GROUPS);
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
