/* SHA-256, as the 64 lower-case hex digits that name content. Any thread. */
#ifndef SAVESLOT_BASE_HASH_H
#define SAVESLOT_BASE_HASH_H

#include <sodium.h>
#include <stdbool.h>
#include <stddef.h>

/*
 * Both use the processor's SHA instructions. Systems have Nettle, but its licence asks more of a
 * program that links it statically, so a self-contained build takes 7-Zip's.
 */
#ifdef SAVESLOT_7ZIP_SHA256
#include <Sha256.h>
struct saveslot_hasher {
    CSha256 state;
};
#else
#include <nettle/sha2.h>
struct saveslot_hasher {
    struct sha256_ctx state;
};
#endif

enum {
    SAVESLOT_HASH_BYTES = 65,
    SAVESLOT_BINARY_HASH_BYTES = 32
};

bool saveslot_is_hash(const char *text);
void saveslot_hash_bytes(const void *bytes, size_t size, char sha256[SAVESLOT_HASH_BYTES]);
void saveslot_hash_start(struct saveslot_hasher *hasher);
void saveslot_hash_add(struct saveslot_hasher *hasher, const void *bytes, size_t size);
void saveslot_hash_finish(struct saveslot_hasher *hasher, char sha256[SAVESLOT_HASH_BYTES]);
void saveslot_hash_to_binary(const char *sha256, unsigned char binary[SAVESLOT_BINARY_HASH_BYTES]);

#endif
