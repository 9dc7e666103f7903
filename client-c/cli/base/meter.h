/* The progress bar, and Ctrl-C, which cancels a call so that it can clean up. */
#ifndef SAVESLOT_CLI_BASE_METER_H
#define SAVESLOT_CLI_BASE_METER_H

#include "saveslot.h"

void meter_catch_interrupts(void);
bool meter_was_interrupted(void);

/* Draws on a terminal, once a command has lasted long enough. False once interrupted. */
bool meter_show(saveslot_phase phase, uint64_t done, uint64_t total);
/* From now on the bar shows this count of things, in place of any transfer. */
void meter_count(const char *verb, uint64_t done, uint64_t total, const char *noun);
void meter_clear(void);

#endif
