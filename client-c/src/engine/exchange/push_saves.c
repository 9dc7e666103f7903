/*
 * Sends the unsent copies: the small before the large, and each slot's in order. Small ones of
 * different slots go together.
 */
#include "client-c/src/engine/exchange/answers.h"
#include "client-c/src/engine/exchange/batches.h"
#include "client-c/src/engine/store/changes.h"
#include "client-c/src/engine/store/contents.h"
#include "client-c/src/engine/store/keys.h"
#include "client-c/src/rules/decide.h"
#include "client-c/src/rules/replies.h"

#include <string.h>

enum {
    /* A copy that has failed this often goes alone and last, in case the fault is its own. */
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
    bool sends_shared_files;
    enum omission omission;
};

/* The copies that this round has given up on. */
struct passed {
    const struct passed *next;
    int64_t id, count; /* with those after it */
};

/* A copy whose turn has come. */
struct due {
    struct round *round;
    int64_t id;
    bool stays; /* it is still unsent, and this round should pass over it from now on */
};

static bool is_passed(const struct passed *passed, int64_t id)
{
    while (passed && passed->id != id)
        passed = passed->next;
    return passed != NULL;
}

/* The next copy, and those that may go in a batch with it. Returns how many. */
static size_t list_due(struct task *task, struct round *round, const struct passed *passed,
                       struct due due[MAX_BATCH_JOBS])
{
    const struct row *row = QUERY(
        task,
        "SELECT c.id, c.slot, size, attempts < ?2 FROM changes x CROSS JOIN copies c ON c.id = "
        "x.copy"
        "  CROSS JOIN slots s ON s.id = c.slot"
        "  WHERE account = account() AND (?1 OR refusal IS NULL OR key NOT NULL) AND NOT EXISTS ("
        "    SELECT 1 FROM copies e CROSS JOIN changes y ON y.copy = e.id"
        "    WHERE e.slot = c.slot AND e.id < c.id AND (y.refusal IS NULL OR y.key NOT NULL))"
        "  ORDER BY attempts / ?2, size > ?3, size > ?5, key IS NULL, c.id LIMIT ?4",
        SQL_INT(round->retries_refused), SQL_INT(ATTEMPTS_IN_TURN), SQL_INT(SMALL_SAVE_BYTES),
        SQL_INT((passed ? passed->count : 0) + MAX_BATCH_JOBS), SQL_INT(MAX_BATCHED_SAVE_BYTES));
    int64_t slots[MAX_BATCH_JOBS];
    size_t count = 0;
    for (uint64_t bytes = 0; row && count < MAX_BATCH_JOBS; row = row->next) {
        if (is_passed(passed, row->at[0].integer))
            continue;
        uint64_t size = (uint64_t)row->at[2].integer;
        bool may_join = row->at[3].integer && saveslot_batch_has_room(bytes, size);
        for (size_t i = 0; i < count; i++)
            may_join &= slots[i] != row->at[1].integer;
        if (may_join || count == 0) {
            slots[count] = row->at[1].integer;
            due[count++] = (struct due){.round = round, .id = row->at[0].integer};
        }
        if (!may_join)
            break;
        bytes += size;
    }
    return count;
}

/* Each file, beside what it held in the stored copy. */
static saveslot_upload *describe_files(const struct request *request, struct content_reader *reader,
                                       struct content_reader *previous_reader)
{
    const saveslot_version *version = &request->copy->version;
    saveslot_upload *uploads =
        saveslot_task_allocate(reader->task, version->file_count, sizeof *uploads);
    for (size_t i = 0; uploads && i < version->file_count; i++) {
        const saveslot_file *file = &version->files[i];
        const saveslot_file *previous = saveslot_copy_file(request->stored, file->path);
        uploads[i].path = file->path;
        uploads[i].shared = file->shared && !request->sends_shared_files;
        if (uploads[i].shared)
            continue;
        uploads[i].content = saveslot_content_open(reader, file);
        if (previous && strcmp(previous->sha256, file->sha256) == 0)
            uploads[i].previous.sha256 = previous->sha256;
        else if (previous)
            uploads[i].previous = saveslot_content_open(previous_reader, previous);
    }
    return uploads;
}

/* The newest save of the copy's run that the server has had; or NULL. */
static const struct copy *find_stored_of_run(struct task *task, const struct copy *copy)
{
    int64_t id = QUERY_VALUE(task,
                             "SELECT max(id) FROM copies WHERE slot = ? AND playthrough = ?"
                             "  AND rev NOT NULL AND NOT deleted",
                             SQL_INT(copy->slot), SQL_TEXT(copy->version.playthrough))
                     .integer;
    return saveslot_copy_find(task, id);
}

/*
 * A run from store 1 may have no id yet, and the server then takes it for its base's run. After a
 * choice, the parent is of the run that lost. So this gives a version of the copy's own run, if the
 * server has had one. If not, a save keeps its parent, and a death has nothing to end.
 */
static const struct copy *find_base(struct task *task, const struct copy *copy,
                                    const struct copy *parent)
{
    if (!copy->version.permadeath || known_playthrough(copy) || !parent ||
        saveslot_same_text(parent->version.playthrough, copy->version.playthrough))
        return parent;
    const struct copy *own = find_stored_of_run(task, copy);
    return own || is_death(copy) ? own : parent;
}

/*
 * A choice has the head for its base, and the server knows the chosen run by its side's files. If
 * those are gone, a run with no id would be taken for the head's. So it goes as a plain save, and
 * the player chooses again.
 */
static void unsettle_if_side_is_gone(struct task *task, const struct copy *copy)
{
    if (!is_run(copy) || !copy->settles || known_playthrough(copy))
        return;
    saveslot_store_begin(task);
    const char *rev = rev_of(find_stored_of_run(task, copy));
    saveslot_store_end(task);
    saveslot_version *side;
    if (!rev)
        return;
    if (CALL(task, saveslot_get_version_since, copy->version.slot, rev, NULL, &side)) {
        saveslot_task_adopt(task, side);
        return;
    }
    bool is_gone = saveslot_same_text(task->fault.code, "version_gone");
    if (saveslot_standing(NULL, task->fault.code) != STANDING_UNASKED)
        saveslot_task_recover(task);
    if (!is_gone)
        return;
    saveslot_store_begin(task);
    QUERY(task, "DELETE FROM settled WHERE choice = ?", SQL_INT(copy->id));
    QUERY(task, "UPDATE changes SET key = NULL, keeps_both = 1 WHERE copy = ?", SQL_INT(copy->id));
    saveslot_store_end(task);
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
    struct unsent change = saveslot_change_describe(task, copy);
    change.parent = version_of(find_base(task, copy, parent));
    return (struct sending){.change = change,
                            .parent_was_head = parent && parent->was_head,
                            .is_given_up = given_up != NULL,
                            .settled = revs,
                            .settled_count = revs ? count : 0,
                            .head = rev_of(slot->head)};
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
              "  WHERE copy = ?4 RETURNING key, base, policy, sends_shared_files, omission",
              SQL_TEXT(saveslot_base_for(&sending)), SQL_INT(SAVESLOT_KEEP_BOTH),
              SQL_INT(saveslot_policy_for(&sending, task->sync->options.on_conflict)), id);
    struct request request = {.copy = copy};
    request.resolves = saveslot_task_allocate(task, sending.settled_count, sizeof(char *));
    if (!row || !request.resolves)
        return request;
    /* With a new key for an old request, the server finds that it holds the same already. */
    request.key =
        saveslot_keys_is_latest(task, row->at[0].text) ? row->at[0].text : saveslot_keys_next(task);
    request.base = row->at[1].text;
    request.policy = (saveslot_policy)row->at[2].integer;
    request.stored = is_save(copy) ? saveslot_slot_delta_base(task, &slot) : NULL;
    request.sends_shared_files = row->at[3].integer;
    request.omission = (enum omission)row->at[4].integer;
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
    const saveslot_version sent = saveslot_omit(copy->version, request->omission), *version = &sent;
    struct content_reader reader = {.task = task}, previous_reader = {.task = task};
    saveslot_write write = {.files = describe_files(request, &reader, &previous_reader),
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
    bool is_stored = CALL(task, saveslot_write_version, version->slot, &write, &stored);
    saveslot_content_reader_close(&reader);
    saveslot_content_reader_close(&previous_reader);
    return is_stored ? saveslot_task_adopt(task, stored) : NULL;
}

/*
 * A run from store 1 may have no id yet, and is then named by the version that the death follows.
 */
static const char *name_run(const struct request *request)
{
    const char *id = known_playthrough(request->copy);
    return id || !request->base ? id : "base";
}

/* Gives a version with no rev if the slot's head is not a tombstone afterwards. */
static const saveslot_version *send_deletion(struct task *task, const struct request *request)
{
    const struct copy *copy = request->copy;
    saveslot_deletion deletion = {.base = request->base,
                                  .resolves = request->resolves,
                                  .resolve_count = request->resolve_count,
                                  .ends = is_death(copy) ? name_run(request) : SAVESLOT_ENDS_NONE,
                                  .idempotency_key = request->key};
    saveslot_version *stored = saveslot_task_allocate(task, 1, sizeof *stored);
    saveslot_tombstone *tombstone;
    /*
     * With no base, what it deletes never reached the server. A copy of the store may send a run.
     */
    if (stored && (deletion.base || (is_death(copy) && deletion.ends)) &&
        CALL(task, saveslot_delete, copy->version.slot, &deletion, &tombstone) &&
        saveslot_task_adopt(task, tombstone))
        *stored =
            (saveslot_version){.rev = tombstone->rev, .parent = deletion.base, .deleted = true};
    if (!saveslot_task_ignore(task, "slot_not_found"))
        saveslot_task_ignore(task, "slot_purged");
    return stored;
}

static void show_upload(saveslot_sync *sync, const saveslot_version *version)
{
    saveslot_monitor_enter(sync->shared);
    sync->upload = (saveslot_sync_transfer){.is_upload = true};
    if (version && !version->deleted) {
        PUT_TEXT(sync->upload.slot, version->slot);
        sync->upload.total_bytes = version->size;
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

/* Checks its files, but leaves them in the store: its `data` is a NULL for each. */
static bool is_sound(struct task *task, struct copy *save)
{
    saveslot_copy_list(task, save);
    save->data = saveslot_task_allocate(task, save->version.file_count, sizeof *save->data);
    for (size_t i = 0; i < save->version.file_count; i++) {
        if (!saveslot_content_is_sound(task, &save->version.files[i]))
            return false;
    }
    return save->version.file_count > 0 && !failed(task);
}

/* Returns whether this round should pass over the copy from now on. */
static bool send_copy(struct task *task, struct round *round, int64_t id)
{
    struct request request = {0};
    saveslot_store_begin(task);
    struct copy *copy = saveslot_copy_find(task, id);
    if (!copy || !copy->is_unsent) {
        /* The game has just superseded it. */
    } else if (is_save(copy) && !is_sound(task, copy)) {
        saveslot_change_discard_damaged(task, copy);
    } else if (is_of_dead_run(task, copy)) {
        saveslot_answer_drop_dead(task, round, copy);
    } else {
        request = freeze(task, copy);
    }
    saveslot_store_end(task);
    if (!request.copy || failed(task))
        return false;

    show_upload(task->sync, &copy->version);
    const saveslot_version *stored =
        is_save(copy) ? send_save(task, &request) : send_deletion(task, &request);
    show_upload(task->sync, NULL);
    return saveslot_answer_record(task, round, copy, stored);
}

static void send_due(struct task *task, void *subject)
{
    struct due *due = subject;
    saveslot_store_begin(task);
    const struct copy *copy = saveslot_copy_find(task, due->id);
    saveslot_store_end(task);
    unsettle_if_side_is_gone(task, copy);
    due->stays = copy && (saveslot_answer_still_holds(task, due->round, copy) ||
                          send_copy(task, due->round, due->id));
}

static void send_all(struct task *task, struct due *due, size_t count)
{
    struct job *jobs = saveslot_task_allocate(task, count, sizeof *jobs);
    if (!jobs)
        return;
    for (size_t i = 0; i < count; i++)
        jobs[i].subject = &due[i];
    saveslot_batch_run(task, jobs, count, send_due);
    for (size_t i = 0; i < count && !failed(task); i++) {
        struct task step = saveslot_task_begin_step(task);
        if (jobs[i].is_done)
            step.fault = jobs[i].fault;
        else
            send_due(&step, &due[i]);
        saveslot_task_end_step(&step, task);
    }
}

void saveslot_push_saves(struct task *task, struct round *round)
{
    const struct passed *passed = NULL;
    for (size_t count = 1; count > 0 && !failed(task);) {
        struct due due[MAX_BATCH_JOBS];
        struct task step = saveslot_task_begin_step(task);
        saveslot_store_begin(&step);
        count = list_due(&step, round, passed, due);
        saveslot_store_end(&step);
        send_all(&step, due, count);
        saveslot_task_end_step(&step, task);

        for (size_t i = 0; i < count; i++) {
            struct passed *item =
                due[i].stays ? saveslot_task_allocate(task, 1, sizeof *item) : NULL;
            if (item) {
                *item = (struct passed){passed, due[i].id, passed ? passed->count + 1 : 1};
                passed = item;
            }
        }
    }
}
