/* A simulated device's host: its clocks, its randomness, and a network that fails as planned. */
#ifndef SAVESLOT_TESTS_SIMULATION_NETWORK_H
#define SAVESLOT_TESTS_SIMULATION_NETWORK_H

#include "tests/simulation/run.h"

extern const char *const fault_names[FAULTS];

saveslot_host host_of(struct device *device);
/* Whether the device's planned fault is of this kind, and its moment has come. */
bool fault_strikes(struct device *device, enum fault fault);
/* Gives the server the request that was delayed, if there is one, and it is due or `at_once`. */
void deliver_late_request(bool at_once);

#endif
