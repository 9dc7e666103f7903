/*
 * Brings one slot into line with the server's list. The store is not held while the server is
 * asked, so each change first checks that the game has not saved in the meantime.
 */
#include "client-c/src/engine/base/events.h"
#include "client-c/src/engine/exchange/fetch.h"
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/rules/decide.h"

struct visit {
    struct task *task;
    struct slot slot;
    const saveslot_versions *history; /* fetched only if it is needed */
    bool is_outdated;                 /* the slot has changed under us, on either side */
};

static enum local local_of(const struct copy *current)
{
    if (current && current->unsent)
        return LOCAL_UNSENT;
    if (current && current->version.deleted)
        return LOCAL_DELETED;
    return has_files(current) && current->version.rev ? LOCAL_SAVE : LOCAL_NOTHING;
}

static enum remote remote_of(struct task *task, const struct slot *slot)
{
    const saveslot_version *head = slot->remote;
    if (!head)
        return REMOTE_ABSENT;
    enum local local = local_of(slot->current);
    const saveslot_version *base = local == LOCAL_NOTHING ? NULL : &slot->current->version;
    if (base && saveslot_same_text(head->rev, base->rev))
        return saveslot_same_text(head->template_rev, base->template_rev) ? REMOTE_SAME
                                                                          : REMOTE_RELINKED;
    if (head->deleted)
        return REMOTE_DELETED;
    if (!base || !base->rev)
        return REMOTE_OTHER;
    if (saveslot_same_text(head->parent, base->rev))
        return REMOTE_CHILD;
    bool is_earlier =
        slot->current->was_head &&
        ((local == LOCAL_DELETED && saveslot_same_text(head->rev, slot->current->base)) ||
         QUERY(task, "SELECT 1 FROM copies WHERE slot = ? AND rev = ? AND was_head AND id < ?",
               SQL_INT(slot->id), SQL_TEXT(head->rev), SQL_INT(slot->current->id)));
    return is_earlier ? REMOTE_EARLIER : REMOTE_OTHER;
}

/* NULL, with the task failed, if the server won't give it. */
static const saveslot_version *get_version(struct visit *visit, const char *rev)
{
    for (size_t i = 0; visit->history && i < visit->history->count; i++) {
        if (saveslot_same_text(visit->history->items[i].rev, rev))
            return &visit->history->items[i];
    }
    saveslot_version *version;
    if (!CALL(visit->task, saveslot_get_version, visit->slot.name, rev, &version))
        return NULL;
    return saveslot_task_adopt(visit->task, version);
}

static bool forgive_gone(struct task *task)
{
    return saveslot_task_forgive(task, "version_gone") ||
           saveslot_task_forgive(task, "slot_purged") || saveslot_task_forgive(task, "permadeath");
}

static enum standing ask(struct visit *visit)
{
    struct task *task = visit->task;
    const saveslot_version *base = get_version(visit, visit->slot.current->version.rev);
    if (base)
        return base->conflict ? STANDING_OPEN : STANDING_PAST;
    if (forgive_gone(task))
        return STANDING_PAST;
    if (saveslot_task_forgive(task, "version_not_found") ||
        saveslot_task_forgive(task, "slot_not_found"))
        return STANDING_LOST;
    return STANDING_UNASKED;
}

/* Begins a transaction. Returns whether the current copy is still the one that was decided on. */
static bool begin_change(struct visit *visit)
{
    saveslot_store_begin(visit->task);
    const struct copy *before = visit->slot.current;
    visit->slot = saveslot_slot_find(visit->task, visit->slot.name);
    const struct copy *now = visit->slot.current;
    visit->is_outdated |= (before ? before->id : 0) != (now ? now->id : 0);
    return !visit->is_outdated && !failed(visit->task);
}

/* Makes the server's head, a save or a tombstone, the current copy. */
static void install(struct visit *visit, struct copy *head)
{
    struct task *task = visit->task;
    struct slot *slot = &visit->slot;
    if (begin_change(visit)) {
        const struct copy *old = slot->current;
        bool was_save = old && !old->version.deleted;
        slot->recovery = was_save && !old->manifest ? SAVESLOT_FROM_SERVER : SAVESLOT_INTACT;
        head->was_head = true;
        saveslot_slot_add(task, slot, head);
        saveslot_slot_set_current(task, slot, head);
        /* If another device chose our side, the game can go on from it without loading. */
        const struct copy *played =
            saveslot_copy_find(task, saveslot_slot_played(task, slot->name));
        if (has_files(played) && saveslot_same_text(played->manifest, head->manifest))
            saveslot_slot_set_played(task, slot->name, head->id);
        saveslot_slot_prune(task, slot);
        if (was_save || !head->version.deleted)
            saveslot_events_stage(task, SAVESLOT_EVENT_CHANGED, slot->name, NULL);
    }
    saveslot_store_end(task);
}

static void follow_head(struct visit *visit)
{
    const saveslot_version *head = visit->slot.remote;
    if (!head->deleted)
        head = get_version(visit, head->rev);
    struct copy *copy = head ? saveslot_fetch(visit->task, head, visit->slot.current) : NULL;
    if (copy)
        install(visit, copy);
}

/* The server may hold the save under another rev: a merge renumbers, and others resend too. */
static const saveslot_version *find_twin(struct visit *visit)
{
    const struct slot *slot = &visit->slot;
    for (size_t i = 0; visit->history && i < visit->history->count; i++) {
        const saveslot_version *version = &visit->history->items[i];
        if ((version->conflict || saveslot_same_text(version->rev, slot->remote->rev)) &&
            saveslot_same_text(saveslot_copy_manifest(visit->task, version),
                               slot->current->manifest))
            return version;
    }
    return NULL;
}

static void fetch_history(struct visit *visit)
{
    saveslot_versions *history;
    if (!visit->history && visit->slot.remote &&
        CALL(visit->task, saveslot_list_versions, visit->slot.name, &history))
        visit->history = saveslot_task_adopt(visit->task, history);
}

/* If the head's game has ended since, its deletion goes first, and the new game after it. */
static void put_over_head(struct task *task, const struct slot *slot)
{
    const char *head = slot->remote->rev;
    int64_t deletion =
        QUERY_VALUE(task,
                    "SELECT max(id) FROM copies WHERE slot = ?1 AND deleted AND rev NOT NULL"
                    "  AND was_head AND id < ?2 AND NOT ?3"
                    "  AND id > (SELECT min(id) FROM copies WHERE slot = ?1 AND rev = ?4)",
                    SQL_INT(slot->id), SQL_INT(slot->current->id),
                    SQL_INT(slot->current->version.deleted), SQL_TEXT(head))
            .integer;
    if (deletion)
        saveslot_copy_resend(task, deletion, 0, head);
    saveslot_copy_resend(task, slot->current->id, deletion, deletion ? NULL : head);
}

static void resend(struct visit *visit, struct round *round, bool over_head)
{
    struct task *task = visit->task;
    fetch_history(visit);
    const saveslot_version *twin = find_twin(visit);
    if (begin_change(visit)) {
        struct copy *copy = visit->slot.current;
        if (twin) {
            copy->version.rev = twin->rev;
            QUERY(task, "UPDATE copies SET rev = ?, was_head = ? WHERE id = ?", SQL_TEXT(twin->rev),
                  SQL_INT(!twin->conflict), SQL_INT(copy->id));
        } else if (over_head) {
            put_over_head(task, &visit->slot);
        } else {
            saveslot_copy_resend(task, copy->id, 0, copy->version.rev);
        }
        if (!twin)
            round->needs_sending = visit->is_outdated = true;
    }
    saveslot_store_end(task);
}

/* Our own write, with its answer still to come, would look like another device's side. */
static bool can_tell_sides(struct task *task, const struct slot *slot)
{
    return !QUERY(task,
                  "SELECT 1 FROM copies WHERE slot = ? AND unsent"
                  "  AND (key NOT NULL OR resolves NOT NULL)",
                  SQL_INT(slot->id));
}

struct found_side {
    const saveslot_version *version;
    enum side side;
    int64_t id;
};

/* The head and the open conflicts, less our own line; then their ancestor. Returns how many. */
static size_t list_sides(struct visit *visit, const char *own_rev, struct found_side *sides)
{
    const saveslot_version *head = visit->slot.remote;
    const char *ancestor = NULL;
    size_t count = 0;
    for (size_t i = 0; i < visit->history->count; i++) {
        const saveslot_version *version = &visit->history->items[i];
        bool is_own = saveslot_same_text(version->rev, own_rev);
        if (version->conflict && (is_own || !ancestor))
            ancestor = version->ancestor;
        if (version->conflict && !is_own)
            sides[count++] = (struct found_side){version, SIDE_BRANCH, 0};
    }
    if (saveslot_same_text(head->rev, own_rev))
        head = NULL;
    else if (!head->deleted)
        head = get_version(visit, head->rev);
    if (head)
        sides[count++] = (struct found_side){head, SIDE_HEAD, 0};
    const saveslot_version *common = ancestor ? get_version(visit, ancestor) : NULL;
    if (common)
        sides[count++] = (struct found_side){common, SIDE_ANCESTOR, 0};
    else if (ancestor)
        forgive_gone(visit->task);
    return failed(visit->task) ? 0 : count;
}

/* A side is a copy of its own, so that the current and previous ones keep their meaning. */
static void hold_side(struct visit *visit, struct found_side *found)
{
    struct task step = saveslot_task_begin_step(visit->task);
    saveslot_store_begin(&step);
    found->id = QUERY_VALUE(&step, "SELECT id FROM copies WHERE slot = ? AND rev = ? AND side",
                            SQL_INT(visit->slot.id), SQL_TEXT(found->version->rev))
                    .integer;
    saveslot_store_end(&step);
    struct copy *copy =
        found->id ? NULL : saveslot_fetch(&step, found->version, visit->slot.current);
    if (copy) {

        saveslot_store_begin(&step);
        saveslot_slot_add(&step, &visit->slot, copy);
        QUERY(&step, "UPDATE copies SET side = ? WHERE id = ?", SQL_INT(SIDE_ARRIVING),
              SQL_INT(copy->id));
        saveslot_store_end(&step);
        found->id = copy->id;
    }
    saveslot_task_end_step(&step, visit->task);
}

static void gather_sides(struct visit *visit)
{
    struct task *task = visit->task;
    saveslot_store_begin(task);
    const char *own_rev = saveslot_slot_line_rev(task, &visit->slot);
    visit->is_outdated |= !can_tell_sides(task, &visit->slot);
    saveslot_copy_list(task, visit->slot.current);
    saveslot_store_end(task);
    if (visit->is_outdated)
        return;

    bool in_conflict = visit->history && visit->slot.remote->conflicts > 0;
    struct found_side *sides =
        saveslot_task_allocate(task, in_conflict ? visit->history->count + 2 : 0, sizeof *sides);
    size_t count = sides && in_conflict ? list_sides(visit, own_rev, sides) : 0;
    for (size_t i = 0; i < count; i++)
        hold_side(visit, &sides[i]);

    saveslot_store_begin(task);
    struct slot slot = saveslot_slot_find(task, visit->slot.name);
    if (can_tell_sides(task, &slot) &&
        saveslot_same_text(own_rev, saveslot_slot_line_rev(task, &slot))) {
        QUERY(task, "UPDATE copies SET side = 0 WHERE slot = ? AND side AND NOT unsent",
              SQL_INT(slot.id));
        for (size_t i = 0; i < count; i++) {
            QUERY(task,
                  "UPDATE copies SET side = ? WHERE id = ? AND (deleted OR manifest NOT NULL)",
                  SQL_INT(sides[i].side), SQL_INT(sides[i].id));
        }
        saveslot_slot_announce(task, &slot);
        saveslot_slot_prune(task, &slot);
        bool is_sound = !slot.current || slot.current->version.deleted || slot.current->manifest;
        QUERY(task, "UPDATE slots SET examined = ? WHERE id = ?", SQL_INT(is_sound || !slot.remote),
              SQL_INT(slot.id));
    }
    saveslot_store_end(task);
}

void saveslot_pull_slot(struct task *task, struct round *round, const char *name)
{
    saveslot_store_begin(task);
    struct visit visit = {.task = task, .slot = saveslot_slot_find(task, name)};
    enum local local = local_of(visit.slot.current);
    enum remote remote = remote_of(task, &visit.slot);
    saveslot_store_end(task);
    if (visit.slot.remote && visit.slot.remote->conflicts > 0)
        fetch_history(&visit);

    enum action action = saveslot_decide(local, remote, STANDING_UNASKED);
    if (action == ACTION_ASK)
        action = saveslot_decide(local, remote, ask(&visit));
    if (action == ACTION_DOWNLOAD || action == ACTION_DELETE)
        follow_head(&visit);
    else if (action == ACTION_RESEND || action == ACTION_RESEND_OVER)
        resend(&visit, round, action == ACTION_RESEND_OVER);
    gather_sides(&visit);
    /* What the list named has since been replaced, so the list is old. */
    round->needs_list |= forgive_gone(task);
}
