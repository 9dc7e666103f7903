/* The players whom a leaderboard is limited to. A fault is recorded as the request's problem. */
#ifndef SERVER_API_INPUT_FRIENDS_H
#define SERVER_API_INPUT_FRIENDS_H

#include "server/api/input/fields.h"

#define FRIENDS_FIELDS "players identities external_ids"

/* SQL's `friends`, which lasts as long as the request. */
struct db_value friends_of_body(const struct fields *body);

#endif
