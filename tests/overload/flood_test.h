/*
 * Runs floods against a server while two bystanders play: one saves 1 KiB twenty times a second,
 * and one uploads over a poor link. The test fails if either is refused, or the server dies, or it
 * holds on to anything afterwards. At full size, the server and its PostgreSQL share the memory cap
 * that capped.sh made.
 */
#ifndef SAVESLOT_TESTS_OVERLOAD_FLOOD_TEST_H
#define SAVESLOT_TESTS_OVERLOAD_FLOOD_TEST_H

#include "tests/api/steps.h"

#include <stdatomic.h>

struct flood_test;
typedef void flood(struct flood_test *flood_test);

struct flood_test {
    const char *name;
    size_t seconds;   /* at full size; a flood with a set amount of work may go on for longer */
    flood *floods[8]; /* each runs on a thread of its own */

    struct server *server;
    const char *game;
    int64_t end_ms;
    atomic_size_t running;
    atomic_size_t statuses[600]; /* what the floods were told; 0 is a closed connection */
};

void flood_test_run(struct flood_test *flood_test);

bool flood_test_goes_on(const struct flood_test *flood_test);
struct caller flood_test_guest(const struct flood_test *flood_test);
/* Counts a flood's answer, which must be `usual`, or shed load. Returns whether it was `usual`. */
bool flood_test_note(struct flood_test *flood_test, int status, int usual);

#endif
