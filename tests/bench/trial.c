#include "tests/bench/trial.h"

#include <stdio.h>
#include <stdlib.h>

void trial_start(struct trial *trial, const struct options *options)
{
    *trial = (struct trial){options, .server = server_start(options)};
    trial->audience = (struct audience){trial->server.url, saveslot_operations,
                                        .connections = options->connections,
                                        .population = population_of(options->players)};
    audience_run_each(&trial->audience, SIGN_IN, 1, 1);
}

bool trial_end(struct trial *trial)
{
    free(trial->audience.population.players);
    server_stop(&trial->server);
    return trial->audience.errors == 0;
}

double trial_rate(struct trial *trial, enum operation_id operation)
{
    size_t rounds = trial->options->pairs;
    double *rates = allocate(rounds, sizeof *rates);
    audience_run(&trial->audience, operation, 1);
    for (size_t i = 0; i < rounds; i++)
        rates[i] =
            audience_run(&trial->audience, operation, (double)trial->options->seconds).per_second;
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
