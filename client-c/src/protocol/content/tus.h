/* Resumable uploads, by tus 1.0. */
#ifndef SAVESLOT_CONTENT_TUS_H
#define SAVESLOT_CONTENT_TUS_H

#include "client-c/src/protocol/content/content.h"
#include "client-c/src/protocol/http/spool.h"

struct saveslot_tus_source {
    struct saveslot_span span;
    const char *encoding;
    const char *name; /* a hash by which a later call knows the same bytes */
    bool is_file;     /* the name is then the hash of the plain bytes, and the server checks it */
    char sha256[SAVESLOT_HASH_BYTES]; /* of the plain bytes, once the server has them all */
};

/*
 * Afterwards the player holds the content. Advances the meter. Unless it is a file, the bookmark
 * goes on naming it, until it is abandoned.
 */
bool saveslot_tus_upload(saveslot_client *client, struct saveslot_tus_source *source);

/* Gives back the room that the bookmarked upload takes, if it can. The client's problem stays. */
void saveslot_tus_abandon(saveslot_client *client);

#endif
