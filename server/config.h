/* The server's settings, from flags and the environment. Read once, then shared by all threads. */
#ifndef SERVER_CONFIG_H
#define SERVER_CONFIG_H

#include "server/bucket/destination.h"
#include "server/http/address.h"
#include "server/http/endpoint.h"
#include "server/http/server.h"

#include <stdio.h>

/* Its strings are on the heap; one that wasn't given, and has no default, is NULL. */
struct config {
    const char *command; /* borrowed from the arguments */
    const char *file;    /* likewise: the word after the command */
    struct endpoint listen;
    char *data;
    char *database;
    char *database_disk; /* a folder on it: `data`, if there is that */
    char *spool;
    char *admin_token;
    bool rate_limit;
    bool jobs;
    struct networks trusted_proxies;
    struct http_limits limits;
    unsigned quick_limit_ms;
    char *tls_cert;
    char *tls_key;
    uint64_t min_free_bytes;    /* 0 for the default */
    uint64_t max_storage_bytes; /* 0 for no limit */
    char *backup_folder;        /* NULL for no nightly backups */
    unsigned backup_hour;
    unsigned backup_keep;
    struct destination ship_to;
    char *ship_passphrase;
    uint64_t ship_backlog_bytes;
    struct destination cold_to;
    char *cold_ca;
    unsigned cold_after_days;
    unsigned cold_keep_days;
    enum request_log log_requests;
    unsigned drain_delay_seconds;
    unsigned drain_timeout_seconds;
};

/* Returns false after telling standard error what is wrong. Free the config either way. */
bool config_read(struct config *config, int count, char **arguments);
void config_free(struct config *config);
void config_describe(FILE *output);

#endif
