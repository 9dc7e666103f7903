/* A request's token, in the form that SQL checks. Nothing is decided here. */
#ifndef SERVER_API_WORKER_CREDENTIAL_H
#define SERVER_API_WORKER_CREDENTIAL_H

#include "server/content/sha256.h"
#include "server/db/value.h"
#include "server/http/request.h"

struct credential {
    unsigned char player_id[UUID_BYTES];
    bool is_players; /* the token is a player's own, not an operator's key */
    struct sha256 secret_hash;
    struct db_value fields[7];
};

/* Notes whom the request claims to be for, in its player_id. Any thread. */
void credential_identify(struct request *request);
/*
 * Returns SQL's `credential`, which points into `storage`; or records a problem and returns null.
 */
struct db_value credential_read(struct request *request, struct credential *storage);

#endif
