#include "tests/bench/wide/table.h"

#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum {
    MAX_ROWS = 200,
    SHOWN_ROWS = 12,
    MAX_PROCESSES = 64,
};

struct cost {
    double wall_ms, client_ms, server_ms, round_trips;
};

static struct row {
    const char *operation, *input;
    struct cost costs[PASS_COUNT];
} rows[MAX_ROWS];
static size_t row_count;

static enum pass current_pass;
static const struct link *current_link;
static struct cost start;
static clockid_t server_clocks[MAX_PROCESSES];
static size_t server_clock_count;

static void watch_process(pid_t pid)
{
    if (server_clock_count < MAX_PROCESSES &&
        clock_getcpuclockid(pid, &server_clocks[server_clock_count]) == 0)
        server_clock_count++;
}

void table_begin_pass(enum pass pass, const struct link *link)
{
    current_pass = pass;
    current_link = link;
    server_clock_count = 0;
    watch_process(shared_server()->process.pid);
    char *pids =
        sql(shared_server(), "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()"
                             " AND backend_type = 'client backend'");
    for (const char *pid; (pid = strsep(&pids, "\n"));)
        watch_process((pid_t)strtol(pid, NULL, 10));
}

static double cpu_ms(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

static struct cost cost_so_far(void)
{
    struct cost cost = {0, cpu_ms(RUSAGE_SELF) + cpu_ms(RUSAGE_CHILDREN), 0,
                        (double)current_link->round_trips};
    for (size_t i = 0; i < server_clock_count; i++) {
        struct timespec used = {0};
        clock_gettime(server_clocks[i], &used);
        cost.server_ms += (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
    }
    return cost;
}

void timing_start(void)
{
    start = cost_so_far();
    start.wall_ms = now_ms();
}

static void record(const char *operation, const char *input, double wall_ms)
{
    struct cost end = cost_so_far();
    struct row *row = rows;
    while (row < rows + row_count &&
           (strcmp(row->operation, operation) != 0 || strcmp(row->input, input) != 0))
        row++;
    require(row < rows + MAX_ROWS, "too many rows");
    if (row == rows + row_count)
        rows[row_count++] = (struct row){.operation = operation, .input = input};
    struct cost *cost = &row->costs[current_pass];
    if (cost->wall_ms == 0 || wall_ms < cost->wall_ms)
        *cost = (struct cost){wall_ms, end.client_ms - start.client_ms,
                              end.server_ms - start.server_ms, end.round_trips - start.round_trips};
}

void timing_stop(const char *operation, const char *input)
{
    record(operation, input, now_ms() - start.wall_ms);
}

void timing_stop_request(const char *operation, const char *input)
{
    record(operation, input, current_link->answered_ms - current_link->asked_ms);
}

void table_require(const char *operation)
{
    for (size_t i = 0; i < row_count; i++)
        if (strcmp(rows[i].operation, operation) == 0)
            return;
    fail_at(__FILE__, __LINE__, "nothing times `%s`", operation);
}

static int costlier_first(const void *one, const void *other)
{
    double difference = ((const struct row *)other)->costs[PASS_LARGE].wall_ms -
                        ((const struct row *)one)->costs[PASS_LARGE].wall_ms;
    return (difference > 0) - (difference < 0);
}

static void print_row(const char *label, const struct cost *costs)
{
    const struct cost *large = &costs[PASS_LARGE];
    printf("| %s | %.1f | %.0f | %.0f | %.0f | %.0f | %.0f |\n", label, costs[PASS_SMALL].wall_ms,
           costs[PASS_FAR].wall_ms, large->wall_ms, large->client_ms, large->server_ms,
           large->round_trips);
}

static void raise_to(double *most, double value)
{
    *most = value > *most ? value : *most;
}

void table_print(const char *title, bool all)
{
    qsort(rows, row_count, sizeof *rows, costlier_first);
    printf("\n| %s | Small, ms | 50 ms away, ms | Large, ms | Its client CPU | Its server CPU | "
           "Its round trips |\n"
           "|---|--:|--:|--:|--:|--:|--:|\n",
           title);
    size_t shown = all || row_count < SHOWN_ROWS ? row_count : SHOWN_ROWS;
    for (const struct row *row = rows; row < rows + shown; row++)
        print_row(textf("`%s`%s%s", row->operation, *row->input ? ", " : "", row->input),
                  row->costs);

    struct cost worst[PASS_COUNT] = {{0}};
    for (const struct row *row = rows + shown; row < rows + row_count; row++) {
        for (int pass = 0; pass < PASS_COUNT; pass++) {
            raise_to(&worst[pass].wall_ms, row->costs[pass].wall_ms);
            raise_to(&worst[pass].client_ms, row->costs[pass].client_ms);
            raise_to(&worst[pass].server_ms, row->costs[pass].server_ms);
            raise_to(&worst[pass].round_trips, row->costs[pass].round_trips);
        }
    }
    if (shown < row_count)
        print_row(textf("The other %zu, at most", row_count - shown), worst);
    fflush(stdout);
    row_count = 0;
}
