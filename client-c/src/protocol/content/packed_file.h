/*
 * A write's files, made ready to send. Each is read once, hashed and packed into a spool in the
 * same pass, so that what is sent is what was hashed even if the file then changes.
 */
#ifndef SAVESLOT_CONTENT_PACKED_FILE_H
#define SAVESLOT_CONTENT_PACKED_FILE_H

#include "client-c/src/protocol/content/content.h"
#include "client-c/src/protocol/http/spool.h"

#include <zstd.h>

struct saveslot_packed_file {
    const saveslot_upload *upload;
    char sha256[SAVESLOT_HASH_BYTES];      /* "" for a link to the template */
    char base_sha256[SAVESLOT_HASH_BYTES]; /* "" unless it is a delta */
    struct saveslot_packed_file *original; /* itself, or an earlier one with the same content */
    bool unsent;                           /* it is in `span`, and the server may lack it */
    const char *encoding;                  /* "identity", "zstd", "dcz" or "save-patch" */
    struct saveslot_span span;
};

struct saveslot_packed_files {
    saveslot_client *client;
    const saveslot_version *since; /* a version that the server is thought to have, or NULL */
    struct saveslot_packed_file *items;
    size_t count;
    struct saveslot_spool spool;
    ZSTD_CCtx *compressor;
};

/* Call saveslot_packed_files_free() even if this fails. */
bool saveslot_pack_files(struct saveslot_packed_files *files, const saveslot_upload *uploads,
                         size_t count);
/* Packs a file again with no delta, when the server lacks what it was thought to hold. */
bool saveslot_pack_whole_file(struct saveslot_packed_files *files,
                              struct saveslot_packed_file *file);
void saveslot_packed_files_free(struct saveslot_packed_files *files);

const char *saveslot_packed_file_path(const struct saveslot_packed_file *file);

/* Appends to a zstd frame in `spool`, and ends the frame if `last`. */
void saveslot_compress(struct saveslot_packed_files *files, struct saveslot_spool *spool,
                       const void *bytes, size_t size, bool last);

#endif
