/*
 * A write's files, made ready to send. Each is read once, hashed and packed into a spool in the
 * same pass, so that what is sent is what was hashed even if the file then changes.
 */
#ifndef SAVESLOT_CONTENT_PARCEL_H
#define SAVESLOT_CONTENT_PARCEL_H

#include "client-c/src/protocol/content/content.h"
#include "client-c/src/protocol/http/spool.h"

#include <zstd.h>

struct saveslot_parcel {
    const saveslot_upload *upload;
    char sha256[SAVESLOT_HASH_BYTES];      /* "" for a link to the template */
    char base_sha256[SAVESLOT_HASH_BYTES]; /* "" unless it is a delta */
    struct saveslot_parcel *carrier;       /* itself, or an earlier one with the same content */
    bool unsent;                           /* it is in `span`, and the server may lack it */
    const char *encoding;                  /* "identity", "zstd", "dcz" or "save-patch" */
    struct saveslot_span span;
};

struct saveslot_parcels {
    saveslot_client *client;
    const saveslot_version *since; /* a version that the server is thought to have, or NULL */
    struct saveslot_parcel *items;
    size_t count;
    struct saveslot_spool spool;
    ZSTD_CCtx *compressor;
};

/* Free the parcels even if this fails. */
bool saveslot_parcels_pack(struct saveslot_parcels *parcels, const saveslot_upload *uploads,
                           size_t count);
/* Packs a file again with no delta, when the server lacks what it was thought to hold. */
bool saveslot_parcel_pack_whole(struct saveslot_parcels *parcels, struct saveslot_parcel *parcel);
void saveslot_parcels_free(struct saveslot_parcels *parcels);

const char *saveslot_parcel_path(const struct saveslot_parcel *parcel);

/* Appends to a zstd frame in `spool`, and ends the frame if `last`. */
void saveslot_compress(struct saveslot_parcels *parcels, struct saveslot_spool *spool,
                       const void *bytes, size_t size, bool last);

#endif
