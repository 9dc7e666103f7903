#include "client-c/cli/folders/tracking.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/home.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/folders/hashes.h"
#include "client-c/cli/folders/names.h"
#include "client-c/src/base/paths.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    MIN_COPY_BYTES = 512, /* a delta of less saves less than it costs to keep */
    MAX_COPIES_BYTES = 256 << 20,
};

static const char *owner_folder(const char *owner)
{
    return textf("%s/slots/%s", home_folder(), owner);
}

static const char *slot_folder(const char *owner, const char *slot)
{
    return textf("%s/%s", owner_folder(owner), name_for(slot));
}

/*
 * A record is a version's JSON. In format 2, what a path holds has a second line, which names each
 * file that is otherwise on this disk: null if it was never loaded, or else its hash, size and
 * bits. A damaged record reads as none, and that only ever makes the tool more careful.
 */
static const saveslot_version *read_version(const char *path, const json_t **exceptions)
{
    char *json = read_text_if_any(path);
    const char *second_line = json ? cut(strchr(json, '\n')) : NULL;
    json_t *parsed = second_line ? json_loads(second_line, 0, NULL) : NULL;
    if (exceptions && parsed)
        *exceptions = parsed;
    if (parsed)
        keep(parsed);
    const saveslot_version *version = json ? saveslot_version_parse(json) : NULL;
    return version ? keep(version) : NULL;
}

static const char *folder_key(const char *name)
{
    return textf("%s/", name_encode(name));
}

static struct listing read_synced(const struct tracking *tracking, const json_t *exceptions)
{
    const struct listing *whole = &tracking->whole;
    if (exceptions && json_object_size(exceptions) == 0)
        return *whole;
    struct listing synced = {new_array(whole->count, sizeof *synced.files), 0,
                             names_new(whole->folders.count)};
    for (size_t i = 0; i < whole->count; i++) {
        struct entry entry = whole->files[i];
        const json_t *exception = json_object_get(exceptions, name_encode(entry.name));
        json_int_t size = (json_int_t)entry.size;
        if (exception && json_unpack((json_t *)exception, "[sIii]", &entry.sha256, &size,
                                     &entry.bits, &entry.disk_bits) != 0)
            continue;
        entry.size = (uint64_t)size;
        /* Release 0.1 loads each file under its path, and with no bits. */
        if (!exceptions && !tracking->place->name) {
            entry.name = entry.file->path;
            entry.disk_bits = 0;
        }
        synced.files[synced.count++] = entry;
    }
    for (size_t i = 0; exceptions && i < whole->folders.count; i++)
        if (!json_object_get(exceptions, folder_key(whole->folders.items[i])))
            synced.folders.items[synced.folders.count++] = whole->folders.items[i];
    listing_sort(&synced);
    return synced;
}

const char *tracking_record(const struct tracking *tracking, const char *kind)
{
    return textf("%s.%s", tracking->prefix, kind);
}

struct tracking tracking_read(const char *owner, const char *slot, const struct place *place)
{
    struct tracking tracking = {.place = place, .folder = slot_folder(owner, slot)};
    const char *base_path = textf("%s/latest", tracking.folder);
    const json_t *exceptions = NULL;
    if (place->root) {
        tracking.prefix = textf("%s/%s", tracking.folder, name_for(place_path(place)));
        tracking.held = read_version(tracking_record(&tracking, "held"), &exceptions);
        tracking.incoming = read_version(tracking_record(&tracking, "incoming"), NULL);
        if (access(tracking_record(&tracking, "held"), F_OK) == 0)
            base_path = NULL;
        else if (access(tracking_record(&tracking, "base"), F_OK) == 0)
            base_path = tracking_record(&tracking, "base");
    }
    tracking.base = base_path ? read_version(base_path, NULL) : tracking.held;
    if (tracking.base && tracking.base->deleted)
        tracking.base = NULL;
    tracking.is_format_1 = tracking.held && !exceptions;
    tracking.whole = listing_of(tracking.held, place);
    tracking.synced = read_synced(&tracking, exceptions);
    return tracking;
}

struct tracking tracking_open(const struct session *session, const char *slot,
                              const struct place *place)
{
    static int lock = -1;
    const char *folder = slot_folder(session->owner, slot);
    if (lock < 0 && !saveslot_make_folders(textf("%s/copies", folder)))
        fail_file("create the folder", folder);
    if (lock < 0)
        lock = open(textf("%s/lock", folder), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0 || flock(lock, LOCK_EX) != 0) {
        fail_if_interrupted();
        fail_file("lock", folder);
    }
    return tracking_read(session->owner, slot, place);
}

void tracking_recall_removed(struct tracking *tracking)
{
    const json_t *exceptions = NULL;
    tracking->held = read_version(tracking_record(tracking, "removed"), &exceptions);
    tracking->whole = listing_of(tracking->held, tracking->place);
    tracking->synced = read_synced(tracking, exceptions);
}

struct scan tracking_scan(const struct tracking *tracking)
{
    struct scan scan = scan_place(tracking->place);
    hashes_recall(tracking_record(tracking, "hashes"), &scan);
    for (size_t i = 0; i < tracking->synced.count; i++) {
        const struct entry *synced = &tracking->synced.files[i];
        struct entry *here =
            synced->bits != synced->disk_bits ? listing_find(&scan.listing, synced->name) : NULL;
        if (here && here->disk_bits == synced->disk_bits)
            here->bits = synced->bits;
    }
    return scan;
}

/* Slots that each include their own files of one folder do not load over each other. */
static const char *landing_note(const struct place *place, bool by_includes)
{
    const char *path = place_path(place);
    for (size_t i = 0; by_includes && i < json_array_size(place->includes); i++)
        path = textf("%s\n%s", path, json_string_value(json_array_get(place->includes, i)));
    return textf("%s/landings/%s", home_folder(), name_for(path));
}

void tracking_note_incoming(const struct tracking *tracking, const saveslot_version *version)
{
    char unique[SAVESLOT_KEY_BYTES] = "";
    saveslot_new_key(unique);
    write_private(landing_note(tracking->place, true),
                  textf("%s %s", name_for(tracking->prefix), unique));
    write_private(tracking_record(tracking, "incoming"), version->json);
}

static const char *foreign_landing(const struct tracking *tracking, bool by_includes)
{
    const char *landing = read_text_if_any(landing_note(tracking->place, by_includes));
    return landing && strstr(landing, name_for(tracking->prefix)) != landing ? landing : "";
}

const char *tracking_foreign_landing(const struct tracking *tracking)
{
    bool has_includes = json_array_size(tracking->place->includes) > 0;
    return textf("%s%s", foreign_landing(tracking, false),
                 has_includes ? foreign_landing(tracking, true) : "");
}

void tracking_note_conflict(const struct tracking *tracking)
{
    if (tracking->prefix && !tracking->held)
        write_private(tracking_record(tracking, "base"),
                      tracking->base ? tracking->base->json : "");
}

/* Copies are only a cache: a wrong or missing one costs a whole file's transfer, and no more. */
static void keep_copies(const char *folder, const struct listing *here)
{
    json_t *wanted = keep(json_object());
    uint64_t total = 0;
    for (const struct entry *file = here->files; file < here->files + here->count; file++) {
        if (file->disk_path && file->size >= MIN_COPY_BYTES &&
            total + file->size <= MAX_COPIES_BYTES) {
            total += file->size;
            json_object_set_new(wanted, file->sha256, json_string_nocheck(file->disk_path));
        }
    }
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (json_object_del(wanted, entry->d_name) != 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);

    const char *sha256;
    const json_t *source;
    json_object_foreach (wanted, sha256, source)
        if (!copy_file(json_string_value(source), textf("%s/%s", folder, sha256)))
            unlink(textf("%s/%s", folder, sha256));
}

static const char *exceptions_text(const struct listing *whole, const struct listing *here)
{
    json_t *exceptions = keep(json_object());
    int failed = 0;
    for (const struct entry *file = whole->files; file < whole->files + whole->count; file++) {
        const struct entry *entry = listing_find(here, file->name);
        if (!entry)
            failed |= json_object_set_new(exceptions, name_encode(file->name), json_null());
        else if (strcmp(entry->sha256, file->sha256) != 0 ||
                 (file->modified_us &&
                  (entry->bits != file->bits || entry->disk_bits != file->bits)))
            failed |=
                json_object_set_new(exceptions, name_encode(file->name),
                                    json_pack("[sIii]", entry->sha256, (json_int_t)entry->size,
                                              entry->bits, entry->disk_bits));
    }
    for (size_t i = 0; i < whole->folders.count; i++)
        if (!names_have(&here->folders, whole->folders.items[i]))
            failed |=
                json_object_set_new(exceptions, folder_key(whole->folders.items[i]), json_null());
    return keep(failed ? NULL : json_dumps(exceptions, JSON_COMPACT));
}

void tracking_note_held(const struct tracking *tracking, const saveslot_version *version,
                        const struct listing *here)
{
    if (!tracking->prefix)
        return;
    struct listing whole = listing_of(version, tracking->place);
    home_upgrade();
    write_private(tracking_record(tracking, "held"),
                  textf("%s\n%s", version->json, exceptions_text(&whole, here)));
    remove_tree(tracking_record(tracking, "incoming"));
    remove_tree(tracking_record(tracking, "base"));
    remove_tree(tracking_record(tracking, "removed"));
}

void tracking_note_latest(const struct tracking *tracking, const saveslot_version *version,
                          const struct listing *here)
{
    write_private(textf("%s/latest", tracking->folder), version->json);
    keep_copies(textf("%s/copies", tracking->folder), here);
}

saveslot_content tracking_previous(const struct tracking *tracking, const char *path)
{
    const saveslot_file *file = saveslot_version_file(tracking->base, path);
    if (!file)
        return (saveslot_content){0};
    const char *copy = textf("%s/copies/%s", tracking->folder, file->sha256);
    bool kept = file->size >= MIN_COPY_BYTES && access(copy, R_OK) == 0;
    return (saveslot_content){.file = kept ? copy : NULL, .sha256 = file->sha256};
}

void tracking_forget(const struct session *session, const char *slot)
{
    const char *folder = slot_folder(session->owner, slot);
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *path = textf("%s/%s", folder, entry->d_name);
        const char *kind = entry->d_name + strcspn(entry->d_name, ".");
        if (strcmp(kind, ".held") == 0) {
            if (rename(path, textf("%.*s.removed", (int)(strlen(path) - strlen(kind)), path)) != 0)
                fail_file("rename", path);
        } else if (*entry->d_name != '.' && strcmp(kind, ".removed") != 0 &&
                   strcmp(entry->d_name, "lock") != 0) {
            remove_tree(path);
        }
    }
    closedir(listing);
}

void tracking_forget_all(const struct session *session)
{
    remove_tree(owner_folder(session->owner));
}
