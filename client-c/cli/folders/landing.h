/* Makes a file or a folder hold a version, and notes that it does. */
#ifndef SAVESLOT_CLI_FOLDERS_LANDING_H
#define SAVESLOT_CLI_FOLDERS_LANDING_H

#include "client-c/cli/folders/plan.h"

/* With `force`, files that may not be on the server are set aside. True if anything changed. */
bool get_version(struct session *session, const saveslot_version *version,
                 const struct tracking *tracking, struct place place, bool force);

#endif
