/* A MinIO on loopback to compare with, and rclone's settings for it. One runs at a time. */
#ifndef BENCH_MINIO_H
#define BENCH_MINIO_H

#include <curl/curl.h>
#include <sys/types.h>

struct minio {
    pid_t pid;
    char *bucket_url;
    char *credentials;
    char *rclone; /* the program, for which "minio:bench" is the bucket */
};

/* Keeps its data in `folder`. If `tools` lacks the two programs, installs them from conda-forge. */
struct minio minio_start(const char *tools, const char *folder);
void minio_stop(struct minio *minio);

/* A handle that signs its requests. Bodies go unsigned, which is MinIO's quickest way. */
CURL *minio_handle(const struct minio *minio);

#endif
