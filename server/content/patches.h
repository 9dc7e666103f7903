/* Spools as what a patch is made from and written to. Any thread. */
#ifndef SERVER_CONTENT_PATCHES_H
#define SERVER_CONTENT_PATCHES_H

#include "common/patch.h"
#include "server/base/spool.h"

/* Both borrow the spool. */
struct saveslot_source spool_as_source(struct spool *spool);
struct saveslot_output spool_as_output(struct spool *spool);

/* saveslot_patch_decode(), for a patch in a span. */
enum saveslot_delta_status patch_apply(struct spool *base, struct span patch, uint64_t max_size,
                                       struct spool *plain);

#endif
