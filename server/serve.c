/* The `serve` command: starts the parts in order, waits for a signal, and stops them in reverse. */
#include "server/api/api.h"
#include "server/api/secrets.h"
#include "server/base/log.h"
#include "server/commands.h"
#include "server/db/cluster.h"
#include "server/db/db.h"
#include "server/jobs/jobs.h"

#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

bool prepare_database(const char *url, const char *given_token, struct token *drawn)
{
    *drawn = token_for_operator();
    struct sha256 hash = secret_hash(given_token ? given_token : drawn->text);
    struct db *db = db_create(url);
    bool is_prepared =
        db && db_call(db, "server_prepare",
                      DB_ROW(db_bytes(&hash, sizeof hash), db_bool(given_token != NULL))) == DB_OK;
    if (!is_prepared || given_token || !db_get_number(db, "server_prepare"))
        *drawn = (struct token){0};
    db_free(db);
    return is_prepared;
}

static void greet(const struct config *config, const struct token *admin_token)
{
    struct endpoint_url url = endpoint_url(&config->listen);
    printf("saveslot is listening on %s\n", url.text);
    if (*admin_token->text)
        printf("Admin token (shown once): %s\n", admin_token->text);
    if (config->data)
        printf("Saves are kept in %s\n", config->data);
    printf("\nTo sign in, save and load, paste this into another terminal:\n\n"
           "  KEY=$(head -c 24 /dev/urandom | base64)\n"
           "  TOKEN=$(curl -s %s/v1/sessions -d '{\"device_key\": \"'$KEY'\"}' | cut -d'\"' -f4)\n"
           "  curl -s -X PUT %s/v1/slots/quick -H \"Authorization: Bearer $TOKEN\" "
           "--data-binary 'level 3'\n"
           "  curl -s %s/v1/slots/quick -H \"Authorization: Bearer $TOKEN\"\n\n",
           url.text, url.text, url.text);
    fflush(stdout);
}

static void await_signal(const sigset_t *signals, struct cluster *cluster)
{
    while (sigtimedwait(signals, NULL, &(struct timespec){.tv_sec = 1}) < 0)
        if (cluster)
            cluster_tend(cluster);
}

/* Takes the listener. */
static bool serve(const struct config *config, int listener, struct cluster *cluster,
                  const sigset_t *signals)
{
    const char *url = cluster ? cluster_url(cluster) : config->database;
    struct token admin_token;
    int spool_error = spool_use_directory(config->spool);
    if (spool_error)
        log_line("cannot write in %s: %s; --spool chooses another folder", config->spool,
                 strerror(spool_error));
    if (spool_error || !prepare_database(url, config->admin_token, &admin_token)) {
        close(listener);
        return false;
    }

    const struct api_settings settings = {url, config->rate_limit, &config->trusted_proxies};
    const struct http_application application = api_application(&settings);
    struct jobs *jobs = jobs_start(url);
    struct http_server *server = jobs ? http_start(listener, &application, config->workers) : NULL;
    bool has_started = server != NULL;
    if (has_started) {
        greet(config, &admin_token);
        await_signal(signals, cluster);
    }
    http_stop(server);
    jobs_stop(jobs);
    return has_started;
}

bool command_serve(struct config *config)
{
    /* Blocked before any thread starts, so that only await_signal() takes them. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    /* Bodies of about a piece are reused from the heap, and anything larger is given back. */
    mallopt(M_MMAP_THRESHOLD, 3 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);

    if (config->admin_token && strlen(config->admin_token) < 16)
        log_line("the admin token is short enough to guess: use 16 random characters or more");
    int listener = endpoint_listen(&config->listen);
    if (listener < 0)
        return false;
    struct cluster *cluster = config->data ? cluster_open(config->data, CLUSTER_SERVE) : NULL;
    if (config->data && !cluster) {
        close(listener);
        return false;
    }
    bool succeeded = serve(config, listener, cluster, &signals);
    cluster_close(cluster);
    return succeeded;
}
