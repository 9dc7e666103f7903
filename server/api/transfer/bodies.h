/* Turning what was sent (plain, zstd or a delta) into plain bytes, within the caller's limits. */
#ifndef SERVER_API_TRANSFER_BODIES_H
#define SERVER_API_TRANSFER_BODIES_H

#include "common/patch.h"
#include "server/api/input/fields.h"
#include "server/api/worker/worker.h"
#include "server/content/reader.h"

enum {
    MAX_JSON_BYTES = 16 << 20
};

#define ENCODINGS "identity zstd dcz " SAVESLOT_PATCH_CODING

/* What a caller whose token is good may send. */
struct allowance {
    unsigned char owner[UUID_BYTES];
    uint64_t file_bytes;
    uint64_t write_bytes;
};

/* Checks the token, and asks for the game's limits. */
struct allowance allowance_fetch(struct request *request, struct worker *worker);

/*
 * Returns the plain bytes, which may be appended to `storage`. `encoding` may be NULL. Past
 * `max_bytes` it records a problem; but on the quick lane, a large route moves to the bulk one.
 */
struct span body_decode(struct request *request, struct worker *worker, struct span sent,
                        const char *encoding, uint64_t max_bytes, struct spool *storage);

/* Parses some plain bytes as a JSON object; see fields_of_json(). */
struct fields fields_of_span(struct request *request, struct span plain, const char *known);
/* The same for the request's body, whatever its Content-Type. */
struct fields fields_of_body(struct request *request, struct worker *worker, const char *known);

/*
 * Loads the base of a delta into an empty buffer. Returns false if the caller doesn't hold it or it
 * can't serve, which is a problem only if it `is_required`. A large one moves to the bulk lane.
 */
bool dictionary_load(struct request *request, struct worker *worker, const struct sha256 *hash,
                     bool is_required, struct buffer *bytes);
/* The same into a spool, for the base of a patch, which may be of any size. */
bool dictionary_spool(struct request *request, struct worker *worker, const struct sha256 *hash,
                      bool is_required, struct spool *bytes);

#endif
