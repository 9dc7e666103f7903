/* Plain sockets on loopback, for requests that no HTTP library would send. */
#ifndef SAVESLOT_TESTS_WIRE_H
#define SAVESLOT_TESTS_WIRE_H

#include "tests/support/data.h"

/* A listening socket on a free port, which is put in *port. */
int wire_listen(int *port);
/* A connected socket, or -1 if nothing listens there. */
int wire_connect(int port);
/* False if the peer closed first. */
bool wire_send(int connection, struct bytes data);
/* Reads up to and including `marker`; or, if that is NULL or never comes, until the peer closes. */
struct bytes wire_receive(int connection, const char *marker);
/* Connects, sends, and reads until the peer closes. */
struct bytes wire_exchange(int port, struct bytes request);

#endif
