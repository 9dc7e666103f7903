/*
 * libFuzzer's entry points. FUZZ_TARGET names the target, and FUZZ_CORPUS a folder for its seeds.
 */
#include "tests/fuzz/fuzz.h"

#include <sodium.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static const struct target *target;

static void stop_server(void)
{
    const char *log = server_log(shared_server());
    server_stop(shared_server());
    require(!strstr(log, " failed with "), "a background job failed:\n%s", log);
}

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's declaration
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("FUZZ_TARGET");
    const char *corpus = getenv("FUZZ_CORPUS");
    for (size_t i = 0; name && i < TARGET_COUNT; i++)
        if (strcmp(targets[i]->name, name) == 0)
            target = targets[i];
    require(target, "set FUZZ_TARGET to the name of a file in tests/fuzz/targets");
    require(sodium_init() >= 0, "libsodium failed to start");
    temp_root_create();
    atexit(temp_root_remove);
    if (target->needs_server) {
        process_prepare_environment();
        shared_server_start();
        atexit(stop_server);
    }
    target->prepare();
    for (size_t i = 0; corpus && i < seed_count(); i++)
        file_write(textf("%s/seed-%zu", corpus, i), seed_at(i));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target_run(target, data, size);
    return 0;
}

/* libFuzzer favours short inputs, which say little. So some changes start from a seed again. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t random = seed;
    if (max_size < MAX_INPUT_BYTES || random_below(&random, 3) == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    return random_below(&random, 3) == 0
               ? mutate_seed((char *)data, random_below(&random, seed_count()), &random)
               : mutate((char *)data, size, &random);
}
