#include "server/http/lanes.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    MAX_GROUP_BYTES = 4 * QUICK_BODY_BYTES /* of bodies: some ten milliseconds of work */
};

/* A password hash holds 19 MiB, and a delta about 64, so those lanes are narrow. */
static const struct {
    unsigned workers; /* 0: as configured */
    unsigned max_waiting;
    int niceness; /* small saves come first when the processors are busy */
} shapes[LANE_COUNT] = {
    [LANE_QUICK] = {0, 4096, 0},
    [LANE_PASSWORD] = {2, 128, 5},
    [LANE_BULK] = {3, 256, 5},
    [LANE_STREAM] = {1, 256, 5},
};

struct queue {
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    struct exchange *first;
    struct exchange *last;
    size_t count;
    size_t idle_workers;
    bool is_closed;
};

struct thread {
    pthread_t id;
    struct lanes *lanes;
    struct queue *queue;
    struct worker *worker;
};

struct lanes {
    const struct http_application *application;
    int wake;
    struct queue waiting[LANE_COUNT];
    struct queue finished;
    size_t thread_count;
    struct thread threads[];
};

/* Returns how many were in the queue before. With `max_count` or more, it adds nothing. */
static size_t push(struct queue *queue, struct exchange *exchange, size_t max_count)
{
    exchange->next = NULL;
    pthread_mutex_lock(&queue->lock);
    size_t count = queue->count;
    if (count < max_count) {
        *(queue->first ? &queue->last->next : &queue->first) = exchange;
        queue->last = exchange;
        queue->count++;
    }
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_signal(&queue->has_work);
    return count;
}

static bool may_group(const struct exchange *exchange)
{
    return exchange->phase == PHASE_HANDLER && exchange->request.lane == LANE_QUICK &&
           (exchange->request.route->traits & MAY_GROUP);
}

/*
 * Waits for an exchange, and takes along those behind it that may be handled with it, leaving a
 * share for each idle worker. Nothing ever waits for a group to fill. 0 means the queue has closed.
 */
static size_t pop(struct queue *queue, struct exchange **taken)
{
    pthread_mutex_lock(&queue->lock);
    queue->idle_workers++;
    while (!queue->first && !queue->is_closed)
        pthread_cond_wait(&queue->has_work, &queue->lock);
    size_t share = (queue->count + queue->idle_workers - 1) / queue->idle_workers;
    queue->idle_workers--;

    size_t count = 0;
    uint64_t body_bytes = 0;
    while (queue->first && count < share && count < MAX_GROUP_REQUESTS &&
           body_bytes < MAX_GROUP_BYTES &&
           (count == 0 || (may_group(taken[0]) && may_group(queue->first)))) {
        taken[count++] = queue->first;
        body_bytes += queue->first->request.body.size;
        queue->first = queue->first->next;
        queue->count--;
    }
    pthread_mutex_unlock(&queue->lock);
    return count;
}

static void finish(struct lanes *lanes, struct exchange *exchange)
{
    if (push(&lanes->finished, exchange, SIZE_MAX) == 0)
        eventfd_write(lanes->wake, 1);
}

void lanes_submit(struct lanes *lanes, struct exchange *exchange)
{
    enum lane lane = exchange->request.lane;
    /* A reply that has begun can no longer be refused. */
    size_t max_waiting = exchange->phase == PHASE_STREAM ? SIZE_MAX : shapes[lane].max_waiting;
    if (push(&lanes->waiting[lane], exchange, max_waiting) < max_waiting)
        return;
    request_fail(&exchange->request, "busy", "The server is overloaded. Try again shortly.");
    finish(lanes, exchange);
}

struct exchange *lanes_collect(struct lanes *lanes)
{
    pthread_mutex_lock(&lanes->finished.lock);
    struct exchange *first = lanes->finished.first;
    lanes->finished.first = NULL;
    lanes->finished.count = 0;
    pthread_mutex_unlock(&lanes->finished.lock);
    return first;
}

static void pass_on(struct lanes *lanes, struct exchange *exchange)
{
    struct request *request = &exchange->request;
    request_tidy(request);
    if (!request->is_moving) {
        finish(lanes, exchange);
        return;
    }
    request->is_moving = false;
    buffer_free(&request->reply.headers);
    spool_free(&request->reply.body);
    lanes_submit(lanes, exchange);
}

static void *work(void *argument)
{
    const struct thread *thread = argument;
    const struct http_application *application = thread->lanes->application;
    struct exchange *exchanges[MAX_GROUP_REQUESTS];
    struct request *requests[MAX_GROUP_REQUESTS];
    /* On Linux this is the thread's own. */
    int niceness = nice(shapes[thread->queue - thread->lanes->waiting].niceness);
    (void)niceness;
    for (size_t count; (count = pop(thread->queue, exchanges));) {
        for (size_t i = 0; i < count; i++)
            requests[i] = &exchanges[i]->request;
        if (exchanges[0]->phase == PHASE_ADMISSION)
            application->admit(requests[0], thread->worker);
        else
            application->handle(requests, count, thread->worker);
        for (size_t i = 0; i < count; i++)
            pass_on(thread->lanes, exchanges[i]);
    }
    return NULL;
}

static bool add_thread(struct lanes *lanes, enum lane lane)
{
    const struct http_application *application = lanes->application;
    struct thread *thread = &lanes->threads[lanes->thread_count];
    *thread = (struct thread){.lanes = lanes,
                              .queue = &lanes->waiting[lane],
                              .worker = application->create_worker(application->context)};
    if (thread->worker && pthread_create(&thread->id, NULL, work, thread) == 0) {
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

    const struct queue empty = {.lock = PTHREAD_MUTEX_INITIALIZER,
                                .has_work = PTHREAD_COND_INITIALIZER};
    *lanes = (struct lanes){application, wake, .finished = empty};
    for (enum lane lane = 0; lane < LANE_COUNT; lane++)
        lanes->waiting[lane] = empty;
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
    for (struct queue *queue = lanes->waiting; queue < lanes->waiting + LANE_COUNT; queue++) {
        pthread_mutex_lock(&queue->lock);
        queue->is_closed = true;
        pthread_cond_broadcast(&queue->has_work);
        pthread_mutex_unlock(&queue->lock);
    }
    for (size_t i = 0; i < lanes->thread_count; i++) {
        pthread_join(lanes->threads[i].id, NULL);
        lanes->application->free_worker(lanes->threads[i].worker);
    }
    free(lanes);
}
