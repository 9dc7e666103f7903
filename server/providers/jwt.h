/*
 * An ID token's form and signature (RFC 7515, 7517 and 7518). SQL judges what it claims. No key or
 * address in a token's header is ever used. Any thread.
 */
#ifndef SERVER_PROVIDERS_JWT_H
#define SERVER_PROVIDERS_JWT_H

#include "server/providers/verdict.h"

#include <jansson.h>

struct jwt;
struct key_set;

/* Copies the text. NULL after filling in the verdict. */
struct jwt *jwt_parse(const char *text, struct verdict *verdict);
void jwt_free(struct jwt *jwt);
/* A JSON object, not to be trusted until the signature has been verified. */
const char *jwt_claims(const struct jwt *jwt);

/* The keys of a JWK set that can check signatures. NULL if there is none. */
struct key_set *key_set_read(const json_t *document);
void key_set_free(struct key_set *keys);

enum signature {
    SIGNATURE_GOOD,
    SIGNATURE_BAD,
    SIGNATURE_KEY_UNKNOWN /* a newer set might have it */
};

/* `keys` may be NULL. */
enum signature jwt_verify(const struct jwt *jwt, const struct key_set *keys);

#endif
