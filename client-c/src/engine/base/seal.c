/* XChaCha20-Poly1305 for bytes and keyed BLAKE2b for descriptions, from libsodium. Any thread. */
#include "client-c/src/engine/base/seal.h"

#include <sodium.h>
#include <string.h>

enum {
    HASH_DIGITS = SAVESLOT_HASH_BYTES - 1,
    NONCE_AT = crypto_aead_xchacha20poly1305_ietf_ABYTES
};
_Static_assert(SEAL_TAG_BYTES == NONCE_AT + crypto_aead_xchacha20poly1305_ietf_NPUBBYTES,
               "a tag is an authenticator and a nonce");

struct seal saveslot_seal_derive(const void *key, size_t size)
{
    struct seal seal = {.keyed = key != NULL};
    if (!key)
        return seal;
    unsigned char master[crypto_kdf_KEYBYTES];
    crypto_generichash(master, sizeof master, key, size, NULL, 0);
    crypto_kdf_derive_from_key(seal.content_key, sizeof seal.content_key, 1, "saveslot", master);
    crypto_kdf_derive_from_key(seal.signing_key, sizeof seal.signing_key, 2, "saveslot", master);
    sodium_memzero(master, sizeof master);
    return seal;
}

void saveslot_seal_sign(const struct seal *seal, const char *const *texts, size_t count,
                        char signature[SAVESLOT_HASH_BYTES])
{
    crypto_generichash_state state;
    unsigned char hash[HASH_DIGITS / 2];
    crypto_generichash_init(&state, seal->signing_key, sizeof seal->signing_key, sizeof hash);
    for (size_t i = 0; i < count; i++) {
        const char *text = texts[i] ? texts[i] : "";
        crypto_generichash_update(&state, (const unsigned char *)text, strlen(text) + 1);
    }
    crypto_generichash_final(&state, hash, sizeof hash);
    sodium_bin2hex(signature, SAVESLOT_HASH_BYTES, hash, sizeof hash);
}

/* Poly1305, keyed with the hash's digits, checks bytes several times faster than SHA-256 would. */
void saveslot_seal_close(const struct seal *seal, const char *sha256, void *data, size_t size,
                         unsigned char tag[SEAL_TAG_BYTES])
{
    const unsigned char *name = (const unsigned char *)sha256;
    if (seal->keyed)
        crypto_aead_xchacha20poly1305_ietf_encrypt_detached(data, tag, NULL, data, size, name,
                                                            HASH_DIGITS, NULL, tag + NONCE_AT,
                                                            seal->content_key);
    else
        crypto_onetimeauth(tag, data, size, name);
}

bool saveslot_seal_open(const struct seal *seal, const char *sha256, void *data, size_t size,
                        const unsigned char tag[SEAL_TAG_BYTES])
{
    const unsigned char *name = (const unsigned char *)sha256;
    if (!seal->keyed)
        return crypto_onetimeauth_verify(tag, data, size, name) == 0;
    return crypto_aead_xchacha20poly1305_ietf_decrypt_detached(data, NULL, data, size, tag, name,
                                                               HASH_DIGITS, tag + NONCE_AT,
                                                               seal->content_key) == 0;
}
