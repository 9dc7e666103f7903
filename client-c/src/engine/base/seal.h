/*
 * Guards what the store holds. With a key, bytes are encrypted and descriptions are signed; without
 * one, the same tags are checksums that catch damage. Any thread.
 */
#ifndef SAVESLOT_ENGINE_BASE_SEAL_H
#define SAVESLOT_ENGINE_BASE_SEAL_H

#include "client-c/src/base/hash.h"

enum {
    SEAL_MIN_KEY_BYTES = 16,
    SEAL_TAG_BYTES = 40
};

struct seal {
    bool keyed;
    unsigned char content_key[32], signing_key[32];
};

/* A NULL key gives the unkeyed seal. */
struct seal saveslot_seal_derive(const void *key, size_t size);

/* Signs texts, any of which may be NULL. */
void saveslot_seal_sign(const struct seal *seal, const char *const *texts, size_t count,
                        char signature[SAVESLOT_HASH_BYTES]);

/*
 * Both work in place, and tie the bytes to the hash that they are stored under. To close,
 * `tag` must hold random bytes, which give the nonce.
 */
void saveslot_seal_close(const struct seal *seal, const char *sha256, void *data, size_t size,
                         unsigned char tag[SEAL_TAG_BYTES]);
bool saveslot_seal_open(const struct seal *seal, const char *sha256, void *data, size_t size,
                        const unsigned char tag[SEAL_TAG_BYTES]);

#endif
