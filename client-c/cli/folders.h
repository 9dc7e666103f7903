/* What `put` and `get` do to a folder, for `sync`. Each notes what the folder then holds. */
#ifndef SAVESLOT_CLI_FOLDERS_H
#define SAVESLOT_CLI_FOLDERS_H

#include "plan.h"

/* Continues tracking->base. NULL if the write failed, or the folder holds no files. */
const saveslot_version *put_folder(struct session *session, const char *slot,
                                   const struct tracking *tracking, const char *root,
                                   saveslot_policy on_conflict);

/* With `force`, files that may not be on the server are set aside. True if anything changed. */
bool get_version(struct session *session, const saveslot_version *version,
                 const struct tracking *tracking, struct place place, bool force);

#endif
