#include "client-c/src/engine/store/edits.h"

#include "client-c/src/engine/store/changes.h"
#include "client-c/src/engine/store/seen.h"
#include "common/names.h"

#include <string.h>

enum {
    PLAYTHROUGH_DIGITS = 32
};

static const char *new_playthrough(struct task *task)
{
    char key[SAVESLOT_KEY_BYTES];
    saveslot_host_new_key(&task->sync->options.host, key);
    return saveslot_task_copy(task, key, PLAYTHROUGH_DIGITS);
}

static void make_current(struct task *task, struct slot *slot, struct copy *copy)
{
    slot->recovery = SAVESLOT_INTACT;
    saveslot_slot_set_current(task, slot, copy);
}

/* With `settles`, the copy takes the place of every side of the slot's conflict. */
static void append(struct task *task, struct slot *slot, struct copy *copy, bool settles)
{
    saveslot_change_add(task, slot, copy, settles ? saveslot_slot_sides(task, slot) : NULL);
    if (settles)
        QUERY(task, "UPDATE copies SET side = 0 WHERE slot = ? AND side IN (?, ?)",
              SQL_INT(slot->id), SQL_INT(SIDE_RIVAL), SQL_INT(SIDE_ANCESTOR));
    make_current(task, slot, copy);
}

static void end_edit(struct task *task, const struct slot *slot)
{
    saveslot_slot_announce(task, slot);
    saveslot_slot_prune(task, slot);
}

static void refuse_unseen_sides(struct task *task)
{
    saveslot_task_fail(task, SAVESLOT_CONFLICT,
                       "Those are not the sides of the conflict as it stands. Ask for them again.");
}

/* What a save follows: a copy or none, which it either continues or starts a new game after. */
struct origin {
    struct copy *parent;
    bool is_new_game;
};

static struct origin find_origin(struct task *task, const struct slot *slot, struct seen seen,
                                 const saveslot_sync_draft *draft)
{
    if (draft->replace)
        return (struct origin){saveslot_seen_copy(task, slot), true};
    if (draft->resolve)
        return (struct origin){slot->current, false};
    int64_t id = draft->continues ? draft->continues : seen.played;
    if (id != NEVER && !draft->new_game) {
        struct copy *parent = saveslot_copy_find(task, id);
        return (struct origin){parent && parent->slot == slot->id ? parent : NULL, false};
    }
    struct copy *save = saveslot_slot_save(task, slot);
    if (!save)
        return (struct origin){slot->current, true};
    /* A run would be hidden in the history, so it is kept as a side. */
    if (draft->replace_own && save->made.wall_ms && !is_run(save))
        return (struct origin){save, true};
    if (!draft->queued && !draft->keep_both && !draft->replace_own) {
        saveslot_task_fail(task, SAVESLOT_CONFLICT,
                           "Slot \"%s\" holds a save. Load it first to continue it, or set "
                           "`replace` to start a new game in its place.",
                           slot->name);
    }
    return (struct origin){NULL, true};
}

/* A shared file that the game has not changed goes on following its template. */
static void inherit_links(struct task *task, struct copy *next, struct copy *parent)
{
    size_t count = next->version.file_count;
    saveslot_copy_list(task, parent);
    saveslot_file *files = saveslot_task_allocate(task, count, sizeof *files);
    if (!files)
        return;
    for (size_t i = 0; i < count; i++) {
        files[i] = next->version.files[i];
        const saveslot_file *old = saveslot_copy_file(parent, files[i].path);
        files[i].shared = old && old->shared && strcmp(old->sha256, files[i].sha256) == 0;
    }
    next->version.files = files;
}

/* A save that a new copy leaves behind is kept. If it is unsent, no server can yet show it. */
static void branch_off(struct task *task, const struct slot *slot, const struct copy *parent)
{
    const struct copy *left = slot->current;
    if (id_of(left) == id_of(parent))
        return;
    QUERY(task, "UPDATE copies SET side = 0 WHERE id = ? AND side", SQL_INT(id_of(parent)));
    if (has_files(left))
        QUERY(task, "UPDATE copies SET side = ? WHERE id = ?",
              SQL_INT(left->is_unsent ? SIDE_RIVAL : SIDE_PENDING), SQL_INT(left->id));
    saveslot_slot_reexamine(task, slot->id);
}

int64_t saveslot_edit_save(struct task *task, const struct copy *save,
                           const saveslot_sync_draft *draft)
{
    struct slot slot = saveslot_slot_find(task, save->version.slot);
    struct seen seen = saveslot_seen(task, &slot);
    if (draft->resolve && !seen.own_side)
        refuse_unseen_sides(task);
    struct origin origin = find_origin(task, &slot, seen, draft);
    struct copy next = *save;
    next.parent = id_of(origin.parent);
    if (is_save(origin.parent) && !origin.is_new_game) {
        next.version.playthrough = origin.parent->version.playthrough;
        next.version.permadeath = origin.parent->version.permadeath;
        inherit_links(task, &next, origin.parent);
    } else {
        next.version.playthrough = new_playthrough(task);
        next.version.permadeath = draft->permadeath;
    }
    branch_off(task, &slot, origin.parent);
    append(task, &slot, &next, draft->resolve);
    saveslot_seen_play(task, slot.name, next.id);
    if (seen.knows_sides)
        saveslot_seen_note_sides(task, &slot);
    end_edit(task, &slot);
    return failed(task) ? 0 : next.id;
}

/* A run from store 1 may have no id yet, and then only the server can tell it from another. */
static bool may_be_of_run(const struct copy *save, const struct copy *run)
{
    return is_run(save) &&
           (saveslot_same_text(save->version.playthrough, run->version.playthrough) ||
            (save->version.rev && !(known_playthrough(run) && known_playthrough(save))));
}

/* What may be of the dead run is kept out of sight, until the server has shown that it is not. */
static void hide_if_of_run(struct task *task, const struct copy *save, const struct copy *run)
{
    if (may_be_of_run(save, run) && has_files(save) &&
        !saveslot_same_text(save->version.playthrough, run->version.playthrough))
        QUERY(task, "UPDATE copies SET side = ? WHERE id = ?", SQL_INT(SIDE_PENDING),
              SQL_INT(save->id));
}

/* The slot goes on showing any other playthrough. */
static void end_run(struct task *task, struct slot *slot, const struct copy *run)
{
    const struct copy *save = saveslot_slot_save(task, slot);
    struct copy *death = saveslot_change_add_death(task, slot, run);
    for (const struct row *side = saveslot_slot_sides(task, slot); side; side = side->next)
        hide_if_of_run(task, saveslot_copy_find(task, side->at[0].integer), run);
    if (may_be_of_run(save, run)) {
        make_current(task, slot, death);
        hide_if_of_run(task, save, run);
    }
    saveslot_slot_reexamine(task, slot->id); /* a download under way may be of this run */
    saveslot_seen_play(task, slot->name, id_of(death));
}

static struct copy deletion_of(struct task *task, const struct copy *parent)
{
    return (struct copy){.parent = parent->id,
                         .version = {.deleted = true,
                                     .playthrough = parent->version.playthrough,
                                     .device = task->sync->options.device}};
}

/* A run can't be had back from the history, so to hear of a conflict with one is not enough. */
static bool means_every_side(struct task *task, const struct slot *slot, struct seen seen)
{
    if (!saveslot_slot_sides(task, slot) || !seen.knows_sides)
        return false;
    return seen.own_side ||
           !QUERY(task,
                  "SELECT 1 FROM copies WHERE slot = ? AND side = ? AND permadeath AND NOT deleted",
                  SQL_INT(slot->id), SQL_INT(SIDE_RIVAL));
}

/* If the game is in a run, that is what has died, whatever the slot has come to hold. */
static struct copy *copy_to_delete(struct task *task, const struct slot *slot, struct seen seen)
{
    struct copy *played = saveslot_copy_find(task, seen.played);
    if (!is_run(played))
        return saveslot_seen_copy(task, slot);
    if (saveslot_slot_is_dead(task, slot, &played->version) &&
        !saveslot_slot_is_dead(task, slot, version_of(saveslot_slot_save(task, slot)))) {
        saveslot_task_fail(task, SAVESLOT_NO_SAVE,
                           "The run that the game last played in slot \"%s\" has died already. To "
                           "delete what the slot holds now, load that first.",
                           slot->name);
    }
    return played;
}

void saveslot_edit_delete(struct task *task, const char *name)
{
    struct slot slot = saveslot_slot_find(task, name);
    struct seen seen = saveslot_seen(task, &slot);
    const struct copy *old = copy_to_delete(task, &slot, seen);
    bool is_current = old && old->id == id_of(slot.current);
    bool settles = is_current && means_every_side(task, &slot, seen);
    struct copy deletion;
    if (is_run(old)) {
        end_run(task, &slot, old);
    } else if (is_save(old) || settles) {
        deletion = deletion_of(task, old);
        /* A save that has arrived unseen stays, and the server will refuse to delete it. */
        if (is_current || !is_save(slot.current))
            append(task, &slot, &deletion, settles);
        else
            saveslot_change_add(task, &slot, &deletion, NULL);
        saveslot_seen_play(task, name, deletion.id);
    } else {
        saveslot_task_fail(task, SAVESLOT_NO_SAVE,
                           "Slot \"%s\" holds no save that the game has loaded or listed.", name);
    }
    end_edit(task, &slot);
}

void saveslot_edit_choose(struct task *task, int64_t id)
{
    struct copy *chosen = saveslot_copy_find(task, id);
    struct slot slot = saveslot_slot_find(task, chosen ? chosen->version.slot : "");
    struct seen seen = saveslot_seen(task, &slot);
    bool is_side = chosen && (chosen->side == SIDE_RIVAL || chosen->side == SIDE_ANCESTOR);
    if (!seen.own_side || !slot.current || (!is_side && id != seen.own_side)) {
        refuse_unseen_sides(task);
        return;
    }
    if (id == seen.own_side)
        chosen = slot.current;
    if (is_save(chosen) && !saveslot_copy_read(task, chosen))
        saveslot_task_fail(task, SAVESLOT_DAMAGED, "That side of \"%s\" is damaged.", slot.name);

    struct copy next = deletion_of(task, slot.current);
    if (is_save(chosen)) {
        next.version = chosen->version;
        next.data = chosen->data;
        next.made = chosen->made;
    }
    append(task, &slot, &next, true);
    /* A game that goes on from a side that lost, without loading, opens a new conflict. */
    if (seen.played == chosen->id || is_deletion(chosen))
        saveslot_seen_play(task, slot.name, next.id);
    saveslot_seen_note(task, &slot);
    end_edit(task, &slot);
}

void saveslot_edit_delete_head(struct task *task, struct slot *slot)
{
    struct copy *deletion = saveslot_task_allocate(task, 1, sizeof *deletion);
    if (deletion) {
        *deletion = deletion_of(task, slot->head);
        append(task, slot, deletion, false);
    }
}

const char *saveslot_edit_move(struct task *task, const struct copy *save)
{
    char stem[SAVESLOT_NAME_MAX_BYTES - sizeof " (recovered 99999)"];
    PUT_TEXT(stem, save->version.slot);
    struct slot slot = saveslot_slot_find(task, saveslot_task_format(task, "%s (recovered)", stem));
    for (int n = 2; slot.id; n++)
        slot = saveslot_slot_find(task, saveslot_task_format(task, "%s (recovered %d)", stem, n));
    struct copy next = {.version = save->version, .data = save->data, .made = save->made};
    next.version.playthrough = new_playthrough(task);
    inherit_links(task, &next, NULL);
    append(task, &slot, &next, false);
    return slot.name;
}

void saveslot_edit_detach(struct task *task, const struct copy *save)
{
    QUERY(task, "UPDATE copies SET parent = NULL, playthrough = ? WHERE id = ?",
          SQL_TEXT(new_playthrough(task)), SQL_INT(save->id));
    QUERY(task, "DELETE FROM settled WHERE choice = ?", SQL_INT(save->id));
}
