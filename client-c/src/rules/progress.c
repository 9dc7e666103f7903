#include "client-c/src/rules/progress.h"

#include <string.h>

enum {
    /* Past this many items in a series, a stream of updates is kept in less detail. */
    DETAILED_ITEMS = 256,
    STREAM_GAP_MS = 2000,
    /* An item has one age, so it must not reach across the end of a leaderboard's period. */
    ITEM_SPAN_MS = 600000
};

static double magnitude(double value)
{
    return value < 0 ? -value : value;
}

const char *saveslot_update_operation(enum update_kind kind)
{
    static const char *const names[UPDATE_KIND_COUNT] = {[UPDATE_ADD] = "add",
                                                         [UPDATE_SET] = "set",
                                                         [UPDATE_MAX] = "max",
                                                         [UPDATE_MIN] = "min",
                                                         [UPDATE_OFFER] = "offer"};
    return names[kind];
}

double saveslot_update_round(double value)
{
    const double millionths = value * 1e6;
    if (magnitude(millionths) > MAX_EXACT_INTEGER)
        return value;
    return (double)(int64_t)(millionths + (value < 0 ? -0.5 : 0.5)) / 1e6;
}

double saveslot_update_operate(const struct update *update, const double *old)
{
    if (!old || update->kind == UPDATE_SET)
        return update->value;
    if (update->kind == UPDATE_ADD)
        return saveslot_update_round(*old + update->value);
    bool improves = (update->kind == UPDATE_MAX && update->value > *old) ||
                    (update->kind == UPDATE_MIN && update->value < *old);
    return improves ? update->value : *old;
}

void saveslot_update_reduce(struct update *item, int64_t times)
{
    if (times >= item->times)
        return;
    if (item->kind == UPDATE_ADD)
        item->value = saveslot_update_round(item->value / (double)item->times * (double)times);
    item->times = times;
}

/* Below a billion, a double adds millionths exactly. */
static bool is_exact_sum(double one, double other)
{
    bool are_whole = one == (double)(int64_t)one && other == (double)(int64_t)other;
    return magnitude(one + other) < (are_whole ? MAX_EXACT_INTEGER : 1e9);
}

/*
 * The server judges an item by its average update. So only equal updates share one, until a stream
 * of them, such as each frame's time, would fill the disk. An outlier always stays apart.
 */
static bool can_join(const struct update *item, const struct update *next, bool saves_room)
{
    bool is_add = item->kind == UPDATE_ADD;
    if (item->made.wall_ms / ITEM_SPAN_MS != next->made.wall_ms / ITEM_SPAN_MS ||
        (is_add && !is_exact_sum(item->value, next->value)))
        return false;
    double usual = is_add ? saveslot_update_round(item->value / (double)item->times) : item->value;
    bool is_similar = magnitude(next->value) <= 2 * magnitude(usual) + 1 &&
                      magnitude(usual) <= 2 * magnitude(next->value) + 1;
    bool is_stream = saves_room && saveslot_age_ms(item->made, next->made) <= STREAM_GAP_MS;
    return usual == next->value || (is_stream && (is_similar || item->kind == UPDATE_SET));
}

/* Additions of one sign may change places. No other updates of one stat may. */
static struct update *item_to_join(struct progress_request *request, const struct update *next)
{
    bool saves_room = request->earlier_items + (int64_t)request->count >= DETAILED_ITEMS;
    for (struct update *item = request->items + request->count; item > request->items;) {
        item--;
        if (!is_stat(item->kind) || strcmp(item->name, next->name) != 0 ||
            strcmp(item->part, next->part) != 0)
            continue;
        if (item->kind != next->kind || item->times == 0 ||
            (item->kind == UPDATE_ADD && (item->value < 0) != (next->value < 0)))
            return NULL;
        if (can_join(item, next, saves_room))
            return item;
        if (item->kind != UPDATE_ADD)
            return NULL;
    }
    return NULL;
}

static struct update *setting_of(struct progress_request *request)
{
    for (size_t i = 0; i < request->count; i++)
        if (request->items[i].kind == UPDATE_SETTING)
            return &request->items[i];
    return NULL;
}

bool saveslot_request_add(struct progress_request *request, const struct update *update)
{
    struct update *item = update->kind == UPDATE_SETTING ? setting_of(request)
                          : update->kind <= UPDATE_MIN   ? item_to_join(request, update)
                                                         : NULL;
    /* A request has one setting, which the server takes or refuses alone. */
    bool fits = item ? strcmp(item->name, update->name) == 0 : request->count < MAX_REQUEST_ITEMS;
    if (!fits || request->last - request->first + 1 >= MAX_REQUEST_UPDATES)
        return false;
    struct update joined = *update;
    if (item) {
        joined.value = saveslot_update_operate(update, &item->value);
        joined.times += item->times;
    }
    *(item ? item : &request->items[request->count++]) = joined;
    request->last++;
    return true;
}

void saveslot_request_advance(struct progress_request *request)
{
    request->first = request->last + 1;
    request->earlier_items += (int64_t)request->count;
    request->count = 0;
}
