/* Sends unsent copies, one at a time, and records what the server made of each. */
#include "client-c/src/engine/base/events.h"
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/store/edits.h"
#include "client-c/src/engine/store/keys.h"
#include "client-c/src/engine/store/line.h"

#include <inttypes.h>
#include <string.h>

/* A copy that has failed this often goes behind the others, in case the fault is its own. */
enum {
    ATTEMPTS_IN_TURN = 4
};

/* What the server answered. A deletion has only `rev`, which may be NULL. */
struct receipt {
    const char *rev;
    const saveslot_version *version;
};

/* The first in line that this round has not given up on. `skipped` is a list of ",ID,". */
static struct copy *next_copy(struct task *task, const struct round *round, const char *skipped)
{
    struct value id = QUERY_VALUE(
        task,
        "SELECT c.id FROM copies c CROSS JOIN slots s ON s.id = c.slot"
        "  WHERE c.unsent AND account = account() AND parent IS NULL"
        "    AND (? OR refusal IS NULL OR key NOT NULL) AND NOT instr(?, ',' || c.id || ',')"
        "  ORDER BY attempts / ?, key IS NULL, c.id LIMIT 1",
        SQL_INT(round->retries_refused), SQL_TEXT(skipped), SQL_INT(ATTEMPTS_IN_TURN));
    return saveslot_copy_find(task, id.integer);
}

/*
 * The server remembers only a stream's latest key. A copy that others have passed takes a new one:
 * if it had been stored after all, the server finds that it holds the same already.
 */
static void freeze(struct task *task, struct copy *copy)
{
    if (!copy->key || !saveslot_same_text(copy->key, saveslot_keys_latest(task, "saves")))
        copy->key = saveslot_keys_next(task, "saves");
    QUERY(task, "UPDATE copies SET key = ?, attempts = attempts + 1 WHERE id = ?",
          SQL_TEXT(copy->key), SQL_INT(copy->id));
}

/* Each file, beside what it held in the newest save that the server has. */
static saveslot_upload *describe_files(struct task *task, const struct copy *copy)
{
    struct copy *stored = saveslot_copy_find(task, saveslot_slot_newest_stored(task, copy->slot));
    saveslot_copy_list(task, stored);
    saveslot_upload *uploads =
        saveslot_task_allocate(task, copy->version.file_count, sizeof *uploads);
    for (size_t i = 0; uploads && i < copy->version.file_count; i++) {
        const saveslot_file *file = &copy->version.files[i];
        uploads[i].path = file->path;
        uploads[i].shared = file->shared && !(copy->caution & CAUTION_NO_LINKS);
        if (uploads[i].shared)
            continue;
        uploads[i].content = (saveslot_content){
            .data = copy->data[i], .size = (size_t)file->size, .sha256 = file->sha256};
        uploads[i].previous = saveslot_content_before(task, file, stored);
    }
    return uploads;
}

/* With the sides that it settles goes its own line, whose tip is known only now. */
static const char *const *list_resolved(struct task *task, const struct copy *copy, size_t *count)
{
    *count = 0;
    if (!copy->resolves)
        return NULL;
    char *text = saveslot_task_text(task, copy->resolves);
    const char **revs = saveslot_task_allocate(task, strlen(copy->resolves) + 1, sizeof *revs);
    if (!revs)
        return NULL;
    for (char *end; (end = strchr(text, ' ')) != NULL; text = end + 1) {
        *end = '\0';
        if (*text != '#')
            revs[(*count)++] = text;
    }
    if (copy->base)
        revs[(*count)++] = copy->base;
    return revs;
}

/* A policy decides only for a save that carries on from what was once the head. */
static saveslot_policy policy_for(struct task *task, const struct copy *copy)
{
    saveslot_policy policy = task->sync->options.on_conflict;
    bool may_decide = policy != SAVESLOT_REJECT && !(copy->caution & CAUTION_NO_POLICY) &&
                      QUERY(task, "SELECT 1 FROM copies WHERE slot = ? AND rev = ? AND was_head",
                            SQL_INT(copy->slot), SQL_TEXT(copy->base));
    return may_decide ? policy : SAVESLOT_KEEP_BOTH;
}

/* What the store has to say of a copy before it is sent. */
struct dispatch {
    const saveslot_upload *uploads;
    saveslot_policy policy;
};

static struct receipt send_save(struct task *task, const struct copy *copy,
                                struct dispatch dispatch)
{
    const saveslot_version *version = &copy->version;
    saveslot_write write = {.files = dispatch.uploads,
                            .file_count = version->file_count,
                            .base = copy->onto ? copy->onto : copy->base,
                            .on_conflict = dispatch.policy,
                            .label = version->label,
                            .build = version->build,
                            .meta = version->meta,
                            .format = version->format,
                            .playtime = version->playtime,
                            .progress = version->progress,
                            .permadeath = version->permadeath,
                            .allow_downgrade = copy->resolves != NULL,
                            .idempotency_key = copy->key};
    write.resolves = list_resolved(task, copy, &write.resolve_count);
    saveslot_version *stored;
    if (!CALL(task, saveslot_write_version, version->slot, &write, &stored) ||
        !saveslot_task_adopt(task, stored))
        return (struct receipt){0};
    return (struct receipt){stored->rev, stored};
}

/* A run that died as a side of a conflict loses to the head, which stays as it is. */
static void concede(struct task *task, const struct copy *death)
{
    const saveslot_version *head = saveslot_last_problem(task->sync->client)->head;
    if (!head || !saveslot_task_forgive(task, "stale_base"))
        return;
    if (head->deleted) {
        saveslot_deletion again = {.base = saveslot_task_text(task, head->rev),
                                   .resolves = &death->base,
                                   .resolve_count = 1};
        (void)CALL(task, saveslot_delete, death->version.slot, &again, NULL);
    } else {
        saveslot_write again = {
            .from_version = "head", .base = "head", .resolves = &death->base, .resolve_count = 1};
        (void)CALL(task, saveslot_write_version, death->version.slot, &again, NULL);
    }
}

static struct receipt send_deletion(struct task *task, const struct copy *copy)
{
    saveslot_deletion deletion = {.base = copy->onto ? copy->onto : copy->base,
                                  .idempotency_key = copy->key};
    deletion.resolves = list_resolved(task, copy, &deletion.resolve_count);
    saveslot_tombstone *tombstone;
    /* With no base, what it deletes never reached the server. */
    if (deletion.base && CALL(task, saveslot_delete, copy->version.slot, &deletion, &tombstone) &&
        saveslot_task_adopt(task, tombstone))
        return (struct receipt){.rev = tombstone->rev};
    if (copy->version.permadeath && copy->base && failed(task))
        concede(task, copy);
    if (!saveslot_task_forgive(task, "slot_not_found"))
        saveslot_task_forgive(task, "slot_purged");
    return (struct receipt){0};
}

static void record_receipt(struct task *task, struct round *round, const struct copy *copy,
                           struct receipt receipt)
{
    const saveslot_version *stored = receipt.version;
    bool is_head = !stored || !stored->head;
    /* A link may have resolved to newer bytes than ours; then the next list brings them. */
    bool links_agree =
        stored && saveslot_same_text(saveslot_copy_manifest(task, stored), copy->manifest);
    QUERY(task, "UPDATE copies SET side = 0 WHERE slot = ? AND rev = ? AND NOT ?",
          SQL_INT(copy->slot), SQL_TEXT(receipt.rev), SQL_INT(copy->side != SIDE_NONE));
    QUERY(task,
          "UPDATE copies SET unsent = 0, key = NULL, refusal = NULL, attempts = 0,"
          "  base = coalesce(onto, base), onto = NULL, resolves = NULL, rev = ?, was_head = ?,"
          "  saved_at = ?, template_rev = ? WHERE id = ?",
          SQL_TEXT(receipt.rev), SQL_INT(is_head), SQL_TEXT(stored ? stored->saved_at : NULL),
          SQL_TEXT(links_agree ? stored->template_rev : NULL), SQL_INT(copy->id));
    saveslot_line_note_stored(task, copy, receipt.rev, is_head);
    saveslot_slot_reexamine(task, copy->slot);
    if (copy->version.deleted) {
        QUERY(task, "UPDATE slots SET remote = NULL WHERE id = ?", SQL_INT(copy->slot));
        QUERY(task, "UPDATE accounts SET list_tag = NULL WHERE id = account()");
        round->needs_list |= copy->base && !receipt.rev; /* the slot may hold another game */
        round->retries_refused = true;                   /* it may have made room */
    }
    round->needs_list |= !is_head || copy->resolves || copy->side || (stored && !links_agree);

    struct slot slot = saveslot_slot_find(task, copy->version.slot);
    saveslot_slot_prune(task, &slot);
    if (slot.current && slot.current->id == copy->id)
        saveslot_events_stage(task, SAVESLOT_EVENT_SYNCED, slot.name, NULL);
}

/* Takes out of a refused copy what the server could not use. Returns whether there was any. */
static bool amend(struct task *task, const struct copy *copy, const char *code)
{
    unsigned caution = copy->caution;
    const char *resolves = copy->resolves;
    bool is_key_spent = strcmp(code, "stale_key") == 0 || strcmp(code, "key_reused") == 0;
    if (is_key_spent)
        saveslot_keys_restart(task, "saves");
    else if (strcmp(code, "invalid_link") == 0)
        caution |= CAUTION_NO_LINKS;
    else if (strcmp(code, "format_downgrade") == 0)
        caution |= CAUTION_NO_POLICY;
    else if (strcmp(code, "version_not_found") == 0)
        resolves = NULL;
    QUERY(task,
          "UPDATE copies SET key = NULL, attempts = 0, caution = ?, resolves = ? WHERE id = ?",
          SQL_INT(caution), SQL_TEXT(resolves), SQL_INT(copy->id));
    return is_key_spent || caution != copy->caution || resolves != copy->resolves;
}

/* The copy leaves the line, and the slot goes back to following the server. */
static void withdraw(struct task *task, struct round *round, const struct copy *copy)
{
    saveslot_line_drop(task, copy);
    struct slot slot = saveslot_slot_find(task, copy->version.slot);
    if (slot.current && slot.current->id == copy->id) {
        saveslot_copy_strip(task, copy->id);
        slot.current = NULL;
        slot.previous = 0;
        saveslot_slot_set_current(task, &slot, NULL);
    }
    saveslot_slot_prune(task, &slot);
    round->needs_list = true;
}

static void rescue(struct task *task, const struct copy *copy, struct fault *refusal)
{
    const char *name = saveslot_edit_rescue(task, copy);
    PUT_TEXT(refusal->detail,
             saveslot_task_format(task,
                                  "Slot \"%s\" can no longer take this save, so it is now \"%s\".",
                                  copy->version.slot, name));
    /* The game's next save there starts a line of its own. */
    if (saveslot_slot_played(task, copy->version.slot) == copy->id)
        saveslot_slot_set_played(task, copy->version.slot, 0);
}

/* Returns whether the copy stays in line, unsent. */
static bool record_refusal(struct task *task, struct round *round, const struct copy *copy,
                           struct fault *refusal)
{
    if (saveslot_round_is_refusal(refusal) && amend(task, copy, refusal->code))
        return false;
    bool is_purged = strcmp(refusal->code, "slot_purged") == 0;
    bool is_barred = is_purged || strcmp(refusal->code, "permadeath_fixed") == 0;
    bool stays = !saveslot_round_is_refusal(refusal) || !(is_barred || copy->version.deleted);

    if (saveslot_round_is_refusal(refusal) && !copy->version.deleted &&
        saveslot_line_is_continued(task, copy)) {
        saveslot_line_drop(task, copy); /* a later save may fare better */
        return false;
    }
    if (stays) {
        QUERY(task, "UPDATE copies SET refusal = ? WHERE id = ?", SQL_TEXT(refusal->detail),
              SQL_INT(copy->id));
    } else {
        if (is_barred && !(is_purged && copy->version.permadeath))
            rescue(task, copy, refusal);
        withdraw(task, round, copy);
    }
    if (!saveslot_same_text(copy->refusal, refusal->detail))
        saveslot_events_stage(task, SAVESLOT_EVENT_REFUSED, copy->version.slot, refusal);
    return stays;
}

/* Returns whether this round should pass over the copy from now on. */
static bool send_copy(struct task *task, struct round *round, const struct copy *copy,
                      struct dispatch dispatch)
{
    struct receipt receipt =
        copy->version.deleted ? send_deletion(task, copy) : send_save(task, copy, dispatch);
    round->has_sent = true;
    struct fault fault = {0};
    bool is_setback = saveslot_round_set_aside(task, &fault);
    if (!is_setback)
        fault = saveslot_task_recover(task);

    saveslot_store_begin(task);
    QUERY(task, "UPDATE store SET upload_bookmark = ?1 WHERE upload_bookmark IS NOT ?1",
          SQL_TEXT(saveslot_upload_bookmark(task->sync->client)));
    if (fault.status == SAVESLOT_OK)
        record_receipt(task, round, copy, receipt);
    bool stays = is_setback && record_refusal(task, round, copy, &fault);
    saveslot_store_end(task);
    if (stays)
        round->outcome.unsent = fault;
    if (!is_setback && !failed(task))
        task->fault = fault;
    return stays;
}

void saveslot_push_saves(struct task *task, struct round *round)
{
    const char *skipped = ",";
    for (bool more = true; more && !failed(task);) {
        struct task step = saveslot_task_begin_step(task);
        saveslot_store_begin(&step);
        struct copy *copy = next_copy(&step, round, skipped);
        bool is_sound = copy && (copy->version.deleted || saveslot_copy_read(&step, copy));
        struct dispatch dispatch = {0};
        if (is_sound) {
            dispatch = (struct dispatch){describe_files(&step, copy), policy_for(&step, copy)};
            freeze(&step, copy);
        } else if (copy) {
            saveslot_line_condemn(&step, copy);
        }
        saveslot_store_end(&step);

        more = copy != NULL;
        int64_t id = copy ? copy->id : 0;
        bool stays = is_sound && !failed(&step) && send_copy(&step, round, copy, dispatch);
        saveslot_task_end_step(&step, task);
        if (stays)
            skipped = saveslot_task_format(task, "%s%" PRId64 ",", skipped, id);
    }
}
