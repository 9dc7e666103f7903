#include "server/api/worker/credential.h"

#include "server/api/input/inputs.h"
#include "server/api/input/secrets.h"
#include "server/base/clock.h"
#include "server/base/text.h"

#include <string.h>

static const char *bearer_token(struct request *request)
{
    const char *header = request_header(request, "Authorization");
    return header && strncasecmp(header, "Bearer ", 7) == 0 ? header + 7 + strspn(header + 7, " ")
                                                            : NULL;
}

/* The id of the player whom an operator acts as, as it was written. */
static const char *named_player(struct request *request)
{
    return request->route->access == ACCESS_ADMIN ? request_parameter(request, "player")
                                                  : request_header(request, "Save-Player");
}

void credential_identify(struct request *request)
{
    const char *token = request->route->access == ACCESS_OPEN ? NULL : bearer_token(request);
    const char *named = token ? named_player(request) : NULL;
    unsigned char id[UUID_BYTES];
    if ((token && token_split(token, id)) ||
        (named && text_from_hex(named, strlen(named), id, UUID_BYTES)))
        memcpy(request->player_id, id, UUID_BYTES);
}

struct db_value credential_read(struct request *request, struct credential *storage)
{
    const char *token = bearer_token(request);
    if (!token) {
        request_fail(request, "unauthorized",
                     "Send the header Authorization: Bearer TOKEN. POST /v1/sessions gives one.");
        return db_null(DB_RECORD);
    }
    const char *secret = token_split(token, storage->player_id);
    storage->is_players = secret != NULL;
    storage->secret_hash = secret_hash(secret ? secret : token);

    bool is_admin_route = request->route->access == ACCESS_ADMIN;
    const char *acts_as = named_player(request);
    unsigned char named[UUID_BYTES];
    bool is_malformed = acts_as && !text_from_hex(acts_as, strlen(acts_as), named, UUID_BYTES);
    /* In a path that is nobody's id, which SQL says once it has checked the token. */
    if (is_malformed)
        memset(named, 0, sizeof named);
    if (is_malformed && !is_admin_route)
        request_fail(request, "bad_request", "Save-Player must be a player's id.");
    else if (acts_as && !is_admin_route && secret &&
             memcmp(named, storage->player_id, UUID_BYTES) != 0)
        request_fail(request, "forbidden", "Only an operator may act as another player.");
    else if (acts_as && !secret)
        memcpy(storage->player_id, named, UUID_BYTES);

    const char *game = request_parameter(request, "game");
    int64_t age_ms = clock_ms() - request->started_ms;
    storage->fields[0] = db_uuid(secret || acts_as ? storage->player_id : NULL);
    storage->fields[1] = db_bytes(&storage->secret_hash, sizeof storage->secret_hash);
    storage->fields[2] = db_bool(!secret);
    storage->fields[3] = db_text(game ? game_id(request, game) : NULL);
    storage->fields[4] = db_int4(age_ms < INT32_MAX ? (int32_t)age_ms : INT32_MAX);
    storage->fields[5] = db_text(
        secret ? NULL : request_format(request, "%s %s", request->method, request->route->pattern));
    storage->fields[6] = db_text(
        secret ? NULL : request_copy(request, request->target, strcspn(request->target, "?")));
    return request_ok(request) ? db_record(storage->fields, 7) : db_null(DB_RECORD);
}
