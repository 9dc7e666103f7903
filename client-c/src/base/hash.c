#include "client-c/src/base/hash.h"

#include <string.h>

bool saveslot_is_hash(const char *text)
{
    return text && strspn(text, "0123456789abcdef") == SAVESLOT_HASH_BYTES - 1 &&
           text[SAVESLOT_HASH_BYTES - 1] == '\0';
}

#ifdef SAVESLOT_7ZIP_SHA256

__attribute__((constructor)) static void choose_instructions(void)
{
    Sha256Prepare();
}

#define START Sha256_Init
#define ADD(state, bytes, size) Sha256_Update(state, bytes, size)
#define FINISH(state, binary) Sha256_Final(state, binary)

#else

#include <nettle/version.h>

#define START sha256_init
#define ADD(state, bytes, size) sha256_update(state, size, bytes)
#if NETTLE_VERSION_MAJOR >= 4
#define FINISH(state, binary) sha256_digest(state, binary)
#else
#define FINISH(state, binary) sha256_digest(state, SHA256_DIGEST_SIZE, binary)
#endif

#endif

void saveslot_hash_start(struct saveslot_hasher *hasher)
{
    START(&hasher->state);
}

void saveslot_hash_add(struct saveslot_hasher *hasher, const void *bytes, size_t size)
{
    if (size > 0)
        ADD(&hasher->state, bytes, size);
}

void saveslot_hash_finish(struct saveslot_hasher *hasher, char sha256[SAVESLOT_HASH_BYTES])
{
    unsigned char binary[SAVESLOT_BINARY_HASH_BYTES];
    FINISH(&hasher->state, binary);
    sodium_bin2hex(sha256, SAVESLOT_HASH_BYTES, binary, sizeof binary);
}

void saveslot_hash_bytes(const void *bytes, size_t size, char sha256[SAVESLOT_HASH_BYTES])
{
    struct saveslot_hasher hasher;
    saveslot_hash_start(&hasher);
    saveslot_hash_add(&hasher, bytes, size);
    saveslot_hash_finish(&hasher, sha256);
}

void saveslot_hash_to_binary(const char *sha256, unsigned char binary[SAVESLOT_BINARY_HASH_BYTES])
{
    sodium_hex2bin(binary, SAVESLOT_BINARY_HASH_BYTES, sha256, SAVESLOT_HASH_BYTES - 1, NULL, NULL,
                   NULL);
}
