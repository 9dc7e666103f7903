/* Putting stored content into a reply's body. A failure is recorded as the request's problem. */
#ifndef SERVER_API_TRANSFER_DELIVERY_H
#define SERVER_API_TRANSFER_DELIVERY_H

#include "server/api/transfer/bodies.h"

/* Records why a read failed. For damage, the problem names the slot's newest sound version. */
void delivery_check(struct request *request, struct worker *worker, enum read_status status);

/* Reads from the current row's inline frame if it has one, and otherwise from the database. */
void delivery_read(struct request *request, struct worker *worker, struct reading reading);
/* Appends the content to the body, compressed afresh as a single zstd frame. */
void delivery_as_one_frame(struct request *request, struct worker *worker,
                           const struct content *content);

/*
 * Appends the content to the body as a delta against `dictionary`, if the caller holds that and
 * the delta is clearly smaller than the content's zstd frames. Returns whether it did.
 */
bool delivery_as_delta(struct request *request, struct worker *worker,
                       const struct content *content, const struct sha256 *dictionary);
/* The same with a patch, for content that is too large for a delta. */
bool delivery_as_patch(struct request *request, struct worker *worker,
                       const struct content *content, const struct sha256 *dictionary);

#endif
