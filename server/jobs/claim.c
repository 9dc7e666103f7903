#include "server/jobs/claim.h"

#include "server/base/log.h"

#include <stdio.h>
#include <string.h>

bool claim_read(struct db *db, const char *use, struct claim *claim)
{
    if (db_call(db, "live_claim", DB_ROW(db_text(use))) != DB_OK || !db_get_text(db, "claim"))
        return false;
    snprintf(claim->text, sizeof claim->text, "%s", db_get_text(db, "claim"));
    claim->may_take_over = db_get_number(db, "may_take_over");
    return true;
}

bool claim_settle(struct db *db, const char *use, const struct claim *claim)
{
    return !claim->may_take_over ||
           db_call(db, "live_took_over", DB_ROW(db_text(use), db_text(claim->text))) == DB_OK;
}

/* A bucket that has lost our folder is more likely the wrong one. The row is cold_begin()'s. */
static bool may_start_folder(const struct db *db, const struct claim *claim, struct buffer *scratch)
{
    struct object_id named;
    bool needs_objects = db_copy(db, "named_object", &named, sizeof named);
    if (!db_get_number(db, "has_folder") ||
        (claim->may_take_over &&
         (!needs_objects || bucket_get(cold_object_name(&named).text, 0, 1, scratch) == BUCKET_OK)))
        return true;
    log_line("--cold-to is not where this database's cold content went: %s",
             needs_objects ? "give that bucket and path again, or copy all its objects here"
                           : "to use this bucket from now on, run `saveslotd go-live`");
    return false;
}

static enum cold_state put_claim(const struct db *db, const struct claim *claim, const char *name,
                                 struct buffer *found)
{
    size_t size = strlen(claim->text);
    enum bucket_status status = bucket_get(name, 0, 0, found);
    if (status == BUCKET_OK && found->size == size && !memcmp(found->bytes, claim->text, size))
        return COLD_WORKING;
    if (status == BUCKET_OK && !claim->may_take_over)
        return COLD_NOT_LIVE;
    bool may_put =
        status == BUCKET_OK || (status == BUCKET_MISSING && may_start_folder(db, claim, found));
    return may_put && bucket_put(name, claim->text, size) ? COLD_WORKING : COLD_FAILING;
}

enum cold_state claim_bucket(struct db *db, struct cold_progress *progress)
{
    struct claim claim;
    if (!claim_read(db, "cold", &claim) || db_call(db, "cold_begin", db_record(NULL, 0)) != DB_OK)
        return COLD_FAILING;
    *progress = (struct cold_progress){.is_due = db_get_number(db, "is_due")};
    if (!db_copy(db, "folder", progress->folder.folder, sizeof progress->folder.folder))
        return COLD_FAILING;
    db_copy(db, "last_owner", progress->last_owner, UUID_BYTES);
    bool has_folder = db_get_number(db, "has_folder");
    bool is_paused = db_get_number(db, "is_paused");

    struct buffer found = {0};
    enum cold_state state = put_claim(db, &claim, cold_claim_name(&progress->folder).text, &found);
    buffer_free(&found);
    if (state != COLD_WORKING)
        return state;
    if (!claim_settle(db, "cold", &claim) ||
        (!has_folder && db_call(db, "cold_folder_seen", db_record(NULL, 0)) != DB_OK))
        return COLD_FAILING;
    return is_paused ? COLD_PAUSED : COLD_WORKING;
}
