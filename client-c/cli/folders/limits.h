/* Refuses a save that is past the game's limits, before any time goes into reading it. */
#ifndef SAVESLOT_CLI_FOLDERS_LIMITS_H
#define SAVESLOT_CLI_FOLDERS_LIMITS_H

#include "client-c/cli/folders/listing.h"
#include "client-c/cli/remote/session.h"

/* A small save is left for the server to refuse, which spares a request. */
void limits_check(struct session *session, const struct listing *listing);
/* Copies a stream to a scratch file, and stops once that is too large to be saved. */
struct entry read_stream_within_limits(struct session *session, const char *path);

#endif
