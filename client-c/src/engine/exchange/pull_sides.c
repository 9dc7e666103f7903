/* Downloads the other sides of a slot's conflict, so that the game can choose while offline. */
#include "client-c/src/engine/exchange/pull_slot.h"
#include "client-c/src/engine/store/changes.h"
#include "client-c/src/engine/store/seen.h"

struct found_side {
    const saveslot_version *version;
    enum side side;
    int64_t id;
};

/* Our own write, with its answer still to come, would look like another device's side. */
static bool can_tell_sides(struct task *task, const struct slot *slot)
{
    return !QUERY(task,
                  "SELECT 1 FROM copies JOIN changes ON copy = id WHERE slot = ?"
                  "  AND (key NOT NULL OR id IN (SELECT choice FROM settled))",
                  SQL_INT(slot->id));
}

/*
 * The open conflicts and the head, except this device's own; then their ancestor. Returns how many.
 */
static size_t list_sides(struct visit *visit, const char *own_rev, struct found_side *sides)
{
    const char *ancestor = NULL;
    size_t count = 0;
    for (size_t i = 0; i < visit->history->count; i++) {
        const saveslot_version *version = &visit->history->items[i];
        bool is_own = saveslot_same_text(version->rev, own_rev);
        if (version->conflict && (is_own || !ancestor))
            ancestor = version->ancestor;
        if (version->conflict && !is_own)
            sides[count++] = (struct found_side){version, SIDE_RIVAL, 0};
    }
    const saveslot_version *head = version_of(visit->slot.head);
    if (saveslot_same_text(ancestor, head->rev) || saveslot_same_text(ancestor, own_rev))
        ancestor = NULL;
    if (saveslot_same_text(head->rev, own_rev))
        head = NULL;
    else if (!head->deleted)
        head = saveslot_visit_version(visit, head->rev);
    if (head)
        sides[count++] = (struct found_side){head, SIDE_RIVAL, 0};
    if (failed(visit->task))
        return 0;

    const saveslot_version *common = ancestor ? saveslot_visit_version(visit, ancestor) : NULL;
    if (common)
        sides[count++] = (struct found_side){common, SIDE_ANCESTOR, 0};
    else if (saveslot_standing(NULL, visit->task->fault.code) != STANDING_UNASKED)
        saveslot_task_recover(visit->task);
    return count;
}

/* Returns the id of the version's copy if that is whole, after giving it `data` if there is any. */
static int64_t keep_side(struct task *task, const char *name, const saveslot_version *version,
                         const void **data)
{
    saveslot_store_begin(task);
    struct slot slot = saveslot_slot_find(task, name);
    struct copy *copy = saveslot_slot_copy_of(task, &slot, version);
    if (copy && data)
        saveslot_copy_fill(task, copy, version, data);
    int64_t id = is_deletion(copy) || has_files(copy) ? copy->id : 0;
    QUERY(task, "UPDATE copies SET side = ? WHERE id = ? AND id <> ? AND NOT side",
          SQL_INT(SIDE_PENDING), SQL_INT(id), SQL_INT(id_of(slot.current)));
    saveslot_store_end(task);
    return id;
}

static void hold_side(struct visit *visit, struct found_side *found)
{
    struct task step = saveslot_task_begin_step(visit->task);
    found->id = keep_side(&step, visit->slot.name, found->version, NULL);
    if (!found->id)
        found->id = keep_side(&step, visit->slot.name, found->version,
                              saveslot_visit_download(&step, visit->stored, found->version));
    saveslot_task_end_step(&step, visit->task);
}

/* A side that this device holds may be all that is left of it. Returns whether any was lost. */
static bool resend_lost_sides(struct visit *visit)
{
    struct task *task = visit->task;
    saveslot_store_begin(task);
    const struct row *row = QUERY(task,
                                  "SELECT id, rev FROM copies WHERE slot = ? AND side IN (?, ?)"
                                  "  AND manifest NOT NULL AND rev NOT NULL AND rev IS NOT ?",
                                  SQL_INT(visit->slot.id), SQL_INT(SIDE_RIVAL),
                                  SQL_INT(SIDE_PENDING), SQL_TEXT(rev_of(visit->slot.head)));
    saveslot_store_end(task);
    for (; row; row = row->next) {
        if (saveslot_visit_standing(visit, row->at[1].text) != STANDING_LOST)
            continue;
        saveslot_store_begin(task);
        const struct copy *side = saveslot_copy_find(task, row->at[0].integer);
        if (has_files(side) && side->side &&
            !saveslot_slot_is_dead(task, &visit->slot, &side->version)) {
            saveslot_change_resend_as_is(task, &visit->slot, side);
            visit->follow_up.needs_sending = true;
        }
        saveslot_store_end(task);
    }
    return visit->follow_up.needs_sending;
}

static void show_sides(struct task *task, const struct slot *slot, const struct found_side *sides,
                       size_t count)
{
    /* A head that this device has left behind becomes a side once the device's own save is sent. */
    QUERY(task,
          "UPDATE copies SET side = iif(id = ? AND NOT deleted, ?, 0)"
          "  WHERE slot = ? AND side AND id NOT IN (SELECT copy FROM changes)",
          SQL_INT(id_of(slot->head)), SQL_INT(SIDE_PENDING), SQL_INT(slot->id));
    for (size_t i = 0; i < count; i++) {
        QUERY(
            task,
            "UPDATE copies SET side = ? WHERE id = ? AND id <> ? AND (deleted OR manifest NOT NULL)"
            "  AND (deleted OR (slot, playthrough) NOT IN (SELECT slot, playthrough FROM deaths))",
            SQL_INT(sides[i].side), SQL_INT(sides[i].id), SQL_INT(id_of(slot->current)));
    }
    saveslot_slot_announce(task, slot);
    saveslot_slot_prune(task, slot);
    bool is_sound = !is_save(slot->current) || has_files(slot->current);
    QUERY(task, "UPDATE slots SET news = 0 WHERE id = ? AND ?", SQL_INT(slot->id),
          SQL_INT(is_sound || !slot->head));
}

void saveslot_pull_sides(struct visit *visit)
{
    struct task *task = visit->task;
    saveslot_store_begin(task);
    const char *own_rev = rev_of(saveslot_slot_common(task, &visit->slot));
    bool can_tell = can_tell_sides(task, &visit->slot);
    saveslot_store_end(task);
    if (!can_tell || resend_lost_sides(visit))
        return;

    bool in_conflict = visit->history && visit->slot.head;
    struct found_side *sides =
        saveslot_task_allocate(task, in_conflict ? visit->history->count + 2 : 0, sizeof *sides);
    size_t count = sides && in_conflict ? list_sides(visit, own_rev, sides) : 0;
    for (size_t i = 0; i < count; i++)
        hold_side(visit, &sides[i]);

    saveslot_store_begin(task);
    struct slot slot = saveslot_slot_find(task, visit->slot.name);
    if (slot.news == visit->news && can_tell_sides(task, &slot) &&
        saveslot_same_text(own_rev, rev_of(saveslot_slot_common(task, &slot))))
        show_sides(task, &slot, sides, count);
    saveslot_store_end(task);
}
