/* The dcz delta codec. */
#include "common/delta.h"
#include "tests/api/deltas.h"
#include "tests/support/support.h"

#include <string.h>

static enum saveslot_delta_status decode(struct bytes base, struct bytes delta, size_t max_size,
                                         struct bytes *plain)
{
    void *data;
    enum saveslot_delta_status status = saveslot_delta_decode(
        base.data, base.size, delta.data, delta.size, max_size, &data, &plain->size);
    plain->data = status == SAVESLOT_DELTA_OK ? keep(data) : NULL;
    return status;
}

static const size_t sizes[] = {0, 1, 7, 4 * KIB, MIB + 1, 16 * MIB};

TEST_EACH(a_small_change_is_a_small_delta_that_rebuilds_exactly, sizes)
{
    struct bytes base = random_bytes(1, sizes[row]);
    struct bytes changed = random_edit(2, base, 10);
    struct bytes delta = delta_between(base, changed);
    struct bytes rebuilt;
    ck_assert_uint_lt(delta.size, 4 * KIB);
    ck_assert_int_eq(decode(base, delta, changed.size, &rebuilt), SAVESLOT_DELTA_OK);
    ck_assert(bytes_equal(rebuilt, changed));
}

TEST(a_delta_is_framed_as_rfc_9842_says_and_the_zstd_program_reads_it)
{
    struct bytes base = random_text(1, 64 * KIB);
    struct bytes changed = random_edit(2, base, 10);
    struct bytes delta = delta_between(base, changed);
    ck_assert_mem_eq(delta.data, "\x5e\x2a\x4d\x18\x20\x00\x00\x00", 8);
    ck_assert_mem_eq(delta.data + 8, sha256_raw(base).data, 32);
    ck_assert_ptr_eq(saveslot_delta_base(delta.data, delta.size), delta.data + 8);
    ck_assert_ptr_null(saveslot_delta_base(delta.data, 39));

    const char *base_path = file_write(textf("%s/base", temp_folder()), base);
    struct outcome zstd = run_command(.argv = {"zstd", "-dc", "-D", base_path},
                                      .input = bytes_slice(delta, 40, delta.size - 40));
    ck_assert(bytes_equal(expect_exit(zstd, 0).out, changed));
}

TEST(no_cut_flipped_bit_or_wrong_base_gives_wrong_bytes)
{
    struct bytes base = random_text(1, 4 * KIB);
    struct bytes changed = random_edit(2, base, 10);
    struct bytes delta = delta_between(base, changed);
    struct bytes rebuilt;
    for (size_t size = 0; size < delta.size; size++)
        ck_assert_int_ne(decode(base, bytes_slice(delta, 0, size), MIB, &rebuilt),
                         SAVESLOT_DELTA_OK);
    for (size_t bit = 0; bit < delta.size * 8; bit++) {
        struct bytes flipped = bytes_copy(delta.data, delta.size);
        ((unsigned char *)flipped.data)[bit / 8] ^= (unsigned char)(1U << bit % 8);
        ck_assert(decode(base, flipped, MIB, &rebuilt) != SAVESLOT_DELTA_OK ||
                  bytes_equal(rebuilt, changed));
    }
    ck_assert_int_eq(decode(random_edit(3, base, 1), delta, MIB, &rebuilt), SAVESLOT_DELTA_DAMAGED);
    ck_assert_int_eq(decode(base, bytes_join(delta, zstd_pack(base)), MIB, &rebuilt),
                     SAVESLOT_DELTA_DAMAGED);
}

TEST(a_result_past_the_limit_is_refused)
{
    struct bytes base = bytes_of("base");
    struct bytes rebuilt;
    ck_assert_int_eq(decode(base, delta_between(base, bytes_new(1001)), 1000, &rebuilt),
                     SAVESLOT_DELTA_TOO_LARGE);
}
