/* The server's address: as people type it in, and never plain HTTP over a network by accident. */
#ifndef SAVESLOT_CORE_ADDRESS_H
#define SAVESLOT_CORE_ADDRESS_H

#include "client-c/src/core/client.h"

/* Sets the client's `server` and `loopback`, or fails. */
void saveslot_set_address(saveslot_client *client, const char *typed, bool allow_plain_http);

#endif
