/* The `serve` command: starts the parts in order, waits for a signal, and stops them in reverse. */
#include "server/api/api.h"
#include "server/api/input/secrets.h"
#include "server/base/log.h"
#include "server/base/memory.h"
#include "server/commands.h"
#include "server/db/cluster.h"
#include "server/db/db.h"
#include "server/jobs/jobs.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    TRIM_INTERVAL_SECONDS = 5
};

sigset_t block_endings(void)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    return endings;
}

bool prepare_spool(const struct config *config)
{
    int error = spool_use_directory(config->spool);
    if (error)
        log_line("cannot write in %s: %s; --spool chooses another folder", config->spool,
                 strerror(error));
    return !error;
}

bool prepare_database(const char *url, const char *given_token, struct token *drawn)
{
    *drawn = token_for_operator();
    struct sha256 hash = secret_hash(given_token ? given_token : drawn->text);
    struct db *db = db_create(url);
    bool is_prepared =
        db && db_call(db, "server_prepare",
                      DB_ROW(db_bytes(&hash, sizeof hash), db_bool(given_token != NULL))) == DB_OK;
    bool is_stored = is_prepared && db_get_number(db, "server_prepare");
    if (is_prepared && given_token && !is_stored)
        log_line("the token in --admin-token has been revoked, so it won't work: give a new one");
    if (given_token || !is_stored)
        *drawn = (struct token){0};
    db_free(db);
    return is_prepared;
}

static void greet(const struct config *config, const struct cluster *cluster,
                  const struct token *admin_token)
{
    struct endpoint_url url = endpoint_url(&config->listen);
    /* A certificate names the server's public host, which this address is not. */
    const char *trust = config->listen.has_tls ? "k" : "";
    printf("saveslot is listening on %s\n", url.text);
    if (*admin_token->text)
        printf("Admin token (shown once): %s\n", admin_token->text);
    if (config->data)
        printf("Saves are kept in %s\n", config->data);
    if (config->backup_folder && config->jobs)
        printf("A backup goes to %s each night\n", config->backup_folder);
    long newer = cluster ? cluster_newer_version(cluster) : 0;
    if (newer)
        printf("To move the saves to PostgreSQL %ld, stop and run: saveslotd upgrade-postgresql\n",
               newer);
    printf(
        "\nTo sign in, save and load, paste this into another terminal:\n\n"
        "  KEY=$(head -c 24 /dev/urandom | base64)\n"
        "  TOKEN=$(curl -s%s %s/v1/sessions -d '{\"device_key\": \"'$KEY'\"}' | cut -d'\"' -f4)\n"
        "  curl -s%s -X PUT %s/v1/slots/quick -H \"Authorization: Bearer $TOKEN\" "
        "--data-binary 'level 3'\n"
        "  curl -s%s %s/v1/slots/quick -H \"Authorization: Bearer $TOKEN\"\n\n",
        trust, url.text, trust, url.text, trust, url.text);
    fflush(stdout);
}

/* What the main thread holds while it serves. */
struct service {
    const struct config *config;
    sigset_t signals;
    struct tls_identity tls;
    int listener; /* -1 once the HTTP server has taken it */
    struct cluster *cluster;
    struct storage storage;
    struct shipper shipper;
};

/* Returns at a signal, or after `seconds`. */
static void tend(struct service *service, uint64_t seconds)
{
    for (;
         seconds > 0 && sigtimedwait(&service->signals, NULL, &(struct timespec){.tv_sec = 1}) < 0;
         seconds--) {
        if (service->cluster)
            cluster_tend(service->cluster);
        storage_tend(&service->storage);
        /* What a flood left free in the middle of the heap would otherwise stay ours for good. */
        if (seconds % TRIM_INTERVAL_SECONDS == 0)
            malloc_trim(0);
    }
}

static bool serve(struct service *service, const char *url, const struct token *admin_token)
{
    const struct config *config = service->config;
    struct api_settings settings = {url,
                                    config->rate_limit,
                                    &config->trusted_proxies,
                                    &service->storage,
                                    .provider_keys = key_cache_create(),
                                    .quick_limit_ms = config->quick_limit_ms,
                                    .routes = api_routes,
                                    .route_count = api_route_count,
                                    .traffic = traffic_create(api_routes, api_route_count,
                                                              config->log_requests,
                                                              &config->trusted_proxies)};
    const struct http_application application = api_application(&settings);
    log_use_json();
    struct jobs *jobs = settings.traffic && config->jobs ? jobs_start(url) : NULL;
    struct nightly nightly = nightly_of(config, url);
    nightly.created_at = service->cluster ? cluster_created_at(service->cluster) : 0;
    struct mover mover = mover_of(config, url);
    bool has_jobs = jobs && (!bucket_is_configured() || mover_start(&mover)) &&
                    (!config->backup_folder || nightly_start(&nightly)) &&
                    (!*config->ship_to.path || shipper_start(&service->shipper));
    struct http_server *server = NULL;
    if (settings.traffic && settings.provider_keys && (has_jobs || !config->jobs)) {
        server = http_start(service->listener, &application, config->limits, &service->tls);
        service->listener = -1;
    }
    bool has_started = server != NULL;
    if (has_started) {
        greet(config, service->cluster, admin_token);
        tend(service, UINT64_MAX);
        settings.is_draining = true;
        log_event("info", "stopping", NULL);
        tend(service, config->drain_delay_seconds);
    }
    http_stop(server, config->drain_timeout_seconds);
    shipper_stop(&service->shipper);
    nightly_stop(&nightly);
    mover_stop(&mover);
    jobs_stop(jobs);
    free(settings.traffic);
    key_cache_free(settings.provider_keys);
    return has_started;
}

/* By their size, since a container's root and its volumes are different devices on one disk. */
static bool share_a_disk(const char *one, const char *other)
{
    struct statvfs first, second;
    return statvfs(one, &first) == 0 && statvfs(other, &second) == 0 &&
           first.f_blocks == second.f_blocks;
}

/*
 * With --ship-to and --jobs off, a copy never starts to ship, and the live database doesn't stop.
 */
static bool open_cluster(struct service *service)
{
    const struct config *config = service->config;
    bool ships = *config->ship_to.path;
    if (!config->data) {
        if (ships)
            log_line(
                "--ship-to can't reach a PostgreSQL of your own: have its provider back it up");
        return !ships;
    }
    if (ships && !shipping_is_possible())
        return false;
    service->cluster = cluster_open(config->data, ships ? CLUSTER_SHIP : CLUSTER_SERVE);
    if (!service->cluster)
        return false;
    service->shipper =
        (struct shipper){cluster_url(service->cluster), .shipping = shipping_of(config)};
    return !ships || !config->jobs ||
           cluster_start_shipping(service->cluster, &service->shipper.shipping);
}

static bool prepare_and_serve(struct service *service, struct config *config)
{
    if (config->tls_cert && !tls_identity_load(&service->tls, config->tls_cert, config->tls_key))
        return false;
    service->listener = endpoint_listen(&config->listen);
    if (service->listener < 0)
        return false;
    if (!open_cluster(service))
        return false;

    if (config->database_disk && access(config->database_disk, F_OK) != 0) {
        log_line("cannot watch the disk of %s: %s", config->database_disk, strerror(errno));
        return false;
    }

    const char *url = service->cluster ? cluster_url(service->cluster) : config->database;
    struct token admin_token;
    if (!prepare_spool(config) || !prepare_database(url, config->admin_token, &admin_token) ||
        !storage_open(&service->storage, url))
        return false;
    /* Loads need the spool too, so it may use most of the reserve. */
    if (config->database_disk && share_a_disk(config->spool, config->database_disk))
        spool_keep_free(service->storage.reserve_bytes / 4);
    spool_limit_memory(memory_limit_bytes() / 16);
    return serve(service, url, &admin_token);
}

bool command_serve(struct config *config)
{
    struct service service = {config, block_endings(), .listener = -1,
                              .storage = {config->database_disk, config->min_free_bytes,
                                          .max_bytes = config->max_storage_bytes}};
    /* Bodies of about a piece are reused from the heap, and anything larger is given back. */
    mallopt(M_MMAP_THRESHOLD, 3 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
    /* With a heap for each thread, loads could not reuse what a burst of saves had freed. */
    mallopt(M_ARENA_MAX, 1);

    if (config->admin_token && strlen(config->admin_token) < 16)
        log_line("the admin token is short enough to guess: use 16 random characters or more");
    bool succeeded = prepare_and_serve(&service, config);
    storage_close(&service.storage);
    cluster_close(service.cluster);
    if (service.listener >= 0)
        close(service.listener);
    tls_identity_free(&service.tls);
    return succeeded;
}
