#include "tests/bench/bench.h"

#include <err.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

bool row_wanted(const struct options *options, const char *id)
{
    char *patterns = text_of("%s", options->rows);
    bool wanted = false;
    for (char *rest = patterns; rest && !wanted;)
        wanted = fnmatch(strsep(&rest, ","), id, 0) == 0;
    free(patterns);
    return wanted;
}

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size)
{
    return memset(resize(NULL, count, size), 0, count * size);
}

void *resize(void *memory, size_t count, size_t size)
{
    memory = reallocarray(memory, count ? count : 1, size);
    if (!memory)
        die("out of memory");
    return memory;
}

char *text_of(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        die("out of memory");
    return text;
}

double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double percentile(double *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, ascending);
    return values[(size_t)((double)(count - 1) * fraction)];
}
