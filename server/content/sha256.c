#include "server/content/sha256.h"

#include "server/base/text.h"

#include <errno.h>
#include <gnutls/crypto.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

struct sha256 sha256_of(const void *bytes, size_t size)
{
    struct sha256 hash;
    /* It fails only for an unknown algorithm. A wrong hash must never go on. */
    if (gnutls_hash_fast(GNUTLS_DIG_SHA256, bytes, size, hash.bytes) != 0)
        abort();
    return hash;
}

bool sha256_of_span(struct span span, struct sha256 *hash)
{
    gnutls_hash_hd_t state;
    if (gnutls_hash_init(&state, GNUTLS_DIG_SHA256) != 0) {
        span.spool->error = ENOMEM;
        return false;
    }
    struct buffer scratch = {0};
    size_t size;
    for (uint64_t offset = 0; offset < span.size; offset += size) {
        const char *bytes = span_view(span, offset, 256 << 10, &scratch, &size);
        if (!bytes)
            break;
        gnutls_hash(state, bytes, size);
    }
    gnutls_hash_deinit(state, hash->bytes);
    buffer_free(&scratch);
    return !span.spool->error;
}

struct sha256_hex sha256_to_hex(const struct sha256 *hash)
{
    struct sha256_hex hex;
    sodium_bin2hex(hex.text, sizeof hex.text, hash->bytes, sizeof hash->bytes);
    return hex;
}

bool sha256_from_hex(const char *text, struct sha256 *hash)
{
    return text_from_hex(text, strlen(text), hash->bytes, sizeof hash->bytes);
}

bool sha256_equal(const struct sha256 *one, const struct sha256 *other)
{
    return memcmp(one->bytes, other->bytes, sizeof one->bytes) == 0;
}
