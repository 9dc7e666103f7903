#include "client-c/src/engine/store/slots.h"

#include "client-c/src/engine/base/events.h"
#include "client-c/src/protocol/model/version.h"

#include <errno.h>

/* Copies without files are kept to recognise a head that the server has gone back to. */
enum {
    KEPT_COPIES = 64
};

struct slot saveslot_slot_find(struct task *task, const char *name)
{
    struct slot slot = {.name = name};
    const struct row *row = QUERY(task,
                                  "SELECT id, current, previous, recovery, remote FROM slots"
                                  "  WHERE account = account() AND name = ?",
                                  SQL_TEXT(name));
    if (!row)
        return slot;
    slot.id = row->at[0].integer;
    slot.current = saveslot_copy_find(task, row->at[1].integer);
    if (slot.current && slot.current->slot != slot.id)
        slot.current = NULL;
    slot.previous = row->at[2].integer;
    slot.recovery = (saveslot_sync_recovery)row->at[3].integer;
    if (row->at[4].text) {
        errno = 0;
        saveslot_version *remote = saveslot_version_parse(row->at[4].text);
        saveslot_task_found_memory(task, remote || errno != ENOMEM);
        slot.remote = saveslot_task_adopt(task, remote);
    }
    return failed(task) ? (struct slot){.name = name} : slot;
}

bool saveslot_slot_awaits_save(const struct slot *slot)
{
    const struct copy *current = slot->current;
    return slot->remote && !slot->remote->deleted &&
           (!current || (current->version.deleted && !current->unsent));
}

bool saveslot_slot_holds_save(const struct slot *slot)
{
    return (slot->current && !slot->current->version.deleted) || saveslot_slot_awaits_save(slot);
}

int64_t saveslot_slot_played(struct task *task, const char *name)
{
    const struct row *row = QUERY(task, "SELECT copy FROM played WHERE slot = ?", SQL_TEXT(name));
    return row ? row->at[0].integer : -1;
}

void saveslot_slot_set_played(struct task *task, const char *name, int64_t copy)
{
    QUERY(task,
          "INSERT INTO played VALUES (?1, ?2, ?2, NULL)"
          "  ON CONFLICT (slot) DO UPDATE SET copy = ?2, seen = ?2",
          SQL_TEXT(name), SQL_INT(copy));
}

const char *saveslot_slot_line_rev(struct task *task, const struct slot *slot)
{
    const struct copy *copy = slot->current;
    while (copy && copy->parent && copy->parent < copy->id)
        copy = saveslot_copy_find(task, copy->parent);
    if (!copy)
        return NULL;
    return copy->version.rev ? copy->version.rev : copy->base;
}

const struct row *saveslot_slot_sides(struct task *task, const struct slot *slot)
{
    const struct row *sides = QUERY(
        task, "SELECT id, side FROM copies WHERE slot = ? AND side AND side <> ? ORDER BY side, id",
        SQL_INT(slot->id), SQL_INT(SIDE_ARRIVING));
    return slot->current && sides && sides->at[1].integer != SIDE_ANCESTOR ? sides : NULL;
}

void saveslot_slot_announce(struct task *task, const struct slot *slot)
{
    int64_t sides = 0;
    for (const struct row *row = saveslot_slot_sides(task, slot); row; row = row->next)
        sides += row->at[1].integer != SIDE_ANCESTOR;
    if (sides >
        QUERY_VALUE(task, "SELECT sides FROM announced WHERE slot = ?", SQL_INT(slot->id)).integer)
        saveslot_events_stage(task, SAVESLOT_EVENT_CONFLICT, slot->name, NULL);
    QUERY(task, "REPLACE INTO announced VALUES (?, ?)", SQL_INT(slot->id), SQL_INT(sides));
}

void saveslot_slots_announce(struct task *task)
{
    QUERY(task, "DELETE FROM announced");
    const struct row *row = QUERY(task, "SELECT name FROM slots WHERE account = account()"
                                        "  AND id IN (SELECT slot FROM copies WHERE side)");
    for (; row; row = row->next) {
        struct slot slot = saveslot_slot_find(task, row->at[0].text);
        saveslot_slot_announce(task, &slot);
    }
}

void saveslot_slot_add(struct task *task, struct slot *slot, struct copy *copy)
{
    if (!slot->id) {
        slot->id = QUERY_VALUE(
                       task, "INSERT INTO slots (account, name) VALUES (account(), ?) RETURNING id",
                       SQL_TEXT(slot->name))
                       .integer;
    }
    copy->slot = slot->id;
    copy->version.slot = slot->name;
    saveslot_copy_insert(task, copy);
}

void saveslot_slot_set_current(struct task *task, struct slot *slot, struct copy *copy)
{
    if (has_files(slot->current))
        slot->previous = slot->current->id;
    slot->current = copy;
    QUERY(task, "UPDATE slots SET current = ?, previous = ?, recovery = ? WHERE id = ?",
          SQL_INT(copy ? copy->id : 0), SQL_INT(slot->previous), SQL_INT(slot->recovery),
          SQL_INT(slot->id));
}

int64_t saveslot_slot_newest_stored(struct task *task, int64_t slot)
{
    return QUERY_VALUE(task,
                       "SELECT max(id) FROM copies WHERE slot = ? AND rev NOT NULL"
                       "  AND manifest NOT NULL AND NOT side",
                       SQL_INT(slot))
        .integer;
}

void saveslot_slot_prune(struct task *task, const struct slot *slot)
{
    int64_t current = slot->current ? slot->current->id : 0;
    int64_t played = saveslot_slot_played(task, slot->name);
    bool is_deleted = slot->current && slot->current->version.deleted;
    const struct row *spare =
        QUERY(task,
              "SELECT id FROM copies WHERE slot = ?1 AND manifest NOT NULL AND NOT unsent"
              "  AND NOT side AND (?2 OR id NOT IN (?3, ?4, ?5, ?6))",
              SQL_INT(slot->id), SQL_INT(is_deleted), SQL_INT(current), SQL_INT(slot->previous),
              SQL_INT(played), SQL_INT(saveslot_slot_newest_stored(task, slot->id)));
    for (; spare; spare = spare->next)
        saveslot_copy_strip(task, spare->at[0].integer);
    QUERY(task,
          "DELETE FROM copies WHERE slot = ?1 AND manifest IS NULL AND NOT unsent AND NOT side"
          "  AND id NOT IN (?2, ?3)"
          "  AND id < (SELECT id FROM copies WHERE slot = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?4)",
          SQL_INT(slot->id), SQL_INT(current), SQL_INT(played), SQL_INT(KEPT_COPIES));
}

void saveslot_slot_reexamine(struct task *task, int64_t slot)
{
    QUERY(task, "UPDATE slots SET examined = 0 WHERE id = ? AND examined", SQL_INT(slot));
}
