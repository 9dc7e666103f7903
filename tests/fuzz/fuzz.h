/*
 * A target feeds one input to a parser, and checks what must be true of the result whatever the
 * input was. campaign.c runs a target under libFuzzer, and slices.c runs each briefly in make test.
 * A target runs millions of times, so it frees what it allocates, and keep() is only for preparing.
 */
#ifndef SAVESLOT_TESTS_FUZZ_H
#define SAVESLOT_TESTS_FUZZ_H

#include "tests/support/files.h"
#include "tests/support/runner.h"
#include "tests/support/server.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_INPUT_BYTES = 8 << 10
};

struct target {
    const char *name;
    bool needs_server;
    size_t slice_runs;
    void (*prepare)(void);             /* gives the seeds */
    void (*check)(struct bytes input); /* a NUL follows the input, which it may change */
};

enum {
    TARGET_COUNT = 10
};
extern const struct target *const targets[TARGET_COUNT];

/* Runs the target on a copy of the bytes. */
void target_run(const struct target *target, const void *data, size_t size);

/* Fails, showing the input. */
#define holds(condition) ((condition) ? (void)0 : broken(__FILE__, __LINE__, #condition))
_Noreturn void broken(const char *file, int line, const char *what);

/* Tells libFuzzer of an outcome in code that it can't see into. Only the letters count. */
void note_outcome(const char *text);

/* Each cuts its result from the front of the input. A line loses its line feed. */
char *take_line(struct bytes *input);
uint64_t take_number(struct bytes *input);

/* From mutate.c. In a seed's text, ' stands for ". */
void seed_bytes(struct bytes input);
void seed_text(const char *text);
size_t seed_count(void);
struct bytes seed_at(size_t index);
/* Changes a word, a JSON value or a byte, in a buffer of MAX_INPUT_BYTES. Returns the new size. */
size_t mutate(char *data, size_t size, uint64_t *random);
/* Fills the buffer with a seed, changed up to three times. */
size_t mutate_seed(char *data, size_t index, uint64_t *random);

#endif
