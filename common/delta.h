/*
 * The `dcz` coding of RFC 9842, shared by the server and the client: eight fixed bytes, the
 * SHA-256 of a base, then one zstd frame that uses the base as its dictionary. Any thread.
 */
#ifndef SAVESLOT_COMMON_DELTA_H
#define SAVESLOT_COMMON_DELTA_H

#include <stddef.h>
#include <zstd.h>

#define SAVESLOT_DELTA_MAGIC "\x5e\x2a\x4d\x18\x20\0\0" /* eight bytes, with its NUL */

enum {
    SAVESLOT_DELTA_HEADER_BYTES = 40,
    SAVESLOT_DELTA_MAX_FILE_BYTES = 16 << 20, /* for the base and for the result */
};

enum saveslot_delta_status {
    SAVESLOT_DELTA_OK,
    SAVESLOT_DELTA_NO_MEMORY,
    SAVESLOT_DELTA_TOO_LARGE,
    SAVESLOT_DELTA_DAMAGED,
};

/* The 32-byte hash of the base, inside `delta`; NULL if the bytes don't start as a delta does. */
const unsigned char *saveslot_delta_base(const void *delta, size_t delta_size);

/* Describes `plain` in terms of `base`, at a zstd level. On success the caller frees *delta. */
enum saveslot_delta_status saveslot_delta_encode(const void *base, size_t base_size,
                                                 const unsigned char base_sha256[32],
                                                 const void *plain, size_t plain_size, int level,
                                                 void **delta, size_t *delta_size);

/*
 * Rebuilds at most `max_size` bytes. The caller has checked that `base` is the one that the delta
 * names. On success the caller frees *plain, which is not NULL even when empty.
 */
enum saveslot_delta_status saveslot_delta_decode(const void *base, size_t base_size,
                                                 const void *delta, size_t delta_size,
                                                 size_t max_size, void **plain, size_t *plain_size);

/* The same, for the zstd frame alone. A context costs more to make than a small delta to apply. */
enum saveslot_delta_status saveslot_delta_apply(ZSTD_DCtx *context, const void *base,
                                                size_t base_size, const void *frame,
                                                size_t frame_size, size_t max_size, void **plain,
                                                size_t *plain_size);

#endif
