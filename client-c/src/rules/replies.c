#include "client-c/src/rules/replies.h"

#include <string.h>

enum {
    FIRST_RETRY_MS = 1000,
    LONGEST_RETRY_MS = 120000,
    DAY_MS = 86400000
};

enum failure saveslot_failure(saveslot_status status, int http_status, const char *code)
{
    switch (status) {
    case SAVESLOT_RETRY_LATER:
        return http_status == 500 || http_status == 507 ? FAILURE_TEMPORARY : FAILURE_GENERAL;
    case SAVESLOT_BAD_REPLY:
        return http_status == 413 ? FAILURE_REFUSAL : FAILURE_GENERAL;
    case SAVESLOT_REFUSED:
    case SAVESLOT_CONFLICT:
    case SAVESLOT_NO_SAVE:
    case SAVESLOT_INVALID:
        if (strcmp(code, "banned") == 0 || strcmp(code, "unreadable_ca_file") == 0)
            return FAILURE_GENERAL;
        /* A server that lacks the route is older than the game, and may be updated. */
        return strcmp(code, "not_found") == 0 ? FAILURE_TEMPORARY : FAILURE_REFUSAL;
    default:
        return FAILURE_GENERAL;
    }
}

enum remedy saveslot_remedy(const char *code, bool is_run)
{
    static const struct {
        const char *code;
        enum remedy remedy;
    } by_code[] = {
        {"stale_key", REMEDY_NEW_KEYS}, /* a copy of this store has used them */
        {"key_reused", REMEDY_NEW_KEYS},
        {"invalid_link", REMEDY_SEND_SHARED_FILES},
        {"invalid_json", REMEDY_OMIT_FIELDS},
        {"invalid_field", REMEDY_OMIT_FIELDS},
        {"format_downgrade", REMEDY_KEEP_BOTH},
        {"version_not_found", REMEDY_KEEP_BOTH}, /* the server has lost a side that it settles */
        {"permadeath_fixed", REMEDY_MOVE},
    };
    if (strcmp(code, "slot_purged") == 0)
        return is_run ? REMEDY_DROP : REMEDY_MOVE;
    for (size_t i = 0; i < sizeof by_code / sizeof *by_code; i++) {
        if (strcmp(code, by_code[i].code) == 0)
            return by_code[i].remedy;
    }
    return REMEDY_WAIT;
}

saveslot_version saveslot_omit(saveslot_version save, enum omission omission)
{
    if (omission >= OMIT_META)
        save.meta = NULL;
    if (omission >= OMIT_DESCRIPTION) {
        save.label = save.build = save.played_at = NULL;
        save.playtime = save.progress = (saveslot_number){0};
    }
    return save;
}

/* Some causes don't show in the room, such as a proxy's limit, so it is tried daily regardless. */
bool saveslot_may_fit_now(const char *code, struct room then, struct room now, int64_t waited_ms)
{
    if (waited_ms < 0 || waited_ms > DAY_MS)
        return true;
    if (strcmp(code, "too_large") == 0)
        return now.file_bytes > then.file_bytes;
    if (strcmp(code, "too_many_slots") == 0)
        return now.free_slots > 0;
    return now.free_bytes > then.free_bytes;
}

int64_t saveslot_backoff_ms(int failures)
{
    int64_t wait_ms = (int64_t)FIRST_RETRY_MS << (failures < 16 ? failures : 16);
    return wait_ms < LONGEST_RETRY_MS ? wait_ms : LONGEST_RETRY_MS;
}
