/* Puts what the server sent into words, for the commands that share it. */
#ifndef SAVESLOT_CLI_REMOTE_DESCRIBE_H
#define SAVESLOT_CLI_REMOTE_DESCRIBE_H

#include "saveslot.h"

/* Such as "version 7 (Deck, 2027-01-02 03:04:05)". */
const char *version_text(const saveslot_version *version);
/* Such as "3 files, 4.3 KiB". */
const char *contents_text(const saveslot_version *version);
void say_applied(const saveslot_applied *applied);

#endif
