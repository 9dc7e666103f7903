/*
 * The `save-patch` coding: a delta between files of any size, made and applied in about 12 MiB of
 * memory. It is eight fixed bytes, the SHA-256 of a base, then a zstd stream of steps. A step has
 * three big-endian numbers: a count of new bytes (4 bytes), and the count (4) and offset (8) of
 * bytes to copy from the base after them. The new bytes follow. Any thread.
 */
#ifndef SAVESLOT_COMMON_PATCH_H
#define SAVESLOT_COMMON_PATCH_H

#include "common/delta.h"

#include <stdbool.h>
#include <stdint.h>

#define SAVESLOT_PATCH_CODING "save-patch"

enum {
    SAVESLOT_PATCH_MAX_BYTES = 16 << 20
};

/* When either function returns false, the call ends with SAVESLOT_DELTA_NO_MEMORY. */
struct saveslot_source {
    bool (*read)(void *context, uint64_t offset, void *bytes, size_t size);
    void *context;
    uint64_t size;
};

struct saveslot_output {
    bool (*write)(void *context, const void *bytes, size_t size);
    void *context;
};

/* The 32-byte hash of the base, inside `patch`; NULL if the bytes don't start as a patch does. */
const unsigned char *saveslot_patch_base(const void *patch, size_t patch_size);

/*
 * Describes `plain` in terms of `base`. It gives up with SAVESLOT_DELTA_TOO_LARGE once over half of
 * `plain` is new, or the patch passes its limit. What was written is then of no use.
 */
enum saveslot_delta_status saveslot_patch_encode(struct saveslot_source base,
                                                 const unsigned char base_sha256[32],
                                                 struct saveslot_source plain,
                                                 struct saveslot_output patch);

/* Rebuilds at most `max_size` bytes. The caller checks the base, or the result's hash. */
enum saveslot_delta_status saveslot_patch_decode(struct saveslot_source base, const void *patch,
                                                 size_t patch_size, uint64_t max_size,
                                                 struct saveslot_output plain);

#endif
