/*
 * Players who write without pause, each on a thread, and the ledger of what they were told is
 * stored. A round is a save and then a stat add, each sent with its key until it is acknowledged.
 */
#ifndef SAVESLOT_TESTS_CLUSTER_LEDGER_H
#define SAVESLOT_TESTS_CLUSTER_LEDGER_H

#include "tests/support/support.h"

struct ledger;

struct audit {
    int rounds;  /* acknowledged */
    int retried; /* writes that had to be sent again */
    int lost;
    int doubled;
};

/* The players are made at `server`, and write to `url`. */
struct ledger *ledger_start(const struct server *server, const char *url);
/* Waits until every player has been through `count` more rounds. */
void ledger_await_rounds(struct ledger *ledger, int count);
/* Returns once no write is unanswered. */
void ledger_stop(struct ledger *ledger);

/* The rest need a stopped ledger. */

/* The longest that any player went without an acknowledged save, between two clock_ms() times. */
int ledger_longest_wait_ms(const struct ledger *ledger, int64_t from_ms, int64_t until_ms);
/* Sends again the last rounds before a time, as if their replies had been lost. */
void ledger_repeat(struct ledger *ledger, int64_t before_ms);
/* Reads every write back. */
struct audit ledger_audit(struct ledger *ledger);

#endif
