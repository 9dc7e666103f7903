/*
 * A real server whose database holds one run of a simulation at a time. Its clock stands still
 * until the run moves it, and going back to a backup takes a few milliseconds.
 */
#ifndef SAVESLOT_TESTS_SIMULATION_WORLD_H
#define SAVESLOT_TESTS_SIMULATION_WORLD_H

#include "tests/support/support.h"

struct world {
    struct server *server; /* it runs no background jobs */
    int64_t now_ms;        /* the true time, since 1970. Move it freely, and only forward */

    struct pg_conn *connection;
    int64_t server_ms;
    int runs;
};

struct world *world_create(void);
/* What the database holds now is what each run will begin with. */
void world_keep_as_start(struct world *world);
void world_begin_run(struct world *world);

/* Call this before each request: it gives the server the time. */
void world_tell_time(struct world *world);
/* A run has one backup, which is at first of how it began. */
void world_back_up(struct world *world);
void world_restore(struct world *world);

#endif
