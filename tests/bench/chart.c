#include "tests/bench/chart.h"

#include "tests/bench/bench.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    WIDTH = 760,
    TITLES_WIDTH = 230,
    BARS_WIDTH = 460,
    TOP = 56,
    ROW_HEIGHT = 26
};

static void draw_bar(FILE *svg, const struct bar *bar, size_t top, double unit)
{
    double end = TITLES_WIDTH + bar->ratio * unit;
    double goal = TITLES_WIDTH + bar->goal * unit;
    fprintf(svg, "<g transform='translate(0 %zu)'>\n", top);
    fprintf(svg, "<text x='%d' y='14' text-anchor='end'>%s</text>\n", TITLES_WIDTH - 10,
            bar->title);
    fprintf(svg, "<rect x='%d' width='%.1f' height='18' fill='%s'/>\n", TITLES_WIDTH,
            bar->ratio * unit, bar->ratio < bar->goal ? "#e0a040" : "#6aa5e8");
    fprintf(svg, "<rect x='%d' width='%.1f' height='18' fill='#a8b0ba'/>\n", TITLES_WIDTH, unit);
    fprintf(svg, "<path d='M%.1f -2v22' stroke='#1f2328' stroke-width='2'/>\n", goal);
    fprintf(svg, "<text x='%.1f' y='14' font-weight='bold'>%.1fx</text>\n</g>\n",
            (end > goal ? end : goal) + 8, bar->ratio);
}

void chart_write(const char *path, const struct bar *bars, size_t count)
{
    double longest = 1;
    for (const struct bar *bar = bars; bar < bars + count; bar++) {
        longest = bar->ratio > longest ? bar->ratio : longest;
        longest = bar->goal > longest ? bar->goal : longest;
    }
    FILE *svg = fopen(path, "w");
    if (!svg)
        die("%s: %s", path, strerror(errno));
    fprintf(svg,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%zu' font-size='13'"
            " font-family='sans-serif' fill='#1f2328'>\n"
            "<rect width='100%%' height='100%%' fill='#fff'/>\n"
            "<text x='16' y='22' font-size='15' font-weight='bold'>Requests a second, as a multiple"
            " of Nakama's</text>\n"
            "<text x='16' y='41'>Grey is Nakama, and the black mark is the goal.</text>\n",
            WIDTH, TOP + count * ROW_HEIGHT + 8);
    for (size_t i = 0; i < count; i++)
        draw_bar(svg, &bars[i], TOP + i * ROW_HEIGHT, BARS_WIDTH / longest);
    fputs("</svg>\n", svg);
    if (fclose(svg) != 0)
        die("%s: %s", path, strerror(errno));
}
