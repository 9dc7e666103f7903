/* What a game does with its slots. */
#include "tests/simulation/devices.h"
#include "tests/simulation/model.h"
#include "tests/simulation/steps.h"

#include <string.h>

static struct memory *memory_of(const struct turn *turn)
{
    return &turn->device->slots[turn->slot];
}

static const char *slot_of(const struct turn *turn)
{
    return slot_names[turn->slot];
}

static const char *text_of(int save)
{
    return saves_text(ONLY(save));
}

/* The caller frees them. */
static saveslot_sync_infos *sides_of(const struct turn *turn, saveslot_sync *sync)
{
    saveslot_sync_infos *sides;
    checked(turn->device, saveslot_sync_sides(sync, slot_of(turn), &sides));
    return sides;
}

/* Without the ancestor, which comes last. */
static int side_count(const saveslot_sync_infos *sides)
{
    return (int)sides->count - (sides->count > 0 && sides->items[sides->count - 1].ancestor);
}

static int save_of(const saveslot_sync_info *info)
{
    return info->deleted ? NO_SAVE : save_shown(info->label);
}

static void note_sides(struct turn *turn, saveslot_sync *sync)
{
    saveslot_sync_infos *sides = sides_of(turn, sync);
    for (int i = 0; i < side_count(sides); i++)
        memory_of(turn)->seen |= ONLY(save_of(&sides->items[i]));
    saveslot_free(sides);
}

/* Returns whether the slot has a conflict. */
static bool note_current(struct turn *turn, saveslot_sync *sync)
{
    struct memory *memory = memory_of(turn);
    saveslot_sync_info *info;
    checked(turn->device, saveslot_sync_describe(sync, slot_of(turn), &info));
    memory->current = info ? save_of(info) : NO_SAVE;
    memory->seen = ONLY(memory->current);
    memory->has_looked = true;
    memory->is_untouched = false;
    bool has_conflict = info && info->conflict;
    saveslot_free(info);
    return has_conflict;
}

static void look_at_sides(struct turn *turn)
{
    note_current(turn, turn->device->sync);
    note_sides(turn, turn->device->sync);
    memory_of(turn)->has_asked_for_sides = true;
    check_offered(turn->device, memory_of(turn)->seen);
}

/* The game may or may not ask what the sides are, but the model must know. */
static void look(struct turn *turn)
{
    if (!has_option(OPTION_NO_SIDES)) {
        look_at_sides(turn);
    } else if (note_current(turn, turn->device->sync)) {
        saveslot_sync *copy = device_inspect(turn->device);
        note_sides(turn, copy);
        saveslot_sync_close(copy);
    }
    check_offered(turn->device, memory_of(turn)->seen);
}

static const char *other_sides_text(const struct memory *memory)
{
    save_set others = memory->seen & ~ONLY(memory->current);
    return others ? textf(", in conflict with %s%s", saves_text(others),
                          memory->has_asked_for_sides ? " (shown)" : "")
                  : "";
}

bool step_look(struct turn *turn)
{
    look(turn);
    trace("%s sees %s in %s%s", turn->device->name, text_of(memory_of(turn)->current),
          slot_of(turn), other_sides_text(memory_of(turn)));
    return true;
}

static struct bytes rules_in(const saveslot_sync_loaded *loaded)
{
    for (size_t i = 0; loaded && i < loaded->file_count; i++)
        if (strcmp(loaded->files[i].path, "rules") == 0)
            return bytes_copy(loaded->files[i].data, loaded->files[i].size);
    return (struct bytes){0};
}

bool step_load(struct turn *turn)
{
    struct device *device = turn->device;
    struct memory *memory = memory_of(turn);
    saveslot_sync_loaded *loaded;
    saveslot_status status =
        checked(device, saveslot_sync_load(device->sync, slot_of(turn), &loaded));
    const char *result = result_text(device, status);
    bool is_empty = status == SAVESLOT_NO_SAVE || status == SAVESLOT_NOT_SYNCED;
    memory->played = loaded ? save_loaded(device, loaded) : is_empty ? NO_SAVE : UNKNOWN_SAVE;
    if (loaded || is_empty)
        memory->last_played = memory->played;
    memory->rules = rules_in(loaded);
    saveslot_free(loaded);
    look(turn);
    trace("%s loads %s from %s%s%s", device->name, text_of(memory->played), slot_of(turn), result,
          other_sides_text(memory));

    int *held = &device->held[turn->slot];
    /* A save whose slot was purged moves to another. */
    if (memory->current != *held && !this_run.was_purged && save_must_be_playable(*held))
        violation("each device plays on with its own", "%s had %s, and nobody gave it up",
                  device->name, text_of(*held));
    *held = memory->current;
    return true;
}

static saveslot_status write_save(struct turn *turn, int parent, saveslot_sync_draft draft,
                                  const char *how)
{
    struct device *device = turn->device;
    struct memory *memory = memory_of(turn);
    struct save save = save_draft(turn, parent);
    struct bytes rules = parent == memory->played ? memory->rules : (struct bytes){0};
    saveslot_sync_file files[] = {{"save", save.text.data, save.text.size},
                                  {"map", save.map.data, save.map.size},
                                  {"rules", rules.data, rules.size}};
    draft.files = files;
    draft.file_count = rules.data ? 3 : 2;
    draft.label = save.label;
    draft.playtime = save.playtime;
    draft.progress = save.progress;
    draft.permadeath = !parent && save.permadeath;
    saveslot_status status =
        checked(device, saveslot_sync_write(device->sync, slot_of(turn), &draft, NULL));
    trace("%s saves %s in %s, %s%s%s%s", device->name, save.label, slot_of(turn),
          parent            ? textf("after %s", text_of(parent))
          : save.permadeath ? "a new run"
                            : "a new game",
          how,
          policy() == SAVESLOT_HIGHER_PLAYTIME   ? textf(" (playtime %g)", save.playtime)
          : policy() == SAVESLOT_HIGHER_PROGRESS ? textf(" (progress %g)", save.progress)
                                                 : "",
          result_text(device, status));
    memory->is_untouched = false;

    bool may_conflict = draft.resolve || !(parent || draft.replace || draft.replace_own ||
                                           draft.keep_both || draft.queued);
    if (status == SAVESLOT_CONFLICT && may_conflict) {
        look(turn);
        return status;
    }
    if (status != SAVESLOT_OK)
        violation("a proper call works", "%s", saveslot_sync_problem(device->sync)->detail);
    save_add(&save, draft.queued ? QUEUED : ON_DISK);
    if (!draft.queued)
        model_all_on_disk(device);
    memory->last_played = save.number;
    memory->played = memory->current = device->held[turn->slot] = save.number;
    memory->seen |= ONLY(save.number);
    memory->rules = rules;
    return status;
}

/* False if the slot holds a save that this build can't read. */
static bool load_if_need_be(struct turn *turn)
{
    if (memory_of(turn)->played == UNKNOWN_SAVE)
        step_load(turn);
    return memory_of(turn)->played != UNKNOWN_SAVE;
}

bool step_save(struct turn *turn)
{
    return load_if_need_be(turn) &&
           write_save(turn, memory_of(turn)->played, (saveslot_sync_draft){0}, "") == SAVESLOT_OK;
}

bool step_save_queued(struct turn *turn)
{
    return load_if_need_be(turn) &&
           write_save(turn, memory_of(turn)->played, (saveslot_sync_draft){.queued = true},
                      ", queued") == SAVESLOT_OK;
}

bool step_save_unloaded(struct turn *turn)
{
    if (!memory_of(turn)->is_untouched)
        return false;
    bool queued = pick(turn, 2);
    write_save(turn, NO_SAVE, (saveslot_sync_draft){.queued = queued},
               queued ? ", queued with nothing loaded" : ", with nothing loaded");
    return true;
}

bool step_new_game(struct turn *turn)
{
    write_save(turn, NO_SAVE, (saveslot_sync_draft){.new_game = true}, "");
    return true;
}

bool step_keep_both(struct turn *turn)
{
    bool queued = pick(turn, 4) == 3;
    write_save(turn, NO_SAVE,
               (saveslot_sync_draft){.new_game = true, .keep_both = true, .queued = queued},
               queued ? ", keeping both, queued" : ", keeping both");
    return true;
}

bool step_replace(struct turn *turn)
{
    if (!memory_of(turn)->has_looked || pick(turn, 2))
        step_look(turn);
    bool queued = pick(turn, 4) == 3;
    saves_given_up(memory_of(turn)->seen);
    write_save(turn, NO_SAVE, (saveslot_sync_draft){.replace = true, .queued = queued},
               queued ? ", replacing, queued" : ", replacing");
    return true;
}

/* A death ends the run that was played, and spares any other game. Other deletes end no run. */
static bool delete_slot(struct turn *turn)
{
    struct device *device = turn->device;
    struct memory *memory = memory_of(turn);
    const struct save *current = save_numbered(memory->current);
    saveslot_status status = checked(device, saveslot_sync_delete(device->sync, slot_of(turn)));
    trace("%s deletes %s in %s%s%s", device->name, text_of(memory->current), slot_of(turn),
          current->permadeath ? ", a death" : "", result_text(device, status));

    bool is_clear = memory->last_played <= 0 ||
                    save_numbered(memory->last_played)->playthrough == current->playthrough;
    if (status == SAVESLOT_OK && current->permadeath && is_clear) {
        run_died(device, memory->current);
        tally("a run dies");
    } else {
        run_may_have_died(memory->last_played);
        run_may_have_died(memory->current);
        if (status == SAVESLOT_OK)
            saves_given_up(memory->seen);
    }
    *memory = (struct memory){.played = UNKNOWN_SAVE};
    return status == SAVESLOT_OK;
}

bool step_delete(struct turn *turn)
{
    if (!memory_of(turn)->has_looked)
        (pick(turn, 3) < 2 ? step_load : step_look)(turn);
    return delete_slot(turn);
}

/* Tells the model what the slot holds, while the game does not look. */
static void look_in_secret(struct turn *turn)
{
    saveslot_sync *copy = device_inspect(turn->device);
    note_current(turn, copy);
    note_sides(turn, copy);
    saveslot_sync_close(copy);
}

bool step_replace_own(struct turn *turn)
{
    struct memory *memory = memory_of(turn);
    if (!memory->is_untouched)
        return false;
    look_in_secret(turn);
    const struct save *old = save_numbered(memory->current);
    if (!old->permadeath && (old->device == turn->device || this_run.was_copied))
        saves_given_up(ONLY(old->number));
    write_save(turn, NO_SAVE, (saveslot_sync_draft){.replace_own = true}, ", replacing its own");
    memory->has_looked = false;
    return true;
}

/* A game that has not looked means whatever the slot holds. */
bool step_delete_unseen(struct turn *turn)
{
    if (!memory_of(turn)->is_untouched)
        return false;
    look_in_secret(turn);
    trace("%s has not looked at %s", turn->device->name, slot_of(turn));
    return delete_slot(turn);
}

/* Moves the turn to a slot that has a conflict. Returns its sides, or NULL. */
static saveslot_sync_infos *find_conflict(struct turn *turn)
{
    for (int i = 0; i < SLOTS; i++, turn->slot = (turn->slot + 1) % SLOTS) {
        look_at_sides(turn);
        saveslot_sync_infos *sides = keep(sides_of(turn, turn->device->sync));
        if (side_count(sides) > 0)
            return sides;
    }
    return NULL;
}

bool step_choose(struct turn *turn)
{
    struct device *device = turn->device;
    const saveslot_sync_infos *sides = find_conflict(turn);
    const saveslot_sync_info *side = sides ? &sides->items[pick(turn, side_count(sides))] : NULL;
    if (!side || !side->id)
        return false;
    saveslot_status status = checked(device, saveslot_sync_choose(device->sync, side->id));
    save_set others = memory_of(turn)->seen & ~ONLY(save_of(side));
    trace("%s chooses %s over %s in %s%s", device->name,
          side->deleted ? "the deletion" : side->label, saves_text(others), slot_of(turn),
          result_text(device, status));
    if (status != SAVESLOT_OK)
        return false;
    saves_given_up(others);
    step_load(turn);
    if (memory_of(turn)->current != save_of(side))
        violation("a choice takes effect", "%s has %s", device->name,
                  text_of(memory_of(turn)->current));
    return true;
}

bool step_merge(struct turn *turn)
{
    if (!find_conflict(turn))
        return false;
    step_load(turn);
    look_at_sides(turn);
    struct memory before = *memory_of(turn);
    if (before.played == UNKNOWN_SAVE ||
        write_save(turn, before.played, (saveslot_sync_draft){.resolve = true},
                   ", merging the sides") != SAVESLOT_OK)
        return false;
    saves_given_up(before.seen);
    return true;
}

bool step_continue_side(struct turn *turn)
{
    const saveslot_sync_infos *sides = find_conflict(turn);
    const saveslot_sync_info *side = sides ? &sides->items[pick(turn, side_count(sides))] : NULL;
    if (!side || !side->id || side->deleted || side->format > turn->device->format)
        return false;
    write_save(turn, save_of(side), (saveslot_sync_draft){.continues = side->id},
               ", a side that it names");
    return true;
}

/* Each start has a template of its own, so that its first save can be told from all others. */
bool step_start(struct turn *turn)
{
    struct device *device = turn->device;
    struct save save = save_draft(turn, NO_SAVE);
    operator_publish_template(&save);
    save_add(&save, IN_DOUBT);
    trace("%s starts %s in %s from a template%s", device->name, save.label, slot_of(turn),
          save.permadeath ? ", as a run" : "");
    saveslot_status status = checked(
        device, saveslot_sync_start(device->sync, slot_of(turn), save.label, save.permadeath));
    *memory_of(turn) = (struct memory){.played = UNKNOWN_SAVE};
    if (status != SAVESLOT_OK)
        trace("    that fails%s", result_text(device, status));
    else if (!device->remains)
        save_shown(save.label);
    return status == SAVESLOT_OK;
}

bool step_restore_version(struct turn *turn)
{
    struct device *device = turn->device;
    step_flush(turn);
    const saveslot_version *old =
        is_signed_in_as(device, ANN) && state_of(device).pending_saves == 0
            ? operator_pick_old_version(turn)
            : NULL;
    if (!old)
        return false;
    trace("%s restores %s in %s", device->name, old->label, old->slot);
    saveslot_sync_call call = {SAVESLOT_CALL_RESTORE, .slot = old->slot, .version = old->rev};
    saveslot_status status = checked(device, device_call(device, &call));
    step_load(turn);
    return status == SAVESLOT_OK;
}

static save_set peek(struct device *device, int64_t id)
{
    saveslot_sync_loaded *loaded;
    if (saveslot_sync_peek(device->sync, id, &loaded) != SAVESLOT_OK)
        violation("devices converge", "%s can't read a side: %s", device->name,
                  saveslot_sync_problem(device->sync)->detail);
    int save = save_loaded(device, keep(loaded));
    return ONLY(save);
}

save_set playable_saves(struct device *device, const char *slot)
{
    saveslot_sync_loaded *loaded;
    checked(device, saveslot_sync_load(device->sync, slot, &loaded));
    int save = loaded ? save_loaded(device, keep(loaded)) : NO_SAVE;
    save_set saves = ONLY(save);

    saveslot_sync_infos *sides;
    checked(device, saveslot_sync_sides(device->sync, slot, &sides));
    for (int i = 0; i < side_count(sides); i++)
        saves |= sides->items[i].deleted ? 0 : peek(device, sides->items[i].id);
    saveslot_free(sides);
    return saves;
}
