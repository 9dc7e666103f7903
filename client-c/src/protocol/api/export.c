/* The player's data as one zip, streamed to disk. */
#include "client-c/src/base/paths.h"
#include "client-c/src/host/files.h"
#include "client-c/src/protocol/content/sink.h"
#include "client-c/src/protocol/http/request.h"

#include <stdlib.h>
#include <string.h>

enum {
    END_RECORD_BYTES = 22 /* what a zip with no comment ends with */
};

struct archive {
    saveslot_client *client;
    const char *name;
    FILE *file;
    char tail[END_RECORD_BYTES];
};

static void receive(void *receiver, const char *bytes, size_t size)
{
    struct archive *archive = receiver;
    size_t fresh = size < END_RECORD_BYTES ? size : END_RECORD_BYTES;
    memmove(archive->tail, archive->tail + fresh, END_RECORD_BYTES - fresh);
    memcpy(archive->tail + END_RECORD_BYTES - fresh, bytes + size - fresh, fresh);
    archive->client->meter.done += size;
    if (fwrite(bytes, 1, size, archive->file) != size)
        saveslot_file_fault(archive->client, "write", archive->name);
}

/* A proxy that speaks HTTP/1.0 passes a cut stream on as a whole one. */
static void fetch(struct archive *archive)
{
    saveslot_client *client = archive->client;
    struct saveslot_request request = {
        .client = client, .method = "GET", .receive = receive, .receiver = archive};
    saveslot_add_path(&request, "/v1/me/export", NULL);
    client->meter.phase = SAVESLOT_RECEIVING;
    if (saveslot_send(&request) && memcmp(archive->tail, "PK\5\6", 4) != 0)
        saveslot_fail(client, SAVESLOT_BAD_REPLY, "The reply from %s is not a whole zip file.",
                      client->server);
    saveslot_request_free(&request);
    if (saveslot_ok(client) && !saveslot_file_flush(archive->file))
        saveslot_file_fault(client, "write", archive->name);
    if (fclose(archive->file) != 0)
        saveslot_file_fault(client, "write", archive->name);
}

saveslot_status saveslot_export(saveslot_client *client, const char *to_file)
{
    saveslot_begin(client, NULL);
    char tag[SAVESLOT_KEY_BYTES];
    if (!to_file)
        return saveslot_fail(client, SAVESLOT_INVALID, "An export needs a file to go to.");
    saveslot_host_new_key(&client->host, tag);
    char *partial = saveslot_partial_path(to_file, tag, 0);
    if (!partial)
        return saveslot_no_memory(client);

    struct archive archive = {client, to_file, saveslot_file_open(partial, "wb"), ""};
    if (archive.file)
        fetch(&archive);
    if (saveslot_ok(client) && (!archive.file || !saveslot_file_replace(partial, to_file)))
        saveslot_file_fault(client, "write", to_file);
    if (!saveslot_ok(client))
        saveslot_file_remove(partial);
    free(partial);
    return client->problem.status;
}
