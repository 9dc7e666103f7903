#include "tests/api/deltas.h"

#include "common/delta.h"
#include "tests/support/runner.h"

struct bytes delta_between(struct bytes base, struct bytes plain)
{
    void *delta;
    size_t size;
    ck_assert_int_eq(saveslot_delta_encode(base.data, base.size,
                                           (unsigned char *)sha256_raw(base).data, plain.data,
                                           plain.size, 3, &delta, &size),
                     SAVESLOT_DELTA_OK);
    return (struct bytes){keep(delta), size};
}

struct bytes delta_apply(struct bytes base, struct bytes delta)
{
    void *plain;
    size_t size;
    ck_assert_int_eq(saveslot_delta_decode(base.data, base.size, delta.data, delta.size,
                                           SAVESLOT_DELTA_MAX_FILE_BYTES, &plain, &size),
                     SAVESLOT_DELTA_OK);
    return (struct bytes){keep(plain), size};
}
