/* The body of a write: a JSON manifest, alone or in a multipart form with the unsent files. */
#ifndef SAVESLOT_MANIFEST_H
#define SAVESLOT_MANIFEST_H

#include "parcel.h"
#include "request.h"

/* All but the files. Faults are left on the client. */
json_t *saveslot_manifest_new(saveslot_client *client, const saveslot_write *write);

/*
 * Writes the body into `spool` and attaches it to the request. Without `with_parts`, every file is
 * named by its hash alone.
 */
void saveslot_manifest_attach(struct saveslot_request *request, struct saveslot_spool *spool,
                              json_t *manifest, struct saveslot_parcels *parcels, bool with_parts);

#endif
