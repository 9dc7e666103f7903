#include "client-c/src/engine/exchange/answers.h"

#include "client-c/src/engine/base/events.h"
#include "client-c/src/engine/store/changes.h"
#include "client-c/src/engine/store/edits.h"
#include "client-c/src/engine/store/keys.h"
#include "client-c/src/rules/replies.h"

#include <stdlib.h>

/* A repeated request gets its first answer, whose head may be older than the list's. */
static void note_head(struct task *task, struct slot *slot, const saveslot_version *head,
                      bool has_conflict)
{
    const saveslot_version *known = version_of(slot->head);
    if (head->rev && (!known || strtoll(head->rev, NULL, 10) >= strtoll(known->rev, NULL, 10))) {
        int64_t conflicts = known && known->conflicts ? known->conflicts : has_conflict;
        saveslot_slot_set_head(task, slot, saveslot_slot_copy_of(task, slot, head), conflicts);
    }
    QUERY(task, "UPDATE accounts SET list_tag = NULL WHERE id = account() AND list_tag NOT NULL");
}

static void report_if_omitted(struct task *task, const char *slot, const char *field,
                              const char *own, const char *sent)
{
    if (!own || !*own || saveslot_same_text(own, sent))
        return;
    struct fault reason = {.detail = "The server would take the save only without this field."};
    PUT_TEXT(reason.code, field);
    saveslot_events_stage(task, SAVESLOT_EVENT_FIELD_DROPPED, slot, &reason);
}

static void report_omission(struct task *task, const struct copy *copy)
{
    struct value omission =
        QUERY_VALUE(task, "SELECT omission FROM changes WHERE copy = ?", SQL_INT(copy->id));
    const saveslot_version *own = &copy->version;
    saveslot_version sent = saveslot_omit(*own, (enum omission)omission.integer);
    report_if_omitted(task, own->slot, "meta", own->meta, sent.meta);
    report_if_omitted(task, own->slot, "label", own->label, sent.label);
    report_if_omitted(task, own->slot, "build", own->build, sent.build);
    report_if_omitted(task, own->slot, "playtime", own->playtime.text, sent.playtime.text);
    report_if_omitted(task, own->slot, "progress", own->progress.text, sent.progress.text);
}

static void record_stored(struct task *task, struct round *round, const struct copy *copy,
                          saveslot_version stored)
{
    const saveslot_version head = stored.head ? *stored.head : stored;
    const struct copy *parent = saveslot_copy_find(task, copy->parent);
    /* A link may have led to newer bytes than ours, which makes the head another copy. */
    bool has_same_files = is_deletion(copy) ||
                          saveslot_same_text(saveslot_copy_manifest(task, &stored), copy->manifest);
    if (!has_same_files)
        stored.template_rev = NULL;
    /* The server gives no time for a deletion, but it came after what it deleted. */
    if (is_deletion(copy) && parent)
        stored.saved_at = parent->version.saved_at;
    report_omission(task, copy);
    saveslot_change_finish(task, copy, &stored);

    struct slot slot = saveslot_slot_find(task, copy->version.slot);
    const struct copy *before = slot.head;
    bool is_plain = is_save(copy) && has_same_files && !stored.head && !copy->settles &&
                    !(before && before->version.conflicts) &&
                    id_of(slot.current) != id_of(before) &&
                    saveslot_same_text(rev_of(before), stored.parent);
    round->needs_list |=
        !is_plain || QUERY(task, "SELECT 1 FROM copies WHERE slot = ? AND side", SQL_INT(slot.id));
    round->retries_refused |= is_deletion(copy); /* it may have made room */
    note_head(task, &slot, &head, stored.conflict);
    saveslot_slot_prune(task, &slot);
    if (id_of(slot.current) == copy->id)
        saveslot_events_stage(task, SAVESLOT_EVENT_SYNCED, slot.name, NULL);
}

/* Takes out of a refused copy what the server could not use. Returns whether there was any. */
static bool amend(struct task *task, const struct copy *copy, enum remedy remedy)
{
    struct value id = SQL_INT(copy->id);
    switch (remedy) {
    case REMEDY_NEW_KEYS:
        saveslot_keys_restart(task);
        return true;
    case REMEDY_SEND_SHARED_FILES:
        return QUERY(task,
                     "UPDATE changes SET sends_shared_files = 1"
                     "  WHERE copy = ? AND NOT sends_shared_files RETURNING 1",
                     id);
    case REMEDY_OMIT_FIELDS:
        /*
         * If no omission helps, the cause lies elsewhere, and the save waits with all its fields.
         */
        return is_save(copy) && QUERY_VALUE(task,
                                            "UPDATE changes SET omission = (omission + 1) % ?"
                                            "  WHERE copy = ? RETURNING omission",
                                            SQL_INT(OMISSION_COUNT), id)
                                        .integer != OMIT_NOTHING;
    case REMEDY_KEEP_BOTH:
        QUERY(task, "DELETE FROM settled WHERE choice = ?", id);
        return QUERY(task,
                     "UPDATE changes SET keeps_both = 1 WHERE copy = ? AND NOT keeps_both "
                     "RETURNING 1",
                     id) ||
               copy->settles;
    default:
        return false;
    }
}

static void report(struct task *task, const struct copy *copy, const struct fault *refusal)
{
    if (!saveslot_same_text(copy->refusal, refusal->detail))
        saveslot_events_stage(task, SAVESLOT_EVENT_REFUSED, copy->version.slot, refusal);
}

/* Returns whether the copy stays unsent. */
static bool record_refusal(struct task *task, struct round *round, const struct copy *copy,
                           struct fault *refusal)
{
    QUERY(task, "UPDATE changes SET key = NULL, attempts = 0 WHERE copy = ?", SQL_INT(copy->id));
    enum remedy remedy = saveslot_remedy(refusal->code, is_run(copy));
    if (amend(task, copy, remedy))
        return false;
    if (is_deletion(copy)) {
        if (is_death(copy) && !saveslot_change_cancel_death(task, copy, refusal->code))
            return true;
    } else if (saveslot_change_is_followed(task, copy)) {
        saveslot_change_drop(task, copy); /* a later change may fare better */
        return false;
    } else if (remedy == REMEDY_MOVE) {
        PUT_TEXT(refusal->detail,
                 saveslot_task_format(
                     task, "Slot \"%s\" can no longer take this save, so it is now \"%s\".",
                     copy->version.slot, saveslot_edit_move(task, copy)));
    } else if (remedy != REMEDY_DROP) {
        return true;
    }
    saveslot_change_withdraw(task, copy);
    if (is_save(copy) && remedy == REMEDY_MOVE)
        saveslot_edit_detach(task, copy);
    report(task, copy, refusal);
    round->needs_list = true;
    return false;
}

void saveslot_answer_drop_dead(struct task *task, struct round *round, const struct copy *copy)
{
    struct fault refusal = {
        .status = SAVESLOT_REFUSED, .code = "slot_purged", .detail = "That run has ended."};
    record_refusal(task, round, copy, &refusal);
}

/* A history that can be thinned is in `stored_bytes` too, so what the heads take counts as well. */
static struct room measure_room(struct task *task)
{
    saveslot_player *player;
    if (!CALL(task, saveslot_get_player, &player) || !saveslot_task_adopt(task, player))
        return (struct room){0};
    saveslot_store_begin(task);
    int64_t head_bytes = QUERY_VALUE(task, "SELECT sum(size) FROM slots s JOIN copies c"
                                           "  ON c.id = head WHERE account = account()")
                             .integer;
    saveslot_store_end(task);
    uint64_t used = player->stored_bytes + (uint64_t)head_bytes;
    return (struct room){.file_bytes = (int64_t)player->file_bytes_limit,
                         .free_bytes = (int64_t)(player->stored_bytes_limit - used),
                         .free_slots = (int64_t)(player->slots_limit - player->slots)};
}

static void note_room(struct task *task, const struct copy *copy, const char *code)
{
    struct room room = measure_room(task);
    saveslot_store_begin(task);
    QUERY(task,
          "REPLACE INTO refused_uploads SELECT copy, ?, ?, ?, ?, ? FROM changes WHERE copy = ?",
          SQL_TEXT(code), SQL_INT(saveslot_host_wall_ms(&task->sync->options.host)),
          SQL_INT(room.file_bytes), SQL_INT(room.free_bytes), SQL_INT(room.free_slots),
          SQL_INT(copy->id));
    saveslot_store_end(task);
}

bool saveslot_answer_still_holds(struct task *task, struct round *round, const struct copy *copy)
{
    if (!copy->refusal || copy->is_frozen)
        return false;
    saveslot_store_begin(task);
    const struct row *row = QUERY(task,
                                  "SELECT code, at_ms, file_bytes, free_bytes, free_slots"
                                  "  FROM refused_uploads WHERE copy = ?",
                                  SQL_INT(copy->id));
    saveslot_store_end(task);
    if (!row)
        return false;
    struct room then = {row->at[2].integer, row->at[3].integer, row->at[4].integer};
    int64_t waited_ms = saveslot_host_wall_ms(&task->sync->options.host) - row->at[1].integer;
    if (saveslot_may_fit_now(row->at[0].text, then, measure_room(task), waited_ms))
        return false;
    round->outcome.unsent = (struct fault){.status = SAVESLOT_REFUSED};
    PUT_TEXT(round->outcome.unsent.code, row->at[0].text);
    PUT_TEXT(round->outcome.unsent.detail, copy->refusal);
    return true;
}

bool saveslot_answer_record(struct task *task, struct round *round, const struct copy *sent,
                            const saveslot_version *stored)
{
    struct fault fault = saveslot_task_recover(task);
    enum failure failure = saveslot_failure(fault.status, fault.http_status, fault.code);
    bool stays = fault.status && failure == FAILURE_TEMPORARY;
    round->has_sent = true;

    saveslot_store_begin(task);
    QUERY(task, "UPDATE store SET upload_bookmark = ?1 WHERE upload_bookmark IS NOT ?1",
          SQL_TEXT(saveslot_upload_bookmark(task->sync->client)));
    if (!fault.status)
        record_stored(task, round, sent, *stored);
    else if (failure == FAILURE_REFUSAL)
        stays = record_refusal(task, round, sent, &fault);
    if (stays) {
        QUERY(task, "UPDATE changes SET refusal = ? WHERE copy = ?", SQL_TEXT(fault.detail),
              SQL_INT(sent->id));
        report(task, sent, &fault);
        round->outcome.unsent = fault;
    }
    saveslot_store_end(task);

    if (stays && failure == FAILURE_REFUSAL && sent->version.size > SMALL_SAVE_BYTES)
        note_room(task, sent, fault.code);
    if (fault.status && failure == FAILURE_GENERAL && !failed(task))
        task->fault = fault;
    return stays;
}
