/* SHA-256, from GnuTLS, which uses the processor's own instructions for it. Any thread. */
#ifndef SERVER_CONTENT_SHA256_H
#define SERVER_CONTENT_SHA256_H

#include "server/base/spool.h"

struct sha256 {
    unsigned char bytes[32];
};

struct sha256_hex {
    char text[65];
};

struct sha256 sha256_of(const void *bytes, size_t size);
/* False if the span can't be read, which its spool's error names. */
bool sha256_of_span(struct span span, struct sha256 *hash);
struct sha256_hex sha256_to_hex(const struct sha256 *hash);
bool sha256_from_hex(const char *text, struct sha256 *hash);
bool sha256_equal(const struct sha256 *one, const struct sha256 *other);

#endif
