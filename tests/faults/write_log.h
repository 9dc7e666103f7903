/*
 * One player's writes of every kind, each sent with its key until it is acknowledged, and the
 * record of what was acknowledged. One thread at a time uses each.
 */
#ifndef SAVESLOT_TESTS_FAULTS_WRITE_LOG_H
#define SAVESLOT_TESTS_FAULTS_WRITE_LOG_H

#include "tests/api/steps.h"

#include <stdatomic.h>

enum write_kind {
    SMALL_SAVE,
    LARGE_SAVE,     /* staged in pieces */
    MULTIPART_SAVE, /* three files and a stat add */
    TUS_SAVE,       /* an upload in two parts, then a manifest with a stat add */
    DELTA_SAVE,
    RESTORE,
    DELETE,
    STAT_ADD,
};

enum {
    MAX_WRITES = 8000, /* within a player's limits on versions and stats */
    MAX_WRITE_FILES = 3,
    SCOPES_PER_STAT = 1000,
};

extern const char *const write_paths[MAX_WRITE_FILES];

/* Write N is labelled wN. Its add has the scope wN, so a lost add can't hide a doubled one. */
struct write {
    enum write_kind kind;
    const struct write *source; /* of a restore or a delta */
    struct bytes files[MAX_WRITE_FILES];
    bool adds;
    const char *rev; /* NULL for a bare add */
    int64_t acknowledged_ms;
};

struct write_log {
    struct caller caller;
    uint64_t seed;
    int retried; /* requests that had to be sent again */
    /* If set, the next body first goes to this port on a connection that is cut partway. */
    int cut_port;
    atomic_int count;
    struct write writes[MAX_WRITES];
};

/* A game that keeps every version. */
const char *write_log_game(const struct server *server);
/* It begins with one small save. */
struct write_log *write_log_new(struct caller player, uint64_t seed);
/* Returns the write once it is acknowledged. To delete a deleted slot, it restores it first. */
const struct write *write_log_write(struct write_log *write_log, enum write_kind kind);
/* Sends a write again, as if its reply had been lost. Returns the rev in the answer. */
const char *write_log_repeat(struct write_log *write_log, const struct write *write);

/* Sends a request until its answer is neither a broken connection, a 502 nor a 503. */
#define retry(write_log, ...) write_log_retry(write_log, (struct request){.line = __VA_ARGS__})
struct reply write_log_retry(struct write_log *write_log, struct request request);

#endif
