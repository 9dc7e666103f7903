/* The codec for deltas between large files. */
#include "common/patch.h"
#include "common/buffer.h"
#include "tests/support/support.h"

#include <string.h>

static bool read_bytes(void *context, uint64_t offset, void *output, size_t size)
{
    const struct bytes *bytes = context;
    ck_assert(offset <= bytes->size && size <= bytes->size - offset);
    memcpy(output, bytes->data + offset, size);
    return true;
}

static bool write_bytes(void *buffer, const void *bytes, size_t size)
{
    return saveslot_buffer_add(buffer, bytes, size);
}

static struct saveslot_source source_of(struct bytes *bytes)
{
    return (struct saveslot_source){read_bytes, bytes, bytes->size};
}

static struct bytes kept(struct saveslot_buffer buffer)
{
    return buffer.bytes ? (struct bytes){keep(buffer.bytes), buffer.size} : bytes_of("");
}

static enum saveslot_delta_status encode(struct bytes base, struct bytes plain, struct bytes *patch)
{
    static const unsigned char hash[32];
    struct saveslot_buffer buffer = {0};
    enum saveslot_delta_status status = saveslot_patch_encode(
        source_of(&base), hash, source_of(&plain), (struct saveslot_output){write_bytes, &buffer});
    *patch = kept(buffer);
    return status;
}

static enum saveslot_delta_status decode(struct bytes base, struct bytes patch, size_t max_size,
                                         struct bytes *plain)
{
    struct saveslot_buffer buffer = {0};
    enum saveslot_delta_status status =
        saveslot_patch_decode(source_of(&base), patch.data, patch.size, max_size,
                              (struct saveslot_output){write_bytes, &buffer});
    *plain = kept(buffer);
    return status;
}

/* Eight runs of the base, from anywhere in it, with a few new bytes after each. */
static struct bytes rearranged(struct bytes base, uint64_t seed)
{
    struct bytes plain = bytes_of("");
    for (int i = 0; i < 8; i++) {
        size_t size = 1024 + random_below(&seed, base.size / 4);
        plain = bytes_join(plain, bytes_slice(base, random_below(&seed, base.size - size), size));
        plain = bytes_join(plain, random_bytes(seed, random_below(&seed, 20)));
    }
    return plain;
}

static const size_t sizes[] = {4 * KIB, 100 * KIB + 1, 3 * MIB};

TEST_EACH(moved_and_edited_bytes_make_a_small_patch_that_rebuilds_exactly, sizes)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        struct bytes base = random_bytes(seed, sizes[row]);
        struct bytes plain = random_edit(seed, rearranged(base, seed), 3);
        struct bytes patch, rebuilt;
        ck_assert_int_eq(encode(base, plain, &patch), SAVESLOT_DELTA_OK);
        ck_assert_uint_lt(patch.size, 3 * KIB);
        ck_assert_int_eq(decode(base, patch, plain.size, &rebuilt), SAVESLOT_DELTA_OK);
        ck_assert(bytes_equal(rebuilt, plain));
        ck_assert_int_eq(decode(base, patch, plain.size - 1, &rebuilt), SAVESLOT_DELTA_TOO_LARGE);
    }
}

TEST(unrelated_bytes_make_no_patch)
{
    struct bytes patch;
    ck_assert_int_eq(encode(random_bytes(1, MIB), random_bytes(2, MIB), &patch),
                     SAVESLOT_DELTA_TOO_LARGE);
    ck_assert_int_eq(encode(bytes_of(""), bytes_of("new"), &patch), SAVESLOT_DELTA_TOO_LARGE);
}

TEST(a_cut_changed_or_misapplied_patch_is_refused)
{
    struct bytes base = random_bytes(1, 16 * KIB), plain = rearranged(base, 1), patch, rebuilt;
    ck_assert_int_eq(encode(base, plain, &patch), SAVESLOT_DELTA_OK);
    for (size_t i = 0; i < patch.size; i++) {
        ck_assert_int_ne(decode(base, bytes_slice(patch, 0, i), MIB, &rebuilt), SAVESLOT_DELTA_OK);
        struct bytes changed = bytes_join(patch, bytes_of(""));
        changed.data[i] ^= 1;
        if (decode(base, changed, MIB, &rebuilt) == SAVESLOT_DELTA_OK)
            ck_assert(bytes_equal(rebuilt, plain));
    }
    ck_assert_int_eq(decode(base, bytes_join(patch, bytes_of("x")), MIB, &rebuilt),
                     SAVESLOT_DELTA_DAMAGED);
    ck_assert_int_eq(decode(bytes_slice(base, 0, KIB), patch, MIB, &rebuilt),
                     SAVESLOT_DELTA_DAMAGED);
}
