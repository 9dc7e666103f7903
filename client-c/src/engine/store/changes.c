#include "client-c/src/engine/store/changes.h"

#include "client-c/src/engine/base/events.h"

struct unsent saveslot_change_describe(struct task *task, const struct copy *copy)
{
    return (struct unsent){.version = &copy->version,
                           .parent = version_of(saveslot_copy_find(task, copy->parent)),
                           .made_ms = copy->made.wall_ms,
                           .settles = copy->settles,
                           .is_frozen = copy->is_frozen,
                           .is_refused = copy->refusal && !copy->is_frozen};
}

bool saveslot_change_is_followed(struct task *task, const struct copy *copy)
{
    return QUERY(task,
                 "SELECT 1 FROM copies JOIN changes ON copy = id WHERE slot = ?1 AND (parent = ?2"
                 "  OR EXISTS (SELECT 1 FROM settled WHERE choice = id AND settled.side = ?2))",
                 SQL_INT(copy->slot), SQL_INT(copy->id));
}

bool saveslot_change_awaits_death(struct task *task, int64_t slot, const saveslot_version *save)
{
    return QUERY(task,
                 "SELECT 1 FROM copies JOIN changes ON copy = id WHERE slot = ? AND playthrough = ?"
                 "  AND deleted AND permadeath",
                 SQL_INT(slot), SQL_TEXT(save->playthrough));
}

static void stop_waiting(struct task *task, const struct copy *copy)
{
    QUERY(task, "DELETE FROM changes WHERE copy = ?", SQL_INT(copy->id));
    QUERY(task, "DELETE FROM refused_uploads WHERE copy = ?", SQL_INT(copy->id));
}

/* It keeps its own links, since the game may yet continue from it. */
void saveslot_change_drop(struct task *task, const struct copy *copy)
{
    struct value id = SQL_INT(copy->id), slot = SQL_INT(copy->slot);
    /* A death ends its own run, and settles nothing. */
    QUERY(
        task,
        "INSERT OR IGNORE INTO settled SELECT c.id, s.side FROM copies c, settled s"
        "  WHERE c.slot = ?2 AND c.parent = ?1 AND NOT (deleted AND permadeath) AND choice = ?1"
        "  UNION ALL SELECT s.choice, earlier FROM settled s, (SELECT side AS earlier FROM settled"
        "    WHERE choice = ?1 UNION SELECT parent FROM copies WHERE id = ?1) WHERE s.side = ?1",
        id, slot);
    QUERY(task, "DELETE FROM settled WHERE side = ?", id);
    QUERY(task,
          "UPDATE changes SET keeps_both = 1 WHERE copy IN (SELECT id FROM copies"
          "  WHERE slot = ?2 AND parent = ?1) AND (SELECT keeps_both FROM changes WHERE copy = ?1)",
          id, slot);
    QUERY(task,
          "UPDATE copies SET parent = (SELECT parent FROM copies WHERE id = ?1)"
          "  WHERE slot = ?2 AND parent = ?1",
          id, slot);
    QUERY(task, "UPDATE copies SET side = 0 WHERE id = ? AND side", id);
    stop_waiting(task, copy);
}

static bool keeps_milestones(struct task *task, const struct slot *slot)
{
    return task->sync->options.server &&
           QUERY_VALUE(task, "SELECT count(*) FROM copies JOIN changes ON copy = id WHERE slot = ?",
                       SQL_INT(slot->id))
                   .integer <= MAX_UNSENT_MILESTONES;
}

static void drop_if_superseded(struct task *task, const struct slot *slot, const struct copy *later,
                               int64_t earlier_id)
{
    const struct copy *earlier = saveslot_copy_find(task, earlier_id);
    if (!is_save(earlier) || earlier->version.rev)
        return;
    if (!earlier->is_unsent ||
        saveslot_supersedes(saveslot_change_describe(task, later),
                            saveslot_change_describe(task, earlier), keeps_milestones(task, slot)))
        saveslot_change_drop(task, earlier);
}

void saveslot_change_add(struct task *task, struct slot *slot, struct copy *copy,
                         const struct row *sides)
{
    saveslot_version *version = &copy->version;
    version->rev = version->parent = version->saved_at = NULL;
    copy->is_unsent = true;
    copy->settles = sides != NULL;
    saveslot_slot_add(task, slot, copy);
    QUERY(task, "INSERT INTO changes (copy) VALUES (?)", SQL_INT(copy->id));
    for (; sides && sides->at[1].integer == SIDE_RIVAL; sides = sides->next) {
        QUERY(task, "INSERT INTO settled VALUES (?, ?)", SQL_INT(copy->id),
              SQL_INT(sides->at[0].integer));
        drop_if_superseded(task, slot, copy, sides->at[0].integer);
    }
    if (copy->settles && copy->parent)
        QUERY(task, "INSERT OR IGNORE INTO settled VALUES (?, ?)", SQL_INT(copy->id),
              SQL_INT(copy->parent));
    drop_if_superseded(task, slot, copy, copy->parent);
}

struct copy *saveslot_change_add_death(struct task *task, struct slot *slot, const struct copy *run)
{
    struct copy *death = saveslot_task_allocate(task, 1, sizeof *death);
    if (!death)
        return NULL;
    struct value id = SQL_INT(slot->id), playthrough = SQL_TEXT(run->version.playthrough);
    *death = (struct copy){.parent = run->id,
                           .version = {.deleted = true,
                                       .permadeath = true,
                                       .playthrough = run->version.playthrough,
                                       .device = task->sync->options.device}};
    saveslot_change_add(task, slot, death, NULL);
    saveslot_slot_note_death(task, slot, run->version.playthrough);
    const struct row *row = QUERY(
        task, "SELECT id FROM copies JOIN changes ON copy = id WHERE slot = ? AND playthrough = ?",
        id, playthrough);
    for (; row; row = row->next)
        drop_if_superseded(task, slot, death, row->at[0].integer);
    QUERY(task, "UPDATE copies SET side = 0 WHERE slot = ? AND playthrough = ? AND side", id,
          playthrough);
    return death;
}

bool saveslot_change_cancel_death(struct task *task, const struct copy *death, const char *code)
{
    if (!saveslot_same_text(code, "permadeath_fixed"))
        return false;
    QUERY(task, "DELETE FROM deaths WHERE slot = ? AND playthrough = ?", SQL_INT(death->slot),
          SQL_TEXT(death->version.playthrough));
    return true;
}

void saveslot_change_resend(struct task *task, const struct copy *save, const struct copy *parent)
{
    QUERY(task,
          "UPDATE copies SET parent = nullif(?, 0), rev = NULL, saved_at = NULL, was_head = 0"
          "  WHERE id = ?",
          SQL_INT(id_of(parent)), SQL_INT(save->id));
    QUERY(task, "INSERT OR IGNORE INTO changes (copy, keeps_both) VALUES (?, 1)",
          SQL_INT(save->id));
}

void saveslot_change_resend_as_is(struct task *task, struct slot *slot, const struct copy *save)
{
    struct copy lost = {.version = save->version};
    saveslot_slot_add(task, slot, &lost);
    saveslot_change_resend(task, save, &lost);
}

void saveslot_change_finish(struct task *task, const struct copy *copy,
                            const saveslot_version *stored)
{
    /* The server may have found that it holds the same already, as another copy here. */
    QUERY(task, "UPDATE copies SET side = 0 WHERE slot = ? AND rev = ? AND side",
          SQL_INT(copy->slot), SQL_TEXT(stored->rev));
    QUERY(task,
          "UPDATE copies SET (parent, rev, parent_rev, saved_at, played_at, template_rev)"
          "  = (NULL, ?, ?, ?, ?, ?) WHERE id = ?",
          SQL_TEXT(stored->rev), SQL_TEXT(stored->parent), SQL_TEXT(stored->saved_at),
          SQL_TEXT(stored->played_at), SQL_TEXT(stored->template_rev), SQL_INT(copy->id));
    saveslot_copy_rename_playthrough(task, copy, stored->playthrough);
    QUERY(task, "DELETE FROM settled WHERE choice = ?", SQL_INT(copy->id));
    stop_waiting(task, copy);
    saveslot_slot_reexamine(task, copy->slot);
}

void saveslot_change_withdraw(struct task *task, const struct copy *copy)
{
    stop_waiting(task, copy);
    QUERY(task, "UPDATE copies SET side = 0 WHERE id = ?", SQL_INT(copy->id));
    saveslot_copy_strip(task, copy->id);
    saveslot_slot_reexamine(task, copy->slot);

    struct slot slot = saveslot_slot_find(task, copy->version.slot);
    if (id_of(slot.current) == copy->id) {
        int64_t other =
            QUERY_VALUE(task,
                        "SELECT max(id) FROM copies WHERE slot = ? AND manifest NOT NULL"
                        "  AND playthrough IS NOT ? AND (id IN (SELECT copy FROM changes)"
                        "    OR id = ? AND rev NOT NULL)",
                        SQL_INT(slot.id), SQL_TEXT(copy->version.playthrough),
                        SQL_INT(slot.previous))
                .integer;
        slot.previous = 0;
        saveslot_slot_set_current(task, &slot, saveslot_copy_find(task, other));
    }
    saveslot_slot_prune(task, &slot);
}

void saveslot_change_discard_damaged(struct task *task, const struct copy *copy)
{
    if (copy->is_unsent)
        saveslot_change_drop(task, copy);
    saveslot_copy_strip(task, copy->id);
    QUERY(task, "UPDATE copies SET side = 0, deleted = 0, label = NULL, meta = NULL WHERE id = ?",
          SQL_INT(copy->id));
    saveslot_slot_reexamine(task, copy->slot);
    saveslot_events_stage(task, SAVESLOT_EVENT_DAMAGED, copy->version.slot, NULL);

    struct slot slot = saveslot_slot_find(task, copy->version.slot);
    struct copy *previous = saveslot_copy_find(task, slot.previous);
    if (!copy->is_unsent || id_of(slot.current) != copy->id || !has_files(previous))
        return;
    if (!previous->version.rev)
        QUERY(task, "INSERT OR IGNORE INTO changes (copy) VALUES (?)", SQL_INT(previous->id));
    slot.previous = 0;
    slot.recovery = SAVESLOT_FROM_PREVIOUS;
    saveslot_slot_set_current(task, &slot, previous);
}
