/* The clock, threads and locks, on POSIX and on Windows. Any thread. */
#ifndef SAVESLOT_HOST_THREADS_H
#define SAVESLOT_HOST_THREADS_H

#include <stdint.h>

/* Milliseconds on a clock that nobody can set, from an arbitrary start. It counts sleep. */
int64_t saveslot_clock_ms(void);
/* Since 1970. */
int64_t saveslot_wall_clock_ms(void);
void saveslot_sleep_ms(int64_t ms);

/* NULL on failure. Joining waits for `run` to return and frees the thread; it accepts NULL. */
struct saveslot_thread *saveslot_thread_start(void (*run)(void *), void *argument);
void saveslot_thread_join(struct saveslot_thread *thread);

/* Keeps the library that holds this address in memory until the process ends. */
void saveslot_keep_loaded(const void *address);

/* One lock for the whole process, not recursive, which needs no setting up. */
void saveslot_process_lock(void);
void saveslot_process_unlock(void);

/* A mutex, not recursive, with one condition variable. NULL on failure. */
struct saveslot_monitor *saveslot_monitor_new(void);
void saveslot_monitor_free(struct saveslot_monitor *monitor);
void saveslot_monitor_enter(struct saveslot_monitor *monitor);
void saveslot_monitor_leave(struct saveslot_monitor *monitor);
void saveslot_monitor_wake_all(struct saveslot_monitor *monitor);
/* Waits, inside the monitor, for a wake or for `ms` to pass. It may return early. */
void saveslot_monitor_wait(struct saveslot_monitor *monitor, int64_t ms);

#endif
