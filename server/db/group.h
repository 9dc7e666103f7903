/*
 * Several requests' calls, sent together and committed as one transaction. That spreads the round
 * trip, the flush and PL/pgSQL's work for each transaction over them all. For one thread.
 *
 * A function may join if it catches its own refusals, and locks no player but its own.
 *
 * A call may also be offered to a batch function, which takes an array with a record for each of
 * its calls, no two of one known player. That runs first, as a transaction of its own. It returns a
 * row, with the record's `number`, for each call that it has done. The others are then made as
 * usual.
 */
#ifndef SERVER_DB_GROUP_H
#define SERVER_DB_GROUP_H

#include "server/db/db.h"

/* Each call is a subtransaction, and past 64 of those PostgreSQL slows every other connection. */
enum {
    MAX_GROUP_CALLS = 32
};

struct db_group;

/* Borrows the connection, which stays free for other calls until db_group_run(). */
struct db_group *db_group_create(struct db *db);
void db_group_free(struct db_group *group);

/*
 * Copies the arguments, and returns the call's number: 0, 1 and so on. `player_id` is NULL for a
 * sign-in, which finds its player itself: if that has to wait long for a lock, the group is undone.
 */
size_t db_group_add(struct db_group *group, const unsigned char *player_id, const char *function,
                    struct db_value arguments);
/* Offers the call that was last added. `batch_function` is a string literal, and the record is
 * copied. */
void db_group_offer(struct db_group *group, const char *batch_function, struct db_value record);
void db_group_run(struct db_group *group);
/*
 * Makes a call's result the connection's current one, as db_call() would have. If an error undid
 * the group, this is when the call runs alone, so that one request's fault stays its own.
 */
enum db_status db_group_take(struct db_group *group, size_t number)
    __attribute__((warn_unused_result));
/* Readies the group for the next calls. */
void db_group_clear(struct db_group *group);

#endif
