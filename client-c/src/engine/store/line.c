#include "client-c/src/engine/store/line.h"

#include "client-c/src/engine/base/events.h"

bool saveslot_line_is_continued(struct task *task, const struct copy *copy)
{
    return QUERY(task, "SELECT 1 FROM copies WHERE slot = ? AND parent = ? AND unsent",
                 SQL_INT(copy->slot), SQL_INT(copy->id));
}

/* Gives what continues an unsent copy another parent or base. A new game gets no base. */
static void hand_down(struct task *task, const struct copy *copy, int64_t parent, const char *base)
{
    QUERY(task,
          "UPDATE copies SET parent = nullif(?, 0), base = iif(? AND NOT deleted, NULL, ?)"
          "  WHERE slot = ? AND parent = ?",
          SQL_INT(parent), SQL_INT(copy->version.deleted), SQL_TEXT(base), SQL_INT(copy->slot),
          SQL_INT(copy->id));
}

/* A choice that named this side while it was unsent can now name its rev. */
static void tell_choices(struct task *task, const struct copy *side, const char *rev, bool is_head)
{
    QUERY(task,
          "UPDATE copies SET onto = iif(?1, ?2, onto),"
          "  resolves = replace(resolves, '#' || ?3 || ' ', iif(?1, '', ?2 || ' '))"
          "  WHERE slot = ?4 AND unsent AND key IS NULL AND instr(resolves, '#' || ?3 || ' ')",
          SQL_INT(is_head), SQL_TEXT(rev), SQL_INT(side->id), SQL_INT(side->slot));
}

static void note_new_head(struct task *task, const struct copy *head)
{
    QUERY(task, "UPDATE copies SET onto = NULL WHERE slot = ? AND parent = ? AND unsent",
          SQL_INT(head->slot), SQL_INT(head->id));
    QUERY(task,
          "UPDATE copies SET side = iif(id = ?1, ?2, 0)"
          "  WHERE slot = ?3 AND side AND (id = ?1 OR side = ?2)",
          SQL_INT(head->id), SQL_INT(SIDE_HEAD), SQL_INT(head->slot));
}

/* A side that lost, and that the server refuses, would wait for ever. */
static void drop_refused_losers(struct task *task, const struct copy *choice)
{
    const struct row *row =
        QUERY(task,
              "SELECT id FROM copies WHERE slot = ? AND unsent AND refusal NOT NULL AND key IS NULL"
              "  AND instr(?, '#' || id || ' ')",
              SQL_INT(choice->slot), SQL_TEXT(choice->resolves));
    for (; row; row = row->next) {
        const struct copy *loser = saveslot_copy_find(task, row->at[0].integer);
        if (loser)
            saveslot_line_drop(task, loser);
    }
}

void saveslot_line_note_stored(struct task *task, const struct copy *copy, const char *rev,
                               bool is_head)
{
    if (rev)
        tell_choices(task, copy, rev, is_head);
    if (rev && is_head)
        note_new_head(task, copy);
    if (copy->resolves && is_head)
        drop_refused_losers(task, copy);
    hand_down(task, copy, 0, rev);
}

void saveslot_line_drop(struct task *task, const struct copy *copy)
{
    QUERY(task, "UPDATE copies SET unsent = 0, key = NULL, refusal = NULL, side = 0 WHERE id = ?",
          SQL_INT(copy->id));
    if (copy->caution & CAUTION_NO_POLICY)
        QUERY(task, "UPDATE copies SET caution = caution | ? WHERE slot = ? AND parent = ?",
              SQL_INT(CAUTION_NO_POLICY), SQL_INT(copy->slot), SQL_INT(copy->id));
    /* A death names only its own run. */
    if (copy->resolves && !copy->version.deleted)
        QUERY(task,
              "UPDATE copies SET onto = coalesce(onto, ?), resolves = ? || coalesce(resolves, '')"
              "  WHERE slot = ? AND parent = ? AND NOT (deleted AND permadeath)",
              SQL_TEXT(copy->onto), SQL_TEXT(copy->resolves), SQL_INT(copy->slot),
              SQL_INT(copy->id));
    hand_down(task, copy, copy->parent, copy->base);
    saveslot_slot_reexamine(task, copy->slot);
}

void saveslot_line_condemn(struct task *task, const struct copy *copy)
{
    if (copy->unsent)
        saveslot_line_drop(task, copy);
    saveslot_copy_strip(task, copy->id);
    QUERY(task, "UPDATE copies SET side = 0 WHERE id = ?", SQL_INT(copy->id));
    saveslot_slot_reexamine(task, copy->slot);
    saveslot_events_stage(task, SAVESLOT_EVENT_DAMAGED, copy->version.slot, NULL);

    struct slot slot = saveslot_slot_find(task, copy->version.slot);
    struct copy *previous = saveslot_copy_find(task, slot.previous);
    if (!copy->unsent || !slot.current || slot.current->id != copy->id || !has_files(previous))
        return;
    QUERY(task, "UPDATE copies SET unsent = rev IS NULL, side = 0 WHERE id = ?",
          SQL_INT(previous->id));
    slot.previous = 0;
    slot.recovery = SAVESLOT_FROM_PREVIOUS;
    saveslot_slot_set_current(task, &slot, previous);
}
