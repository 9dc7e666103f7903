/* SHA-256, as the 64 lower-case hex digits that name content. Any thread. */
#ifndef SAVESLOT_BASE_HASH_H
#define SAVESLOT_BASE_HASH_H

#include <sodium.h>
#include <stdbool.h>

enum {
    SAVESLOT_HASH_BYTES = 65
};

bool saveslot_is_hash(const char *text);
void saveslot_hash_bytes(const void *bytes, size_t size, char sha256[SAVESLOT_HASH_BYTES]);
void saveslot_hash_finish(crypto_hash_sha256_state *state, char sha256[SAVESLOT_HASH_BYTES]);
void saveslot_hash_to_binary(const char *sha256, unsigned char binary[crypto_hash_sha256_BYTES]);

#endif
