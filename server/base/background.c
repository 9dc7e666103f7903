#include "server/base/background.h"

#include "server/base/clock.h"

#include <sys/resource.h>
#include <unistd.h>

static void *thread_main(void *argument)
{
    struct background *background = argument;
    /* Players come first. On Linux a priority belongs to the thread, and passes to its children. */
    setpriority(PRIO_PROCESS, (id_t)gettid(), 10);
    background->run(background->context);
    return NULL;
}

bool background_start(struct background *background, void (*run)(void *context), void *context)
{
    background->run = run;
    background->context = context;
    background->is_started =
        sem_init(&background->wake, 0, 0) == 0 &&
        pthread_create(&background->thread, NULL, thread_main, background) == 0;
    return background->is_started;
}

bool background_rest(struct background *background, int64_t duration_ms)
{
    int64_t end_ms = clock_ms() + duration_ms;
    if (!background->stopping)
        sem_clockwait(&background->wake, CLOCK_MONOTONIC,
                      &(struct timespec){end_ms / 1000, end_ms % 1000 * 1000000});
    return !background->stopping;
}

void background_stop(struct background *background)
{
    if (!background->is_started)
        return;
    background->stopping = true;
    sem_post(&background->wake);
    pthread_join(background->thread, NULL);
    sem_destroy(&background->wake);
    background->is_started = false;
}
