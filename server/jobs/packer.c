#include "server/jobs/packer.h"

#include "common/names.h"
#include "server/content/patches.h"
#include "server/content/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PACKING_LEVEL = 9
};

/* One row of pack_plan(). */
struct step {
    struct content content;
    struct content base;
    uint64_t worth_bytes;
};

struct packer {
    struct db *db;
    struct codec *codec;
    const atomic_bool *stopping;
    unsigned char owner[UUID_BYTES];
    char slot[SAVESLOT_NAME_MAX_BYTES + 1];
    struct buffer plan;
    struct buffer base; /* the bytes of the last step's base, which the next often shares */
    struct sha256 base_hash;
};

static void take_step(struct db *db, void *context)
{
    struct packer *packer = context;
    struct step step = {.content = content_of_row(db),
                        .worth_bytes = (uint64_t)db_get_number(db, "worth_bytes")};
    memcpy(step.content.owner, packer->owner, UUID_BYTES);
    step.base = step.content;
    step.base.size = (uint64_t)db_get_number(db, "base_size");
    db_copy(db, "base", &step.base.hash, sizeof step.base.hash);
    buffer_append(&packer->plan, &step, sizeof step);
}

/* Sound frames may hold the wrong bytes, whose repair would ruin any delta against them. */
static enum read_status confirm_base(const struct content *base, struct sha256 found)
{
    return sha256_equal(&found, &base->hash) ? READ_OK : READ_DAMAGED;
}

static enum read_status load_base(struct packer *packer, const struct content *base)
{
    if (packer->base.bytes && sha256_equal(&packer->base_hash, &base->hash))
        return READ_OK;
    buffer_free(&packer->base);
    packer->base_hash = base->hash;
    enum read_status status = content_load(packer->db, packer->codec, *base, &packer->base);
    if (status == READ_OK)
        status = confirm_base(base, sha256_of(packer->base.bytes, packer->base.size));
    if (status != READ_OK)
        buffer_free(&packer->base);
    return status;
}

/* The whole copy is about to go, so the delta must be seen to rebuild it, hash and all. */
static bool rebuilds(const struct buffer *base, const void *delta, size_t delta_size,
                     const struct content *content)
{
    void *plain;
    size_t size;
    if (saveslot_delta_decode(base->bytes, base->size, delta, delta_size, (size_t)content->size,
                              &plain, &size) != SAVESLOT_DELTA_OK)
        return false;
    struct sha256 hash = sha256_of(plain, size);
    free(plain);
    return sha256_equal(&hash, &content->hash);
}

/* With no frame, it records that a delta doesn't pay. */
static bool store(struct packer *packer, const struct step *step, const char *frame, size_t size)
{
    return db_call(
               packer->db, "pack_store",
               DB_ROW(db_uuid(packer->owner), db_bytes(&step->content.hash, sizeof(struct sha256)),
                      db_bytes(&step->base.hash, sizeof(struct sha256)), db_bytes(frame, size))) ==
           DB_OK;
}

static bool store_delta(struct packer *packer, const struct step *step, const struct buffer *plain)
{
    void *delta;
    size_t size;
    if (saveslot_delta_encode(packer->base.bytes, packer->base.size, step->base.hash.bytes,
                              plain->bytes, plain->size, PACKING_LEVEL, &delta,
                              &size) != SAVESLOT_DELTA_OK)
        return false;

    size_t frame_size = size - SAVESLOT_DELTA_HEADER_BYTES;
    bool pays =
        frame_size < step->worth_bytes && rebuilds(&packer->base, delta, size, &step->content);
    const char *frame = pays ? (const char *)delta + SAVESLOT_DELTA_HEADER_BYTES : NULL;
    bool succeeded = store(packer, step, frame, frame_size);
    free(delta);
    return succeeded;
}

/* Frees `plain`, whose room on the disk the check then takes. */
static bool store_patch(struct packer *packer, const struct step *step, struct spool *base,
                        struct spool *plain)
{
    struct spool patch = {0};
    enum saveslot_delta_status status =
        saveslot_patch_encode(spool_as_source(base), step->base.hash.bytes, spool_as_source(plain),
                              spool_as_output(&patch));
    spool_free(plain);
    struct spool rebuilt = {0};
    if (status == SAVESLOT_DELTA_OK)
        status = patch.size < step->worth_bytes
                     ? patch_apply(base, spool_span(&patch), step->content.size, &rebuilt)
                     : SAVESLOT_DELTA_TOO_LARGE;
    struct sha256 hash;
    bool pays = status == SAVESLOT_DELTA_OK && sha256_of_span(spool_span(&rebuilt), &hash) &&
                sha256_equal(&hash, &step->content.hash);
    spool_free(&rebuilt);

    struct buffer scratch = {0};
    size_t size = 0;
    const char *bytes = pays ? span_view(spool_span(&patch), 0, SIZE_MAX, &scratch, &size) : NULL;
    bool succeeded = status != SAVESLOT_DELTA_NO_MEMORY && store(packer, step, bytes, size);
    buffer_free(&scratch);
    spool_free(&patch);
    return succeeded;
}

static bool pack_large(struct packer *packer, const struct step *step)
{
    struct spool base = {0};
    struct spool plain = {0};
    enum read_status status =
        content_read(packer->db, packer->codec, reading_of(step->base, &base, NULL));
    struct sha256 found;
    if (status == READ_OK)
        status = sha256_of_span(spool_span(&base), &found) ? confirm_base(&step->base, found)
                                                           : READ_FAILED;
    if (status == READ_OK)
        status = content_read(packer->db, packer->codec, reading_of(step->content, &plain, NULL));
    bool succeeded =
        status == READ_OK ? store_patch(packer, step, &base, &plain) : status != READ_FAILED;
    spool_free(&plain);
    spool_free(&base);
    return succeeded;
}

/* Content that has gone since the plan, or is damaged, is left as it is. */
static bool pack_step(struct packer *packer, const struct step *step)
{
    if (step->content.size > SAVESLOT_DELTA_MAX_FILE_BYTES)
        return pack_large(packer, step);
    struct buffer plain = {0};
    enum read_status status = load_base(packer, &step->base);
    if (status == READ_OK)
        status = content_load(packer->db, packer->codec, step->content, &plain);
    bool succeeded = status == READ_OK ? store_delta(packer, step, &plain) : status != READ_FAILED;
    buffer_free(&plain);
    return succeeded;
}

static bool pack_slot(struct packer *packer, int32_t last_version)
{
    struct db_value owner = db_uuid(packer->owner);
    struct db_value slot = db_text(packer->slot);
    bool succeeded = db_call(packer->db, "pack_thin", DB_ROW(owner, slot)) == DB_OK &&
                     db_each(packer->db, "pack_plan",
                             DB_ROW(owner, slot, db_int4(SAVESLOT_DELTA_MAX_FILE_BYTES)), take_step,
                             packer) == DB_OK &&
                     !packer->plan.failed;

    const struct step *steps = (const void *)packer->plan.bytes;
    for (size_t i = 0; succeeded && !*packer->stopping && i < packer->plan.size / sizeof *steps;
         i++)
        succeeded = pack_step(packer, &steps[i]);
    buffer_free(&packer->plan);
    buffer_free(&packer->base);
    if (!succeeded || *packer->stopping)
        return succeeded;
    return db_call(packer->db, "pack_finish", DB_ROW(owner, slot, db_int4(last_version))) == DB_OK;
}

bool packer_run(struct db *db, struct codec *codec, int idle_seconds, const atomic_bool *stopping)
{
    if (db_call(db, "time_ago", DB_ROW(db_int4(idle_seconds))) != DB_OK)
        return false;
    char idle_since[64];
    snprintf(idle_since, sizeof idle_since, "%s", db_get_text(db, "time_ago"));

    struct packer packer = {.db = db, .codec = codec, .stopping = stopping};
    while (!*stopping) {
        if (db_call(db, "pack_claim",
                    DB_ROW(db_text(idle_since), db_uuid(packer.owner), db_text(packer.slot))) !=
            DB_OK)
            return false;
        if (!db_copy(db, "owner_id", packer.owner, UUID_BYTES))
            break;
        snprintf(packer.slot, sizeof packer.slot, "%s", db_get_text(db, "name"));
        if (!pack_slot(&packer, (int32_t)db_get_number(db, "last_version")))
            return false;
    }
    return true;
}
