/*
 * A client sends most saves as deltas, and a delta can't be decoded without its base. Before a
 * group's handlers run, one statement fetches the first base that each request names, if it is
 * small. It is only a help: what it lacks is read in the usual way. Runs on a worker.
 */
#ifndef SERVER_API_WORKER_DELTA_BASES_H
#define SERVER_API_WORKER_DELTA_BASES_H

#include "server/api/worker/worker.h"

/* What it fetches serves until the next call. It uses the worker's batch, and leaves that empty. */
void delta_bases_fetch(struct request *const *requests, size_t count, struct worker *worker);
/* Returns false, having added nothing, unless that content was fetched and is sound. */
bool delta_base_load(const struct request *request, struct worker *worker,
                     const struct sha256 *hash, struct buffer *plain);

#endif
