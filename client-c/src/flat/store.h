/* The flat calls about the store as a whole. The caller's thread. */
#ifndef SAVESLOT_FLAT_STORE_H
#define SAVESLOT_FLAT_STORE_H

#include "client-c/src/flat/request.h"

extern const struct flat_command saveslot_flat_store_commands[];

/* The arguments of "open". The options borrow from the request. */
saveslot_sync_options saveslot_flat_read_options(struct flat_request *request, const char *json,
                                                 size_t size);

#endif
