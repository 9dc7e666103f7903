/* Where one file's bytes go as they arrive: decoded, bounded, hashed and written. */
#ifndef SAVESLOT_CONTENT_SINK_H
#define SAVESLOT_CONTENT_SINK_H

#include "client-c/src/protocol/content/content.h"
#include "common/buffer.h"

#include <zstd.h>

enum saveslot_coding {
    SAVESLOT_CODING_PLAIN,
    SAVESLOT_CODING_PACKED, /* zstd frames, a delta or a patch: the first bytes tell which */
};

struct saveslot_sink {
    saveslot_client *client;
    const char *name; /* for errors */
    uint64_t max_size;
    const saveslot_content *previous; /* the base of a delta; may be NULL */

    /* The destination is one of these. */
    FILE *file;
    char *memory; /* max_size bytes */
    struct saveslot_buffer *buffer;

    uint64_t size; /* plain bytes so far, which are good to resume from */
    struct saveslot_hasher hash;
    bool used_delta;

    /* The body being decoded. */
    enum saveslot_coding coding;
    bool streaming; /* it has turned out to be zstd frames */
    struct saveslot_buffer held;
    ZSTD_DCtx **decompressor; /* the owner's, made on first use and shared between files */
};

/* Call once the public fields are set. */
void saveslot_sink_start(struct saveslot_sink *sink);
/* A body follows, which continues the plain bytes so far. Forgets any that was cut. */
void saveslot_sink_expect(struct saveslot_sink *sink, enum saveslot_coding coding);
/* The same for the client's latest reply, by its Content-Encoding. */
void saveslot_sink_expect_reply(struct saveslot_sink *sink);
void saveslot_sink_add(struct saveslot_sink *sink, const char *bytes, size_t size);
/* The last body has ended. Fails unless the plain bytes have this hash. */
bool saveslot_sink_verify(struct saveslot_sink *sink, const char *sha256);
void saveslot_sink_free(struct saveslot_sink *sink);

#endif
