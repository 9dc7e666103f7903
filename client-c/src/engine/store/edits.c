#include "client-c/src/engine/store/edits.h"

#include "client-c/src/engine/store/line.h"
#include "client-c/src/engine/store/seen.h"
#include "common/names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    SITTING_GAP_SECONDS = 3600,
    MAX_UNSENT_MILESTONES = 10
};

/* What a player may want back from history: the end of a game, of a build, or of a sitting. */
static bool is_milestone(const struct copy *save, const struct copy *next, bool is_new_game)
{
    return is_new_game || next->version.deleted ||
           !saveslot_same_text(save->version.build, next->version.build) ||
           llabs(next->made_at - save->made_at) > SITTING_GAP_SECONDS;
}

/* Whether `next` takes its parent's place in the queue. */
static bool supersedes(struct task *task, const struct copy *parent, const struct copy *next,
                       bool is_new_game)
{
    if (!parent->unsent || parent->key || parent->version.deleted ||
        saveslot_line_is_continued(task, parent))
        return false;
    if (parent->refusal || (next->version.deleted && parent->version.permadeath))
        return true;
    if (next->resolves || parent->resolves ||
        (!next->version.deleted && parent->version.format != next->version.format))
        return false;
    return !is_milestone(parent, next, is_new_game) || !task->sync->options.server ||
           QUERY_VALUE(task, "SELECT count(*) FROM copies WHERE slot = ? AND unsent",
                       SQL_INT(parent->slot))
                   .integer >= MAX_UNSENT_MILESTONES;
}

/* Makes `next` the slot's current copy, continuing `parent`, which may be NULL. */
static struct copy *append(struct task *task, struct slot *slot, struct copy *parent,
                           struct copy next, bool is_new_game)
{
    struct copy *copy = saveslot_task_allocate(task, 1, sizeof *copy);
    if (!copy)
        return NULL;
    *copy = (struct copy){.version = next.version,
                          .data = next.data,
                          .onto = next.onto,
                          .resolves = next.resolves,
                          .unsent = true,
                          .made_at = saveslot_host_wall_ms(&task->sync->options.host) / 1000};
    copy->version.rev = copy->version.saved_at = NULL;

    bool replaces_parent = parent && supersedes(task, parent, copy, is_new_game);
    if (parent && parent->unsent) {
        copy->parent = parent->id;
    } else if (parent && parent->version.deleted && !copy->version.deleted) {
        /* A new game names no base, so no purge of the old one can refuse it. */
    } else if (parent && parent->version.rev) {
        copy->base = parent->version.rev;
    } else if (parent) {
        copy->parent = parent->parent;
        copy->base = parent->base;
    }
    saveslot_slot_add(task, slot, copy);
    /* Neither a fresh start nor what the player has left behind may beat a save that is unseen. */
    if (is_new_game || copy->version.deleted || copy->resolves)
        QUERY(task, "UPDATE copies SET caution = caution | ? WHERE slot = ? AND unsent",
              SQL_INT(CAUTION_NO_POLICY), SQL_INT(slot->id));
    if (replaces_parent)
        saveslot_line_drop(task, parent);
    slot->recovery = SAVESLOT_INTACT;
    saveslot_slot_set_current(task, slot, copy);
    return copy;
}

static const char *name_other_sides(struct task *task, const struct slot *slot)
{
    return QUERY_VALUE(task,
                       "SELECT group_concat(id) FROM copies WHERE slot = ? AND side IN (?, ?)",
                       SQL_INT(slot->id), SQL_INT(SIDE_HEAD), SQL_INT(SIDE_BRANCH))
        .text;
}

void saveslot_edit_note_shown(struct task *task, const struct slot *slot)
{
    if (saveslot_slot_sides(task, slot)) {
        saveslot_seen_note(task, slot);
        QUERY(task, "REPLACE INTO shown VALUES (?, ?, ?)", SQL_INT(slot->id),
              SQL_INT(slot->current->id), SQL_TEXT(name_other_sides(task, slot)));
    }
}

/* The id under which the game saw its own side; 0 if anything but its own saves has changed. */
static int64_t own_side_as_shown(struct task *task, const struct slot *slot)
{
    const struct row *shown =
        QUERY(task, "SELECT mine, others FROM shown WHERE slot = ?", SQL_INT(slot->id));
    if (!shown || !saveslot_slot_sides(task, slot) ||
        !saveslot_same_text(shown->at[1].text, name_other_sides(task, slot)))
        return 0;
    int64_t current = slot->current->id, mine = shown->at[0].integer;
    return current == mine || current == saveslot_slot_played(task, slot->name) ? mine : 0;
}

static void refuse_unseen_sides(struct task *task)
{
    saveslot_task_fail(task, SAVESLOT_CONFLICT,
                       "Those are not the sides of the conflict as it stands. Ask for them again.");
}

/* Makes `next` take the head's place and close every side that the game could see. */
static void settle_sides(struct task *task, const struct slot *slot, struct copy *next)
{
    const struct row *row = saveslot_slot_sides(task, slot);
    if (!row)
        return;
    next->resolves = "";
    for (; row && next->resolves; row = row->next) {
        const struct copy *side = saveslot_copy_find(task, row->at[0].integer);
        if (side && side->version.rev && side->side == SIDE_HEAD)
            next->onto = side->version.rev;
        if (side && side->version.rev && side->side == SIDE_BRANCH)
            next->resolves = saveslot_task_format(task, "%s%s ", next->resolves, side->version.rev);
        if (side && side->unsent)
            next->resolves =
                saveslot_task_format(task, "%s#%" PRId64 " ", next->resolves, side->id);
    }
    QUERY(task, "UPDATE copies SET side = 0 WHERE slot = ?", SQL_INT(slot->id));
    saveslot_slot_announce(task, slot);
}

/* Whether the game, meaning `old`, means a save that it knows of and that is not here yet. */
static bool means_awaited_save(struct task *task, const struct slot *slot, const struct copy *old)
{
    return old == slot->current && saveslot_slot_awaits_save(slot) &&
           saveslot_seen_save(task, slot);
}

static bool means_all_sides(struct task *task, const struct slot *slot, const struct copy *old)
{
    return old == slot->current && saveslot_slot_sides(task, slot) &&
           saveslot_seen_sides(task, slot);
}

static struct copy *append_tombstone(struct task *task, struct slot *slot, struct copy *parent)
{
    struct copy tombstone = {.version = {.deleted = true,
                                         .permadeath = is_run(parent),
                                         .device = task->sync->options.device}};
    if (means_awaited_save(task, slot, parent))
        tombstone.onto = slot->remote->rev;
    /* A death names only its own run: the other side of a conflict may be another game. */
    if (!is_run(parent) && means_all_sides(task, slot, parent))
        settle_sides(task, slot, &tombstone);
    return append(task, slot, parent, tombstone, false);
}

/* A run of permadeath has to end, and a save that isn't here has to go, before a new game. */
static struct copy *make_way(struct task *task, struct slot *slot, bool permadeath)
{
    struct copy *old = saveslot_seen_copy(task, slot);
    if (means_awaited_save(task, slot, old) ||
        (old && !old->version.deleted && (permadeath || old->version.permadeath)))
        return append_tombstone(task, slot, old);
    return old;
}

static struct copy *find_parent(struct task *task, struct slot *slot,
                                const saveslot_sync_draft *draft)
{
    if (draft->replace)
        return make_way(task, slot, draft->permadeath);
    if (draft->resolve)
        return slot->current;
    int64_t id = draft->continues ? draft->continues : saveslot_slot_played(task, slot->name);
    if (id >= 0 && !draft->new_game) {
        struct copy *parent = saveslot_copy_find(task, id);
        return parent && parent->slot == slot->id ? parent : NULL;
    }
    if (!saveslot_slot_holds_save(slot))
        return slot->current;
    if (!draft->queued && !draft->keep_both) {
        saveslot_task_fail(task, SAVESLOT_CONFLICT,
                           "Slot \"%s\" holds a save. Load it first to continue it, or set "
                           "`replace` to start a new game in its place.",
                           slot->name);
    }
    return NULL;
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

int64_t saveslot_edit_save(struct task *task, const struct copy *save,
                           const saveslot_sync_draft *draft)
{
    struct slot slot = saveslot_slot_find(task, save->version.slot);
    if (draft->resolve && !own_side_as_shown(task, &slot))
        refuse_unseen_sides(task);
    struct copy *parent = find_parent(task, &slot, draft);
    struct copy next = *save;
    next.version.permadeath = draft->permadeath;
    if (parent && !parent->version.deleted && !draft->replace) {
        next.version.permadeath = parent->version.permadeath;
        inherit_links(task, &next, parent);
    }
    if (draft->resolve)
        settle_sides(task, &slot, &next);

    /* No server can yet show the game an unsent save that this one leaves behind. */
    const struct copy *left = slot.current;
    bool forks = has_files(left) && left->unsent && (!parent || parent->id != left->id);
    if (forks)
        QUERY(task, "UPDATE copies SET side = ? WHERE id = ?", SQL_INT(SIDE_BRANCH),
              SQL_INT(left->id));
    const struct copy *copy = append(task, &slot, parent, next, draft->replace);
    if (!copy)
        return 0;
    if (forks)
        saveslot_slot_announce(task, &slot);
    saveslot_slot_set_played(task, slot.name, copy->id);
    saveslot_slot_prune(task, &slot);
    return copy->id;
}

void saveslot_edit_delete(struct task *task, const char *name)
{
    struct slot slot = saveslot_slot_find(task, name);
    struct copy *old = saveslot_seen_copy(task, &slot);
    if ((!old || old->version.deleted) && !means_awaited_save(task, &slot, old) &&
        !means_all_sides(task, &slot, old)) {
        saveslot_task_fail(task, SAVESLOT_NO_SAVE,
                           "Slot \"%s\" holds no save that the game has loaded or listed.", name);
    }
    const struct copy *tombstone = append_tombstone(task, &slot, old);
    if (tombstone)
        saveslot_slot_set_played(task, name, tombstone->id);
    saveslot_slot_prune(task, &slot);
}

void saveslot_edit_choose(struct task *task, int64_t id)
{
    struct copy *chosen = saveslot_copy_find(task, id);
    struct slot slot = saveslot_slot_find(task, chosen ? chosen->version.slot : "");
    int64_t mine = own_side_as_shown(task, &slot);
    if (!chosen || !mine || (chosen->side == SIDE_NONE && id != mine)) {
        refuse_unseen_sides(task);
        return;
    }
    if (id == mine)
        chosen = slot.current;
    if (!chosen->version.deleted && !saveslot_copy_read(task, chosen))
        saveslot_task_fail(task, SAVESLOT_DAMAGED, "That side of \"%s\" is damaged.", slot.name);

    struct copy next = {.version = chosen->version, .data = chosen->data};
    settle_sides(task, &slot, &next);
    const struct copy *copy = append(task, &slot, slot.current, next, false);
    /* A game that goes on from a side that lost, without loading, opens a new conflict. */
    if (copy && (saveslot_slot_played(task, slot.name) == chosen->id || copy->version.deleted))
        saveslot_slot_set_played(task, slot.name, copy->id);
    saveslot_seen_note(task, &slot);
    saveslot_slot_prune(task, &slot);
}

/* The first free name, unless an earlier rescue from the same slot is there to be continued. */
static struct slot find_refuge(struct task *task, const struct copy *save)
{
    char stem[SAVESLOT_NAME_MAX_BYTES - sizeof " (recovered 99999)"];
    PUT_TEXT(stem, save->version.slot);
    int64_t earlier =
        QUERY_VALUE(task, "SELECT copy FROM rescued WHERE slot = ?", SQL_INT(save->slot)).integer;
    struct slot slot = saveslot_slot_find(task, saveslot_task_format(task, "%s (recovered)", stem));
    for (int n = 2; slot.id && !(slot.current && slot.current->id == earlier); n++)
        slot = saveslot_slot_find(task, saveslot_task_format(task, "%s (recovered %d)", stem, n));
    return slot;
}

const char *saveslot_edit_rescue(struct task *task, const struct copy *save)
{
    struct slot slot = find_refuge(task, save);
    struct copy next = {.version = save->version, .data = save->data};
    inherit_links(task, &next, NULL);
    const struct copy *copy = append(task, &slot, slot.current, next, false);
    QUERY(task, "REPLACE INTO rescued VALUES (?, ?)", SQL_INT(save->slot),
          SQL_INT(copy ? copy->id : 0));
    saveslot_slot_prune(task, &slot);
    return slot.name;
}
