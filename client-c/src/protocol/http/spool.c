#include "client-c/src/protocol/http/spool.h"

#include "client-c/src/host/files.h"

#include <string.h>

enum {
    MEMORY_BYTES = 8 << 20
};

static bool move_to_file(struct saveslot_spool *spool, const char *folder)
{
    spool->file = saveslot_file_temporary(folder);
    size_t size = spool->memory.size;
    bool moved = spool->file && (!size || fwrite(spool->memory.bytes, size, 1, spool->file) == 1);
    saveslot_buffer_free(&spool->memory);
    return moved;
}

bool saveslot_spool_add(saveslot_client *client, struct saveslot_spool *spool, const void *bytes,
                        size_t size)
{
    if (!saveslot_ok(client) || size == 0)
        return saveslot_ok(client);
    if (!spool->file && spool->size + size <= MEMORY_BYTES) {
        if (!saveslot_buffer_add(&spool->memory, bytes, size))
            saveslot_no_memory(client);
    } else if ((!spool->file && !move_to_file(spool, client->temporary_folder)) ||
               (spool->was_read && !saveslot_file_seek(spool->file, spool->size)) ||
               fwrite(bytes, size, 1, spool->file) != 1) {
        saveslot_file_fault(client, "write", "a temporary file");
    }
    spool->was_read = false;
    spool->size += size;
    return saveslot_ok(client);
}

bool saveslot_spool_read(saveslot_client *client, struct saveslot_spool *spool, uint64_t offset,
                         void *bytes, size_t size)
{
    if (!saveslot_ok(client) || size == 0)
        return saveslot_ok(client);
    spool->was_read = true;
    if (!spool->file)
        memcpy(bytes, spool->memory.bytes + offset, size);
    else if (!saveslot_file_seek(spool->file, offset) || fread(bytes, size, 1, spool->file) != 1)
        saveslot_file_fault(client, "read", "a temporary file");
    return saveslot_ok(client);
}

void saveslot_spool_free(struct saveslot_spool *spool)
{
    saveslot_buffer_free(&spool->memory);
    if (spool->file)
        fclose(spool->file);
    *spool = (struct saveslot_spool){0};
}
