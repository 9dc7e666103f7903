/*
 * All that the client needs from the operating system, on POSIX and on Windows. Paths are UTF-8 on
 * both. A call that fails leaves the cause in errno. Any thread.
 */
#ifndef SAVESLOT_PLATFORM_H
#define SAVESLOT_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Milliseconds on a clock that nobody can set, from an arbitrary start. */
int64_t saveslot_clock_ms(void);
void saveslot_sleep_ms(int64_t ms);

/* NULL on failure. Joining waits for `run` to return and frees the thread; it accepts NULL. */
struct saveslot_thread *saveslot_thread_start(void (*run)(void *), void *argument);
void saveslot_thread_join(struct saveslot_thread *thread);

/* A mutex, not recursive, with one condition variable. NULL on failure. */
struct saveslot_monitor *saveslot_monitor_new(void);
void saveslot_monitor_free(struct saveslot_monitor *monitor);
void saveslot_monitor_enter(struct saveslot_monitor *monitor);
void saveslot_monitor_leave(struct saveslot_monitor *monitor);
void saveslot_monitor_wake_all(struct saveslot_monitor *monitor);
/* Waits, inside the monitor, for a wake or for saveslot_clock_ms(). It may return early. */
void saveslot_monitor_wait(struct saveslot_monitor *monitor, int64_t deadline_ms);

/*
 * Locks a file, creating it, until it is unlocked or the process ends. NULL with errno EBUSY if
 * anyone holds it, this process included. Unlocking accepts NULL.
 */
struct saveslot_file_lock *saveslot_file_lock(const char *path);
void saveslot_file_unlock(struct saveslot_file_lock *lock);

FILE *saveslot_file_open(const char *path, const char *mode);
/* For reading and writing, on disk, and gone once closed. */
FILE *saveslot_file_temporary(void);
bool saveslot_file_seek(FILE *file, uint64_t offset);
/* Fails with EISDIR or EINVAL unless it is a regular file. */
bool saveslot_file_size(FILE *file, uint64_t *size);
/* Returns once the bytes are on the disk. */
bool saveslot_file_flush(FILE *file);
bool saveslot_file_remove(const char *path);
/* Renames over `to` atomically and durably. On POSIX, `to` keeps its permissions. */
bool saveslot_file_replace(const char *from, const char *to);
/* Creates a folder and its parents, private to the user. One that exists is fine. */
bool saveslot_make_folders(const char *path);

#endif
