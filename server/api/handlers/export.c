/*
 * A player's export: a zip that is made a part at a time, as its reader takes them. It holds
 * NAME.json for each document, and for each version saves/SLOT/N.json beside its files in
 * saves/SLOT/N/. Where a path had to change, N.renamed.json says what it became.
 */
#include "common/delta.h"
#include "server/api/handlers/handlers.h"
#include "server/content/reader.h"
#include "server/export/names.h"
#include "server/export/places.h"
#include "server/export/zip.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

enum {
    PART_BYTES = 256 << 10,
    STEPS_IN_A_PART = 256,
    MAX_AHEAD_FILES = 256,
    /* A delta is read whole however little of it is asked for, so a window holds any delta. */
    WINDOW_BYTES = SAVESLOT_DELTA_MAX_FILE_BYTES,
};

struct file {
    const char *name; /* belongs to the export's `paths` */
    struct content content;
    struct span ahead; /* its bytes, if it has a spool */
};

struct export_state {
    struct request *request;
    struct export_place *place;
    struct zip *zip;
    struct namer slots;

    /* The version that is being written. */
    char slot[256];
    int32_t version;
    char folder[320];
    int64_t modified;
    struct namer paths;
    json_t *renamed;
    struct buffer files;
    size_t files_done;

    /* Small files are read ahead, many in a call. */
    struct spool ahead;
    size_t files_tried_ahead;

    /* The file that is being written: a window of it waits here, and is sent a part at a time. */
    uint64_t read_bytes;
    struct spool window;
    uint64_t window_sent_bytes;
};

static void forget_version(struct export_state *state)
{
    namer_clear(&state->paths);
    json_object_clear(state->renamed);
    buffer_free(&state->files);
    state->files_done = state->files_tried_ahead = 0;
}

static void release(void *thing)
{
    struct export_state *state = thing;
    forget_version(state);
    json_decref(state->renamed);
    spool_free(&state->ahead);
    spool_free(&state->window);
    namer_clear(&state->slots);
    zip_free(state->zip);
    export_place_leave(state->place);
    free(state);
}

static bool must(struct export_state *state, bool succeeded)
{
    int error = state->window.error ? state->window.error : state->request->reply.body.error;
    if (!succeeded)
        request_fail_system(state->request, error ? error : ENOMEM);
    return succeeded;
}

static void add_json(struct export_state *state, const char *stem, const char *suffix,
                     const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s.json", stem, suffix);
    must(state, text && zip_begin_entry(state->zip, path, strlen(text), state->modified, true) &&
                    zip_write(state->zip, text, strlen(text)));
}

static void take_document(struct db *db, void *context)
{
    struct export_state *state = context;
    state->modified = db_get_number(db, "modified");
    add_json(state, db_get_text(db, "name"), "", db_get_text(db, "body"));
}

static void take_version(struct export_state *state, const struct db *db)
{
    snprintf(state->slot, sizeof state->slot, "%s", db_get_text(db, "slot"));
    state->version = (int32_t)db_get_number(db, "version");
    state->modified = db_get_number(db, "modified");
    const char *name = namer_name(&state->slots, state->slot);
    if (!must(state, name))
        return;
    snprintf(state->folder, sizeof state->folder, "saves/%s/%d", name, state->version);
    add_json(state, state->folder, "", db_get_text(db, "body"));
}

static void take_version_or_file(struct db *db, void *context)
{
    struct export_state *state = context;
    const char *path = db_get_text(db, "path");
    if (!path) {
        take_version(state, db);
        return;
    }
    struct file file = {namer_name(&state->paths, path), .content = content_of_row(db)};
    buffer_append(&state->files, &file, sizeof file);
    if (must(state, file.name && !state->files.failed) && strcmp(file.name, path) != 0)
        must(state, json_object_set_new(state->renamed, path, json_string(file.name)) == 0);
}

/* Returns false if there are no more. */
static bool begin_version(struct export_state *state, struct worker *worker)
{
    int32_t before = state->version;
    state->version = 0;
    forget_version(state);
    call_each(state->request, worker, "export_next_version",
              DB_ROW(worker->caller, db_text(state->slot), db_int4(before)), take_version_or_file,
              state);
    if (json_object_size(state->renamed) > 0) {
        char *text = json_dumps(state->renamed, JSON_INDENT(1));
        add_json(state, state->folder, ".renamed", text);
        free(text);
    }
    return state->version > 0;
}

struct read_ahead {
    struct codec *codec;
    struct file *files;
    struct spool *plain;
};

static void take_file_ahead(struct db *db, void *context)
{
    const struct read_ahead *run = context;
    struct file *file = &run->files[db_get_number(db, "number") - 1];
    struct span bytes = {run->plain, run->plain->size, file->content.size};
    if (content_read_inline(db, run->codec, reading_of(file->content, run->plain, NULL)))
        file->ahead = bytes;
}

/* It passes over what is packed, damaged or gone, which read_window() then meets. */
static void read_ahead(struct export_state *state, struct worker *worker, struct file *files,
                       size_t files_left)
{
    struct db_value owners[MAX_AHEAD_FILES];
    struct db_value hashes[MAX_AHEAD_FILES];
    size_t count = 0;
    for (uint64_t total = 0; count < files_left && count < MAX_AHEAD_FILES &&
                             (total += files[count].content.size) <= PART_BYTES;
         count++) {
        owners[count] = db_uuid(files[count].content.owner);
        hashes[count] = db_bytes(&files[count].content.hash, sizeof(struct sha256));
    }
    state->files_tried_ahead += count ? count : 1;
    spool_free(&state->ahead);
    if (count < 2)
        return;
    enum db_status status =
        db_each(worker->db, "content_inline_frames",
                DB_ROW(db_array(DB_UUID, owners, count), db_array(DB_BYTES, hashes, count)),
                take_file_ahead, &(struct read_ahead){worker->codec, files, &state->ahead});
    if (status != DB_DAMAGED)
        fail_database(state->request, worker->db, status);
}

static void read_window(struct export_state *state, struct worker *worker, const struct file *file)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", state->folder, file->name);
    /* Deflating what zstd could not compress would take ten times as long as all the rest. */
    bool deflates = file->content.frames_size <= file->content.size / 16 * 15;
    if (state->read_bytes == 0 && !must(state, zip_begin_entry(state->zip, path, file->content.size,
                                                               state->modified, deflates)))
        return;

    uint64_t left = file->content.size - state->read_bytes;
    struct reading reading = {file->content, &state->window, NULL, state->read_bytes,
                              left < WINDOW_BYTES ? left : WINDOW_BYTES};
    spool_free(&state->window);
    state->window_sent_bytes = 0;
    enum read_status status = READ_OK;
    if (file->ahead.spool)
        span_copy(file->ahead, &state->window);
    else
        status = content_read(worker->db, worker->codec, reading);
    if (status == READ_DAMAGED)
        request_fail(state->request, "content_damaged",
                     "The stored file %s is damaged. The operator can restore a backup.", path);
    else if (must(state, !state->window.error) && status != READ_OK)
        request_fail(state->request, "unavailable",
                     "The file %s changed or could not be read just now. Try again.", path);
    state->files_done += reading.size == left;
    state->read_bytes = reading.size == left ? 0 : state->read_bytes + reading.size;
}

static void send_from_window(struct export_state *state)
{
    struct buffer scratch = {0};
    size_t size;
    const char *bytes = span_view(spool_span(&state->window), state->window_sent_bytes, PART_BYTES,
                                  &scratch, &size);
    must(state, bytes && zip_write(state->zip, bytes, size));
    state->window_sent_bytes += size;
    buffer_free(&scratch);
}

static void write_part(struct request *request, struct worker *worker)
{
    struct export_state *state = request->reply.stream;
    for (int step = 0; step < STEPS_IN_A_PART && request->reply.body.size < PART_BYTES &&
                       request->reply.more && request_ok(request);
         step++) {
        struct file *files = (void *)state->files.bytes;
        size_t files_left = state->files.size / sizeof *files - state->files_done;
        if (state->window_sent_bytes < state->window.size)
            send_from_window(state);
        else if (files_left > 0 && state->files_done == state->files_tried_ahead)
            read_ahead(state, worker, &files[state->files_done], files_left);
        else if (files_left > 0)
            read_window(state, worker, &files[state->files_done]);
        else if (!begin_version(state, worker) && request_ok(request) &&
                 must(state, zip_finish(state->zip)))
            request->reply.more = NULL;
    }
}

void export_get(struct request *request, struct worker *worker)
{
    unsigned char player_id[UUID_BYTES];
    /* A reply that has begun can't move to another lane. */
    if (call(request, worker, "has_cold_content", DB_ROW(worker->caller)) &&
        db_get_number(worker->db, "has_any"))
        request_with_bucket(request);
    if (!call(request, worker, "export_admit", DB_ROW(worker->caller)))
        return;
    db_copy(worker->db, "owner_id", player_id, sizeof player_id);
    struct export_state *state = request_own(request, calloc(1, sizeof *state), release);
    if (!state)
        return;
    *state = (struct export_state){request, export_place_take(player_id),
                                   zip_create(&request->reply.body), .renamed = json_object()};
    if (!state->place)
        request_fail(request, "busy", "Too many exports are under way. Try again when one ends.");
    must(state, state->zip && state->renamed);
    call_each(request, worker, "export_documents", DB_ROW(db_uuid(player_id)), take_document,
              state);

    request_keep(request);
    request->reply.stream = state;
    request->reply.more = write_part;
    write_part(request, worker);
    if (request_ok(request)) {
        reply_with(request, 200, "application/zip", "");
        reply_header(request, "Content-Disposition",
                     "attachment; filename=\"saveslot-export.zip\"");
    }
}
