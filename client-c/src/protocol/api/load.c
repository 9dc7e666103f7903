/* The one-request load, for a slot that holds one file. */
#include "client-c/src/core/result.h"
#include "client-c/src/protocol/content/sink.h"
#include "client-c/src/protocol/http/request.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_LOAD_BYTES = 1 << 30 /* the size is not known beforehand, and a reply could be endless */
};

struct load {
    struct saveslot_request request;
    struct saveslot_sink sink;
    bool begun;
};

/* A page that is not the server's has none of its headers. */
static void begin(struct load *load)
{
    saveslot_client *client = load->request.client;
    load->begun = true;
    if (load->request.http_status != 200 || !saveslot_header(client, "Save-Rev") ||
        !saveslot_header(client, "Save-Format") ||
        !saveslot_is_hash(saveslot_header(client, "Save-Sha256")))
        saveslot_foreign_reply(client, load->request.http_status);
    saveslot_sink_expect_reply(&load->sink);
}

static void receive(void *receiver, const char *bytes, size_t size)
{
    struct load *load = receiver;
    if (!load->begun)
        begin(load);
    saveslot_sink_add(&load->sink, bytes, size);
}

static const char *keep_header(saveslot_client *client, void *result, const char *name)
{
    return saveslot_result_own(result, strdup(saveslot_header(client, name)));
}

saveslot_status saveslot_load(saveslot_client *client, const char *slot, saveslot_loaded **out)
{
    saveslot_begin(client, out);
    client->meter.phase = SAVESLOT_RECEIVING;
    struct saveslot_buffer plain = {0};
    ZSTD_DCtx *decompressor = NULL;
    struct load load = {
        .request = {.client = client, .method = "GET", .receive = receive, .receiver = &load},
        .sink = {.client = client,
                 .name = slot,
                 .max_size = MAX_LOAD_BYTES,
                 .buffer = &plain,
                 .decompressor = &decompressor},
    };
    saveslot_sink_start(&load.sink);
    saveslot_add_slot(&load.request, slot);
    saveslot_add_header(&load.request, "Accept-Encoding", "zstd");
    saveslot_add_header(&load.request, "Save-Frames", "several");
    if (saveslot_send(&load.request) && !load.begun)
        begin(&load);

    saveslot_loaded *loaded =
        saveslot_ok(client) ? saveslot_result_new(sizeof *loaded, NULL) : NULL;
    if (loaded) {
        loaded->rev = keep_header(client, loaded, "Save-Rev");
        loaded->sha256 = keep_header(client, loaded, "Save-Sha256");
        loaded->format = (int32_t)strtol(saveslot_header(client, "Save-Format"), NULL, 10);
        if (loaded->sha256)
            saveslot_sink_verify(&load.sink, loaded->sha256);
        loaded->size = plain.size;
        loaded->data = plain.bytes ? saveslot_result_own(loaded, plain.bytes) : "";
        plain.bytes = NULL;
    }
    saveslot_buffer_free(&plain);
    saveslot_sink_free(&load.sink);
    saveslot_request_free(&load.request);
    ZSTD_freeDCtx(decompressor);
    return saveslot_deliver(client, loaded, out);
}
