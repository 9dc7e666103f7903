/* Players who write without pause, each on a thread and with a log of its writes. */
#ifndef SAVESLOT_TESTS_FAULTS_LEDGER_H
#define SAVESLOT_TESTS_FAULTS_LEDGER_H

#include "tests/faults/audit.h"

struct ledger;

/* The players are made at `server`, and write to `url`. */
struct ledger *ledger_start(const struct server *server, const char *url, int players,
                            uint64_t seed);
/* Waits until every player has had `count` more writes acknowledged. */
void ledger_await_writes(struct ledger *ledger, int count);
/* Has one player lose its connection to this port in mid-upload, and waits for its retry. */
void ledger_cut_upload(struct ledger *ledger, int port, uint64_t *seed);
/* Returns once no write is unanswered. */
void ledger_stop(struct ledger *ledger);

/* The rest need a stopped ledger. */

/* The longest that any player went without an acknowledgement, between two clock_ms() times. */
int ledger_longest_wait_ms(const struct ledger *ledger, int64_t from_ms, int64_t until_ms);
/* Sends again the last writes before a time, as if their replies had been lost. */
void ledger_repeat(struct ledger *ledger, int64_t before_ms);
/* Reads every write back, and adds what it finds to *audit. */
void ledger_audit(struct ledger *ledger, struct audit *audit);

#endif
