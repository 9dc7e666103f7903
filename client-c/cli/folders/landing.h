/* Makes a file or a folder hold a version, and notes that it does. */
#ifndef SAVESLOT_CLI_FOLDERS_LANDING_H
#define SAVESLOT_CLI_FOLDERS_LANDING_H

#include "client-c/cli/folders/plan.h"

/* True if any file was written or removed. */
bool land_version(const struct landing *landing);

#endif
