/* Real S3 servers on loopback, each with one empty bucket. Main thread only. */
#ifndef SAVESLOT_TESTS_DISASTER_BUCKETS_H
#define SAVESLOT_TESTS_DISASTER_BUCKETS_H

#include "tests/support/support.h"

#define BUCKET_REGION "test-region"
#define BUCKET_SIGNING ("aws:amz:" BUCKET_REGION ":s3")

enum bucket_kind {
    MINIO_WITH_TLS,
    MINIO,
    GARAGE,
};

struct bucket {
    enum bucket_kind kind;
    const char *folder; /* all of the server's files */
    const char *key;
    const char *secret;
    const char *certificate; /* with TLS */
    int port;
    struct process server;
};

struct bucket *bucket_start(enum bucket_kind kind);
void bucket_stop(struct bucket *bucket);
void bucket_restart(struct bucket *bucket);

/* For --ship-to or --cold-to, with a path in the bucket. `port` is its own, or a relay's. */
const char *bucket_destination(const struct bucket *bucket, int port, const char *path);
/* The URL of an object, or with "" of the bucket. */
const char *bucket_url(const struct bucket *bucket, const char *name);
/* The names and times of its first thousand objects, as XML. */
const char *bucket_listing(const struct bucket *bucket);

#endif
