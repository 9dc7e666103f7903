#include "server/providers/jwt.h"

#include "common/json.h"

#include <gnutls/abstract.h>
#include <gnutls/crypto.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_KEYS = 32,
    MIN_RSA_BITS = 2048,
    MAX_NUMBER_BYTES = 1025, /* of a key or a signature: 8192 bits, and a leading zero */
    MAX_JSON_VALUES = 2000,
    MAX_NUMBER_DIGITS = 40,
};

/* Neither "none" nor an HMAC, whose secret a forger could take to be the public key. */
static const struct algorithm {
    const char *name;
    gnutls_sign_algorithm_t signing;
    gnutls_ecc_curve_t curve; /* none for RSA */
    const char *curve_name;
} algorithms[] = {
    {"RS256", GNUTLS_SIGN_RSA_SHA256, GNUTLS_ECC_CURVE_INVALID, ""},
    {"RS384", GNUTLS_SIGN_RSA_SHA384, GNUTLS_ECC_CURVE_INVALID, ""},
    {"RS512", GNUTLS_SIGN_RSA_SHA512, GNUTLS_ECC_CURVE_INVALID, ""},
    {"ES256", GNUTLS_SIGN_ECDSA_SHA256, GNUTLS_ECC_CURVE_SECP256R1, "P-256"},
    {"ES384", GNUTLS_SIGN_ECDSA_SHA384, GNUTLS_ECC_CURVE_SECP384R1, "P-384"},
};
enum {
    ALGORITHM_COUNT = sizeof algorithms / sizeof *algorithms
};

struct number {
    unsigned char bytes[MAX_NUMBER_BYTES];
    size_t size;
};

struct jwt {
    json_t *header;
    const struct algorithm *algorithm;
    char *claims;
    struct number signature;
    size_t signed_size; /* of the text, up to its last dot */
    unsigned char text[];
};

struct key {
    gnutls_pubkey_t handle;
    gnutls_ecc_curve_t curve;
    json_t *description;
};

struct key_set {
    size_t count;
    struct key keys[MAX_KEYS];
};

static bool decode(const char *text, size_t length, void *bytes, size_t capacity, size_t *size)
{
    return text && sodium_base642bin(bytes, capacity, text, length, NULL, size, NULL,
                                     sodium_base64_VARIANT_URLSAFE_NO_PADDING) == 0;
}

/* NULL unless the part is a JSON object. The caller frees *plain either way. */
static json_t *read_part(const char *start, const char *end, char **plain)
{
    size_t length = (size_t)(end - start);
    size_t size = 0;
    struct saveslot_json_reading reading = {
        .is_strict = true, .max_values = MAX_JSON_VALUES, .max_number_digits = MAX_NUMBER_DIGITS};
    *plain = calloc(1, length + 1);
    /* The reader would pass over a byte order mark, and PostgreSQL would not. */
    json_t *json = *plain && decode(start, length, *plain, length, &size) && **plain != '\xef'
                       ? saveslot_json_read(&reading, *plain, size)
                       : NULL;
    if (json_is_object(json))
        return json;
    json_decref(json);
    return NULL;
}

static const char *text_of(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static bool is_absent_or(const json_t *object, const char *name, const char *value)
{
    const char *text = text_of(object, name);
    return !json_object_get(object, name) || (text && strcmp(text, value) == 0);
}

static bool read_header(struct jwt *jwt, struct verdict *verdict)
{
    const char *name = text_of(jwt->header, "alg");
    const char *type = text_of(jwt->header, "typ");
    for (size_t i = 0; name && i < ALGORITHM_COUNT; i++)
        if (strcmp(name, algorithms[i].name) == 0)
            jwt->algorithm = &algorithms[i];
    if (!jwt->algorithm)
        return verdict_fail(verdict, OUTCOME_REFUSED,
                            "it is not signed with RS256, RS384, RS512, ES256 or ES384");
    if (json_object_get(jwt->header, "crit"))
        return verdict_fail(verdict, OUTCOME_REFUSED, "its header requires an extension");
    /* Access and logout tokens have the same issuer and keys, and name their own types. */
    if (type && strchr(type, '+'))
        return verdict_fail(verdict, OUTCOME_REFUSED,
                            "it is another type of token than an ID token");
    return true;
}

struct jwt *jwt_parse(const char *text, struct verdict *verdict)
{
    const char *first_dot = strchr(text, '.');
    const char *last_dot = strrchr(text, '.');
    struct jwt *jwt =
        first_dot != last_dot ? calloc(1, sizeof *jwt + (size_t)(last_dot - text)) : NULL;
    json_t *claims = NULL;
    if (jwt) {
        char *header;
        jwt->signed_size = (size_t)(last_dot - text);
        memcpy(jwt->text, text, jwt->signed_size);
        jwt->header = read_part(text, first_dot, &header);
        claims = read_part(first_dot + 1, last_dot, &jwt->claims);
        free(header);
    }
    bool is_whole = claims && jwt->header &&
                    decode(last_dot + 1, strlen(last_dot + 1), jwt->signature.bytes,
                           MAX_NUMBER_BYTES, &jwt->signature.size);
    json_decref(claims);
    if (is_whole ? read_header(jwt, verdict)
                 : verdict_fail(verdict, OUTCOME_REFUSED,
                                "it is not an ID token, which is three parts in base64url"))
        return jwt;
    jwt_free(jwt);
    return NULL;
}

void jwt_free(struct jwt *jwt)
{
    if (!jwt)
        return;
    json_decref(jwt->header);
    free(jwt->claims);
    free(jwt);
}

const char *jwt_claims(const struct jwt *jwt)
{
    return jwt->claims;
}

/* Empty if it is absent or malformed. */
static gnutls_datum_t key_number(const json_t *description, const char *name,
                                 struct number *storage)
{
    const char *text = text_of(description, name);
    bool is_read =
        decode(text, text ? strlen(text) : 0, storage->bytes, MAX_NUMBER_BYTES, &storage->size);
    return (gnutls_datum_t){storage->bytes, is_read ? (unsigned)storage->size : 0};
}

static bool import_key(struct key *key)
{
    const char *type = text_of(key->description, "kty");
    const char *curve = text_of(key->description, "crv");
    bool is_rsa = type && strcmp(type, "RSA") == 0;
    struct number storage[2];
    gnutls_datum_t first = key_number(key->description, is_rsa ? "n" : "x", &storage[0]);
    gnutls_datum_t second = key_number(key->description, is_rsa ? "e" : "y", &storage[1]);
    if (!type || !first.size || !second.size || !is_absent_or(key->description, "use", "sig"))
        return false;

    unsigned bits = 0;
    if (is_rsa)
        return gnutls_pubkey_import_rsa_raw(key->handle, &first, &second) == 0 &&
               gnutls_pubkey_get_pk_algorithm(key->handle, &bits) >= 0 && bits >= MIN_RSA_BITS;
    for (size_t i = 0; curve && i < ALGORITHM_COUNT; i++)
        if (strcmp(curve, algorithms[i].curve_name) == 0)
            key->curve = algorithms[i].curve;
    return strcmp(type, "EC") == 0 && key->curve &&
           gnutls_pubkey_import_ecc_raw(key->handle, key->curve, &first, &second) == 0;
}

static void free_key(struct key *key)
{
    gnutls_pubkey_deinit(key->handle);
    json_decref(key->description);
}

struct key_set *key_set_read(const json_t *document)
{
    const json_t *list = json_object_get(document, "keys");
    struct key_set *set = calloc(1, sizeof *set);
    for (size_t i = 0; set && i < json_array_size(list) && set->count < MAX_KEYS; i++) {
        struct key key = {.description = json_incref(json_array_get(list, i))};
        if (gnutls_pubkey_init(&key.handle) == 0 && import_key(&key))
            set->keys[set->count++] = key;
        else
            free_key(&key);
    }
    if (set && set->count)
        return set;
    free(set);
    return NULL;
}

void key_set_free(struct key_set *keys)
{
    for (size_t i = 0; keys && i < keys->count; i++)
        free_key(&keys->keys[i]);
    free(keys);
}

/* A token has ECDSA's two numbers side by side, where GnuTLS takes DER. */
static bool is_signed_by(const struct jwt *jwt, const struct key *key)
{
    gnutls_datum_t text = {(unsigned char *)jwt->text, (unsigned)jwt->signed_size};
    gnutls_datum_t raw = {(unsigned char *)jwt->signature.bytes, (unsigned)jwt->signature.size};
    gnutls_datum_t der = {0};
    if (key->curve != jwt->algorithm->curve ||
        !is_absent_or(key->description, "alg", jwt->algorithm->name))
        return false;
    if (key->curve) {
        unsigned half = (unsigned)gnutls_ecc_curve_get_size(key->curve);
        if (raw.size != 2 * half ||
            gnutls_encode_rs_value(&der, &(gnutls_datum_t){raw.data, half},
                                   &(gnutls_datum_t){raw.data + half, half}) != 0)
            return false;
    }
    bool is_good = raw.size && gnutls_pubkey_verify_data2(key->handle, jwt->algorithm->signing, 0,
                                                          &text, key->curve ? &der : &raw) >= 0;
    gnutls_free(der.data);
    return is_good;
}

enum signature jwt_verify(const struct jwt *jwt, const struct key_set *keys)
{
    const char *id = text_of(jwt->header, "kid");
    enum signature signature = SIGNATURE_KEY_UNKNOWN;
    for (size_t i = 0; keys && i < keys->count; i++) {
        const struct key *key = &keys->keys[i];
        if (id && !is_absent_or(key->description, "kid", id))
            continue;
        if (is_signed_by(jwt, key))
            return SIGNATURE_GOOD;
        if (id && text_of(key->description, "kid"))
            signature = SIGNATURE_BAD;
    }
    return signature;
}
