#include "tests/simulation/search.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_JOBS = 64,
    MOST_TALLIES = 128,
    RUN_SECONDS = 60,
    RUN_CPU_SECONDS = 4,
    /* In a search of at least so many seeds, whatever happens more rarely than this is starved. */
    LONG_SEARCH_SEEDS = 1000,
    RAREST_ONE_IN_SEEDS = 100
};

/* What a run tells its job, in memory that they share, so that a crash loses none of it. */
static struct outcome_of_run {
    const char *broken_promise;
    long tallies[MOST_TALLIES];
    size_t trace_size;
    char trace[1 << 18];
} * latest;

/* Shared by all jobs. */
struct totals {
    atomic_long begun, failures, tallies[MOST_TALLIES];
};

static const char *tally_names[MOST_TALLIES];

static void *shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(memory != MAP_FAILED, "no shared memory");
    return memory;
}

static size_t tally_index(const char *name)
{
    size_t i = 0;
    while (tally_names[i] && strcmp(tally_names[i], name) != 0)
        i++;
    return i;
}

void tally_declare(const char *name)
{
    require(tally_index(name) < MOST_TALLIES - 1, "too many tallies");
    tally_names[tally_index(name)] = name;
}

void tally(const char *name)
{
    require(tally_names[tally_index(name)], "the tally \"%s\" was not declared", name);
    latest->tallies[tally_index(name)]++;
}

__attribute__((format(printf, 1, 0))) static void add_line(const char *format, va_list arguments)
{
    char line[1024];
    vsnprintf(line, sizeof line, format, arguments);
    if (latest->trace_size + sizeof line + 4 < sizeof latest->trace)
        latest->trace_size += (size_t)sprintf(latest->trace + latest->trace_size, "  %s\n", line);
}

void trace(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_line(format, arguments);
    va_end(arguments);
}

bool trace_wants_detail(void)
{
    return setting("SIMULATION_DETAIL", 0);
}

void violation(const char *promise, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_line(textf("BROKEN: %s", format), arguments);
    va_end(arguments);
    latest->broken_promise = promise;
    _exit(EXIT_SUCCESS);
}

/* Returns the promise that the run broke, or NULL. */
static const char *run_plan(const struct simulation *simulation, struct world *world,
                            const struct plan *plan)
{
    memset(latest, 0, offsetof(struct outcome_of_run, trace) + 1);
    world_begin_run(world);
    const char *folder = temp_folder();
    pid_t child = fork();
    if (child == 0) {
        signal(SIGALRM, SIG_DFL); /* Check's handler would end the whole test */
        alarm(RUN_SECONDS);
        setrlimit(RLIMIT_CPU, &(struct rlimit){RUN_CPU_SECONDS, RUN_CPU_SECONDS});
        simulation->perform(world, plan, folder);
        _exit(EXIT_SUCCESS);
    }
    int status;
    require(waitpid(child, &status, 0) == child, "a run could not be started");
    folder_remove(folder);
    return status == 0 ? latest->broken_promise : "nothing crashes or hangs";
}

struct shrinking {
    const struct simulation *simulation;
    struct world *world;
    const char *promise;
    struct plan plan;
};

/* Takes the simpler plan if it differs, and still breaks the promise. */
static bool try_plan(struct shrinking *shrinking, const struct plan *simpler)
{
    const struct plan *plan = &shrinking->plan;
    if (simpler->options == plan->options && simpler->step_count == plan->step_count &&
        memcmp(simpler->steps, plan->steps, sizeof plan->steps) == 0)
        return false;
    const char *promise = run_plan(shrinking->simulation, shrinking->world, simpler);
    if (!promise || strcmp(promise, shrinking->promise) != 0)
        return false;
    shrinking->plan = *simpler;
    return true;
}

static bool drop_steps(struct shrinking *shrinking, int count)
{
    bool has_shrunk = false;
    for (int end = shrinking->plan.step_count; end >= count; end -= count) {
        struct plan simpler = shrinking->plan;
        memmove(simpler.steps + end - count, simpler.steps + end,
                (size_t)(simpler.step_count - end) * sizeof *simpler.steps);
        simpler.step_count -= count;
        has_shrunk |= try_plan(shrinking, &simpler);
    }
    return has_shrunk;
}

/* Most failures need few of the plan's operations, so this saves many runs. */
static void drop_operations(struct shrinking *shrinking)
{
    const struct plan whole = shrinking->plan;
    for (const struct step *step = whole.steps; step < whole.steps + whole.step_count; step++) {
        const struct step *first = whole.steps;
        while (first->operation != step->operation)
            first++;
        struct plan simpler = shrinking->plan;
        simpler.step_count = 0;
        for (int i = 0; i < shrinking->plan.step_count; i++)
            if (shrinking->plan.steps[i].operation != step->operation)
                simpler.steps[simpler.step_count++] = shrinking->plan.steps[i];
        if (first == step && simpler.step_count < shrinking->plan.step_count)
            try_plan(shrinking, &simpler);
    }
}

static void simplify(struct shrinking *shrinking)
{
    for (uint32_t option = 1; option; option <<= 1) {
        struct plan simpler = shrinking->plan;
        simpler.options &= ~option;
        try_plan(shrinking, &simpler);
    }
    for (int i = 0; i < shrinking->plan.step_count; i++) {
        struct plan simpler = shrinking->plan;
        simpler.steps[i].fault = 0;
        try_plan(shrinking, &simpler);
        simpler = shrinking->plan;
        simpler.steps[i].choices = 0;
        try_plan(shrinking, &simpler);
    }
}

static const char *plan_text(const struct plan *plan)
{
    const char *text = textf("%llu.%u", (unsigned long long)plan->seed, plan->options);
    for (const struct step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        text = textf("%s/%d.%d.%d.%d.%d.%u", text, step->operation, step->device, step->slot,
                     step->fault, step->fault_at, step->choices);
    return text;
}

static int next_number(char **text)
{
    *text += strspn(*text, "./");
    return (int)strtol(*text, text, 10);
}

static struct plan parse_plan(char *text)
{
    struct plan plan = {.seed = strtoull(text, &text, 10)};
    plan.options = (uint32_t)next_number(&text);
    while (*text == '/' && plan.step_count < PLAN_STEPS) {
        struct step *step = &plan.steps[plan.step_count++];
        step->operation = next_number(&text);
        step->device = next_number(&text);
        step->slot = next_number(&text);
        step->fault = next_number(&text);
        step->fault_at = next_number(&text);
        step->choices = (uint32_t)next_number(&text);
    }
    return plan;
}

static void shrink_and_show(struct shrinking shrinking)
{
    drop_steps(&shrinking, PLAN_STEPS / 4);
    drop_operations(&shrinking);
    drop_steps(&shrinking, 3);
    drop_steps(&shrinking, 1);
    simplify(&shrinking);
    while (drop_steps(&shrinking, 1))
        continue;
    run_plan(shrinking.simulation, shrinking.world, &shrinking.plan);
    dprintf(STDOUT_FILENO, "Seed %llu, shrunk to %d steps:\n%s  SIMULATION_PLAN=%s\n",
            (unsigned long long)shrinking.plan.seed, shrinking.plan.step_count, latest->trace,
            plan_text(&shrinking.plan));
}

static struct plan plan_of(const struct simulation *simulation, uint64_t seed)
{
    struct plan plan = {.seed = seed};
    simulation->draw(&plan);
    return plan;
}

static void run_job(const struct simulation *simulation, struct world *world, struct totals *totals,
                    long seeds)
{
    latest = shared_memory(sizeof *latest);
    const time_t end = time(NULL) + (time_t)setting("SIMULATION_SECONDS", INT32_MAX);
    for (long index; time(NULL) < end && (index = totals->begun++) < seeds;) {
        struct plan plan = plan_of(simulation, setting("SIMULATION_SEED", 1) + (uint64_t)index);
        const char *promise = run_plan(simulation, world, &plan);
        for (size_t i = 0; i < MOST_TALLIES; i++)
            totals->tallies[i] += latest->tallies[i];
        if (!promise)
            continue;
        dprintf(STDOUT_FILENO, "Seed %llu breaks \"%s\"\n", (unsigned long long)plan.seed, promise);
        if (totals->failures++ < (long)setting("SIMULATION_SHRINK", 1))
            shrink_and_show((struct shrinking){simulation, world, promise, plan});
        else if (setting("SIMULATION_SHRINK", 1) == 0)
            dprintf(STDOUT_FILENO, "%s", latest->trace);
    }
}

static struct world *prepared_world(const struct simulation *simulation)
{
    struct world *world = world_create();
    simulation->prepare(world);
    world_keep_as_start(world);
    return world;
}

/* Returns the name of one that is starved, or NULL. */
static const char *show_tallies(const struct totals *totals, long seeds)
{
    const char *starved = NULL;
    for (size_t i = 0; seeds >= RAREST_ONE_IN_SEEDS && tally_names[i]; i++) {
        printf("%8ld  %s\n", (long)totals->tallies[i], tally_names[i]);
        if (seeds >= LONG_SEARCH_SEEDS && totals->tallies[i] < seeds / RAREST_ONE_IN_SEEDS)
            starved = tally_names[i];
    }
    return starved;
}

static void show_plan(const struct simulation *simulation, struct plan plan)
{
    latest = shared_memory(sizeof *latest);
    const char *promise = run_plan(simulation, prepared_world(simulation), &plan);
    dprintf(STDOUT_FILENO, "%s", latest->trace);
    require(!promise, "the plan breaks \"%s\"", promise);
}

void search(const struct simulation *simulation, uint64_t default_seeds)
{
    char *one_plan = getenv("SIMULATION_PLAN");
    if (one_plan) {
        show_plan(simulation, parse_plan(one_plan));
        return;
    }
    const time_t start = time(NULL);
    long seeds = (long)setting("SIMULATION_SEEDS", default_seeds);
    size_t job_count = setting("SIMULATION_JOBS", 1);
    require(job_count <= MOST_JOBS, "at most %d jobs", MOST_JOBS);
    struct totals *totals = shared_memory(sizeof *totals);

    pid_t jobs[MOST_JOBS];
    for (size_t i = 0; i < job_count; i++) {
        struct world *world = prepared_world(simulation);
        if ((jobs[i] = fork()) == 0) {
            run_job(simulation, world, totals, seeds);
            _exit(EXIT_SUCCESS);
        }
    }
    for (size_t i = 0; i < job_count; i++) {
        int status;
        require(waitpid(jobs[i], &status, 0) == jobs[i] && status == 0, "a job failed");
    }

    seeds = totals->begun < seeds ? totals->begun : seeds;
    const char *starved = show_tallies(totals, seeds);
    printf("%ld seeds from %llu in %ld s: %ld failed\n", seeds,
           (unsigned long long)setting("SIMULATION_SEED", 1), (long)(time(NULL) - start),
           (long)totals->failures);
    fflush(stdout);
    require(totals->failures == 0, "%ld seeds failed", (long)totals->failures);
    require(!starved, "\"%s\" is starved", starved);
}

const char *replay(const struct simulation *simulation, uint64_t seed)
{
    static struct world *world;
    if (!world) {
        world = prepared_world(simulation);
        latest = shared_memory(sizeof *latest);
    }
    struct plan plan = plan_of(simulation, seed);
    run_plan(simulation, world, &plan);
    return textf("%s", latest->trace);
}
