/* Apart from main.c, since the two load generators' headers use the same names. */
#include "tests/bench/cold/saving.h"

#include "tests/bench/operations.h"

struct saving {
    struct audience audience;
    struct pool pool;
};

struct saving *saving_start(const char *url, const struct corpus *corpus)
{
    struct saving *saving = allocate(1, sizeof *saving);
    *saving = (struct saving){{url, saveslot_operations, 64, .population = population_of(1000)},
                              pool_of_text(corpus)};
    saving->audience.population.pool = &saving->pool;
    saving->audience.population.save_bytes = KIB;
    saving->audience.population.slots = 1;
    audience_run_each(&saving->audience, SIGN_IN, 1, 1);
    audience_run_each(&saving->audience, SAVE, 1, WRITES_TO_FILL_HISTORY);
    return saving;
}

double saves_per_second(struct saving *saving, double seconds)
{
    audience_run(&saving->audience, SAVE, 0.5);
    double rate = audience_run(&saving->audience, SAVE, seconds).per_second;
    if (saving->audience.errors > 0)
        die("some saves failed");
    return rate;
}
