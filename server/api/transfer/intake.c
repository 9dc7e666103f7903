#include "server/api/transfer/intake.h"

#include "common/delta.h"
#include "server/api/transfer/prefetch.h"
#include "server/db/overlap.h"

#include <errno.h>
#include <sodium.h>
#include <string.h>

enum {
    MAX_CARRIED_BYTES = 4 << 20,
    MAX_QUICK_FILES = 64
};

struct intake intake_begin(struct request *request, struct worker *worker)
{
    struct intake intake = {.request = request, .worker = worker};
    intake.allowance = request->lane == LANE_BULK
                           ? allowance_fetch(request, worker)
                           : (struct allowance){{0}, QUICK_BODY_BYTES, QUICK_BODY_BYTES};
    return intake;
}

static struct db_value lease(struct intake *intake)
{
    if (!intake->has_lease)
        randombytes_buf(intake->lease, sizeof intake->lease);
    intake->has_lease = true;
    return db_uuid(intake->lease);
}

/* Stages the files that were to be carried; or one long file, whose pieces are yet to come. */
static bool stage(struct intake *intake, struct file *files, size_t count)
{
    struct db_value *hashes = calloc(3 * count + 1, sizeof *hashes);
    if (!hashes) {
        request_fail_system(intake->request, ENOMEM);
        return false;
    }
    struct db_value *sizes = hashes + count;
    struct db_value *frames = sizes + count;
    size_t staged = 0;
    for (const struct file *file = files; file < files + count; file++) {
        if (!file->is_carried)
            continue;
        hashes[staged] = db_bytes(&file->hash, sizeof file->hash);
        sizes[staged] = db_int8((int64_t)file->size);
        frames[staged++] = db_bytes(file->frame, file->frame_size);
    }
    if (staged > 0)
        call(intake->request, intake->worker, "content_stage",
             DB_ROW(db_uuid(intake->allowance.owner), lease(intake),
                    db_array(DB_BYTES, hashes, staged), db_array(DB_INT8, sizes, staged),
                    db_array(DB_BYTES, frames, staged)));
    free(hashes);
    for (struct file *file = files; file < files + count; file++) {
        free(file->frame);
        file->frame = NULL;
        file->is_carried = false;
    }
    return request_ok(intake->request);
}

/* A file's pieces, compressed one after another. */
struct packing {
    struct intake *intake;
    struct span plain;
    uint64_t offset; /* of the next piece */
    struct buffer scratch;
    const char *frame; /* the last piece's, until the codec's next use. NULL once there is none */
    size_t frame_size;
};

static void pack_next(void *context)
{
    struct packing *packing = context;
    packing->frame = NULL;
    if (packing->offset > 0 && packing->offset >= packing->plain.size)
        return;
    size_t size;
    const char *piece =
        span_view(packing->plain, packing->offset, PIECE_BYTES, &packing->scratch, &size);
    packing->offset += PIECE_BYTES;
    if (piece)
        packing->frame =
            codec_pack(packing->intake->worker->codec, piece, size, &packing->frame_size);
    if (!packing->frame)
        request_fail_system(packing->intake->request, piece ? ENOMEM : packing->plain.spool->error);
}

/* Each piece is read and compressed while PostgreSQL stores the one before it. */
static void stage_pieces(struct packing *packing, const struct sha256 *hash)
{
    struct intake *intake = packing->intake;
    struct db *db = intake->worker->db;
    pack_next(packing);
    for (int32_t number = 0; packing->frame && request_ok(intake->request); number++) {
        struct db_value piece =
            DB_ROW(db_uuid(intake->allowance.owner), lease(intake), db_bytes(hash, sizeof *hash),
                   db_int4(number), db_bytes(packing->frame, packing->frame_size));
        fail_database(intake->request, db,
                      db_call_overlapped(db, "piece_stage", piece, pack_next, packing));
        if (db_get_text(db, "problem"))
            request_refuse(intake->request, db_get_text(db, "problem"));
    }
}

/* Whether a long file that was just staged was there already, and still reads back. */
static bool is_held(struct intake *intake, const struct file *file)
{
    struct worker *worker = intake->worker;
    struct content content = {.hash = file->hash, .size = file->size};
    memcpy(content.owner, intake->allowance.owner, UUID_BYTES);
    if (!db_get_number(worker->db, "is_complete"))
        return false;
    struct reading reading = reading_of(content, NULL, NULL);
    enum read_status status = content_read(worker->db, worker->codec, reading);
    /* Cold content is stored afresh, so that this save doesn't depend on the bucket. */
    return status != READ_COLD && checked_read(intake->request, status) == READ_OK;
}

static void store(struct intake *intake, struct file *file, struct span plain)
{
    struct packing packing = {intake, plain, .offset = 0};
    file->is_carried = true;
    if (plain.size <= PIECE_BYTES) {
        pack_next(&packing);
        file->frame_size = packing.frame_size;
        file->frame = packing.frame ? malloc(file->frame_size) : NULL;
        if (file->frame)
            memcpy(file->frame, packing.frame, file->frame_size);
        else
            request_fail_system(intake->request, ENOMEM);
    } else if (stage(intake, file, 1) && !is_held(intake, file)) {
        stage_pieces(&packing, &file->hash);
    }
    buffer_free(&packing.scratch);
}

static void take_file(struct intake *intake, struct file *file)
{
    struct request *request = intake->request;
    struct allowance *left = &intake->allowance;
    uint64_t max_bytes =
        left->file_bytes < left->write_bytes ? left->file_bytes : left->write_bytes;
    struct spool storage = {0};
    struct span plain =
        body_decode(request, intake->worker, file->sent, file->encoding, max_bytes, &storage);

    struct sha256 hash;
    if (request_ok(request) && !sha256_of_span(plain, &hash))
        request_fail_system(request, plain.spool->error);
    if (request_ok(request) && file->has_hash && !sha256_equal(&hash, &file->hash))
        request_fail(request, "checksum_mismatch",
                     "\"%s\" arrived with the SHA-256 %s, not the one declared. Send it again.",
                     file->path, sha256_to_hex(&hash).text);
    if (request_ok(request)) {
        file->has_hash = true;
        file->hash = hash;
        file->size = plain.size;
        left->write_bytes -= plain.size;
        if (!intake->worker->is_repeat)
            store(intake, file, plain);
    }
    spool_free(&storage);
}

/* By hash, and among equals a carried file first. */
static int by_content(const void *one, const void *other)
{
    const struct file *first = *(struct file *const *)one;
    const struct file *second = *(struct file *const *)other;
    int order = memcmp(&first->hash, &second->hash, sizeof first->hash);
    return order ? order : second->is_carried - first->is_carried;
}

/* A version counts each content once, so files with one hash must agree on how it arrives. */
static void share_frames(struct intake *intake)
{
    struct file **sorted = request_allocate(intake->request, intake->count, sizeof(struct file *));
    if (!sorted)
        return;
    for (size_t i = 0; i < intake->count; i++)
        sorted[i] = &intake->files[i];
    qsort(sorted, intake->count, sizeof(struct file *), by_content);
    for (size_t i = 1; i < intake->count; i++) {
        if (!sorted[i - 1]->is_carried || !sha256_equal(&sorted[i - 1]->hash, &sorted[i]->hash))
            continue;
        free(sorted[i]->frame);
        sorted[i]->frame = NULL;
        sorted[i]->is_carried = true;
        sorted[i]->size = sorted[i - 1]->size;
    }
}

static void prefetch_bases(struct intake *intake)
{
    struct buffer hashes = {0};
    struct buffer scratch = {0};
    for (const struct file *file = intake->files; file < intake->files + intake->count; file++) {
        if (!file->sent.spool || !file->encoding || strcasecmp(file->encoding, "dcz") != 0)
            continue;
        size_t size;
        const char *header = span_view(file->sent, 0, SAVESLOT_DELTA_HEADER_BYTES, &scratch, &size);
        const unsigned char *base = header ? saveslot_delta_base(header, size) : NULL;
        if (base)
            buffer_append(&hashes, base, sizeof(struct sha256));
    }
    buffer_free(&scratch);
    prefetch_begin(intake->request, intake->worker, &hashes);
}

void intake_files(struct intake *intake, struct file *files, size_t count, bool stages_all)
{
    intake->files = files;
    intake->count = count;
    if (count > MAX_QUICK_FILES)
        request_in_lane(intake->request, LANE_BULK);
    if (count > 1 && request_ok(intake->request))
        prefetch_bases(intake);

    size_t first_carried = 0;
    size_t carried_bytes = 0;
    for (size_t i = 0; i < count && request_ok(intake->request); i++) {
        if (files[i].sent.spool)
            take_file(intake, &files[i]);
        carried_bytes += files[i].frame_size;
        if (carried_bytes > MAX_CARRIED_BYTES || stages_all) {
            stage(intake, files + first_carried, i + 1 - first_carried);
            first_carried = i + 1;
            carried_bytes = 0;
        }
    }
    prefetch_end(intake->worker);
    if (count > 1 && request_ok(intake->request))
        share_frames(intake);
}

void intake_end(struct intake *intake)
{
    for (size_t i = 0; i < intake->count; i++)
        free(intake->files[i].frame);
    /* If this fails, the lease runs out by itself. */
    if (intake->has_lease)
        tidy_up(intake->worker, "upload_drop",
                DB_ROW(db_uuid(intake->allowance.owner), lease(intake)));
}
