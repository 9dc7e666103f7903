#include "server/http/queue.h"

enum {
    FEW_WAITING = 8
};

void exchange_list_add(struct exchange_list *list, struct exchange *exchange)
{
    exchange->next = NULL;
    *(list->first ? &list->last->next : &list->first) = exchange;
    list->last = exchange;
    list->count++;
}

struct exchange *exchange_list_take(struct exchange_list *list)
{
    struct exchange *first = list->first;
    if (first) {
        list->first = first->next;
        list->count--;
    }
    return first;
}

/* The link that points to a player's leader; or, if there is none, that would. */
static struct exchange **find_leader(struct queue *queue, uint64_t player_key)
{
    struct exchange **link = &queue->leaders[player_key % QUEUE_BUCKETS];
    while (*link && (*link)->player_key != player_key)
        link = &(*link)->next_leader;
    return link;
}

static void make_ready(struct queue *queue, struct exchange *exchange, struct exchange_list behind)
{
    exchange_list_add(&queue->ready, exchange);
    exchange->behind = behind;
    exchange->next_leader = NULL;
    if (exchange->player_key)
        *find_leader(queue, exchange->player_key) = exchange;
}

bool queue_add(struct queue *queue, struct exchange *exchange, size_t max_count)
{
    struct exchange *leader = *find_leader(queue, exchange->player_key);
    if (queue->count >= (leader && leader->behind.count >= FEW_WAITING ? max_count / 2 : max_count))
        return false;
    queue->count++;
    if (leader)
        exchange_list_add(&leader->behind, exchange);
    else
        make_ready(queue, exchange, (struct exchange_list){0});
    return true;
}

struct exchange *queue_take(struct queue *queue)
{
    queue->count--;
    return exchange_list_take(&queue->ready);
}

/* Returns those that waited behind it. */
static struct exchange_list remove_leader(struct queue *queue, const struct exchange *leader)
{
    if (leader->player_key)
        *find_leader(queue, leader->player_key) = leader->next_leader;
    return leader->behind;
}

void queue_end_turn(struct queue *queue, struct exchange *taken)
{
    struct exchange_list behind = remove_leader(queue, taken);
    struct exchange *next = exchange_list_take(&behind);
    if (next)
        make_ready(queue, next, behind);
}

struct exchange_list queue_remove_player(struct queue *queue, struct exchange *taken)
{
    queue->count -= taken->behind.count;
    return remove_leader(queue, taken);
}
