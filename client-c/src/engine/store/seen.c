#include "client-c/src/engine/store/seen.h"

void saveslot_seen_note(struct task *task, const struct slot *slot)
{
    QUERY(task,
          "INSERT INTO played VALUES (?1, -1, ?2, ?3)"
          "  ON CONFLICT (slot) DO UPDATE SET seen = ?2, awaited = ?3",
          SQL_TEXT(slot->name), SQL_INT(slot->current ? slot->current->id : 0),
          SQL_TEXT(saveslot_slot_awaits_save(slot) ? slot->remote->rev : NULL));
    saveslot_seen_note_sides(task, slot);
}

void saveslot_seen_note_sides(struct task *task, const struct slot *slot)
{
    for (const struct row *row = saveslot_slot_sides(task, slot); row; row = row->next)
        QUERY(task, "REPLACE INTO seen_sides VALUES (?)", SQL_INT(row->at[0].integer));
}

void saveslot_seen_forget(struct task *task)
{
    saveslot_db_script(task, "DELETE FROM played; DELETE FROM seen_sides; DELETE FROM shown;");
    task->sync->expects_empty_slots = true;
}

bool saveslot_seen_save(struct task *task, const struct slot *slot)
{
    const struct copy *here = saveslot_slot_awaits_save(slot) ? NULL : slot->current;
    if (!saveslot_slot_holds_save(slot) || (here && here->unsent))
        return true;
    const struct row *row =
        QUERY(task, "SELECT seen = ? OR awaited = ? FROM played WHERE slot = ?",
              here ? SQL_INT(here->id) : SQL_NULL,
              SQL_TEXT(here ? here->version.rev : slot->remote->rev), SQL_TEXT(slot->name));
    /* A game that has never looked means whatever is there. */
    return row ? row->at[0].integer : !task->sync->expects_empty_slots;
}

bool saveslot_seen_sides(struct task *task, const struct slot *slot)
{
    return !QUERY(task,
                  "SELECT 1 FROM copies WHERE slot = ? AND side IN (?, ?) AND NOT unsent"
                  "  AND id NOT IN seen_sides",
                  SQL_INT(slot->id), SQL_INT(SIDE_HEAD), SQL_INT(SIDE_BRANCH));
}

struct copy *saveslot_seen_copy(struct task *task, const struct slot *slot)
{
    int64_t played_id = saveslot_slot_played(task, slot->name);
    if (!saveslot_slot_holds_save(slot) ||
        (slot->current && (slot->current->unsent || slot->current->id == played_id)))
        return slot->current;
    struct copy *played = saveslot_copy_find(task, played_id);
    if (is_run(played))
        return played;
    if (saveslot_seen_save(task, slot))
        return slot->current;
    return saveslot_copy_find(
        task,
        QUERY_VALUE(task, "SELECT seen FROM played WHERE slot = ?", SQL_TEXT(slot->name)).integer);
}
