#include "client-c/src/engine/store/seen.h"

#include "client-c/src/engine/base/events.h"

/* The same text for the same sides. */
static struct value name_sides(struct task *task, const struct slot *slot)
{
    return SQL_TEXT(QUERY_VALUE(task,
                                "SELECT group_concat(id) FROM copies WHERE slot = ? AND side = ?",
                                SQL_INT(slot->id), SQL_INT(SIDE_RIVAL))
                        .text);
}

static struct value row_of(struct task *task, const char *name)
{
    QUERY(task, "INSERT OR IGNORE INTO seen (slot) VALUES (?)", SQL_TEXT(name));
    return SQL_TEXT(name);
}

struct seen saveslot_seen(struct task *task, const struct slot *slot)
{
    const struct row *row = QUERY(task,
                                  "SELECT played, latest, known_sides IS ?1,"
                                  "  iif(shown_sides = ?1, own_side, 0) FROM seen WHERE slot = ?2",
                                  name_sides(task, slot), row_of(task, slot->name));
    if (!row)
        return (struct seen){.played = NEVER, .latest = NEVER};
    struct seen seen = {row->at[0].integer, row->at[1].integer, row->at[2].integer,
                        row->at[3].integer};
    /* Its own side may have moved on, but only by its own saves. */
    if (id_of(slot->current) != seen.own_side && id_of(slot->current) != seen.played)
        seen.own_side = 0;
    return seen;
}

struct copy *saveslot_seen_copy(struct task *task, const struct slot *slot)
{
    struct copy *save = saveslot_slot_save(task, slot);
    if (!save)
        return slot->current;
    /* A game that has never looked means whatever is there. */
    int64_t latest_id = saveslot_seen(task, slot).latest;
    if (latest_id == NEVER)
        return task->sync->expects_empty_slots ? NULL : save;
    struct copy *latest = latest_id == save->id ? save : saveslot_copy_find(task, latest_id);
    return rev_of(save) && saveslot_same_text(rev_of(latest), rev_of(save)) ? save : latest;
}

void saveslot_seen_play(struct task *task, const char *name, int64_t copy)
{
    QUERY(task, "UPDATE seen SET played = ?1, latest = ?1 WHERE slot = ?2", SQL_INT(copy),
          row_of(task, name));
}

void saveslot_seen_look(struct task *task, const struct slot *slot)
{
    QUERY(task, "UPDATE seen SET latest = ? WHERE slot = ? AND latest = ?",
          SQL_INT(id_of(slot->current)), row_of(task, slot->name), SQL_INT(NEVER));
}

void saveslot_seen_note(struct task *task, const struct slot *slot)
{
    const struct copy *save = saveslot_slot_save(task, slot);
    QUERY(task, "UPDATE seen SET latest = ? WHERE slot = ?",
          SQL_INT(id_of(save ? save : slot->current)), row_of(task, slot->name));
    saveslot_seen_note_sides(task, slot);
}

void saveslot_seen_note_sides(struct task *task, const struct slot *slot)
{
    QUERY(task, "UPDATE seen SET known_sides = ? WHERE slot = ?", name_sides(task, slot),
          row_of(task, slot->name));
}

void saveslot_seen_show_sides(struct task *task, const struct slot *slot)
{
    if (!saveslot_slot_sides(task, slot))
        return;
    saveslot_seen_note(task, slot);
    QUERY(task, "UPDATE seen SET shown_sides = known_sides, own_side = ? WHERE slot = ?",
          SQL_INT(slot->current->id), SQL_TEXT(slot->name));
}

void saveslot_seen_forget(struct task *task)
{
    QUERY(task, "DELETE FROM seen");
    task->sync->expects_empty_slots = true;
}

void saveslot_slot_announce(struct task *task, const struct slot *slot)
{
    int64_t sides = 0;
    for (const struct row *row = saveslot_slot_sides(task, slot); row; row = row->next)
        sides += row->at[1].integer == SIDE_RIVAL;
    struct value name = row_of(task, slot->name);
    if (sides > QUERY_VALUE(task, "SELECT announced FROM seen WHERE slot = ?", name).integer)
        saveslot_events_stage(task, SAVESLOT_EVENT_CONFLICT, slot->name, NULL);
    QUERY(task, "UPDATE seen SET announced = ? WHERE slot = ?", SQL_INT(sides), name);
}

void saveslot_slots_announce(struct task *task)
{
    const struct row *row = QUERY(task, "SELECT name FROM slots WHERE account = account()"
                                        "  AND id IN (SELECT slot FROM copies WHERE side)");
    for (; row; row = row->next) {
        struct slot slot = saveslot_slot_find(task, row->at[0].text);
        saveslot_slot_announce(task, &slot);
    }
}
