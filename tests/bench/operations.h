/* What a player can do, in each server's own API. */
#ifndef BENCH_OPERATIONS_H
#define BENCH_OPERATIONS_H

#include "tests/bench/driver.h"

enum operation_id {
    SIGN_IN,     /* With the player's device key; keeps the token */
    SIGN_IN_NEW, /* With a key never seen before; leaves the player as it was */
    SAVE,
    SAVE_KEYED,    /* With an idempotency key of its own */
    SAVE_STREAMED, /* With the next key of the player's stream */
    LOAD,
    LIST_SLOTS,
    OPERATION_COUNT
};

extern const struct operation saveslot_operations[OPERATION_COUNT];
extern const struct operation nakama_operations[OPERATION_COUNT];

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

#endif
