/* Makes a file or a folder hold a version, and notes that it does. */
#ifndef SAVESLOT_CLI_FOLDERS_LANDING_H
#define SAVESLOT_CLI_FOLDERS_LANDING_H

#include "client-c/cli/folders/plan.h"

/* True if any file was written or removed. */
bool land_version(const struct landing *landing);

/* Removes what a landing that was killed has left in the folder. */
void landing_clean_up(const struct tracking *tracking);

#endif
