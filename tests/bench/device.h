/* A player's device: the C client, moving the saves of a corpus. Any failed call is fatal. */
#ifndef BENCH_DEVICE_H
#define BENCH_DEVICE_H

#include "tests/bench/corpus.h"
#include "tests/bench/server.h"

#include <saveslot.h>

struct device {
    saveslot_client *client;
    saveslot_account *account;
    const char *url;
};

/* Creates or replaces a game. */
void game_apply(const struct server *server, const char *game, const char *document);

/* Signs in as a new guest. */
struct device device_open(const struct server *server, const char *game);
void device_close(struct device *device);

/* For the next two, `previous` is the save that the device already has, or NULL. */

/* Writes the save on `base` (NULL for the first), and returns its version for saveslot_free(). */
saveslot_version *device_save(const struct device *device, const saveslot_version *base,
                              const struct corpus_save *save, const struct corpus_save *previous);

/* Downloads each file that differs from `previous`. False unless the result is `expected`. */
bool device_load(const struct device *device, const saveslot_version *version,
                 const struct corpus_save *expected, const struct corpus_save *previous);

/* The median time to fetch all of a version's files uncompressed, as curl would. */
double device_plain_load_ms(const struct device *device, const saveslot_version *version);

#endif
