/* Reading the general write's body: a JSON manifest, alone or with parts. */
#ifndef SERVER_API_TRANSFER_MANIFEST_H
#define SERVER_API_TRANSFER_MANIFEST_H

#include "server/api/transfer/intake.h"

/* What a PUT takes in its query, and a manifest beside its files. */
#define WRITE_FIELDS                                                                            \
    "label format build playtime progress played_at meta base on_conflict resolves permadeath " \
    "playthrough allow_downgrade"

enum {
    MAX_FILES = 50000
};

/* All of it lasts as long as the request. It has one of: files, from_version, template. */
struct manifest {
    struct fields fields;
    struct file *files; /* sorted by path */
    size_t file_count;
    const char *empty_folders; /* a JSON array; NULL if nothing was said of any attribute */
    const char *since;         /* the files are only those that differ from this version's... */
    struct db_value *removed;  /* ...which also has these paths */
    size_t removed_count;
    const char *from_slot;
    const char *from_version;
    const char *template;
};

struct manifest manifest_read(const struct intake *intake);

#endif
