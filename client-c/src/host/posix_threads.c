#include "client-c/src/host/threads.h"

#ifndef _WIN32

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

struct saveslot_thread {
    pthread_t native;
    void (*run)(void *);
    void *argument;
};

struct saveslot_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
};

static struct timespec timespec_of(int64_t ms)
{
    return (struct timespec){.tv_sec = ms / 1000, .tv_nsec = ms % 1000 * 1000000};
}

static int64_t read_clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t saveslot_clock_ms(void)
{
#ifdef __linux__
    return read_clock_ms(CLOCK_BOOTTIME); /* its CLOCK_MONOTONIC stops while the device sleeps */
#else
    return read_clock_ms(CLOCK_MONOTONIC);
#endif
}

int64_t saveslot_wall_clock_ms(void)
{
    return read_clock_ms(CLOCK_REALTIME);
}

void saveslot_sleep_ms(int64_t ms)
{
    struct timespec left = timespec_of(ms);
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

static void *thread_main(void *self)
{
    struct saveslot_thread *thread = self;
#ifdef __linux__
    /* Otherwise Linux lets a woken thread take the core from the program's, which woke it. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
#endif
    thread->run(thread->argument);
    return NULL;
}

struct saveslot_thread *saveslot_thread_start(void (*run)(void *), void *argument)
{
    struct saveslot_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (struct saveslot_thread){.run = run, .argument = argument};
    if (pthread_create(&thread->native, NULL, thread_main, thread) == 0)
        return thread;
    free(thread);
    return NULL;
}

void saveslot_thread_join(struct saveslot_thread *thread)
{
    if (!thread)
        return;
    pthread_join(thread->native, NULL);
    free(thread);
}

void saveslot_keep_loaded(const void *address)
{
    Dl_info library;
    if (dladdr(address, &library))
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static pthread_mutex_t process_mutex = PTHREAD_MUTEX_INITIALIZER;

void saveslot_process_lock(void)
{
    pthread_mutex_lock(&process_mutex);
}

void saveslot_process_unlock(void)
{
    pthread_mutex_unlock(&process_mutex);
}

struct saveslot_monitor *saveslot_monitor_new(void)
{
    struct saveslot_monitor *monitor = malloc(sizeof *monitor);
    if (!monitor)
        return NULL;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
#ifndef __APPLE__
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
#endif
    pthread_cond_init(&monitor->condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&monitor->mutex, NULL);
    return monitor;
}

void saveslot_monitor_free(struct saveslot_monitor *monitor)
{
    if (!monitor)
        return;
    pthread_cond_destroy(&monitor->condition);
    pthread_mutex_destroy(&monitor->mutex);
    free(monitor);
}

void saveslot_monitor_enter(struct saveslot_monitor *monitor)
{
    pthread_mutex_lock(&monitor->mutex);
}

void saveslot_monitor_leave(struct saveslot_monitor *monitor)
{
    pthread_mutex_unlock(&monitor->mutex);
}

void saveslot_monitor_wake_all(struct saveslot_monitor *monitor)
{
    pthread_cond_broadcast(&monitor->condition);
}

void saveslot_monitor_wait(struct saveslot_monitor *monitor, int64_t ms)
{
    const int64_t day_ms = 86400000; /* which any time_t holds */
    ms = ms < 0 ? 0 : ms < day_ms ? ms : day_ms;
#ifdef __APPLE__
    struct timespec duration = timespec_of(ms);
    pthread_cond_timedwait_relative_np(&monitor->condition, &monitor->mutex, &duration);
#else
    struct timespec deadline = timespec_of(read_clock_ms(CLOCK_MONOTONIC) + ms);
    pthread_cond_timedwait(&monitor->condition, &monitor->mutex, &deadline);
#endif
}

#endif
