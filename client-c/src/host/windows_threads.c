#include "client-c/src/host/threads.h"

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <stdlib.h>
#include <windows.h>

struct saveslot_thread {
    HANDLE native;
    void (*run)(void *);
    void *argument;
};

struct saveslot_monitor {
    SRWLOCK mutex;
    CONDITION_VARIABLE condition;
};

int64_t saveslot_clock_ms(void)
{
    return (int64_t)GetTickCount64();
}

int64_t saveslot_wall_clock_ms(void)
{
    const int64_t from_1601_to_1970_ms = 11644473600000;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return (((int64_t)now.dwHighDateTime << 32) + now.dwLowDateTime) / 10000 - from_1601_to_1970_ms;
}

void saveslot_sleep_ms(int64_t ms)
{
    Sleep((DWORD)ms);
}

static unsigned __stdcall thread_main(void *self)
{
    struct saveslot_thread *thread = self;
    thread->run(thread->argument);
    return 0;
}

struct saveslot_thread *saveslot_thread_start(void (*run)(void *), void *argument)
{
    struct saveslot_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (struct saveslot_thread){.run = run, .argument = argument};
    thread->native = (HANDLE)_beginthreadex(NULL, 0, thread_main, thread, 0, NULL);
    if (thread->native)
        return thread;
    free(thread);
    return NULL;
}

void saveslot_thread_join(struct saveslot_thread *thread)
{
    if (!thread)
        return;
    WaitForSingleObject(thread->native, INFINITE);
    CloseHandle(thread->native);
    free(thread);
}

void saveslot_keep_loaded(const void *address)
{
    HMODULE library;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       address, &library);
}

static SRWLOCK process_mutex = SRWLOCK_INIT;

void saveslot_process_lock(void)
{
    AcquireSRWLockExclusive(&process_mutex);
}

void saveslot_process_unlock(void)
{
    ReleaseSRWLockExclusive(&process_mutex);
}

struct saveslot_monitor *saveslot_monitor_new(void)
{
    /* Zeroed memory is an initialised SRWLOCK and CONDITION_VARIABLE. */
    return calloc(1, sizeof(struct saveslot_monitor));
}

void saveslot_monitor_free(struct saveslot_monitor *monitor)
{
    free(monitor);
}

void saveslot_monitor_enter(struct saveslot_monitor *monitor)
{
    AcquireSRWLockExclusive(&monitor->mutex);
}

void saveslot_monitor_leave(struct saveslot_monitor *monitor)
{
    ReleaseSRWLockExclusive(&monitor->mutex);
}

void saveslot_monitor_wake_all(struct saveslot_monitor *monitor)
{
    WakeAllConditionVariable(&monitor->condition);
}

void saveslot_monitor_wait(struct saveslot_monitor *monitor, int64_t ms)
{
    if (ms > 0)
        SleepConditionVariableSRW(&monitor->condition, &monitor->mutex,
                                  ms < INFINITE ? (DWORD)ms : INFINITE, 0);
}

#endif
