/* Syncing, and what befalls a device. */
#include "tests/simulation/devices.h"
#include "tests/simulation/model.h"
#include "tests/simulation/steps.h"
#include "tests/support/clock.h"

static saveslot_status sync_with(struct device *device, saveslot_call_type type)
{
    trace("%s %s", device->name, type == SAVESLOT_CALL_FLUSH ? "flushes" : "refreshes");
    saveslot_status status =
        has_option(OPTION_NO_WAITING) ? device_call(device, &(saveslot_sync_call){.type = type})
        : type == SAVESLOT_CALL_FLUSH ? saveslot_sync_flush(device->sync, PATIENCE_MS)
                                      : saveslot_sync_refresh(device->sync, PATIENCE_MS);
    checked(device, status);
    if (status != SAVESLOT_OK && !device->remains)
        trace("    that fails%s", result_text(device, status));
    return status;
}

/* What is queued reaches the disk within a second. */
static void pass_a_second(struct device *device)
{
    saveslot_sync_step(device->sync, SAVESLOT_DISK_WORK);
    this_run.world->now_ms += 1000;
    saveslot_sync_step(device->sync, SAVESLOT_DISK_WORK);
    model_all_on_disk(device);
}

bool step_refresh(struct turn *turn)
{
    sync_with(turn->device, SAVESLOT_CALL_REFRESH);
    pass_a_second(turn->device);
    return true;
}

bool step_flush(struct turn *turn)
{
    sync_with(turn->device, SAVESLOT_CALL_FLUSH);
    pass_a_second(turn->device);
    return true;
}

bool step_fetch(struct turn *turn)
{
    struct device *device = turn->device;
    trace("%s fetches %s", device->name, slot_names[turn->slot]);
    checked(device, saveslot_sync_fetch(device->sync, slot_names[turn->slot], PATIENCE_MS));
    return true;
}

bool step_persist(struct turn *turn)
{
    trace("%s persists what it has queued", turn->device->name);
    checked(turn->device, saveslot_sync_persist(turn->device->sync));
    model_all_on_disk(turn->device);
    return true;
}

bool step_background(struct turn *turn)
{
    trace("%s syncs in the background", turn->device->name);
    pass_a_second(turn->device);
    saveslot_sync_step(turn->device->sync, SAVESLOT_ALL_WORK);
    return true;
}

/* Short enough that a whole run stays within the month for which history and progress are kept. */
bool step_wait(struct turn *turn)
{
    int hours = 2 + pick(turn, 10);
    trace("%d hours pass", hours);
    this_run.world->now_ms += hours * HOUR * 1000;
    return true;
}

bool step_restart(struct turn *turn)
{
    struct device *device = turn->device;
    bool reboots = pick(turn, 2);
    trace("%s %s", device->name, reboots ? "reboots" : "restarts the game");
    device_close(device);
    device->booted_ms = reboots ? this_run.world->now_ms : device->booted_ms;
    device_open(device);
    return true;
}

bool step_kill(struct turn *turn)
{
    trace("%s is killed", turn->device->name);
    device_kill(turn->device);
    return true;
}

bool step_change_build(struct turn *turn)
{
    struct device *device = turn->device;
    device_close(device);
    device->format = 3 - device->format;
    trace("%s restarts with a build of format %d", device->name, (int)device->format);
    device_open(device);
    return true;
}

bool step_change_clock(struct turn *turn)
{
    static const int64_t errors[] = {2 * HOUR,  -2 * HOUR,  0,
                                     400 * DAY, -400 * DAY, -55 * 365 * DAY};
    int64_t error = errors[pick(turn, COUNT(errors))];
    trace("%s's clock is now %+lld hours out", turn->device->name, (long long)(error / HOUR));
    turn->device->clock_error_ms = 1000 * error;
    this_run.had_wrong_clock = true;
    return true;
}

bool step_copy_store(struct turn *turn)
{
    struct device *original = turn->device, *copy = this_run.devices;
    while (copy->sync)
        if (++copy == this_run.devices + MOST_DEVICES)
            return false;
    bool is_open = pick(turn, 2);
    if (!is_open)
        device_close(original);
    device_install(copy, original);
    trace("%s's store is copied to %s%s", original->name, copy->name,
          is_open ? " while it is open" : "");
    if (!is_open)
        device_open(original);
    this_run.was_copied = true;
    return true;
}

/* After a flush that succeeds, nothing is left only on the device. */
bool step_reinstall(struct turn *turn)
{
    struct device *device = turn->device;
    if (!is_signed_in_as(device, ANN) || device->has_left_account || this_run.will_restore ||
        sync_with(device, SAVESLOT_CALL_FLUSH) != SAVESLOT_OK)
        return false;
    trace("%s loses its store, and joins Ann again", device->name);
    device_close(device);
    device_install(device, NULL);
    return sign_in_as(device, ANN, SAVESLOT_GUEST_MERGE) == SAVESLOT_OK;
}
