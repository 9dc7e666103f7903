#include "server/db/primary.h"

#include "server/base/clock.h"
#include "server/base/log.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum {
    SLOW_FAILURE_MS = 1000,
    RETRY_DELAY_MS = 250,
};

struct address {
    char host[256]; /* empty if it is unknown */
    char port[8];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct address primary;
static _Atomic int64_t last_reply_ms;
/*
 * While connecting fails slowly, one thread at a time tries, and the others fail at once. After
 * each try, all of them fail at once for RETRY_DELAY_MS, so that no request waits for the tries of
 * those ahead of it.
 */
static atomic_bool is_unreachable;
static _Atomic int64_t failed_ms;
static pthread_mutex_t searcher = PTHREAD_MUTEX_INITIALIZER;

static struct address known_primary(void)
{
    pthread_mutex_lock(&lock);
    struct address address = primary;
    pthread_mutex_unlock(&lock);
    return address;
}

static bool is_at(const PGconn *connection, const struct address *address)
{
    return strcmp(PQhost(connection), address->host) == 0 &&
           strcmp(PQport(connection), address->port) == 0;
}

static void remember(const PGconn *connection)
{
    pthread_mutex_lock(&lock);
    snprintf(primary.host, sizeof primary.host, "%s", PQhost(connection));
    snprintf(primary.port, sizeof primary.port, "%s", PQport(connection));
    pthread_mutex_unlock(&lock);
}

/*
 * Returns whether the URL is well formed. libpq's own complaint would quote it, password and all.
 */
static bool read_url(const char *url, bool *has_several_hosts)
{
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    *has_several_hosts = false;
    for (const PQconninfoOption *option = options; option && option->keyword; option++)
        if (option->val && strcmp(option->keyword, "host") == 0)
            *has_several_hosts = strchr(option->val, ',') != NULL;
    bool is_well_formed = options != NULL;
    PQconninfoFree(options);
    return is_well_formed;
}

/*
 * The kernel drops a connection, busy or idle, whose host has been silent for three seconds. The
 * URL overrides what comes before it, and an empty address overrides nothing.
 */
static PGconn *connect_at(const char *url, const struct address *address)
{
    const char *const settings[][2] = {
        {"connect_timeout", "2"},
        {"keepalives_idle", "1"},
        {"keepalives_interval", "1"},
        {"tcp_user_timeout", "3000"},
        {"target_session_attrs", "read-write"},
        {"dbname", url},
        {"client_encoding", "UTF8"},
        {"host", address->host},
        {"port", address->port},
    };
    enum {
        COUNT = sizeof settings / sizeof *settings
    };
    const char *keys[COUNT + 1] = {0};
    const char *values[COUNT + 1] = {0};
    for (size_t i = 0; i < COUNT; i++) {
        keys[i] = settings[i][0];
        values[i] = settings[i][1];
    }
    return PQconnectdbParams(keys, values, 1);
}

/* Tries `first`, and then every host in the URL's order. */
static PGconn *search(const char *url, bool has_several_hosts, struct address first)
{
    int64_t start_ms = clock_ms();
    PGconn *connection = *first.host ? connect_at(url, &first) : NULL;
    if (PQstatus(connection) != CONNECTION_OK) {
        if (connection)
            primary_doubt(connection);
        PQfinish(connection);
        connection = connect_at(url, &(struct address){0});
    }
    if (PQstatus(connection) == CONNECTION_OK) {
        if (has_several_hosts)
            remember(connection);
        primary_note_life();
        is_unreachable = false;
        return connection;
    }
    failed_ms = clock_ms();
    is_unreachable = failed_ms - start_ms >= SLOW_FAILURE_MS;
    log_line("cannot connect to the database: %s", PQerrorMessage(connection));
    PQfinish(connection);
    return NULL;
}

static PGconn *search_in_turn(const char *url, bool has_several_hosts, struct address first)
{
    if (!is_unreachable)
        return search(url, has_several_hosts, first);
    if (clock_ms() - failed_ms < RETRY_DELAY_MS || pthread_mutex_trylock(&searcher) != 0)
        return NULL;
    PGconn *connection = search(url, has_several_hosts, (struct address){0});
    pthread_mutex_unlock(&searcher);
    return connection;
}

PGconn *primary_connect(const char *url)
{
    bool has_several_hosts;
    if (read_url(url, &has_several_hosts))
        return search_in_turn(url, has_several_hosts, known_primary());
    log_line("the database URL is malformed: write postgresql://USER:PASSWORD@HOST/NAME, "
             "with special characters percent-encoded");
    return NULL;
}

void primary_note_life(void)
{
    last_reply_ms = clock_ms();
}

static bool is_silent(void)
{
    return clock_ms() - last_reply_ms >= SUSPICIOUS_SILENCE_MS;
}

/* A new connection shows whether the database is alive, and finds a standby that has taken over. */
const char *primary_inquire(const PGconn *connection, const char *url)
{
    bool has_several_hosts;
    if (is_silent() && !primary_has_left(connection) && read_url(url, &has_several_hosts))
        PQfinish(search_in_turn(url, has_several_hosts, (struct address){0}));
    if (primary_has_left(connection))
        return "another host has become the primary";
    return is_unreachable && is_silent() ? "it answers neither calls nor new connections" : NULL;
}

bool primary_has_left(const PGconn *connection)
{
    struct address address = known_primary();
    return *address.host && !is_at(connection, &address);
}

void primary_doubt(const PGconn *connection)
{
    pthread_mutex_lock(&lock);
    if (is_at(connection, &primary))
        primary = (struct address){0};
    pthread_mutex_unlock(&lock);
}
