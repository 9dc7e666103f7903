#include "server/http/lanes.h"

#include "server/base/log.h"

#include <pthread.h>
#include <sys/eventfd.h>

/* A password hash holds 19 MiB, and a delta about 64, so those lanes are narrow. */
static const struct {
    unsigned workers; /* 0: as configured */
    size_t max_waiting;
} shapes[LANE_COUNT] = {
    [LANE_QUICK] = {0, 4096},
    [LANE_PASSWORD] = {2, 128},
    [LANE_BULK] = {3, 256},
    [LANE_STREAM] = {1, 256},
};

struct queue {
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    struct exchange *first;
    struct exchange *last;
    size_t count;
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

/* Waits for an exchange. NULL means that the queue has closed. */
static struct exchange *pop(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    while (!queue->first && !queue->is_closed)
        pthread_cond_wait(&queue->has_work, &queue->lock);
    struct exchange *exchange = queue->first;
    if (exchange) {
        queue->first = exchange->next;
        queue->count--;
    }
    pthread_mutex_unlock(&queue->lock);
    return exchange;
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

static void *work(void *argument)
{
    const struct thread *thread = argument;
    const struct http_application *application = thread->lanes->application;
    for (struct exchange *exchange; (exchange = pop(thread->queue));) {
        struct request *request = &exchange->request;
        log_about(request->id);
        if (exchange->phase == PHASE_ADMISSION)
            application->admit(request, thread->worker);
        else
            application->handle(request, thread->worker);
        log_about(NULL);

        if (request->is_moving) {
            request->is_moving = false;
            buffer_free(&request->reply.headers);
            spool_free(&request->reply.body);
            lanes_submit(thread->lanes, exchange);
        } else {
            finish(thread->lanes, exchange);
        }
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
