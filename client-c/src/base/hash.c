#include "client-c/src/base/hash.h"

#include <string.h>

bool saveslot_is_hash(const char *text)
{
    return text && strspn(text, "0123456789abcdef") == SAVESLOT_HASH_BYTES - 1 &&
           text[SAVESLOT_HASH_BYTES - 1] == '\0';
}

void saveslot_hash_finish(crypto_hash_sha256_state *state, char sha256[SAVESLOT_HASH_BYTES])
{
    unsigned char binary[crypto_hash_sha256_BYTES];
    crypto_hash_sha256_final(state, binary);
    sodium_bin2hex(sha256, SAVESLOT_HASH_BYTES, binary, sizeof binary);
}

void saveslot_hash_bytes(const void *bytes, size_t size, char sha256[SAVESLOT_HASH_BYTES])
{
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    crypto_hash_sha256_update(&state, bytes, size);
    saveslot_hash_finish(&state, sha256);
}

void saveslot_hash_to_binary(const char *sha256, unsigned char binary[crypto_hash_sha256_BYTES])
{
    sodium_hex2bin(binary, crypto_hash_sha256_BYTES, sha256, SAVESLOT_HASH_BYTES - 1, NULL, NULL,
                   NULL);
}
