/*
 * The bytes of files, stored once by hash, for all the copies that use them. A file is stored in
 * pieces, so that it can be written, checked and sent without being in memory. Inside a
 * transaction, unless a function says otherwise.
 */
#ifndef SAVESLOT_ENGINE_STORE_CONTENTS_H
#define SAVESLOT_ENGINE_STORE_CONTENTS_H

#include "client-c/src/engine/store/store.h"

/* A file's bytes and a NUL; NULL if they are missing or damaged. */
const void *saveslot_content_read(struct task *task, const saveslot_file *file);
/* Whether that would succeed. */
bool saveslot_content_is_sound(struct task *task, const saveslot_file *file);
/* Stores the bytes for a copy. With NULL `data`, it only notes that the copy uses them. */
void saveslot_content_hold(struct task *task, int64_t copy, const saveslot_file *file,
                           const void *data);
/* Removes all that no other copy uses. */
void saveslot_contents_release(struct task *task, int64_t copy);
/* Removes the files of copies that were lost to damage. */
void saveslot_contents_release_unused(struct task *task);
/* Seals everything that passes its checks under the old seal. */
void saveslot_contents_reseal(struct task *task, const struct seal *old);

/* Reads files for the blocking client, and keeps the latest piece. Starts as {.task}. */
struct content_reader {
    struct task *task;
    struct task memory; /* the piece's */
    const saveslot_file *file;
    uint64_t offset;
    struct value piece;
};

/* The file as content that is read when it is wanted, which must be outside a transaction. */
saveslot_content saveslot_content_open(struct content_reader *reader, const saveslot_file *file);
void saveslot_content_reader_close(struct content_reader *reader);

#endif
