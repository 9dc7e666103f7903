/* Requests a second for each operation, on saveslot and on Nakama in turn. */
#include "tests/bench/chart.h"
#include "tests/bench/operations.h"
#include "tests/bench/server.h"
#include "tests/bench/suites.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define WARM_UP_SECONDS 1.0

struct dataset {
    size_t save_bytes;
    size_t slots;
    bool incompressible;
};

static const struct dataset text_1k = {KIB, 1, false};
static const struct dataset text_64k = {64 * KIB, 1, false};
static const struct dataset text_1m = {MIB, 1, false};
static const struct dataset noise_1k = {KIB, 1, true};
static const struct dataset noise_64k = {64 * KIB, 1, true};
static const struct dataset noise_1m = {MIB, 1, true};
/* Nakama's list includes each value, so these are tiny. */
static const struct dataset ten_slots = {32, 10, false};
static const struct dataset no_saves = {0, 0, false};
static const struct dataset on_a_board = {0, 0, false};

/* Neighbouring rows with the same dataset share their players. */
static const struct row {
    const char *id;
    const char *title;
    enum operation_id operation;
    const struct dataset *dataset;
    double goal; /* Times Nakama's rate, or 0 for none */
} rows[] = {
    {"save-1k", "save 1 KiB", SAVE, &text_1k, 2},
    {"load-1k", "load 1 KiB", LOAD, &text_1k, 3.5},
    {"keyed-1k", "save 1 KiB, with a key", SAVE_KEYED, &text_1k, 0},
    {"streamed-1k", "save 1 KiB, with a stream key", SAVE_STREAMED, &text_1k, 0},
    {"client-1k", "save 1 KiB, as the syncing client does", SAVE_AS_CLIENT, &text_1k, 2},
    {"overwrite-1k", "save 1 KiB, overwriting with no base", SAVE_OVERWRITE, &text_1k, 2},
    {"first-1k", "save 1 KiB to a new slot", SAVE_FIRST, &text_1k, 2},
    {"save-64k", "save 64 KiB", SAVE, &text_64k, 6},
    {"load-64k", "load 64 KiB", LOAD, &text_64k, 6},
    {"keyed-64k", "save 64 KiB, with a key", SAVE_KEYED, &text_64k, 0},
    {"save-1m", "save 1 MiB", SAVE, &text_1m, 12},
    {"load-1m", "load 1 MiB", LOAD, &text_1m, 8},
    {"keyed-1m", "save 1 MiB, with a key", SAVE_KEYED, &text_1m, 0},
    {"sign-in-new", "guest sign-in, new", SIGN_IN_NEW, &no_saves, 2},
    {"sign-in-again", "guest sign-in, returning", SIGN_IN, &no_saves, 2},
    {"list", "list 10 slots", LIST_SLOTS, &ten_slots, 2},
    {"stat-add", "add to a stat on a leaderboard", ADD_STAT, &on_a_board, 2},
    {"stat-client", "add to that stat, as the syncing client does", ADD_STAT_AS_CLIENT, &on_a_board,
     2},
    {"board-top", "leaderboard top 100", BOARD_TOP, &on_a_board, 2},
    {"noise-save-1k", "save 1 KiB, incompressible", SAVE, &noise_1k, 0},
    {"noise-load-1k", "load 1 KiB, incompressible", LOAD, &noise_1k, 0},
    {"noise-save-64k", "save 64 KiB, incompressible", SAVE, &noise_64k, 0},
    {"noise-load-64k", "load 64 KiB, incompressible", LOAD, &noise_64k, 0},
    {"noise-save-1m", "save 1 MiB, incompressible", SAVE, &noise_1m, 0},
    {"noise-load-1m", "load 1 MiB, incompressible", LOAD, &noise_1m, 0},
};

enum {
    SAVESLOT,
    NAKAMA
};

struct contender {
    const char *name;
    pid_t pid;
    bool keeps_history;
    struct audience audience; /* its errors are the current row's */
    const struct dataset *dataset;

    /* Of the current row; the arrays have a value for each pair. */
    double *per_second;
    double *p99_ms;
};

struct contest {
    const struct options *options;
    struct server server;
    struct pool text;
    struct pool noise;
    struct contender contenders[2];
    size_t count;
};

static void populate(const struct contest *contest, struct contender *contender,
                     const struct dataset *dataset)
{
    size_t count = contest->options->players;
    if (dataset->save_bytes >= MIB)
        count = (count + 9) / 10;
    free(contender->audience.population.players);
    contender->dataset = dataset;
    contender->audience.population = population_of(count);
    contender->audience.population.pool =
        dataset->incompressible ? &contest->noise : &contest->text;
    contender->audience.population.save_bytes = dataset->save_bytes;
    contender->audience.population.slots = dataset->slots;
    audience_run_each(&contender->audience, SIGN_IN, 1, 1);
    if (dataset == &on_a_board)
        audience_run_each(&contender->audience, ADD_STAT, 1, 4);

    if (contender->keeps_history && dataset->slots == 1)
        audience_run_each(&contender->audience, SAVE, WRITES_TO_FILL_HISTORY,
                          WRITES_TO_FILL_HISTORY);
    else
        audience_run_each(&contender->audience, SAVE, dataset->slots, 1);
    if (contender->audience.errors > 0)
        die("%s refused %zu requests while its players were set up", contender->name,
            contender->audience.errors);
}

static double process_cpu_seconds(pid_t pid)
{
    clockid_t clock;
    struct timespec used = {0};
    if (pid > 0 && clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

/* Of PostgreSQL's open connections, if it runs on this machine. */
static double database_cpu_seconds(const struct server *server)
{
    PGresult *pids = PQexec(server->database, "SELECT pid FROM pg_stat_activity"
                                              " WHERE backend_type = 'client backend'");
    double seconds = 0;
    for (int i = 0; i < PQntuples(pids); i++)
        seconds += process_cpu_seconds((pid_t)strtol(PQgetvalue(pids, i, 0), NULL, 10));
    PQclear(pids);
    return seconds;
}

/* Running totals, whose growth over a round is shared among its requests. */
struct costs {
    double wal_bytes;
    double server_seconds, database_seconds, generator_seconds; /* of processor time */
};

static struct costs costs_so_far(const struct contest *contest, const struct contender *contender)
{
    const struct server *server = &contest->server;
    return (struct costs){server_query(server, "SELECT pg_current_wal_insert_lsn() - '0/0'", NULL),
                          process_cpu_seconds(contender->pid), database_cpu_seconds(server),
                          process_cpu_seconds(getpid())};
}

static void run_round(const struct contest *contest, struct contender *contender,
                      const struct row *row, size_t pair)
{
    struct costs before = costs_so_far(contest, contender);
    struct outcome outcome =
        audience_run(&contender->audience, row->operation, (double)contest->options->seconds);
    struct costs after = costs_so_far(contest, contender);

    contender->per_second[pair] = outcome.per_second;
    contender->p99_ms[pair] = outcome.p99_ms;
    double calls = (double)(outcome.successes + outcome.errors);
    fprintf(stderr,
            "  %-14s %-8s %7.0f/s  p99 %7.1f ms  a request: %7.0f B of WAL; CPU %4.0f us in the "
            "server, %4.0f in PostgreSQL, %3.0f in the generator\n",
            row->id, contender->name, outcome.per_second, outcome.p99_ms,
            (after.wal_bytes - before.wal_bytes) / calls,
            (after.server_seconds - before.server_seconds) * 1e6 / calls,
            (after.database_seconds - before.database_seconds) * 1e6 / calls,
            (after.generator_seconds - before.generator_seconds) * 1e6 / calls);
}

static void measure(struct contest *contest, const struct row *row)
{
    struct contender *end = contest->contenders + contest->count;
    for (struct contender *contender = contest->contenders; contender < end; contender++) {
        contender->audience.errors = 0;
        if (contender->dataset != row->dataset)
            populate(contest, contender, row->dataset);
        audience_run(&contender->audience, row->operation, WARM_UP_SECONDS);
    }
    for (size_t pair = 0; pair < contest->options->pairs; pair++)
        for (struct contender *contender = contest->contenders; contender < end; contender++)
            run_round(contest, contender, row, pair);

    /* Every player's last acknowledged save must be there, byte for byte. */
    if (row->dataset->slots == 1)
        for (struct contender *contender = contest->contenders; contender < end; contender++)
            audience_run_each(&contender->audience, LOAD, 1, 1);
}

static double median_ratio(const struct contest *contest)
{
    size_t pairs = contest->options->pairs;
    double *ratios = allocate(pairs, sizeof *ratios);
    for (size_t pair = 0; pair < pairs; pair++)
        ratios[pair] = contest->contenders[SAVESLOT].per_second[pair] /
                       contest->contenders[NAKAMA].per_second[pair];
    double median = percentile(ratios, pairs, 0.5);
    free(ratios);
    return median;
}

static void print_row(FILE *table, const struct contest *contest, const struct row *row,
                      double ratio)
{
    size_t pairs = contest->options->pairs;
    fprintf(table, "| %s |", row->title);
    for (size_t i = 0; i < contest->count; i++) {
        const struct contender *contender = &contest->contenders[i];
        fprintf(table, " %.0f | %.1f | %zu |", percentile(contender->per_second, pairs, 0.5),
                percentile(contender->p99_ms, pairs, 0.5), contender->audience.errors);
    }
    if (contest->count <= NAKAMA)
        fputs("\n", table);
    else if (row->goal > 0)
        fprintf(table, " **%.2fx** | %gx%s |\n", ratio, row->goal,
                ratio < row->goal ? ", missed" : "");
    else
        fprintf(table, " %.2fx | |\n", ratio);
}

static void print_report(const struct contest *contest, const char *table_rows)
{
    const struct options *options = contest->options;
    printf("%zu connections, %zu players, %s saves; the median of %zu rounds of %zu s.\n\n",
           options->connections, options->players, options->saves ? "real" : "generated",
           options->pairs, options->seconds);
    printf("| Operation | saveslot, a second | p99, ms | Errors |%s\n|---|--:|--:|--:|%s\n%s\n",
           options->nakama ? " Nakama, a second | p99, ms | Errors | Ratio | Goal |" : "",
           options->nakama ? "--:|--:|--:|--:|---|" : "", table_rows);
    printf("The longest history that thinning left: %.0f versions.\n\n",
           server_query(&contest->server,
                        "SELECT coalesce(max(count), 0) FROM (SELECT count(*)"
                        " FROM saveslot.versions GROUP BY owner_id, slot) kept",
                        NULL));
    printf("Peak memory: saveslotd %.0f MiB", peak_memory_mib(contest->server.pid));
    if (options->nakama_pid)
        printf(", Nakama %.0f MiB", peak_memory_mib((pid_t)options->nakama_pid));
    puts(".\n");
}

static bool run_rows(struct contest *contest)
{
    /* The table is printed whole, so that progress lines don't land inside it. */
    char *table_rows;
    size_t size;
    FILE *table = open_memstream(&table_rows, &size);
    if (!table)
        die("out of memory");
    bool sound = true;
    struct bar bars[COUNT(rows)];
    size_t bar_count = 0;
    for (const struct row *row = rows; row < rows + COUNT(rows); row++) {
        if (row_wanted(contest->options, row->id)) {
            measure(contest, row);
            double ratio = contest->count > NAKAMA ? median_ratio(contest) : 0;
            print_row(table, contest, row, ratio);
            if (row->goal > 0)
                bars[bar_count++] = (struct bar){row->title, ratio, row->goal};
            sound &= contest->contenders[SAVESLOT].audience.errors == 0;
        }
    }
    fclose(table);
    print_report(contest, table_rows);
    free(table_rows);
    if (contest->options->chart)
        chart_write(contest->options->chart, bars, bar_count);
    return sound;
}

static bool run_suite(const struct options *options, const struct corpus *corpus)
{
    struct contest contest = {
        .options = options,
        .text = pool_of_text(corpus),
        .noise = pool_of_noise(),
        .server = server_start(options),
        .contenders[SAVESLOT] = {"saveslot", contest.server.pid, .keeps_history = true,
                                 .audience = {contest.server.url, saveslot_operations,
                                              .connections = options->connections}},
        .contenders[NAKAMA] = {"Nakama", (pid_t)options->nakama_pid,
                               .audience = {options->nakama, nakama_operations,
                                            .connections = options->connections}},
        .count = options->nakama ? 2 : 1,
    };
    for (size_t i = 0; i < contest.count; i++) {
        contest.contenders[i].per_second = allocate(options->pairs, sizeof(double));
        contest.contenders[i].p99_ms = allocate(options->pairs, sizeof(double));
    }
    server_describe(&contest.server);
    kills_define(&contest.server, 0);
    bool sound = run_rows(&contest);

    for (size_t i = 0; i < contest.count; i++) {
        free(contest.contenders[i].per_second);
        free(contest.contenders[i].p99_ms);
        free(contest.contenders[i].audience.population.players);
    }
    server_stop(&contest.server);
    pool_free(&contest.text);
    pool_free(&contest.noise);
    return sound;
}

static const char *row_id(size_t index)
{
    return index < COUNT(rows) ? rows[index].id : NULL;
}

const struct suite throughput_suite = {row_id, run_suite};
