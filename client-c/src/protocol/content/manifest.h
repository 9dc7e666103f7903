/* The body of a write: a JSON manifest, alone or in a multipart form with the unsent files. */
#ifndef SAVESLOT_CONTENT_MANIFEST_H
#define SAVESLOT_CONTENT_MANIFEST_H

#include "client-c/src/protocol/content/packed_file.h"

/* All but the files. Faults are left on the client. */
json_t *saveslot_manifest_new(saveslot_client *client, const saveslot_write *write);

struct saveslot_body {
    struct saveslot_spool spool;
    char type[128];
    bool compressed;
    char name[SAVESLOT_HASH_BYTES]; /* the manifest's hash: equal names mean equal bodies */
};

/* Fills a zeroed body. Without `with_parts`, every file is named by its hash alone. */
void saveslot_body_build(struct saveslot_body *body, json_t *manifest,
                         struct saveslot_packed_files *files, bool with_parts);

#endif
