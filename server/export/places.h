/* An export holds memory and disk for as long as its reader takes, so their number is bounded. */
#ifndef SERVER_EXPORT_PLACES_H
#define SERVER_EXPORT_PLACES_H

#include "server/db/value.h"

struct export_place;

/* Any thread. NULL if the server, or this player, has too many exports under way. */
struct export_place *export_place_take(const unsigned char player_id[UUID_BYTES]);
void export_place_leave(struct export_place *place);

#endif
