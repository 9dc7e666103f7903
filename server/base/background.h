/* A thread of low priority, which sleeps between its rounds and can be stopped at any time. */
#ifndef SERVER_BASE_BACKGROUND_H
#define SERVER_BASE_BACKGROUND_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Its user zeroes it, and then reads only `stopping`. */
struct background {
    atomic_bool stopping;
    void (*run)(void *context);
    void *context;
    bool is_started;
    sem_t wake;
    pthread_t thread;
};

bool background_start(struct background *background, void (*run)(void *context), void *context);
/* For the thread itself: sleeps, unless it is being stopped. Returns whether to go on. */
bool background_rest(struct background *background, int64_t duration_ms);
/* Waits for `run` to return. Does nothing if the thread was never started. */
void background_stop(struct background *background);

#endif
