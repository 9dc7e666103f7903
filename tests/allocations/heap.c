#include "tests/allocations/heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The dynamic loader allocates before a sanitizer has started. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))
#define INTERPOSED __attribute__((visibility("default"))) UNCHECKED

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's and ASan's */
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
__attribute__((weak)) void *__interceptor_calloc(size_t count, size_t size);
__attribute__((weak)) void *__interceptor_realloc(void *block, size_t size);
__attribute__((weak)) void __sanitizer_print_stack_trace(void);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

enum {
    MAX_NOTED = 1 << 18
};

/* Where each allocation of the last run with no failure was called from. */
static const void *_Atomic callers[MAX_NOTED];
static atomic_long made, first_failure, last_failure;
static atomic_bool is_watched, is_traced;
static _Thread_local bool is_spared;

void heap_plan(long first, long last)
{
    first_failure = first;
    last_failure = last;
    made = 0;
}

void heap_watch(bool watched)
{
    is_watched = watched;
}

long heap_count(void)
{
    return made;
}

bool heap_caller_made_over(long number, long limit)
{
    long count = 0;
    for (long i = 1; i < MAX_NOTED && callers[i] && count <= limit; i++)
        count += number < MAX_NOTED && callers[i] == callers[number];
    return count > limit;
}

void heap_trace(void)
{
    is_traced = true;
}

UNCHECKED static bool fails(const void *caller)
{
    long number = is_watched && !is_spared ? ++made : 0;
    if (!first_failure && number < MAX_NOTED)
        callers[number] = caller;
    if (number == 0 || number < first_failure || number > last_failure)
        return false;
    if (is_traced && number == first_failure && __sanitizer_print_stack_trace)
        __sanitizer_print_stack_trace();
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */

INTERPOSED void *calloc(size_t count, size_t size)
{
    return fails(__builtin_return_address(0))
               ? NULL
               : (__interceptor_calloc ? __interceptor_calloc : __libc_calloc)(count, size);
}

INTERPOSED void *realloc(void *block, size_t size)
{
    return fails(__builtin_return_address(0))
               ? NULL
               : (__interceptor_realloc ? __interceptor_realloc : __libc_realloc)(block, size);
}

INTERPOSED void *malloc(size_t size)
{
    return fails(__builtin_return_address(0))
               ? NULL
               : (__interceptor_realloc ? __interceptor_realloc : __libc_realloc)(NULL, size);
}

/* ASan's own does not call malloc(). */
INTERPOSED char *strdup(const char *text)
{
    char *copy = malloc(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

/* ASan calls this as a thread starts, and aborts if it fails. */
INTERPOSED int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    is_spared = true;
    union {
        void *address;
        int (*call)(pthread_t, pthread_attr_t *);
    } real = {dlsym(RTLD_NEXT, "pthread_getattr_np")};
    int result = real.call(thread, attributes);
    is_spared = false;
    return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
