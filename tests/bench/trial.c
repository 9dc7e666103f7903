#include "tests/bench/trial.h"

#include <stdio.h>
#include <stdlib.h>

static double run(struct trial *trial, enum operation_id operation, double seconds)
{
    struct outcome outcome =
        drive(&(struct run){trial->server.url, &saveslot_operations[operation], &trial->population,
                            trial->options->connections, seconds});
    trial->errors += outcome.errors;
    return outcome.per_second;
}

struct trial trial_start(const struct options *options)
{
    struct trial trial = {options, server_start(options),
                          .population = population_of(options->players)};
    trial_for_all(&trial, SIGN_IN, 1, 1);
    return trial;
}

bool trial_end(struct trial *trial)
{
    free(trial->population.players);
    server_stop(&trial->server);
    return trial->errors == 0;
}

void trial_for_all(struct trial *trial, enum operation_id operation, size_t calls, size_t spread)
{
    population_owe(&trial->population, calls, spread);
    run(trial, operation, 0);
}

double trial_rate(struct trial *trial, enum operation_id operation)
{
    size_t rounds = trial->options->pairs;
    double *rates = allocate(rounds, sizeof *rates);
    run(trial, operation, 1);
    for (size_t i = 0; i < rounds; i++)
        rates[i] = run(trial, operation, (double)trial->options->seconds);
    double median = percentile(rates, rounds, 0.5);
    free(rates);
    return median;
}

void print_slowdown_heading(void)
{
    puts("| Calls a second | Small | Large | Slower by | Goal |\n|---|--:|--:|--:|---|");
}

void print_slowdown(const char *title, double small_rate, double large_rate, double goal)
{
    double slowdown = small_rate / large_rate;
    printf("| %s | %.0f | %.0f | **%.2fx** | %.1fx%s |\n", title, small_rate, large_rate, slowdown,
           goal, slowdown > goal ? ", missed" : "");
}
