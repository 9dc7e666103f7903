/*
 * A lane's queue, which players share fairly. Each player has at most one exchange that is ready or
 * with a worker. Their others wait behind that one, and the next then joins the back of the queue.
 * For http/ only. Its user does the locking.
 */
#ifndef SERVER_HTTP_QUEUE_H
#define SERVER_HTTP_QUEUE_H

#include "server/http/exchange.h"

enum {
    QUEUE_BUCKETS = 1024
};

/* A zeroed one is empty. */
struct queue {
    struct exchange_list ready;
    size_t count;                            /* ready, or waiting behind another */
    struct exchange *leaders[QUEUE_BUCKETS]; /* each player's first, by player_key */
};

void exchange_list_add(struct exchange_list *list, struct exchange *exchange);
/* The first, or NULL. */
struct exchange *exchange_list_take(struct exchange_list *list);

/*
 * False if there is no room. The second half of `max_count` is kept for players with few waiting.
 */
bool queue_add(struct queue *queue, struct exchange *exchange, size_t max_count);
/*
 * The first that is ready, which there must be. It is its player's turn until one of the next two.
 */
struct exchange *queue_take(struct queue *queue);
/* Makes the player's next exchange ready, if there is one. */
void queue_end_turn(struct queue *queue, struct exchange *taken);
/* Removes the player's other exchanges instead, and returns them. */
struct exchange_list queue_remove_player(struct queue *queue, struct exchange *taken);

#endif
