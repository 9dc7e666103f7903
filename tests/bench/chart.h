/* The ratios to Nakama as a bar chart. */
#ifndef BENCH_CHART_H
#define BENCH_CHART_H

#include <stddef.h>

struct bar {
    const char *title; /* With no markup in it */
    double ratio;
    double goal;
};

/* Writes an SVG file. */
void chart_write(const char *path, const struct bar *bars, size_t count);

#endif
