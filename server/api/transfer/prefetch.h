/*
 * Fetching many of the caller's small contents in one call, for a request that would otherwise make
 * one for each. It is only a help: what it lacks is read in the usual way.
 */
#ifndef SERVER_API_TRANSFER_PREFETCH_H
#define SERVER_API_TRANSFER_PREFETCH_H

#include "server/api/worker/worker.h"

/* `hashes` is a buffer of struct sha256, which this frees. prefetch_end() must follow. */
void prefetch_begin(struct request *request, struct worker *worker, struct buffer *hashes);
void prefetch_end(struct worker *worker);

/* Each returns false, having added nothing, unless the content was fetched and is sound. */
bool prefetch_load(struct worker *worker, const struct sha256 *hash, struct buffer *plain);
bool prefetch_frames(struct worker *worker, const struct sha256 *hash, struct spool *frames);

#endif
