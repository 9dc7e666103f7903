/*
 * The general write. The usual one is a single request. When that would be large, or a proxy or a
 * poor link defeats it, the larger files go ahead as resumable uploads. Every attempt has the same
 * idempotency key, which the server judges on the hashes and not on how the bytes travelled.
 */
#include "manifest.h"
#include "tus.h"
#include "version.h"

#include <stdlib.h>
#include <string.h>

enum {
    ONE_REQUEST_BYTES = 8 << 20,  /* more than this is worth making resumable... */
    SMALL_FILE_BYTES = 256 << 10, /* ...but not at two requests for each file smaller than this */
    PART_OVERHEAD_BYTES = 16,     /* in a compressed form */
    MAX_REPACKS = 4,
};

struct attempt {
    saveslot_client *client;
    const char *slot, *key;
    json_t *manifest, *reply;
    struct saveslot_parcels parcels;
    uint64_t parts_limit_bytes; /* lowered by each cut */
    uint64_t parts_bytes, body_bytes;
    bool asking; /* this attempt names hashes alone, to learn which content the server lacks */
    bool asked;  /* ...and one such has been answered */
    int repacks;
    struct saveslot_patience patience;
};

static void send_manifest(struct attempt *attempt, bool with_parts)
{
    saveslot_client *client = attempt->client;
    struct saveslot_spool body = {0};
    struct saveslot_request request = {.client = client, .method = "POST"};
    saveslot_add_slot(&request, attempt->slot);
    saveslot_add_path(&request, "/versions", NULL);
    saveslot_add_key(&request, attempt->key);
    saveslot_manifest_attach(&request, &body, attempt->manifest, &attempt->parcels, with_parts);
    attempt->body_bytes = body.size;
    client->meter = (struct saveslot_meter){SAVESLOT_SENDING, 0, body.size};
    attempt->reply = saveslot_exchange(&request, NULL);
    attempt->patience.begun |= request.connected && client->problem.status == SAVESLOT_OFFLINE;
    saveslot_spool_free(&body);
}

static uint64_t part_bytes(const struct saveslot_parcel *parcel)
{
    return parcel->unsent ? parcel->span.size + PART_OVERHEAD_BYTES : 0;
}

static uint64_t bytes_in_parts_up_to(const struct saveslot_parcels *parcels, uint64_t largest)
{
    uint64_t total = 0;
    for (size_t i = 0; i < parcels->count; i++)
        total += part_bytes(&parcels->items[i]) <= largest ? part_bytes(&parcels->items[i]) : 0;
    return total;
}

/* Keeps as many of the smallest files beside the manifest as fit. Returns the bytes of the rest. */
static uint64_t choose_resumable(struct attempt *attempt)
{
    struct saveslot_parcels *parcels = &attempt->parcels;
    uint64_t room = attempt->client->body_limit_bytes / 2; /* the other half is the manifest's */
    room = room < attempt->parts_limit_bytes ? room : attempt->parts_limit_bytes;
    uint64_t largest = bytes_in_parts_up_to(parcels, UINT64_MAX) > ONE_REQUEST_BYTES
                           ? SMALL_FILE_BYTES
                           : ONE_REQUEST_BYTES;
    while (bytes_in_parts_up_to(parcels, largest / 2) > room)
        largest /= 2;

    uint64_t resumable_bytes = 0;
    attempt->parts_bytes = bytes_in_parts_up_to(parcels, largest / 2);
    for (size_t i = 0; i < parcels->count; i++) {
        struct saveslot_parcel *parcel = &parcels->items[i];
        uint64_t size = part_bytes(parcel);
        parcel->resumable =
            size > largest / 2 && (size > largest || attempt->parts_bytes + size > room);
        if (parcel->resumable)
            resumable_bytes += parcel->span.size;
        else if (size > largest / 2)
            attempt->parts_bytes += size;
    }
    return resumable_bytes;
}

static void try_once(struct attempt *attempt)
{
    saveslot_client *client = attempt->client;
    uint64_t resumable_bytes = choose_resumable(attempt);
    attempt->asking = resumable_bytes > 0 && !attempt->asked;
    if (attempt->asking) {
        /* Meets a conflict, an earlier attempt's success or its finished uploads, cheaply. */
        attempt->parts_bytes = 0;
        send_manifest(attempt, false);
        return;
    }
    client->meter = (struct saveslot_meter){SAVESLOT_SENDING, 0, resumable_bytes};
    for (size_t i = 0; i < attempt->parcels.count; i++) {
        struct saveslot_parcel *parcel = &attempt->parcels.items[i];
        if (!parcel->resumable || parcel->span.size == 0)
            continue;
        if (!saveslot_tus_upload(client, parcel)) {
            attempt->patience.begun = false; /* the upload has used up the time for resuming */
            attempt->parts_bytes = 0;
            return;
        }
        parcel->unsent = false;
    }
    send_manifest(attempt, true);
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
    struct saveslot_parcels *parcels = &attempt->parcels;
    json_t *missing = missing_hashes(client);
    bool answered = attempt->asking && json_object_size(missing) > 0;
    bool helped = answered || saveslot_problem_is(client, "checksum_mismatch");
    if (helped)
        saveslot_clear_problem(client);

    for (size_t i = 0; i < parcels->count && (!helped || saveslot_ok(client)); i++) {
        struct saveslot_parcel *parcel = &parcels->items[i];
        bool lacked = json_object_get(missing, parcel->sha256) != NULL;
        if (parcel->carrier != parcel || !saveslot_has_bytes(&parcel->upload->content))
            continue;
        if (answered && !lacked)
            parcel->unsent = false;
        if (parcel->unsent ? parcel->base_sha256[0] && !attempt->asking : lacked) {
            saveslot_clear_problem(client);
            saveslot_parcel_pack_whole(parcels, parcel);
            helped = true;
        }
    }
    json_decref(missing);
    return helped && saveslot_ok(client);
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
    if (attempt->parts_bytes > 0 && saveslot_lower_body_limit(client, attempt->body_bytes))
        return true;
    if (client->problem.status == SAVESLOT_OFFLINE && attempt->parts_bytes > SMALL_FILE_BYTES)
        attempt->parts_limit_bytes = attempt->parts_bytes / 2;
    return saveslot_wait_to_resume(client, &attempt->patience, false);
}

saveslot_status saveslot_write_version(saveslot_client *client, const char *slot,
                                       const saveslot_write *write, saveslot_version **result)
{
    saveslot_begin(client, result);
    char made_key[SAVESLOT_KEY_BYTES];
    if (!write)
        return saveslot_fail(client, SAVESLOT_INVALID, "There is nothing to write.");
    if (saveslot_new_key(made_key) != SAVESLOT_OK)
        return saveslot_no_memory(client);
    struct attempt attempt = {
        .client = client,
        .slot = slot,
        .key =
            write->idempotency_key && *write->idempotency_key ? write->idempotency_key : made_key,
        .manifest = saveslot_manifest_new(client, write),
        .parcels = {.client = client},
        .parts_limit_bytes = UINT64_MAX,
    };
    if (saveslot_parcels_pack(&attempt.parcels, write->files, write->file_count) &&
        write->confirm && !write->confirm(write->user))
        saveslot_fail(client, SAVESLOT_CANCELLED, "The write was not confirmed.");

    for (bool again = saveslot_ok(client); again; again = !attempt.reply && recover(&attempt))
        try_once(&attempt);
    json_decref(attempt.manifest);
    saveslot_parcels_free(&attempt.parcels);
    return saveslot_version_deliver(client, attempt.reply, result);
}

saveslot_status saveslot_save(saveslot_client *client, const char *slot, const char *base,
                              const void *data, size_t size, saveslot_version **result)
{
    saveslot_upload file = {.content = {.data = size > 0 ? data : "", .size = size}};
    saveslot_write write = {.files = &file, .file_count = 1, .base = base};
    return saveslot_write_version(client, slot, &write, result);
}
