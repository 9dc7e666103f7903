/* Sends the unsent copies, one at a time: the small before the large, and each slot's in order. */
#include "client-c/src/engine/exchange/answers.h"
#include "client-c/src/engine/store/changes.h"
#include "client-c/src/engine/store/keys.h"
#include "client-c/src/rules/decide.h"

enum {
    /* A copy that has failed this often goes behind the others, in case the fault is its own. */
    ATTEMPTS_IN_TURN = 4
};

/* All that the store has to say of a copy before it is sent. */
struct request {
    struct copy *copy;
    const char *key, *base;
    const char **resolves;
    size_t resolve_count;
    saveslot_policy policy;
    const struct copy *stored; /* the newest save that the server has; or NULL */
    const saveslot_upload *uploads;
};

/* The copies that this round has given up on. */
struct passed {
    const struct passed *next;
    int64_t id;
};

static struct copy *next_copy(struct task *task, const struct round *round,
                              const struct passed *passed, int64_t passed_count)
{
    const struct row *row = QUERY(
        task,
        "SELECT c.id FROM changes x CROSS JOIN copies c ON c.id = x.copy"
        "  CROSS JOIN slots s ON s.id = c.slot"
        "  WHERE account = account() AND (?1 OR refusal IS NULL OR key NOT NULL) AND NOT EXISTS ("
        "    SELECT 1 FROM copies e CROSS JOIN changes y ON y.copy = e.id"
        "    WHERE e.slot = c.slot AND e.id < c.id AND (y.refusal IS NULL OR y.key NOT NULL))"
        "  ORDER BY attempts / ?2, size > ?3, key IS NULL, c.id LIMIT ?4",
        SQL_INT(round->retries_refused), SQL_INT(ATTEMPTS_IN_TURN), SQL_INT(SMALL_SAVE_BYTES),
        SQL_INT(passed_count + 1));
    for (; row; row = row->next) {
        const struct passed *same = passed;
        while (same && same->id != row->at[0].integer)
            same = same->next;
        if (!same)
            return saveslot_copy_find(task, row->at[0].integer);
    }
    return NULL;
}

/* Each file, beside what it held in the stored copy. */
static saveslot_upload *describe_files(struct task *task, const struct copy *copy,
                                       const struct copy *stored, bool sends_shared_files)
{
    saveslot_upload *uploads =
        saveslot_task_allocate(task, copy->version.file_count, sizeof *uploads);
    for (size_t i = 0; uploads && i < copy->version.file_count; i++) {
        const saveslot_file *file = &copy->version.files[i];
        uploads[i].path = file->path;
        uploads[i].shared = file->shared && !sends_shared_files;
        if (uploads[i].shared)
            continue;
        uploads[i].content = (saveslot_content){
            .data = copy->data[i], .size = (size_t)file->size, .sha256 = file->sha256};
        uploads[i].previous = saveslot_content_before(task, file, stored);
    }
    return uploads;
}

static struct sending observe(struct task *task, const struct slot *slot, const struct copy *copy,
                              const struct row *sides)
{
    size_t count = saveslot_db_count(sides);
    const char **revs = saveslot_task_allocate(task, count, sizeof *revs);
    for (size_t i = 0; revs && sides; sides = sides->next)
        revs[i++] = sides->at[0].text;
    const struct row *given_up =
        QUERY(task,
              "SELECT 1 FROM copies c JOIN changes ON copy = c.id LEFT JOIN copies p"
              "  ON p.id = c.parent WHERE c.slot = ? AND c.id > ? AND (c.deleted"
              "  OR c.playthrough <> p.playthrough OR c.id IN (SELECT choice FROM settled))",
              SQL_INT(slot->id), SQL_INT(copy->id));
    const struct copy *parent = saveslot_copy_find(task, copy->parent);
    return (struct sending){.change = saveslot_change_describe(task, copy),
                            .parent_was_head = parent && parent->was_head,
                            .is_given_up = given_up != NULL,
                            .settled = revs,
                            .settled_count = revs ? count : 0,
                            .head = rev_of(slot->head)};
}

/*
 * The server remembers only the latest key of a series. A copy that others have passed takes a new
 * one: if it had been stored after all, the server finds that it holds the same already.
 */
static const char *key_for(struct task *task, const struct copy *copy, const char *key)
{
    const char *series = saveslot_key_series(copy);
    return key && saveslot_same_text(key, saveslot_keys_latest(task, series))
               ? key
               : saveslot_keys_next(task, series);
}

/* Works out the request, and fixes it in the store, since from now on it may have been applied. */
static struct request freeze(struct task *task, struct copy *copy)
{
    struct value id = SQL_INT(copy->id);
    struct slot slot = saveslot_slot_find(task, copy->version.slot);
    const struct row *sides = QUERY(task,
                                    "SELECT rev, deleted FROM settled s JOIN copies ON id = s.side"
                                    "  WHERE choice = ? AND rev NOT NULL ORDER BY id",
                                    id);
    struct sending sending = observe(task, &slot, copy, sides);
    const struct row *row =
        QUERY(task,
              "UPDATE changes SET attempts = attempts + 1,"
              "  base = iif(key IS NULL, ?1, base), policy = iif(key NOT NULL"
              "    AND policy NOT NULL, policy, iif(keeps_both, ?2, ?3))"
              "  WHERE copy = ?4 RETURNING key, base, policy, sends_shared_files",
              SQL_TEXT(saveslot_base_for(&sending)), SQL_INT(SAVESLOT_KEEP_BOTH),
              SQL_INT(saveslot_policy_for(&sending, task->sync->options.on_conflict)), id);
    struct request request = {.copy = copy};
    request.resolves = saveslot_task_allocate(task, sending.settled_count, sizeof(char *));
    if (!row || !request.resolves)
        return request;
    request.key = key_for(task, copy, row->at[0].text);
    request.base = row->at[1].text;
    request.policy = (saveslot_policy)row->at[2].integer;
    request.stored = is_save(copy) ? saveslot_slot_delta_base(task, &slot) : NULL;
    request.uploads = describe_files(task, copy, request.stored, row->at[3].integer);
    for (; sides; sides = sides->next) {
        if (!sides->at[1].integer)
            request.resolves[request.resolve_count++] = sides->at[0].text;
    }
    QUERY(task, "UPDATE changes SET key = ? WHERE copy = ?", SQL_TEXT(request.key), id);
    return request;
}

static const saveslot_version *send_save(struct task *task, const struct request *request)
{
    const struct copy *copy = request->copy;
    const saveslot_version *version = &copy->version;
    saveslot_write write = {.files = request->uploads,
                            .file_count = version->file_count,
                            .known = version_of(request->stored),
                            .base = request->base,
                            .on_conflict = request->policy,
                            .resolves = request->resolves,
                            .resolve_count = request->resolve_count,
                            .playthrough = known_playthrough(copy),
                            .label = version->label,
                            .build = version->build,
                            .played_at = version->played_at,
                            .meta = version->meta,
                            .format = version->format,
                            .playtime = version->playtime,
                            .progress = version->progress,
                            .permadeath = version->permadeath,
                            .allow_downgrade = copy->settles,
                            .idempotency_key = request->key};
    if (copy->made.wall_ms && !version->played_at)
        write.age_ms = saveslot_number_from_integer(
            saveslot_age_ms(copy->made, saveslot_moment_now(task->sync)));
    saveslot_version *stored;
    return CALL(task, saveslot_write_version, version->slot, &write, &stored)
               ? saveslot_task_adopt(task, stored)
               : NULL;
}

/*
 * For a run from store 1, the server gives the id if the run is still in sight. Otherwise there is
 * none, and a plain deletion of one of its revs is its death if the slot's head is of that run.
 */
static const char *name_run(struct task *task, const struct request *request)
{
    saveslot_version *last;
    if (known_playthrough(request->copy) || !request->base)
        return known_playthrough(request->copy);
    if (CALL(task, saveslot_get_version, request->copy->version.slot, request->base, &last))
        return saveslot_task_adopt(task, last) ? last->playthrough : NULL;
    if (saveslot_standing(NULL, task->fault.code) != STANDING_UNASKED)
        saveslot_task_recover(task);
    return NULL;
}

/* Gives a version with no rev if the slot's head is not a tombstone afterwards. */
static const saveslot_version *send_deletion(struct task *task, const struct request *request)
{
    const struct copy *copy = request->copy;
    bool is_death = copy->version.permadeath && !copy->settles;
    saveslot_deletion deletion = {.base = request->base,
                                  .resolves = request->resolves,
                                  .resolve_count = request->resolve_count,
                                  .ends = is_death ? name_run(task, request) : SAVESLOT_ENDS_NONE,
                                  .idempotency_key = request->key};
    saveslot_version *stored = saveslot_task_allocate(task, 1, sizeof *stored);
    saveslot_tombstone *tombstone;
    /* With no base, what it deletes never reached the server. A copy of the store may send a run.
     */
    if (stored && (deletion.base || (is_death && deletion.ends)) &&
        CALL(task, saveslot_delete, copy->version.slot, &deletion, &tombstone) &&
        saveslot_task_adopt(task, tombstone))
        *stored =
            (saveslot_version){.rev = tombstone->rev, .parent = deletion.base, .deleted = true};
    if (!saveslot_task_forgive(task, "slot_not_found"))
        saveslot_task_forgive(task, "slot_purged");
    return stored;
}

static void show_upload(saveslot_sync *sync, const struct copy *copy)
{
    saveslot_monitor_enter(sync->shared);
    sync->upload = (saveslot_sync_transfer){.is_upload = true};
    if (is_save(copy)) {
        PUT_TEXT(sync->upload.slot, copy->version.slot);
        sync->upload.total_bytes = copy->version.size;
    }
    saveslot_monitor_leave(sync->shared);
}

/* A server that has gone back to before a run's death would take its saves. */
static bool is_of_dead_run(struct task *task, const struct copy *copy)
{
    return saveslot_slot_is_dead(task, &(struct slot){.id = copy->slot}, &copy->version) &&
           (!saveslot_change_awaits_death(task, copy->slot, &copy->version) ||
            !saveslot_change_is_followed(task, copy));
}

/* Returns whether this round should pass over the copy from now on. */
static bool send_copy(struct task *task, struct round *round, int64_t id)
{
    struct request request = {0};
    saveslot_store_begin(task);
    struct copy *copy = saveslot_copy_find(task, id);
    if (!copy || !copy->is_unsent) {
        /* The game has just superseded it. */
    } else if (is_save(copy) && !saveslot_copy_read(task, copy)) {
        saveslot_change_discard_damaged(task, copy);
    } else if (is_of_dead_run(task, copy)) {
        saveslot_answer_drop_dead(task, round, copy);
    } else {
        request = freeze(task, copy);
    }
    saveslot_store_end(task);
    if (!request.copy || failed(task))
        return false;

    show_upload(task->sync, copy);
    const saveslot_version *stored =
        is_save(copy) ? send_save(task, &request) : send_deletion(task, &request);
    show_upload(task->sync, NULL);
    return saveslot_answer_record(task, round, copy, stored);
}

void saveslot_push_saves(struct task *task, struct round *round)
{
    const struct passed *passed = NULL;
    int64_t passed_count = 0;
    for (bool more = true; more && !failed(task);) {
        struct task step = saveslot_task_begin_step(task);
        saveslot_store_begin(&step);
        const struct copy *copy = next_copy(&step, round, passed, passed_count);
        saveslot_store_end(&step);
        int64_t id = id_of(copy);
        more = id != 0;
        bool stays = more && (saveslot_answer_still_holds(&step, round, copy) ||
                              send_copy(&step, round, id));
        saveslot_task_end_step(&step, task);

        struct passed *item = stays ? saveslot_task_allocate(task, 1, sizeof *item) : NULL;
        if (item) {
            *item = (struct passed){passed, id};
            passed = item;
            passed_count++;
        }
    }
}
