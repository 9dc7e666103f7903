/* A call that leaves its thread free for other work while PostgreSQL runs it. */
#ifndef SERVER_DB_OVERLAP_H
#define SERVER_DB_OVERLAP_H

#include "server/db/db.h"

/*
 * As db_call(). If the arguments could be sent, `meanwhile` runs before the result is awaited. It
 * may change what they point to, and makes no call.
 */
enum db_status db_call_overlapped(struct db *db, const char *function, struct db_value arguments,
                                  void (*meanwhile)(void *context), void *context)
    __attribute__((warn_unused_result));

#endif
