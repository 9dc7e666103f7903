#include "client-c/src/engine/store/slots.h"

/* Copies without files are kept for a while, since a draft's `continues` may name one. */
enum {
    KEPT_COPIES = 64
};

static struct copy *find_in(struct task *task, const struct slot *slot, int64_t id)
{
    struct copy *copy = saveslot_copy_find(task, id);
    return copy && copy->slot == slot->id ? copy : NULL;
}

struct slot saveslot_slot_find(struct task *task, const char *name)
{
    struct slot slot = {.name = name};
    const struct row *row = QUERY(task,
                                  "SELECT id, current, head, conflicts, previous, recovery, news"
                                  "  FROM slots WHERE account = account() AND name = ?",
                                  SQL_TEXT(name));
    if (!row)
        return slot;
    slot.id = row->at[0].integer;
    slot.current = find_in(task, &slot, row->at[1].integer);
    slot.has_lost_current = row->at[1].integer && !slot.current;
    slot.head = row->at[2].integer == row->at[1].integer ? slot.current
                                                         : find_in(task, &slot, row->at[2].integer);
    if (!rev_of(slot.head))
        slot.head = NULL;
    else
        slot.head->version.conflicts = row->at[3].integer;
    slot.previous = row->at[4].integer;
    slot.recovery = (saveslot_sync_recovery)row->at[5].integer;
    slot.news = row->at[6].integer;
    return failed(task) ? (struct slot){.name = name} : slot;
}

bool saveslot_slot_awaits_save(struct task *task, const struct slot *slot)
{
    const struct copy *current = slot->current;
    return is_save(slot->head) && (!current || (is_deletion(current) && !current->is_unsent)) &&
           !saveslot_slot_is_dead(task, slot, &slot->head->version);
}

struct copy *saveslot_slot_save(struct task *task, const struct slot *slot)
{
    if (is_save(slot->current))
        return slot->current;
    return saveslot_slot_awaits_save(task, slot) ? slot->head : NULL;
}

struct copy *saveslot_slot_common(struct task *task, const struct slot *slot)
{
    int64_t id = QUERY_VALUE(task,
                             "WITH RECURSIVE line (id, parent, rev) AS ("
                             "    SELECT id, parent, rev FROM copies WHERE id = ? UNION"
                             "    SELECT c.id, c.parent, c.rev FROM line"
                             "      JOIN copies c ON c.id = line.parent WHERE line.rev IS NULL)"
                             "  SELECT id FROM line WHERE rev NOT NULL",
                             SQL_INT(id_of(slot->current)))
                     .integer;
    return id == id_of(slot->current) ? slot->current : find_in(task, slot, id);
}

static int64_t delta_base_id(struct task *task, const struct slot *slot)
{
    return QUERY_VALUE(task,
                       "SELECT max(id) FROM copies WHERE slot = ? AND rev NOT NULL"
                       "  AND manifest NOT NULL AND NOT side",
                       SQL_INT(slot->id))
        .integer;
}

struct copy *saveslot_slot_delta_base(struct task *task, const struct slot *slot)
{
    struct copy *base = saveslot_copy_find(task, delta_base_id(task, slot));
    saveslot_copy_list(task, base);
    return base;
}

const struct row *saveslot_slot_sides(struct task *task, const struct slot *slot)
{
    const struct row *sides = QUERY(
        task,
        "SELECT id, side FROM copies WHERE slot = ? AND side IN (?, ?) ORDER BY side, id <> ?, id",
        SQL_INT(slot->id), SQL_INT(SIDE_RIVAL), SQL_INT(SIDE_ANCESTOR), SQL_INT(id_of(slot->head)));
    return slot->current && sides && sides->at[1].integer == SIDE_RIVAL ? sides : NULL;
}

bool saveslot_slot_is_dead(struct task *task, const struct slot *slot,
                           const saveslot_version *version)
{
    return version && version->permadeath && !version->deleted &&
           QUERY(task, "SELECT 1 FROM deaths WHERE slot = ? AND playthrough = ?", SQL_INT(slot->id),
                 SQL_TEXT(version->playthrough));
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

struct copy *saveslot_slot_copy_of(struct task *task, struct slot *slot,
                                   const saveslot_version *version)
{
    int64_t id =
        QUERY_VALUE(task,
                    "SELECT id FROM copies WHERE slot = ? AND rev = ? AND template_rev IS ?"
                    "  ORDER BY id <> ?, NOT side, manifest IS NULL, id DESC",
                    SQL_INT(slot->id), SQL_TEXT(version->rev), SQL_TEXT(version->template_rev),
                    SQL_INT(id_of(slot->current)))
            .integer;
    struct copy *copy = saveslot_copy_find(task, id);
    if (copy && !known_playthrough(copy) && !version->deleted)
        saveslot_copy_rename_playthrough(task, copy, version->playthrough);
    if (copy && copy->version.deleted == version->deleted)
        return copy;
    copy = saveslot_task_allocate(task, 1, sizeof *copy);
    if (copy) {
        copy->version = *version;
        saveslot_slot_add(task, slot, copy);
    }
    return copy;
}

void saveslot_slot_set_current(struct task *task, struct slot *slot, struct copy *copy)
{
    if (has_files(slot->current) && slot->current->id != id_of(copy))
        slot->previous = slot->current->id;
    slot->current = copy;
    QUERY(task, "UPDATE slots SET current = ?, previous = ?, recovery = ? WHERE id = ?",
          SQL_INT(id_of(copy)), SQL_INT(slot->previous), SQL_INT(slot->recovery),
          SQL_INT(slot->id));
    QUERY(task, "UPDATE copies SET side = 0 WHERE id = ? AND side", SQL_INT(id_of(copy)));
}

void saveslot_slot_set_head(struct task *task, struct slot *slot, struct copy *head,
                            int64_t conflicts)
{
    slot->head = head;
    QUERY(task, "UPDATE slots SET head = ?, conflicts = ?, news = news + 1 WHERE id = ?",
          SQL_INT(id_of(head)), SQL_INT(conflicts), SQL_INT(slot->id));
    QUERY(task, "UPDATE copies SET was_head = 1 WHERE id = ? AND NOT was_head",
          SQL_INT(id_of(head)));
}

void saveslot_slot_note_death(struct task *task, const struct slot *slot, const char *playthrough)
{
    QUERY(task, "INSERT OR IGNORE INTO deaths VALUES (?, ?)", SQL_INT(slot->id),
          SQL_TEXT(playthrough));
}

void saveslot_slot_reexamine(struct task *task, int64_t slot)
{
    QUERY(task, "UPDATE slots SET news = news + 1 WHERE id = ?", SQL_INT(slot));
}

void saveslot_slot_prune(struct task *task, const struct slot *slot)
{
    struct value id = SQL_INT(slot->id), current = SQL_INT(id_of(slot->current)),
                 head = SQL_INT(id_of(slot->head));
    struct value played = SQL_INT(
        QUERY_VALUE(task, "SELECT played FROM seen WHERE slot = ?", SQL_TEXT(slot->name)).integer);
    const struct row *spare =
        QUERY(task,
              "SELECT id FROM copies WHERE slot = ?1 AND manifest NOT NULL AND id <> ?2"
              "  AND NOT side AND id NOT IN (SELECT copy FROM changes)"
              "  AND (?3 OR id NOT IN (?4, ?5, ?6, ?7)"
              "    OR (slot, playthrough) IN (SELECT slot, playthrough FROM deaths))",
              id, current, SQL_INT(is_deletion(slot->current)), head, played,
              SQL_INT(slot->previous), SQL_INT(delta_base_id(task, slot)));
    for (; spare; spare = spare->next)
        saveslot_copy_strip(task, spare->at[0].integer);
    const struct row *old = QUERY(
        task,
        "DELETE FROM copies WHERE slot = ?1 AND manifest IS NULL AND NOT side"
        "  AND id < (SELECT id FROM copies WHERE slot = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)"
        "  AND id NOT IN (?3, ?4, ?5) AND id NOT IN (SELECT copy FROM changes)"
        "  AND id NOT IN (SELECT parent FROM copies WHERE slot = ?1 AND parent NOT NULL)"
        "  AND id NOT IN (SELECT side FROM settled) RETURNING id",
        id, SQL_INT(KEPT_COPIES), current, head, played);
    for (; old; old = old->next)
        QUERY(task, "DELETE FROM settled WHERE choice = ?", SQL_INT(old->at[0].integer));
}
