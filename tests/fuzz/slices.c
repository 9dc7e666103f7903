/* Each target on its seeds, and on a fixed series of changes to them. It needs no clang. */
#include "tests/fuzz/fuzz.h"

// NOLINTNEXTLINE(bugprone-sizeof-expression): the array is of pointers
TEST_EACH(a_parser_keeps_its_promises_on_changed_seeds, targets)
{
    const struct target *target = targets[row];
    target->prepare();
    char *input = bytes_new(MAX_INPUT_BYTES).data;
    uint64_t random = 1;
    for (size_t i = 0; i < seed_count(); i++)
        target_run(target, seed_at(i).data, seed_at(i).size);
    for (size_t i = 0; i < target->slice_runs; i++)
        target_run(target, input, mutate_seed(input, i % seed_count(), &random));
}
