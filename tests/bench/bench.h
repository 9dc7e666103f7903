/* What every benchmark shares. All of it runs on one thread, and any failure to set up ends the
 * program. Results go to stdout as Markdown, and progress to stderr. */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

struct options {
    const char *saveslotd;
    const char *saveslot;
    const char *tools;
    const char *database; /* NULL: a private PostgreSQL in a temporary folder */
    const char *saves;    /* NULL: generated data */
    const char *nakama;   /* NULL: measure saveslot alone */
    const char *chart;    /* NULL: draw none */
    const char *rows;     /* Shell patterns, joined by commas */
    size_t nakama_pid;
    size_t seconds;
    size_t pairs;
    size_t connections;
    size_t players;
};

/* Whether --rows picks the row with this id. */
bool row_wanted(const struct options *options, const char *id);

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* As calloc, reallocarray and asprintf, but these never return NULL. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

double now_seconds(void);

/* Sorts the values, of which there is at least one. A fraction of 0.5 gives the median. */
double percentile(double *values, size_t count, double fraction);

#endif
