/* Whether there is room for more writes, on the database's disk and under --max-storage. */
#ifndef SERVER_API_WORKER_STORAGE_H
#define SERVER_API_WORKER_STORAGE_H

#include "server/db/db.h"

#include <stdatomic.h>

/* Its user zeroes it, fills in the first three members, and calls storage_open(). */
struct storage {
    const char *folder;     /* on the database's disk; NULL if that is out of sight */
    uint64_t reserve_bytes; /* to keep free there; 0 for the default */
    uint64_t max_bytes;     /* 0 for no limit */

    struct db *db;
    int64_t next_count_ms;
    bool was_full;
    _Atomic uint64_t stored_bytes;  /* as last counted, and what has been written since */
    _Atomic uint64_t pending_bytes; /* by the writes that are under way */
    _Atomic uint64_t peak_bytes;    /* the most that was counted while the disk has been short */
};

/* These three are for the main thread. Call storage_tend() every second. */
bool storage_open(struct storage *storage, const char *database_url);
void storage_tend(struct storage *storage);
void storage_close(struct storage *storage);

/* The rest are for any thread. This is UINT64_MAX if the disk is out of sight. */
uint64_t storage_free_bytes(const struct storage *storage);
bool storage_has_room(const struct storage *storage, uint64_t size);
/* Sets room aside for a write, if there is any. storage_end_write() must then follow. */
bool storage_begin_write(struct storage *storage, uint64_t size);
void storage_end_write(struct storage *storage, uint64_t size, bool was_stored);

#endif
