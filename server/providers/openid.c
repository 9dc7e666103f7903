#include "server/providers/openid.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/providers/fetch.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    FETCH_MS = 5000,
    /* How long keys are kept. Cache-Control chooses within these bounds. */
    MIN_LIFE_MS = 1000,
    DEFAULT_LIFE_MS = 60 * 60 * 1000,
    MAX_LIFE_MS = 24 * DEFAULT_LIFE_MS,
    /* Anyone can name an unknown key, so that causes a fetch only this often. */
    REFETCH_MS = 60 * 1000,
    RETRY_MS = 5000, /* after a failure */
};

/* Only openid_verify() changes an entry, so it alone may read one without the lock. */
struct entry {
    struct entry *next;
    int64_t revision;
    struct key_set *keys;
    int64_t stale_at_ms;
    int64_t refetch_at_ms;
    struct verdict last_fetch;
    char id[];
};

struct key_cache {
    pthread_rwlock_t lock;
    struct entry *entries;
};

struct key_cache *key_cache_create(void)
{
    struct key_cache *cache = malloc(sizeof *cache);
    if (cache)
        *cache = (struct key_cache){.lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP};
    return cache;
}

void key_cache_free(struct key_cache *cache)
{
    for (struct entry *entry; cache && (entry = cache->entries); free(entry)) {
        cache->entries = entry->next;
        key_set_free(entry->keys);
    }
    free(cache);
}

static struct entry *find(const struct key_cache *cache, const char *id)
{
    struct entry *entry = cache->entries;
    while (entry && strcmp(entry->id, id) != 0)
        entry = entry->next;
    return entry;
}

bool openid_verify_cached(struct key_cache *cache, const char *provider_id, const struct jwt *jwt,
                          int64_t *revision)
{
    pthread_rwlock_rdlock(&cache->lock);
    const struct entry *entry = find(cache, provider_id);
    bool is_good =
        entry && clock_ms() < entry->stale_at_ms && jwt_verify(jwt, entry->keys) == SIGNATURE_GOOD;
    if (is_good)
        *revision = entry->revision;
    pthread_rwlock_unlock(&cache->lock);
    return is_good;
}

/* The provider's entry, emptied if its settings have changed. NULL if memory runs out. */
static struct entry *entry_for(struct key_cache *cache, const struct openid_provider *provider)
{
    size_t id_size = strlen(provider->id) + 1;
    pthread_rwlock_wrlock(&cache->lock);
    struct entry *entry = find(cache, provider->id);
    if (!entry && (entry = calloc(1, sizeof *entry + id_size))) {
        memcpy(entry->id, provider->id, id_size);
        entry->next = cache->entries;
        cache->entries = entry;
    }
    if (entry && entry->revision != provider->revision) {
        key_set_free(entry->keys);
        entry->keys = NULL;
        entry->revision = provider->revision;
        entry->stale_at_ms = entry->refetch_at_ms = 0;
    }
    pthread_rwlock_unlock(&cache->lock);
    return entry;
}

/* The address of the issuer's keys, which the caller frees. NULL after filling in the verdict. */
static char *discover(const char *issuer, int64_t deadline_ms, struct verdict *verdict)
{
    char url[2048];
    size_t length = strlen(issuer);
    snprintf(url, sizeof url, "%.*s/.well-known/openid-configuration",
             (int)length - (issuer[length - 1] == '/'), issuer);
    json_t *document = fetch_json(&(struct fetch){url, .deadline_ms = deadline_ms}, verdict);
    if (!document)
        return NULL;
    const char *named = json_string_value(json_object_get(document, "issuer"));
    const char *keys_url = json_string_value(json_object_get(document, "jwks_uri"));
    char *copy = NULL;
    if (!named || strcmp(named, issuer) != 0)
        verdict_fail(verdict, OUTCOME_MISCONFIGURED,
                     "the issuer calls itself \"%.150s\", not \"%s\"", named ? named : "", issuer);
    /* A distant issuer must not send us to a service on this machine. */
    else if (!keys_url ||
             (url_reach(keys_url) != REACH_HTTPS && url_reach(keys_url) != url_reach(issuer)))
        verdict_fail(verdict, OUTCOME_MISCONFIGURED, "%s names no jwks_uri with HTTPS", url);
    else if (!(copy = strdup(keys_url)))
        verdict_fail(verdict, OUTCOME_PROVIDER_DOWN, "the server is short of memory");
    json_decref(document);
    return copy;
}

static struct key_set *fetch_keys(const struct openid_provider *provider, int64_t *life_ms,
                                  struct verdict *verdict)
{
    struct fetch fetch = {provider->keys_url, .deadline_ms = clock_ms() + FETCH_MS};
    char *discovered = fetch.url ? NULL : discover(provider->issuer, fetch.deadline_ms, verdict);
    if (discovered)
        fetch.url = discovered;
    json_t *document = fetch.url ? fetch_json(&fetch, verdict) : NULL;
    struct key_set *keys = key_set_read(document);
    if (document && !keys)
        verdict_fail(verdict, OUTCOME_MISCONFIGURED,
                     "%s lists no RSA or EC signing key that can be used", fetch.url);
    json_decref(document);
    free(discovered);

    long seconds = fetch.max_age_seconds;
    *life_ms = seconds < 0                    ? DEFAULT_LIFE_MS
               : seconds > MAX_LIFE_MS / 1000 ? MAX_LIFE_MS
                                              : seconds * 1000;
    if (*life_ms < MIN_LIFE_MS)
        *life_ms = MIN_LIFE_MS;
    return keys;
}

/* The old keys serve meanwhile, and stay if it fails. */
static void refresh(struct key_cache *cache, struct entry *entry,
                    const struct openid_provider *provider)
{
    pthread_rwlock_wrlock(&cache->lock);
    entry->stale_at_ms = INT64_MAX;
    pthread_rwlock_unlock(&cache->lock);

    int64_t life_ms;
    entry->last_fetch = (struct verdict){0};
    struct key_set *keys = fetch_keys(provider, &life_ms, &entry->last_fetch);
    if (!keys && entry->keys)
        log_line("the provider %s keeps its old keys: %s", provider->id, entry->last_fetch.cause);

    pthread_rwlock_wrlock(&cache->lock);
    entry->stale_at_ms = clock_ms() + (keys ? life_ms : entry->keys ? REFETCH_MS : RETRY_MS);
    if (keys) {
        key_set_free(entry->keys);
        entry->keys = keys;
    }
    pthread_rwlock_unlock(&cache->lock);
}

void openid_verify(struct key_cache *cache, const struct openid_provider *provider,
                   const struct jwt *jwt, struct verdict *verdict)
{
    struct entry *entry = entry_for(cache, provider);
    if (!entry) {
        verdict_fail(verdict, OUTCOME_PROVIDER_DOWN, "the server is short of memory");
        return;
    }
    if (clock_ms() >= entry->stale_at_ms) {
        refresh(cache, entry, provider);
    } else if (entry->keys && clock_ms() >= entry->refetch_at_ms &&
               jwt_verify(jwt, entry->keys) == SIGNATURE_KEY_UNKNOWN) {
        refresh(cache, entry, provider);
        entry->refetch_at_ms = clock_ms() + REFETCH_MS;
    }

    enum signature signature = jwt_verify(jwt, entry->keys);
    if (signature == SIGNATURE_BAD)
        verdict_fail(verdict, OUTCOME_REFUSED, "its signature is wrong");
    else if (signature == SIGNATURE_KEY_UNKNOWN && entry->last_fetch.outcome)
        *verdict = entry->last_fetch;
    else if (signature == SIGNATURE_KEY_UNKNOWN)
        verdict_fail(verdict, OUTCOME_REFUSED, "none of the provider's keys signed it");
}
