/*
 * Sending long content while its later pieces are still being read. No worker waits for a reader.
 */
#ifndef SERVER_API_TRANSFER_STREAMING_H
#define SERVER_API_TRANSFER_STREAMING_H

#include "server/api/worker/worker.h"

/*
 * Begins a reading whose destination is the reply's body, and leaves the rest to reply.more. Damage
 * that is met later cuts the reply short. False, having done nothing, if the reading is short or
 * the content is not stored as sound pieces.
 */
bool streaming_begin(struct request *request, struct worker *worker, struct reading reading);

enum {
    MAX_UNSTREAMED_BYTES = 16 << 20
};

#endif
