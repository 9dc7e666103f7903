/* OpenID providers' signing keys, which are fetched when needed and shared by all threads. */
#ifndef SERVER_PROVIDERS_OPENID_H
#define SERVER_PROVIDERS_OPENID_H

#include "server/providers/jwt.h"

#include <stdint.h>

struct key_cache;

struct key_cache *key_cache_create(void);
void key_cache_free(struct key_cache *cache);

struct openid_provider {
    const char *id;   /* the game and the provider's name */
    int64_t revision; /* of its settings */
    const char *issuer;
    const char *keys_url; /* or NULL, to ask the issuer */
};

/*
 * Whether a cached key signed the token. If so, it gives the revision that they were fetched for,
 * which the caller must confirm. It never waits for the network.
 */
bool openid_verify_cached(struct key_cache *cache, const char *provider_id, const struct jwt *jwt,
                          int64_t *revision);
/* Verifies the signature, after fetching the keys if that is due. One call at a time for a
 * provider. */
void openid_verify(struct key_cache *cache, const struct openid_provider *provider,
                   const struct jwt *jwt, struct verdict *verdict);

#endif
