#include "server/bucket/cold.h"

#include "server/base/log.h"
#include "server/base/spool.h"

#include <endian.h>
#include <gnutls/crypto.h>
#include <pthread.h>
#include <sodium.h>
#include <string.h>

#define MARK "COLD"

enum {
    TRIES = 3, /* before wrong bytes count as damage */
    SMALL_FETCH_BYTES = 256 << 10,
    /* This many small requests take about as long as one for the whole object. */
    FETCHES_BEFORE_WHOLE = 16,
    CACHED_OBJECTS = 16,
};

_Static_assert(sizeof(struct cold_reference) == 60, "is_cold() in SQL expects this");

struct cache {
    struct cached {
        struct object_id object;
        unsigned fetches;
        struct spool bytes;
    } objects[CACHED_OBJECTS];
    size_t oldest;
    struct buffer scratch;
};

static struct object_name name_in_folder(const struct object_id *object, const char *slash,
                                         const char *rest)
{
    char folder[2 * sizeof object->folder + 1];
    sodium_bin2hex(folder, sizeof folder, object->folder, sizeof object->folder);
    struct object_name name;
    snprintf(name.text, sizeof name.text, "cold/%s%s%s", folder, slash, rest);
    return name;
}

struct object_name cold_object_name(const struct object_id *object)
{
    char name[2 * sizeof object->name + 1];
    return name_in_folder(object, "/",
                          sodium_bin2hex(name, sizeof name, object->name, sizeof object->name));
}

struct object_name cold_folder_name(const struct object_id *object)
{
    return name_in_folder(object, "", "");
}

struct object_name cold_claim_name(const struct object_id *object)
{
    return name_in_folder(object, "/", "live");
}

const struct cold_reference *cold_reference_in(const void *stored, size_t size)
{
    return size == sizeof(struct cold_reference) && !memcmp(stored, MARK, strlen(MARK)) ? stored
                                                                                        : NULL;
}

static size_t read_number(const unsigned char bytes[4])
{
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return be32toh(number);
}

static void write_number(unsigned char bytes[4], size_t number)
{
    memcpy(bytes, &(uint32_t){htobe32((uint32_t)number)}, sizeof(uint32_t));
}

size_t cold_start(const struct cold_reference *reference)
{
    return read_number(reference->start);
}

size_t cold_size(const struct cold_reference *reference)
{
    return read_number(reference->size);
}

bool cold_follows(const struct cold_reference *last, const struct cold_reference *next)
{
    return memcmp(&last->object, &next->object, sizeof next->object) == 0 &&
           cold_start(next) == cold_start(last) + cold_size(last);
}

/* AES-256-GCM. A key only ever encrypts one frame, so the nonce can be fixed. */
static bool run_cipher(const struct cold_reference *reference, char *bytes, bool encrypts)
{
    static const char nonce[12];
    struct cold_reference copy = *reference;
    gnutls_aead_cipher_hd_t cipher;
    if (cold_size(reference) < COLD_TAG_BYTES ||
        gnutls_aead_cipher_init(&cipher, GNUTLS_CIPHER_AES_256_GCM,
                                &(gnutls_datum_t){copy.key, sizeof copy.key}) != 0)
        return false;
    giovec_t frame = {bytes, cold_size(reference) - COLD_TAG_BYTES};
    char *tag = bytes + frame.iov_len;
    int error = encrypts ? gnutls_aead_cipher_encryptv2(cipher, nonce, sizeof nonce, NULL, 0,
                                                        &frame, 1, tag, &(size_t){COLD_TAG_BYTES})
                         : gnutls_aead_cipher_decryptv2(cipher, nonce, sizeof nonce, NULL, 0,
                                                        &frame, 1, tag, COLD_TAG_BYTES);
    gnutls_aead_cipher_deinit(cipher);
    return error == 0;
}

bool cold_encrypt(const struct cold_reference *reference, char *bytes)
{
    return run_cipher(reference, bytes, true);
}

bool cold_decrypt(const struct cold_reference *reference, char *bytes)
{
    return run_cipher(reference, bytes, false);
}

bool cold_append(struct buffer *bytes, const struct object_id *object, const void *frame,
                 size_t size, struct cold_reference *reference)
{
    *reference = (struct cold_reference){MARK, .object = *object};
    write_number(reference->start, bytes->size);
    write_number(reference->size, size + COLD_TAG_BYTES);
    randombytes_buf(reference->key, sizeof reference->key);
    char *end = buffer_reserve(bytes, cold_size(reference));
    if (!end || !cold_encrypt(reference, memcpy(end, frame, size)))
        return false;
    bytes->size += cold_size(reference);
    return true;
}

static pthread_key_t cache_key;
static _Thread_local struct cache *cache;

static void free_cache(void *thing)
{
    struct cache *old = thing;
    for (size_t i = 0; i < CACHED_OBJECTS; i++)
        spool_free(&old->objects[i].bytes);
    buffer_free(&old->scratch);
    free(old);
}

static void create_cache_key(void)
{
    pthread_key_create(&cache_key, free_cache);
}

void cold_forget(void)
{
    if (!cache)
        return;
    free_cache(cache);
    pthread_setspecific(cache_key, cache = NULL);
}

static bool has_cache(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_cache_key);
    if (!cache)
        pthread_setspecific(cache_key, cache = calloc(1, sizeof *cache));
    return cache != NULL;
}

struct buffer *cold_scratch(void)
{
    return has_cache() ? &cache->scratch : NULL;
}

/* NULL if memory runs out. */
static struct cached *cache_entry(const struct object_id *object)
{
    if (!has_cache())
        return NULL;
    for (size_t i = 0; i < CACHED_OBJECTS; i++)
        if (memcmp(&cache->objects[i].object, object, sizeof *object) == 0)
            return &cache->objects[i];
    struct cached *entry = &cache->objects[cache->oldest++ % CACHED_OBJECTS];
    spool_free(&entry->bytes);
    *entry = (struct cached){.object = *object};
    return entry;
}

static bool read_cached(const struct cold_reference *first, size_t size, struct buffer *bytes)
{
    struct cached *entry = size < SMALL_FETCH_BYTES ? cache_entry(&first->object) : NULL;
    if (entry && ++entry->fetches == FETCHES_BEFORE_WHOLE &&
        bucket_get(cold_object_name(&first->object).text, 0, 0, bytes) == BUCKET_OK)
        spool_append(&entry->bytes, bytes->bytes, bytes->size);
    bytes->size = 0;
    if (!entry || cold_start(first) + size > entry->bytes.size || !buffer_reserve(bytes, size))
        return false;
    bytes->size = size;
    return spool_read(&entry->bytes, cold_start(first), bytes->bytes, size);
}

static bool decrypt_all(const struct cold_reference *references, size_t count, char *bytes)
{
    for (size_t i = 0; i < count; bytes += cold_size(&references[i++]))
        if (!cold_decrypt(&references[i], bytes))
            return false;
    return true;
}

/* A mistaken --cold-to has no objects at all, and must not make every cold save look damaged. */
static enum cold_status explain_failure(const struct object_id *object, struct buffer *scratch)
{
    enum bucket_status status = bucket_get(cold_claim_name(object).text, 0, 0, scratch);
    if (status == BUCKET_OK)
        log_line("%s is damaged or missing in the bucket", cold_object_name(object).text);
    else if (status == BUCKET_MISSING)
        log_line("--cold-to has no %s: is it the right bucket and path?",
                 cold_claim_name(object).text);
    return status == BUCKET_OK ? COLD_DAMAGED : COLD_UNREACHABLE;
}

enum cold_status cold_fetch(const struct cold_reference *references, size_t count,
                            struct buffer *bytes)
{
    const struct cold_reference *last = &references[count - 1];
    size_t size = cold_start(last) + cold_size(last) - cold_start(references);
    if (size > BUCKET_MAX_OBJECT_BYTES)
        return COLD_DAMAGED;
    if (read_cached(references, size, bytes) && decrypt_all(references, count, bytes->bytes))
        return COLD_OK;
    for (int tries = 0; tries < TRIES; tries++) {
        enum bucket_status status =
            bucket_get(cold_object_name(&last->object).text, cold_start(references), size, bytes);
        if (status == BUCKET_FAILED)
            return COLD_UNREACHABLE;
        if (status == BUCKET_OK && bytes->size == size &&
            decrypt_all(references, count, bytes->bytes))
            return COLD_OK;
    }
    return explain_failure(&last->object, bytes);
}
