/* Keeps a backup of each of the last nights in a folder, on a thread of its own. */
#ifndef SERVER_JOBS_NIGHTLY_H
#define SERVER_JOBS_NIGHTLY_H

#include "server/base/background.h"

#include <time.h>

/* Its user zeroes it, and fills in all but the last member. It borrows the strings. */
struct nightly {
    const char *database_url;
    const char *folder;
    unsigned hour; /* in UTC */
    unsigned kept;
    uint64_t min_free_bytes; /* 0 for the default */
    time_t created_at;       /* the database's, if known: no night before it was missed */
    bool starts_at_once;     /* the night before that gets a backup all the same */
    struct background background;
};

bool nightly_start(struct nightly *nightly);
/* Abandons a backup that is under way. Does nothing if it was never started. */
void nightly_stop(struct nightly *nightly);

#endif
