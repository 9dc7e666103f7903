/*
 * Taking in the files of a write: each is decoded, hashed, checked and compressed. Small ones then
 * travel with the write's one SQL call. The rest are staged before it, under a lease.
 */
#ifndef SERVER_API_TRANSFER_INTAKE_H
#define SERVER_API_TRANSFER_INTAKE_H

#include "server/api/transfer/bodies.h"

struct file {
    const char *path; /* first, for saveslot_path_order() */
    bool is_shared;
    const char *attributes; /* its name and permission bits, as JSON members; or NULL */
    struct db_value modified_us;
    bool has_hash; /* before it is taken in, the hash is the one that the sender declared */
    struct sha256 hash;
    struct span sent; /* no spool: it is content that the server holds, or a link */
    const char *encoding;
    /* What intake_files() found, for content that travels with the call. */
    bool is_carried;
    uint64_t size;
    char *frame; /* on only one of the files that share a hash; freed by intake_end() */
    size_t frame_size;
};

struct intake {
    struct request *request;
    struct worker *worker;
    struct allowance allowance;
    bool has_lease;
    unsigned char lease[UUID_BYTES];
    struct file *files;
    size_t count;
};

/* On the bulk lane this checks the token. The quick lane has small limits of its own. */
struct intake intake_begin(struct request *request, struct worker *worker);
/* Borrows the files until intake_end(). With `stages_all`, nothing is left to carry. */
void intake_files(struct intake *intake, struct file *files, size_t count, bool stages_all);
/* Ends the lease, after the call that named its content has succeeded or failed. */
void intake_end(struct intake *intake);

#endif
