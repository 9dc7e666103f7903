/* A handle's clocks and randomness: the program's own, or else the system's. Any thread. */
#ifndef SAVESLOT_HOST_HOST_H
#define SAVESLOT_HOST_HOST_H

#include "saveslot.h"

int64_t saveslot_host_monotonic_ms(const saveslot_host *host);
int64_t saveslot_host_wall_ms(const saveslot_host *host);
void saveslot_host_sleep_ms(const saveslot_host *host, int64_t ms);

void saveslot_host_random(const saveslot_host *host, void *bytes, size_t size);
/* From 0 to `limit` - 1. */
uint32_t saveslot_host_random_below(const saveslot_host *host, uint32_t limit);
void saveslot_host_new_key(const saveslot_host *host, char key[SAVESLOT_KEY_BYTES]);

#endif
