/* The bytes of files, stored once by hash, for all the copies that use them. Inside a transaction.
 */
#ifndef SAVESLOT_ENGINE_STORE_CONTENTS_H
#define SAVESLOT_ENGINE_STORE_CONTENTS_H

#include "client-c/src/engine/store/store.h"

/* A file's bytes and a NUL; NULL if they are missing or damaged. */
const void *saveslot_content_read(struct task *task, const saveslot_file *file);
/* Stores the bytes for a copy. With NULL `data`, it only notes that the copy uses them. */
void saveslot_content_hold(struct task *task, int64_t copy, const saveslot_file *file,
                           const void *data);
/* Removes all that no other copy uses. */
void saveslot_contents_release(struct task *task, int64_t copy);
/* Seals everything that passes its checks under the old seal. */
void saveslot_contents_reseal(struct task *task, const struct seal *old);

#endif
