/* Text and bytes for tests: formatting, seeded generators, hashing and compression. */
#ifndef SAVESLOT_TESTS_DATA_H
#define SAVESLOT_TESTS_DATA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* Those that the helpers return are followed by a NUL, so that text can be read as a string. */
struct bytes {
    char *data;
    size_t size;
};

/* Keeps an allocation until the test ends, without it counting as a leak. Returns it. */
void *keep(void *allocation);
/* Zeroed bytes. */
struct bytes bytes_new(size_t size);
struct bytes bytes_copy(const void *data, size_t size);
struct bytes bytes_of(const char *text);
struct bytes bytes_join(struct bytes first, struct bytes second);
/* A view into `whole`, which no NUL follows. */
struct bytes bytes_slice(struct bytes whole, size_t offset, size_t size);
bool bytes_equal(struct bytes first, struct bytes second);

char *textf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *text_repeat(const char *text, size_t times);
char *text_replace(const char *text, const char *old, const char *replacement);
/* 32 hex digits that no other test has: for a device key, a username or a game. */
char *unique_name(void);

/* The number in an environment variable, which chooses another seed or a longer run. */
uint64_t setting(const char *name, uint64_t fallback);
/* The next number below `bound` in the sequence that *state seeds. */
uint64_t random_below(uint64_t *state, uint64_t bound);
/* Bytes that don't compress. */
struct bytes random_bytes(uint64_t seed, size_t size);
/* Lines of `key = value`, which compress about as a text save does. */
struct bytes random_text(uint64_t seed, size_t size);
/* A copy with `edits` single bytes changed. */
struct bytes random_edit(uint64_t seed, struct bytes original, size_t edits);

struct bytes sha256_raw(struct bytes plain);
char *sha256_hex(struct bytes plain);
char *base64(struct bytes plain);
struct bytes zstd_pack(struct bytes plain);
/* Any number of frames. */
struct bytes zstd_unpack(struct bytes packed);

#endif
