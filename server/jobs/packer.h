/*
 * Thins idle slots and repacks their older content as deltas. Safe beside writes and other nodes.
 */
#ifndef SERVER_JOBS_PACKER_H
#define SERVER_JOBS_PACKER_H

#include "server/content/codec.h"
#include "server/db/db.h"

#include <stdatomic.h>

/*
 * Goes once through the slots that were written and have been idle for `idle_seconds`, or until
 * *stopping. Returns false after logging a failure; what was left is found again next time.
 */
bool packer_run(struct db *db, struct codec *codec, int idle_seconds, const atomic_bool *stopping);

#endif
