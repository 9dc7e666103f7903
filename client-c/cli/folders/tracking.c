#include "client-c/cli/folders/tracking.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/meter.h"
#include "client-c/cli/base/output.h"
#include "client-c/src/base/paths.h"
#include "common/delta.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    LEAST_COPY_BYTES = 512, /* a delta of less saves less than it costs to keep */
    MOST_COPIES_BYTES = 256 << 20,
};

static const char *owner_folder(const struct session *session)
{
    return textf("%s/slots/%s", home_folder(), session->owner);
}

static const char *slot_folder(const struct session *session, const char *slot)
{
    return textf("%s/%s", owner_folder(session), name_for(slot));
}

/* A damaged record reads as none, and that only ever makes the tool more careful. */
static const saveslot_version *read_version(const char *path)
{
    const char *json = read_text_if_any(path);
    const saveslot_version *version = json ? saveslot_version_parse(json) : NULL;
    return version ? keep(version) : NULL;
}

struct tracking tracking_open(const struct session *session, const char *slot, const char *path)
{
    struct tracking tracking = {.folder = slot_folder(session, slot)};
    if (!saveslot_make_folders(textf("%s/copies", tracking.folder)))
        fail_file("create the folder", tracking.folder);
    int lock = open(textf("%s/lock", tracking.folder), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0 || flock(lock, LOCK_EX) != 0) {
        meter_check_interrupt();
        fail_file("lock", tracking.folder);
    }

    const char *base_path = textf("%s/latest", tracking.folder);
    if (path) {
        tracking.prefix = textf("%s/%s", tracking.folder, name_for(path));
        tracking.landing_path = textf("%s/landings/%s", home_folder(), name_for(path));
        tracking.held = read_version(textf("%s.held", tracking.prefix));
        tracking.incoming = read_version(textf("%s.incoming", tracking.prefix));
        tracking.removed = read_version(textf("%s.removed", tracking.prefix));
        if (access(textf("%s.held", tracking.prefix), F_OK) == 0)
            base_path = NULL;
        else if (access(textf("%s.base", tracking.prefix), F_OK) == 0)
            base_path = textf("%s.base", tracking.prefix);
    }
    tracking.base = base_path ? read_version(base_path) : tracking.held;
    if (tracking.base && tracking.base->deleted)
        tracking.base = NULL;
    return tracking;
}

void tracking_note_incoming(const struct tracking *tracking, const saveslot_version *version)
{
    char unique[SAVESLOT_KEY_BYTES] = "";
    saveslot_new_key(unique);
    write_private(tracking->landing_path, textf("%s %s", name_for(tracking->prefix), unique));
    write_private(textf("%s.incoming", tracking->prefix), version->json);
}

const char *tracking_foreign_landing(const struct tracking *tracking)
{
    const char *landing = read_text_if_any(tracking->landing_path);
    return landing && strstr(landing, name_for(tracking->prefix)) != landing ? landing : "";
}

void tracking_note_conflict(const struct tracking *tracking)
{
    if (tracking->prefix && !tracking->held)
        write_private(textf("%s.base", tracking->prefix),
                      tracking->base ? tracking->base->json : "");
}

/* Copies are only a help: a wrong or missing one costs a whole file's transfer, and no more. */
static void keep_copies(const char *folder, const saveslot_version *version,
                        const char *const *sources)
{
    json_t *wanted = keep(json_object());
    uint64_t total = 0;
    for (size_t i = 0; i < version->file_count; i++) {
        const saveslot_file *file = &version->files[i];
        if (sources[i] && file->size >= LEAST_COPY_BYTES &&
            file->size <= SAVESLOT_DELTA_MAX_FILE_BYTES &&
            (total += file->size) <= MOST_COPIES_BYTES)
            json_object_set_new(wanted, file->sha256, json_string_nocheck(sources[i]));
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

void tracking_note_held(const struct tracking *tracking, const saveslot_version *version,
                        const char *const *sources)
{
    if (tracking->prefix) {
        write_private(textf("%s.held", tracking->prefix), version->json);
        remove_tree(textf("%s.incoming", tracking->prefix));
        remove_tree(textf("%s.base", tracking->prefix));
        remove_tree(textf("%s.removed", tracking->prefix));
    }
    if (sources) {
        write_private(textf("%s/latest", tracking->folder), version->json);
        keep_copies(textf("%s/copies", tracking->folder), version, sources);
    }
}

saveslot_content tracking_previous(const struct tracking *tracking, const char *path)
{
    const saveslot_file *file = saveslot_version_file(tracking->base, path);
    if (!file)
        return (saveslot_content){0};
    const char *copy = textf("%s/copies/%s", tracking->folder, file->sha256);
    bool kept = file->size >= LEAST_COPY_BYTES && access(copy, R_OK) == 0;
    return (saveslot_content){.file = kept ? copy : NULL, .sha256 = file->sha256};
}

void tracking_forget(const struct session *session, const char *slot)
{
    const char *folder = slot_folder(session, slot);
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *path = textf("%s/%s", folder, entry->d_name);
        const char *kind = entry->d_name + strcspn(entry->d_name, ".");
        if (strcmp(kind, ".held") == 0) {
            if (rename(path, textf("%.*s.removed", (int)(strlen(path) - strlen(kind)), path)) != 0)
                fail_file("rename", path);
        } else if (*entry->d_name != '.' && strcmp(kind, ".removed") != 0) {
            remove_tree(path);
        }
    }
    closedir(listing);
}

void tracking_forget_all(const struct session *session)
{
    remove_tree(owner_folder(session));
}
