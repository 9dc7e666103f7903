#include "server/http/lanes.h"

#include "server/base/clock.h"
#include "server/http/queue.h"

#include <pthread.h>
#include <sodium.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    MAX_GROUP_BYTES = 4 * QUICK_BODY_BYTES, /* of bodies: some ten milliseconds of work */
    /*
     * Two requests this close that were too slow for the quick lane keep a player off it this long.
     */
    SLOW_PLAYER_MS = 10000,
    SLOW_PLAYER_PLACES = 4096,
};

/* A password hash holds 19 MiB, and a delta about 64, so those lanes are narrow. */
static const struct {
    unsigned workers; /* 0: as configured */
    unsigned max_waiting;
    int niceness; /* small saves come first when the processors are busy */
} shapes[LANE_COUNT] = {
    [LANE_QUICK] = {0, 4096, 0}, [LANE_PASSWORD] = {2, 128, 5},   [LANE_BULK] = {3, 256, 5},
    [LANE_STREAM] = {1, 256, 5}, [LANE_OUTBOUND] = {32, 1024, 0}, [LANE_COLD] = {4, 256, 5},
};

struct lane_state {
    struct queue queue;
    pthread_cond_t has_work;
    size_t idle_workers;
};

struct slow_player {
    uint64_t player_key;
    int64_t until_ms;
    bool is_confirmed; /* a busy machine can make anyone slow once */
};

struct thread {
    pthread_t id;
    struct lanes *lanes;
    enum lane lane;
    struct worker *worker; /* NULL on the outbound lane */
};

struct lanes {
    const struct http_application *application;
    int wake;
    unsigned char hash_key[crypto_shorthash_KEYBYTES];

    pthread_mutex_t lock; /* for these four */
    struct lane_state states[LANE_COUNT];
    struct slow_player slow_players[SLOW_PLAYER_PLACES]; /* a newcomer replaces whoever is there */
    struct exchange_list finished;
    bool is_closed;

    size_t thread_count;
    struct thread threads[];
};

/* Senders choose the ids that they claim, so the hash has a secret key. */
static uint64_t player_key(const struct lanes *lanes, const struct request *request)
{
    uint64_t key = 0;
    if (request->lane == LANE_OUTBOUND)
        crypto_shorthash((unsigned char *)&key, (const unsigned char *)request->errand.turn,
                         strlen(request->errand.turn), lanes->hash_key);
    else if (!sodium_is_zero(request->player_id, sizeof request->player_id))
        crypto_shorthash((unsigned char *)&key, request->player_id, sizeof request->player_id,
                         lanes->hash_key);
    return key;
}

static struct slow_player *slow_player_place(struct lanes *lanes, const struct exchange *exchange)
{
    return &lanes->slow_players[exchange->player_key % SLOW_PLAYER_PLACES];
}

/* With the lock. An exchange that finds its lane full is finished instead. */
static void enqueue(struct lanes *lanes, struct exchange *exchange)
{
    struct request *request = &exchange->request;
    const struct slow_player *slow = slow_player_place(lanes, exchange);
    if (request->lane == LANE_QUICK && exchange->player_key && slow->is_confirmed &&
        slow->player_key == exchange->player_key && clock_ms() < slow->until_ms)
        request->lane = LANE_BULK;

    bool is_cold =
        request->needs_bucket && (request->lane == LANE_BULK || request->lane == LANE_STREAM);
    enum lane lane = is_cold ? LANE_COLD : request->lane;
    /* A reply that has begun can no longer be refused. */
    size_t max_waiting = exchange->phase == PHASE_STREAM ? SIZE_MAX : shapes[lane].max_waiting;
    if (queue_add(&lanes->states[lane].queue, exchange, max_waiting))
        return;
    request_fail(request, "busy", "The server is overloaded. Try again shortly.");
    exchange_list_add(&lanes->finished, exchange);
}

/* Wakes whoever has something to do. `had_finished` is whether the event loop had already. */
static void unlock_and_wake(struct lanes *lanes, bool had_finished)
{
    bool wakes_loop = lanes->finished.first && !had_finished;
    bool wakes_lane[LANE_COUNT];
    for (size_t i = 0; i < LANE_COUNT; i++)
        wakes_lane[i] = lanes->states[i].queue.ready.first && lanes->states[i].idle_workers;
    pthread_mutex_unlock(&lanes->lock);
    for (size_t i = 0; i < LANE_COUNT; i++)
        if (wakes_lane[i])
            pthread_cond_signal(&lanes->states[i].has_work);
    if (wakes_loop)
        eventfd_write(lanes->wake, 1);
}

void lanes_submit(struct lanes *lanes, struct exchange_list *exchanges)
{
    if (!exchanges->first)
        return;
    for (struct exchange *exchange = exchanges->first; exchange; exchange = exchange->next)
        exchange->player_key = player_key(lanes, &exchange->request);
    pthread_mutex_lock(&lanes->lock);
    bool had_finished = lanes->finished.first;
    while (exchanges->first)
        enqueue(lanes, exchange_list_take(exchanges));
    unlock_and_wake(lanes, had_finished);
}

struct exchange *lanes_collect(struct lanes *lanes)
{
    pthread_mutex_lock(&lanes->lock);
    struct exchange *first = lanes->finished.first;
    lanes->finished = (struct exchange_list){0};
    pthread_mutex_unlock(&lanes->lock);
    return first;
}

static bool may_group(const struct exchange *exchange)
{
    return exchange->phase == PHASE_HANDLER && exchange->request.lane == LANE_QUICK &&
           (exchange->request.route->traits & MAY_GROUP);
}

/*
 * Waits for an exchange, and takes along those behind it that may be handled with it. Nothing ever
 * waits for a group to fill. 0 means the lanes have closed.
 */
static size_t take_work(struct lanes *lanes, enum lane lane, struct exchange **taken)
{
    struct lane_state *state = &lanes->states[lane];
    const struct exchange_list *ready = &state->queue.ready;
    pthread_mutex_lock(&lanes->lock);
    state->idle_workers++;
    while (!ready->first && !lanes->is_closed)
        pthread_cond_wait(&state->has_work, &lanes->lock);
    state->idle_workers--;

    size_t count = 0;
    uint64_t body_bytes = 0;
    while (ready->first && count < MAX_GROUP_REQUESTS && body_bytes < MAX_GROUP_BYTES &&
           (count == 0 || (may_group(taken[0]) && may_group(ready->first)))) {
        taken[count] = queue_take(&state->queue);
        body_bytes += taken[count++]->request.body.size;
    }
    unlock_and_wake(lanes, true);
    return count;
}

/* With the lock. Returns whether the player now stays off the quick lane. */
static bool note_slow_player(struct lanes *lanes, const struct exchange *exchange)
{
    struct slow_player *slow = slow_player_place(lanes, exchange);
    int64_t now_ms = clock_ms();
    bool is_again = slow->player_key == exchange->player_key && now_ms < slow->until_ms;
    *slow = (struct slow_player){exchange->player_key, now_ms + SLOW_PLAYER_MS, is_again};
    return is_again;
}

/* With the lock. Ends the player's turn, and finishes the exchange or puts it on its next lane. */
static void pass_on(struct lanes *lanes, struct queue *queue, struct exchange *exchange)
{
    struct request *request = &exchange->request;
    struct exchange_list evicted = {0};
    if (request->was_slow && exchange->player_key && note_slow_player(lanes, exchange))
        evicted = queue_remove_player(queue, exchange);
    else
        queue_end_turn(queue, exchange);

    if (request->is_moving) {
        request->is_moving = request->was_slow = false;
        exchange->player_key = player_key(lanes, request); /* the handler may have found out */
        enqueue(lanes, exchange);
    } else {
        exchange_list_add(&lanes->finished, exchange);
    }
    while (evicted.first)
        enqueue(lanes, exchange_list_take(&evicted));
}

static void handle(const struct thread *thread, struct exchange *const *exchanges, size_t count)
{
    const struct http_application *application = thread->lanes->application;
    struct request *requests[MAX_GROUP_REQUESTS];
    for (size_t i = 0; i < count; i++)
        requests[i] = &exchanges[i]->request;
    if (thread->lane == LANE_OUTBOUND) {
        requests[0]->errand.run(requests[0]->errand.state);
        request_in_lane(requests[0], requests[0]->route->lane);
    } else if (exchanges[0]->phase == PHASE_ADMISSION) {
        application->admit(requests[0], thread->worker);
    } else {
        application->handle(requests, count, thread->worker);
    }

    for (size_t i = 0; i < count; i++) {
        request_tidy(requests[i]);
        if (requests[i]->is_moving) {
            buffer_free(&requests[i]->reply.headers);
            spool_free(&requests[i]->reply.body);
            requests[i]->reply = (struct reply){0};
        }
    }
}

static void *work(void *argument)
{
    const struct thread *thread = argument;
    struct lanes *lanes = thread->lanes;
    struct exchange *exchanges[MAX_GROUP_REQUESTS];
    /* On Linux this is the thread's own. */
    int niceness = nice(shapes[thread->lane].niceness);
    (void)niceness;
    for (size_t count; (count = take_work(lanes, thread->lane, exchanges));) {
        handle(thread, exchanges, count);
        pthread_mutex_lock(&lanes->lock);
        bool had_finished = lanes->finished.first;
        for (size_t i = 0; i < count; i++)
            pass_on(lanes, &lanes->states[thread->lane].queue, exchanges[i]);
        unlock_and_wake(lanes, had_finished);
    }
    return NULL;
}

static bool add_thread(struct lanes *lanes, enum lane lane)
{
    const struct http_application *application = lanes->application;
    struct thread *thread = &lanes->threads[lanes->thread_count];
    bool needs_worker = lane != LANE_OUTBOUND;
    *thread = (struct thread){.lanes = lanes, .lane = lane};
    if (needs_worker)
        thread->worker = application->create_worker(application->context, lane);
    if ((thread->worker || !needs_worker) && pthread_create(&thread->id, NULL, work, thread) == 0) {
        lanes->thread_count++;
        return true;
    }
    application->free_worker(thread->worker);
    return false;
}

struct lanes *lanes_start(const struct http_application *application, unsigned quick_workers,
                          int wake)
{
    size_t total = quick_workers;
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        total += shapes[lane].workers;
    struct lanes *lanes = calloc(1, sizeof *lanes + total * sizeof *lanes->threads);
    if (!lanes)
        return NULL;

    lanes->application = application;
    lanes->wake = wake;
    crypto_shorthash_keygen(lanes->hash_key);
    pthread_mutex_init(&lanes->lock, NULL);
    for (enum lane lane = 0; lane < LANE_COUNT; lane++)
        pthread_cond_init(&lanes->states[lane].has_work, NULL);
    for (enum lane lane = 0; lane < LANE_COUNT; lane++) {
        for (unsigned i = shapes[lane].workers ? shapes[lane].workers : quick_workers; i > 0; i--) {
            if (!add_thread(lanes, lane)) {
                lanes_stop(lanes);
                return NULL;
            }
        }
    }
    return lanes;
}

void lanes_stop(struct lanes *lanes)
{
    if (!lanes)
        return;
    pthread_mutex_lock(&lanes->lock);
    lanes->is_closed = true;
    for (size_t i = 0; i < LANE_COUNT; i++)
        pthread_cond_broadcast(&lanes->states[i].has_work);
    pthread_mutex_unlock(&lanes->lock);
    for (size_t i = 0; i < lanes->thread_count; i++) {
        pthread_join(lanes->threads[i].id, NULL);
        lanes->application->free_worker(lanes->threads[i].worker);
    }
    free(lanes);
}
