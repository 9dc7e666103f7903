/* Many plain connections to one server, which behave badly. One thread uses each crowd. */
#ifndef SAVESLOT_TESTS_OVERLOAD_CROWD_H
#define SAVESLOT_TESTS_OVERLOAD_CROWD_H

#include "tests/api/steps.h"

struct crowd {
    int *sockets;
    size_t count;
};

/* Opens connections, and sends `opening` on each. None takes in more than a few KiB unread. */
struct crowd crowd_gather(const struct server *server, size_t count, struct bytes opening);
/* Sends on each that is still open. */
void crowd_send(struct crowd crowd, struct bytes bytes);
/* How many the server has not closed. */
size_t crowd_remaining(struct crowd crowd);
void crowd_leave(struct crowd crowd);
/* Has them leave by a reset. A hang-up that arrives with part of a header waits for the timeout. */
void crowd_turn_abrupt(struct crowd crowd);

/* A request up to its body. */
struct bytes opening_of(struct caller caller, const char *line, size_t content_length);
/* Reads the status line of an answer. 0 if the connection ends first. */
int status_heard(int socket);
/* Saves in a new slot, in steps spread over a duration. Returns the status. */
int save_slowly(const struct server *server, struct caller player, const char *slot,
                struct bytes content, size_t step_bytes, size_t duration_ms);

#endif
