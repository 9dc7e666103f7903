/* What a player can do, in each server's own API. */
#ifndef BENCH_OPERATIONS_H
#define BENCH_OPERATIONS_H

#include "tests/bench/driver.h"
#include "tests/bench/server.h"

enum operation_id {
    SIGN_IN,     /* With the player's device key; keeps the token */
    SIGN_IN_NEW, /* With a key never seen before; leaves the player as it was */
    SAVE,
    SAVE_KEYED,     /* With an idempotency key of its own */
    SAVE_STREAMED,  /* With the next key of the player's stream */
    SAVE_AS_CLIENT, /* As the syncing client does: a delta, in a manifest with a stream key */
    SAVE_OVERWRITE, /* With no base */
    SAVE_FIRST,     /* To a new slot; leaves the player's last save as it was */
    LOAD,
    LIST_SLOTS,
    /* On the stat and the leaderboard of kills_define(). */
    ADD_STAT,
    ADD_STAT_AS_CLIENT, /* As the next update of a series */
    SET_STAT,           /* To a random value; saveslot only */
    BOARD_TOP,
    BOARD_AROUND, /* saveslot only */
    OPERATION_COUNT
};

extern const struct operation saveslot_operations[OPERATION_COUNT];
extern const struct operation nakama_operations[OPERATION_COUNT];

/* Gives the default game a stat `kills`, a leaderboard on it, and achievements for each 100. */
void kills_define(const struct server *server, size_t achievements);

/* Players with device keys, who have not signed in. The caller frees `players`. */
struct population population_of(size_t count);

/* A population, and the server that it plays on. */
struct audience {
    const char *url;
    const struct operation *operations;
    size_t connections;
    struct population population;
    size_t errors;
};

struct outcome audience_run(struct audience *audience, enum operation_id operation, double seconds);
/* Each player makes `calls` calls, and up to `spread` - 1 more. */
void audience_run_each(struct audience *audience, enum operation_id operation, size_t calls,
                       size_t spread);

/* After this many writes and up to as many more, every slot has been thinned, and the next
 * thinnings fall evenly. */
enum {
    WRITES_TO_FILL_HISTORY = 32
};

/* The parts that both APIs share. */

/* Writes a new random key of 48 characters. */
void device_key_generate(char key[static 49]);
/* Starts a request as the call's player. */
void call_start(struct call *call, const char *method_and_path);
/* Makes the next save's bytes in call->view, and returns the number of its slot. */
size_t call_next_save(struct call *call, enum body_encoding encoding);
/* Records that the server took the save. */
void call_saved(struct call *call);
/* Whether the reply has room for the player's last save and, if it was kept, holds it. */
bool call_loaded(struct call *call, enum body_encoding encoding);
/* Whether a kept reply has a full page of a leaderboard, each row with `marker`. */
bool call_listed(const struct call *call, const char *marker, size_t page_rows);

#endif
