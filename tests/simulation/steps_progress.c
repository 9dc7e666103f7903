/* What a game does to its player's progress. */
#include "tests/simulation/devices.h"
#include "tests/simulation/model.h"
#include "tests/simulation/steps.h"

static bool update_stat(struct turn *turn, enum update_kind kind, saveslot_operation operation,
                        int64_t value)
{
    static const char *const verbs[] = {"add", "set", "max", "min"};
    struct device *device = turn->device;
    const char *scope = operation == SAVESLOT_ADD && pick(turn, 3) == 2 ? "wizard" : NULL;
    struct progress before = progress_at(device);
    trace("%s: %s %s%s %lld", device->name, verbs[operation], update_names[kind],
          scope ? ":wizard" : "", (long long)value);
    checked(device, saveslot_sync_update_stat(device->sync, update_names[kind], scope, operation,
                                              (double)value));
    update_add(device, kind, value, &before, QUEUED);
    return true;
}

bool step_add(struct turn *turn)
{
    int made = updates_made(UPDATE_GOLD);
    return made < MOST_GOLD_UPDATES &&
           update_stat(turn, UPDATE_GOLD, SAVESLOT_ADD, INT64_C(1) << 2 * made);
}

bool step_add_limited(struct turn *turn)
{
    return update_stat(turn, UPDATE_KILLS, SAVESLOT_ADD, 5 - pick(turn, 5));
}

bool step_max(struct turn *turn)
{
    return update_stat(turn, UPDATE_BEST, SAVESLOT_MAX, 100 + pick(turn, 100));
}

bool step_min(struct turn *turn)
{
    return update_stat(turn, UPDATE_FASTEST, SAVESLOT_MIN, 100 + pick(turn, 100));
}

/* One that no earlier update had, and that may be above or below theirs. */
static int new_value(struct turn *turn, enum update_kind kind)
{
    return 100 * pick(turn, 5) + 1 + updates_made(kind);
}

bool step_set(struct turn *turn)
{
    return update_stat(turn, UPDATE_CHAPTER, SAVESLOT_SET, new_value(turn, UPDATE_CHAPTER));
}

bool step_setting(struct turn *turn)
{
    struct device *device = turn->device;
    struct progress before = progress_at(device);
    int value = new_value(turn, UPDATE_VOLUME);
    trace("%s: setting volume %d", device->name, value);
    checked(device, saveslot_sync_set_setting(device->sync, "volume", textf("%d", value), false));
    update_add(device, UPDATE_VOLUME, value, &before, ON_DISK);
    return true;
}

bool step_unlock(struct turn *turn)
{
    struct device *device = turn->device;
    struct progress before = progress_at(device);
    int index = pick(turn, ACHIEVEMENTS);
    trace("%s: unlock %s", device->name, achievement_names[index]);
    checked(device, saveslot_sync_unlock(device->sync, achievement_names[index]));
    update_add(device, UPDATE_UNLOCK, index, &before, ON_DISK);
    return true;
}

bool step_note(struct turn *turn)
{
    struct device *device = turn->device;
    struct progress before = progress_at(device);
    saveslot_entry_state state = pick(turn, 3) == 2 ? SAVESLOT_ENTRY_SEEN : SAVESLOT_ENTRY_NEW;
    trace("%s: note bestiary %d", device->name, state);
    checked(device, saveslot_sync_note(device->sync, "bestiary", "rat", state));
    update_add(device, UPDATE_JOURNAL, state, &before, QUEUED);
    return true;
}
