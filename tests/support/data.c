#include "tests/support/data.h"

#include "tests/support/runner.h"

#include <sodium.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

struct kept {
    void *allocation;
    struct kept *next;
};

static _Atomic(struct kept *) all_kept;

void *keep(void *allocation)
{
    struct kept *entry = malloc(sizeof *entry);
    require(allocation && entry, "out of memory");
    entry->allocation = allocation;
    entry->next = atomic_exchange(&all_kept, entry);
    return allocation;
}

struct bytes bytes_new(size_t size)
{
    return (struct bytes){keep(calloc(size + 1, 1)), size};
}

struct bytes bytes_copy(const void *data, size_t size)
{
    struct bytes copy = bytes_new(size);
    if (size)
        memcpy(copy.data, data, size);
    return copy;
}

struct bytes bytes_of(const char *text)
{
    return bytes_copy(text, strlen(text));
}

struct bytes bytes_join(struct bytes first, struct bytes second)
{
    struct bytes both = bytes_new(first.size + second.size);
    memcpy(mempcpy(both.data, first.data, first.size), second.data, second.size);
    return both;
}

struct bytes bytes_slice(struct bytes whole, size_t offset, size_t size)
{
    require(offset + size <= whole.size, "no %zu bytes at %zu of %zu", size, offset, whole.size);
    return (struct bytes){whole.data + offset, size};
}

bool bytes_equal(struct bytes first, struct bytes second)
{
    return first.size == second.size &&
           (first.size == 0 || memcmp(first.data, second.data, first.size) == 0);
}

char *textf(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    require(length >= 0, "out of memory");
    return keep(text);
}

char *text_repeat(const char *text, size_t times)
{
    char *result = bytes_new(strlen(text) * times).data;
    for (char *end = result; times--;)
        end = stpcpy(end, text);
    return result;
}

char *text_replace(const char *text, const char *old, const char *replacement)
{
    char *result = bytes_new(strlen(text) * (strlen(replacement) + 1)).data;
    char *end = result;
    /* Not strstr(), for which ASan measures all the rest of the text at each match. */
    for (size_t old_size = strlen(old); *text;) {
        bool matches = *text == *old && strncmp(text, old, old_size) == 0;
        end = matches ? stpcpy(end, replacement) : mempcpy(end, text, 1);
        text += matches ? old_size : 1;
    }
    return result;
}

static char *hex(struct bytes raw)
{
    size_t size = raw.size * 2 + 1;
    return sodium_bin2hex(bytes_new(size).data, size, (unsigned char *)raw.data, raw.size);
}

char *unique_name(void)
{
    struct bytes name = bytes_new(16);
    randombytes_buf(name.data, name.size);
    return hex(name);
}

/* SplitMix64. */
static uint64_t random_next(uint64_t *state)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
}

uint64_t setting(const char *name, uint64_t fallback)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : fallback;
}

uint64_t random_below(uint64_t *state, uint64_t bound)
{
    return random_next(state) % bound;
}

struct bytes random_bytes(uint64_t seed, size_t size)
{
    unsigned char key[randombytes_SEEDBYTES] = {0};
    memcpy(key, &seed, sizeof seed);
    struct bytes result = bytes_new(size);
    randombytes_buf_deterministic(result.data, size, key);
    return result;
}

struct bytes random_text(uint64_t seed, size_t size)
{
    static const char *const keys[] = {"health", "mana",     "position.x", "position.y",
                                       "gold",   "quest.id", "door.open",  "inventory.slot"};
    struct bytes result = bytes_new(size);
    for (size_t used = 0; used < size;) {
        const char *key = keys[random_below(&seed, COUNT(keys))];
        used += (size_t)snprintf(result.data + used, size - used + 1, "%s = %d\n", key,
                                 (int)random_below(&seed, 1000));
    }
    return result;
}

struct bytes random_edit(uint64_t seed, struct bytes original, size_t edits)
{
    struct bytes copy = bytes_copy(original.data, original.size);
    while (copy.size && edits--) {
        size_t at = random_below(&seed, copy.size);
        copy.data[at] = (char)(original.data[at] ^ 1);
    }
    return copy;
}

struct bytes sha256_raw(struct bytes plain)
{
    struct bytes hash = bytes_new(crypto_hash_sha256_BYTES);
    crypto_hash_sha256((unsigned char *)hash.data, (unsigned char *)plain.data, plain.size);
    return hash;
}

char *sha256_hex(struct bytes plain)
{
    return hex(sha256_raw(plain));
}

char *base64(struct bytes plain)
{
    size_t size = sodium_base64_encoded_len(plain.size, sodium_base64_VARIANT_ORIGINAL);
    return sodium_bin2base64(bytes_new(size).data, size, (unsigned char *)plain.data, plain.size,
                             sodium_base64_VARIANT_ORIGINAL);
}

struct bytes zstd_pack(struct bytes plain)
{
    struct bytes packed = bytes_new(ZSTD_compressBound(plain.size));
    packed.size = ZSTD_compress(packed.data, packed.size, plain.data, plain.size, 3);
    require(!ZSTD_isError(packed.size), "zstd: %s", ZSTD_getErrorName(packed.size));
    return packed;
}

struct bytes zstd_unpack(struct bytes packed)
{
    struct bytes plain;
    FILE *sink = open_memstream(&plain.data, &plain.size);
    ZSTD_DStream *stream = ZSTD_createDStream();
    ZSTD_inBuffer input = {packed.data, packed.size, 0};
    for (size_t wanted = 1; wanted || input.pos < input.size;) {
        char chunk[64 * KIB];
        ZSTD_outBuffer output = {chunk, sizeof chunk, 0};
        wanted = ZSTD_decompressStream(stream, &output, &input);
        require(!ZSTD_isError(wanted), "zstd: %s", ZSTD_getErrorName(wanted));
        require(!wanted || output.pos || input.pos < input.size, "zstd: the last frame is cut");
        fwrite(chunk, 1, output.pos, sink);
    }
    ZSTD_freeDStream(stream);
    fclose(sink);
    keep(plain.data);
    return plain;
}
