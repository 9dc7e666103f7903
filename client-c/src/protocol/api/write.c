/*
 * The general write. The usual one is a single request. When that would be large, or a proxy or a
 * poor link defeats it, each large file goes ahead as a resumable upload, and if need be the rest
 * of the body as one more. Every attempt has the same idempotency key, which the server judges on
 * the hashes and not on how the bytes travelled.
 */
#include "client-c/src/protocol/content/changes.h"
#include "client-c/src/protocol/content/manifest.h"
#include "client-c/src/protocol/content/tus.h"
#include "client-c/src/protocol/http/request.h"
#include "client-c/src/protocol/model/version.h"

#include <stdlib.h>
#include <string.h>

enum {
    ONE_REQUEST_BYTES = 8 << 20,  /* more than this is worth making resumable... */
    SMALL_FILE_BYTES = 256 << 10, /* ...but not at two requests for each file smaller than this */
    MAX_REPACKS = 4,
};

static const int64_t max_age_ms = INT64_C(100) * 366 * 24 * 60 * 60 * 1000;

struct attempt {
    saveslot_client *client;
    const char *slot, *key;
    json_t *manifest, *reply;
    bool has_age;
    int64_t played_ms; /* on the monotonic clock */
    struct saveslot_packed_files files;
    uint64_t direct_bytes; /* of the body, if this attempt sent it in the request itself */
    bool asking;           /* this attempt names hashes alone, to learn what the server lacks */
    bool asked;            /* ...and one such has been answered */
    bool was_cut;
    bool body_is_ahead;   /* the client's bookmark is this write's body */
    bool body_is_too_big; /* for an upload, which counts as a file and against the quota */
    int repacks;
    struct saveslot_retries retries;
};

static uint64_t request_room(const struct attempt *attempt)
{
    uint64_t limit = attempt->client->body_limit_bytes;
    return attempt->was_cut && limit > SMALL_FILE_BYTES ? SMALL_FILE_BYTES : limit;
}

static bool upload(struct attempt *attempt, struct saveslot_tus_source *source)
{
    if (saveslot_tus_upload(attempt->client, source))
        return true;
    attempt->retries.begun = false; /* the upload has used up the time for resuming */
    return false;
}

static void send_body(struct attempt *attempt)
{
    saveslot_client *client = attempt->client;
    struct saveslot_body body = {0};
    saveslot_body_build(&body, attempt->manifest, &attempt->files, !attempt->asking);
    struct saveslot_tus_source source = {.span = {&body.spool, 0, body.spool.size},
                                         .encoding = body.compressed ? "zstd" : "identity",
                                         .name = body.name};
    struct saveslot_request request = {.client = client, .method = "POST"};
    saveslot_add_slot(&request, attempt->slot);
    saveslot_add_path(&request, "/versions", NULL);
    saveslot_add_key(&request, attempt->key);
    client->meter = (struct saveslot_meter){SAVESLOT_SENDING, 0, source.span.size};

    if (source.span.size <= request_room(attempt) || attempt->body_is_too_big) {
        attempt->direct_bytes = source.span.size;
        saveslot_add_header(&request, "Content-Encoding", body.compressed ? "zstd" : NULL);
    } else {
        attempt->body_is_ahead = true;
        if (saveslot_ok(client) && upload(attempt, &source))
            saveslot_add_header(&request, "Save-Upload", source.sha256);
        source.span.size = 0;
    }
    request.span = source.span;
    saveslot_add_header(&request, "Content-Type", body.type);
    if (attempt->has_age)
        saveslot_add_header(&request, "Save-Age-Ms",
                            saveslot_number_from_integer(saveslot_host_monotonic_ms(&client->host) -
                                                         attempt->played_ms)
                                .text);
    attempt->reply = saveslot_exchange(&request, NULL);
    if (request.connected && client->problem.status == SAVESLOT_OFFLINE)
        attempt->was_cut = attempt->retries.begun = true;
    saveslot_spool_free(&body.spool);
}

static uint64_t unsent_bytes_above(const struct saveslot_packed_files *files, uint64_t least)
{
    uint64_t total = 0;
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].unsent && files->items[i].span.size > least)
            total += files->items[i].span.size;
    return total;
}

static void upload_files_above(struct attempt *attempt, uint64_t least)
{
    saveslot_client *client = attempt->client;
    client->meter =
        (struct saveslot_meter){SAVESLOT_SENDING, 0, unsent_bytes_above(&attempt->files, least)};
    for (size_t i = 0; i < attempt->files.count && saveslot_ok(client); i++) {
        struct saveslot_packed_file *file = &attempt->files.items[i];
        struct saveslot_tus_source source = {file->span, file->encoding, file->sha256,
                                             .is_file = true};
        if (file->unsent && file->span.size > least && upload(attempt, &source))
            file->unsent = false;
    }
}

static void try_once(struct attempt *attempt)
{
    uint64_t unsent_bytes = unsent_bytes_above(&attempt->files, 0);
    bool blocked = attempt->body_is_too_big && attempt->client->body_limit_bytes < UINT64_MAX;
    bool large =
        blocked || unsent_bytes > ONE_REQUEST_BYTES || unsent_bytes > request_room(attempt);
    attempt->direct_bytes = 0;
    /* Asking meets a conflict, an earlier attempt's success or its finished uploads, cheaply. */
    attempt->asking = large && !attempt->asked;
    if (large && attempt->asked)
        upload_files_above(attempt, blocked ? 0 : SMALL_FILE_BYTES);
    if (saveslot_ok(attempt->client))
        send_body(attempt);
}

/* The problem's `missing`, as the keys of an object. */
static json_t *missing_hashes(const saveslot_client *client)
{
    size_t i;
    json_t *hash, *set = json_object();
    json_array_foreach (json_object_get(client->problem_json, "missing"), i, hash) {
        if (json_is_string(hash) &&
            json_object_set_new(set, json_string_value(hash), json_null())) {
            json_decref(set);
            return NULL;
        }
    }
    return set;
}

/*
 * Believes the server about what it holds. If it could not use what was sent, a delta's base is the
 * likely cause, and where one is gone others are too. False if there is nothing new to try.
 */
static bool supply_missing(struct attempt *attempt)
{
    saveslot_client *client = attempt->client;
    struct saveslot_packed_files *files = &attempt->files;
    json_t *missing = missing_hashes(client);
    if (!missing) {
        saveslot_clear_problem(client);
        saveslot_no_memory(client);
        return false;
    }
    bool answered = attempt->asking && json_object_size(missing) > 0;
    bool helped = answered || saveslot_problem_is(client, "checksum_mismatch");
    if (helped)
        saveslot_clear_problem(client);

    for (size_t i = 0; i < files->count && (!helped || saveslot_ok(client)); i++) {
        struct saveslot_packed_file *file = &files->items[i];
        bool lacked = json_object_get(missing, file->sha256) != NULL;
        if (file->original != file || !saveslot_has_bytes(&file->upload->content))
            continue;
        if (answered && !lacked)
            file->unsent = false;
        if (file->unsent ? file->base_sha256[0] && !attempt->asking : lacked) {
            saveslot_clear_problem(client);
            saveslot_pack_whole_file(files, file);
            helped = true;
        }
    }
    json_decref(missing);
    return helped && saveslot_ok(client);
}

/* Whether the server can't use the known version, or first had this write as a whole list. */
static bool needs_whole_list(const saveslot_client *client)
{
    static const char *const codes[] = {"version_gone", "version_not_found", "slot_not_found",
                                        "permadeath", "key_reused"};
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        if (saveslot_problem_is(client, codes[i]))
            return true;
    return false;
}

/* Clears the problem and returns true if another attempt may do better. */
static bool recover(struct attempt *attempt)
{
    saveslot_client *client = attempt->client;
    if (saveslot_problem_is(client, "missing_content") ||
        saveslot_problem_is(client, "checksum_mismatch") ||
        saveslot_problem_is(client, "invalid_encoding")) {
        attempt->asked |= attempt->asking;
        return attempt->repacks++ < MAX_REPACKS && supply_missing(attempt);
    }
    if (attempt->files.since && needs_whole_list(client)) {
        attempt->files.since = NULL;
        saveslot_clear_problem(client);
        return true;
    }
    if (saveslot_lower_body_limit(client, attempt->direct_bytes))
        return true;
    if (attempt->body_is_ahead && client->problem.http_status == 413 && client->problem_json) {
        saveslot_tus_abandon(client);
        saveslot_clear_problem(client);
        attempt->body_is_ahead = false;
        attempt->body_is_too_big = true;
        return true;
    }
    return saveslot_wait_to_resume(client, &attempt->retries, false);
}

saveslot_status saveslot_write_version(saveslot_client *client, const char *slot,
                                       const saveslot_write *write, saveslot_version **result)
{
    saveslot_begin(client, result);
    char made_key[SAVESLOT_KEY_BYTES];
    if (!write)
        return saveslot_fail(client, SAVESLOT_INVALID, "There is nothing to write.");
    saveslot_host_new_key(&client->host, made_key);
    /* A wrong clock is no reason to refuse a save. */
    int64_t age_ms = saveslot_number_to_integer(write->age_ms);
    age_ms = age_ms < 0 ? 0 : age_ms > max_age_ms ? max_age_ms : age_ms;
    struct attempt attempt = {
        .client = client,
        .slot = slot,
        .key =
            write->idempotency_key && *write->idempotency_key ? write->idempotency_key : made_key,
        .manifest = saveslot_manifest_new(client, write),
        .has_age = write->age_ms.text[0] != '\0',
        .played_ms = saveslot_host_monotonic_ms(&client->host) - age_ms,
        .files = {.client = client, .since = saveslot_changes_base(write->known, slot)},
    };
    if (saveslot_pack_files(&attempt.files, write->files, write->file_count) && write->confirm &&
        !write->confirm(write->user))
        saveslot_fail(client, SAVESLOT_CANCELLED, "The write was not confirmed.");

    for (bool again = saveslot_ok(client); again; again = !attempt.reply && recover(&attempt))
        try_once(&attempt);
    saveslot_status status = client->problem.status;
    if (attempt.body_is_ahead &&
        (attempt.reply || status == SAVESLOT_CONFLICT || status == SAVESLOT_REFUSED))
        saveslot_tus_abandon(client);
    json_decref(attempt.manifest);
    saveslot_packed_files_free(&attempt.files);
    saveslot_changes_apply(client, attempt.reply, attempt.files.since);
    return saveslot_version_deliver(client, attempt.reply, result);
}

saveslot_status saveslot_save(saveslot_client *client, const char *slot, const char *base,
                              const void *data, size_t size, saveslot_version **result)
{
    saveslot_upload file = {.content = {.data = size > 0 ? data : "", .size = size}};
    saveslot_write write = {.files = &file, .file_count = 1, .base = base};
    return saveslot_write_version(client, slot, &write, result);
}
