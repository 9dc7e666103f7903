/* Conditional and range requests for something that is read, by RFC 9110 sections 13 and 14. */
#ifndef SERVER_API_TRANSFER_CONDITIONS_H
#define SERVER_API_TRANSFER_CONDITIONS_H

#include "server/http/request.h"

/*
 * Whether the caller is to get what has this entity tag. If not, the reply is now a 304, or a
 * failed If-Match is the request's problem.
 */
bool conditions_hold(struct request *request, const char *tag);

/* Whether the request has a Range that applies, which then goes to *offset and *size. */
bool conditions_range(struct request *request, const char *tag, uint64_t total, uint64_t *offset,
                      uint64_t *size);

#endif
