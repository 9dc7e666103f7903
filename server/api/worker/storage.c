/*
 * PostgreSQL stops for good when its log can't grow, so writes are refused while a reserve is still
 * free. Deleting saves gives no disk space back: PostgreSQL keeps it for later writes. So within
 * the first half of the reserve, as much may be written as has been deleted since the peak.
 */
#include "server/api/worker/storage.h"

#include "server/base/clock.h"
#include "server/base/folder.h"
#include "server/base/log.h"

enum {
    COPIES_ON_DISK = 2, /* in the log, and in a table */
    REST_FACTOR = 20,
};

uint64_t storage_free_bytes(const struct storage *storage)
{
    return folder_free_bytes(storage->folder);
}

bool storage_has_room(const struct storage *storage, uint64_t size)
{
    uint64_t coming = storage->pending_bytes + size;
    uint64_t total = storage->stored_bytes + coming;
    if (storage->max_bytes && total >= storage->max_bytes)
        return false;
    uint64_t reserve = storage->reserve_bytes / (total < storage->peak_bytes ? 2 : 1);
    return storage_free_bytes(storage) >= reserve + COPIES_ON_DISK * coming;
}

bool storage_begin_write(struct storage *storage, uint64_t size)
{
    storage->pending_bytes += size;
    if (storage_has_room(storage, 0))
        return true;
    storage->pending_bytes -= size;
    return false;
}

void storage_end_write(struct storage *storage, uint64_t size, bool was_stored)
{
    if (was_stored)
        storage->stored_bytes += size;
    storage->pending_bytes -= size;
}

/* The count reads a row for each player, so it is made only when it decides something. */
static void count_stored(struct storage *storage, bool is_disk_short)
{
    int64_t start_ms = clock_ms();
    if (!(storage->max_bytes || is_disk_short) || start_ms < storage->next_count_ms ||
        db_call(storage->db, "storage_used", db_record(NULL, 0)) != DB_OK)
        return;
    storage->stored_bytes = (uint64_t)db_get_number(storage->db, "storage_used");
    if (is_disk_short && storage->stored_bytes > storage->peak_bytes)
        storage->peak_bytes = storage->stored_bytes;
    storage->next_count_ms = start_ms + REST_FACTOR * (clock_ms() - start_ms);
}

void storage_tend(struct storage *storage)
{
    /* Counting starts early, so that the peak is known by the time that writes stop. */
    bool is_disk_short = storage_free_bytes(storage) / 2 < storage->reserve_bytes;
    if (!is_disk_short)
        storage->peak_bytes = 0;
    count_stored(storage, is_disk_short);

    bool is_full = !storage_has_room(storage, 0);
    if (is_full && !storage->was_full)
        log_line("storage is full, so writes are refused: see --min-free and --max-storage");
    else if (!is_full && storage->was_full)
        log_event("info", "storage has room again", NULL);
    storage->was_full = is_full;
}

bool storage_open(struct storage *storage, const char *database_url)
{
    storage->reserve_bytes = folder_reserve_bytes(storage->folder, storage->reserve_bytes);
    storage->db = db_create(database_url);
    if (storage->db)
        storage_tend(storage);
    return storage->db != NULL;
}

void storage_close(struct storage *storage)
{
    db_free(storage->db);
}
