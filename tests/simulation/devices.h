/* Opens, closes, kills and copies the simulation's devices. */
#ifndef SAVESLOT_TESTS_SIMULATION_DEVICES_H
#define SAVESLOT_TESTS_SIMULATION_DEVICES_H

#include "tests/simulation/run.h"

/* Once, before any run. */
void devices_prepare(void);

/* With an empty store, or with a copy of the store of `original` as it is on the disk now. */
void device_install(struct device *device, const struct device *original);
void device_open(struct device *device);
void device_close(struct device *device);
/*
 * Keeps the store as it is on the disk now, and cuts the network. The handle lives until the step
 * ends, but nothing that it does from here on has any effect.
 */
void device_kill(struct device *device);
/* A handle on a copy of the store, to look into it without the game having seen anything. */
saveslot_sync *device_inspect(struct device *device);

/* Between these two, the device suffers this fault, after `countdown` chances have passed. */
void device_begin_step(struct device *device, enum fault fault, int countdown);
/* Starts the game again if it was killed, and reads its events. */
void device_end_step(struct device *device);

/* Begins a call, and steps until it ends. The plan's next step may come before it is finished. */
saveslot_status device_call(struct device *device, const saveslot_sync_call *call);

/* If the account has changed, the game forgets what it loaded and saw. */
void device_notice_account(struct device *device);

saveslot_sync_state state_of(const struct device *device);
enum person person_at(const struct device *device);
/* Returns `status`, unless it is one that no planned fault explains. */
saveslot_status checked(const struct device *device, saveslot_status status);
/* For the trace: nothing for SAVESLOT_OK, and else a colon and the problem's code. */
const char *result_text(const struct device *device, saveslot_status status);

#endif
