#include "client-c/cli/folders/sending.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/folders/limits.h"
#include "client-c/cli/folders/names.h"
#include "client-c/src/base/text.h"
#include "client-c/src/host/threads.h"

#include <string.h>

enum {
    QUIET_MS = 500,
    MAX_CHANGING_MS = 10000,
};

static saveslot_write chosen_fields(const struct sending *sending)
{
    const saveslot_version *base = sending->base, *continued = sending->continued;
    const saveslot_version *earlier = base ? base : sending->tracking->base;
    saveslot_write write = {
        .base = option(OPTION_BASE) ? option(OPTION_BASE)
                : base              ? base->rev
                                    : NULL,
        .on_conflict = sending->on_conflict,
        .known = sending->tracking->is_format_1 ? NULL : earlier,
        .playthrough = continued ? continued->playthrough : NULL,
        .label = option(OPTION_LABEL),
        .build = option(OPTION_BUILD),
        .meta = option(OPTION_META),
        .format = earlier && !option(OPTION_FORMAT) ? earlier->format : option_count(OPTION_FORMAT),
        .playtime = number_from(option(OPTION_PLAYTIME)),
        .progress = number_from(option(OPTION_PROGRESS)),
        .permadeath = option(OPTION_PERMADEATH) || (continued && continued->permadeath),
        .allow_downgrade = option(OPTION_ALLOW_DOWNGRADE),
        .idempotency_key = option(OPTION_KEY),
    };
    write.resolves = option_values(OPTION_RESOLVES, &write.resolve_count);
    if (option(OPTION_UPDATES)) {
        saveslot_updates *updates = new_array(1, sizeof *updates);
        updates->json = read_json_text(option(OPTION_UPDATES));
        write.updates = updates;
    }
    return write;
}

static bool is_template(const struct sending *sending)
{
    return sending->session->access == ACCESS_TEMPLATES;
}

static const char *path_of(const struct sending *sending, const struct entry *file)
{
    const saveslot_version *held = sending->tracking->held;
    if (!sending->tracking->place->name)
        return path_for_name(file->name);
    held = held && !held->deleted ? held : sending->carried;
    return held && held->file_count == 1 ? held->files[0].path : path_for_name(sending->lone_name);
}

/* A shared file that has not been edited here goes on following its template. */
static bool still_follows(const struct tracking *tracking, struct entry *file, const char *path)
{
    const saveslot_file *before = saveslot_version_file(tracking->base, path);
    const struct entry *synced = listing_find(&tracking->synced, file->name);
    return before && before->shared &&
           strcmp(entry_hash(file),
                  synced && synced->file->shared ? synced->sha256 : before->sha256) == 0;
}

static saveslot_upload upload_of(const struct sending *sending, struct entry *file)
{
    const struct tracking *tracking = sending->tracking;
    saveslot_upload upload = {.path = path_of(sending, file)};
    if (!tracking->place->name && upload.path != file->name)
        upload.attributes.name = name_encode(file->name);
    /* The times and bits of a studio's checkout are not for its players' saves. */
    if (!is_template(sending)) {
        upload.attributes.modified_us = file->modified_us;
        upload.attributes.read_only = file->bits & BIT_READ_ONLY;
        upload.attributes.executable = file->bits & BIT_EXECUTABLE;
        upload.shared = still_follows(tracking, file, upload.path);
    }
    if (upload.shared)
        return upload;
    upload.content = (saveslot_content){.file = file->disk_path, .size = (size_t)file->size};
    upload.previous = tracking_previous(tracking, upload.path);
    if (saveslot_same_text(file->sha256, upload.previous.sha256))
        upload.content.sha256 = file->sha256;
    return upload;
}

static bool is_below_a_file(const struct listing *listing, const char *name)
{
    for (const char *slash = name; (slash = strchr(slash + 1, '/'));)
        if (listing_find(listing, textf("%.*s", (int)(slash - name), name)))
            return true;
    return false;
}

/* What this folder leaves out, or has not loaded yet, is another device's to keep or remove. */
static bool is_carried(const struct sending *sending, const char *name, bool was_synced)
{
    const struct tracking *tracking = sending->tracking;
    const struct listing *here = &sending->scan->listing;
    bool was_skipped = !was_synced && (listing_find(&tracking->whole, name) ||
                                       names_have(&tracking->whole.folders, name));
    return (was_skipped || scan_leaves_out(tracking->place, sending->scan, name)) &&
           !place_drops(tracking->place, name) && !listing_find(here, name) &&
           !listing_has_below(here, name) && !is_below_a_file(here, name);
}

static void add_files(const struct sending *sending, const struct listing *other,
                      saveslot_write *write)
{
    const struct listing *here = &sending->scan->listing;
    saveslot_upload *uploads = new_array(here->count + other->count, sizeof *uploads);
    for (size_t i = 0; i < here->count; i++)
        uploads[write->file_count++] = upload_of(sending, &here->files[i]);
    for (const struct entry *entry = other->files; entry < other->files + other->count; entry++) {
        const saveslot_file *file = entry->file;
        const struct listing *synced = &sending->tracking->synced;
        if (!listing_find(here, entry->name) &&
            is_carried(sending, entry->name,
                       listing_find(synced, entry->name) || listing_find(synced, file->path)))
            uploads[write->file_count++] = (saveslot_upload){
                .path = file->path,
                .content = {.sha256 = file->shared ? NULL : file->sha256},
                .shared = file->shared,
                .attributes = file->attributes,
            };
    }
    write->files = uploads;
}

/* An empty folder stays while it is there, though all that it has gained is left out. */
static void add_folders(const struct sending *sending, const struct listing *other,
                        saveslot_write *write)
{
    const struct listing *here = &sending->scan->listing;
    const struct tracking *tracking = sending->tracking;
    struct names folders = names_new(here->folders.count + other->folders.count);
    for (size_t i = 0; i < here->folders.count; i++)
        folders.items[folders.count++] = name_encode(here->folders.items[i]);
    for (size_t i = 0; i < other->folders.count; i++) {
        const char *name = other->folders.items[i];
        bool is_there = is_folder(textf("%s/%s", tracking->place->root, name)) &&
                        !listing_has_below(here, name) && !place_drops(tracking->place, name);
        if (!names_have(&here->folders, name) &&
            (is_there || is_carried(sending, name, names_have(&tracking->synced.folders, name))))
            folders.items[folders.count++] = name_encode(name);
    }
    names_sort(&folders);
    write->empty_folders = sending->tracking->place->root ? folders.items : NULL;
    write->empty_folder_count = folders.count;
}

static void keep_sharing(const saveslot_version *head, saveslot_upload *uploads, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const saveslot_file *before = saveslot_version_file(head, uploads[i].path);
        uploads[i].shared = before && before->shared;
    }
}

static void share_matches(const char *glob, saveslot_upload *uploads, size_t count)
{
    bool has_matched = false;
    for (size_t i = 0; i < count; i++)
        if (glob_matches(glob, uploads[i].path))
            has_matched = uploads[i].shared = true;
    if (!has_matched && *glob)
        fail(
            EXIT_USAGE, "usage",
            "--shared '%s' matches no file, so nothing was saved. It is compared with paths inside "
            "the folder, such as '%s', and letter case counts.",
            glob, uploads[0].path);
}

static void mark_shared(struct session *session, const char *template_name,
                        saveslot_upload *uploads, size_t count)
{
    size_t glob_count;
    const char **globs = option_values(OPTION_SHARED, &glob_count);
    for (size_t i = 0; i < glob_count; i++)
        share_matches(globs[i], uploads, count);
    if (glob_count == 0)
        keep_sharing(fetch_head(session, template_name), uploads, count);
}

const char *find_changing(const struct place *place, const struct scan *scan)
{
    if (!place->root)
        return NULL;
    int64_t wait_ms = scan->newest_ms + QUIET_MS - saveslot_wall_clock_ms();
    if (wait_ms > 0)
        saveslot_sleep_ms(wait_ms < QUIET_MS ? wait_ms : QUIET_MS);
    struct scan now = scan_place(place);
    return scans_differ_in(scan, &now);
}

void refuse_endless_change(const struct place *place, const char *name)
{
    static int64_t deadline_ms;
    deadline_ms = deadline_ms ? deadline_ms : saveslot_clock_ms() + MAX_CHANGING_MS;
    if (saveslot_clock_ms() > deadline_ms)
        fail(EXIT_TRY_AGAIN, "file_changed",
             "'%s' keeps changing in '%s', so nothing was saved. Try again once the game has "
             "finished writing, or leave it out with --exclude if it is a log.",
             name, place->root);
}

static bool has_stayed_quiet(void *user)
{
    struct sending *sending = user;
    sending->changing = find_changing(sending->tracking->place, sending->scan);
    return !sending->changing;
}

/* The reply shows a shared file as the template now has it, which may not be the one here. */
static void remember(const struct sending *sending, const saveslot_version *version)
{
    const struct tracking *tracking = sending->tracking;
    const struct listing *sent = &sending->scan->listing;
    struct listing whole = listing_of(version, tracking->place);
    struct listing here = {new_array(whole.count, sizeof *here.files), 0,
                           names_new(whole.folders.count)};
    for (const struct entry *file = whole.files; file < whole.files + whole.count; file++) {
        struct entry *entry = listing_find(sent, file->name);
        if (entry && !(file->file->shared && entry->sha256))
            entry->sha256 = file->sha256;
        entry = entry ? entry : listing_find(&tracking->synced, file->name);
        if (entry)
            here.files[here.count++] = *entry;
    }
    for (size_t i = 0; i < whole.folders.count; i++)
        if (is_folder(textf("%s/%s", tracking->place->root, whole.folders.items[i])))
            here.folders.items[here.folders.count++] = whole.folders.items[i];
    tracking_note_held(tracking, version, &here);
    tracking_note_latest(tracking, version, &here);
}

static saveslot_number age_of(const struct listing *listing)
{
    int64_t newest_us = listing_newest_us(listing);
    return newest_us ? saveslot_number_from_integer(saveslot_wall_clock_ms() - newest_us / 1000)
                     : (saveslot_number){""};
}

const saveslot_version *send_scan(struct sending *sending)
{
    struct session *session = sending->session;
    const struct place *place = sending->tracking->place;
    limits_check(session, &sending->scan->listing);
    struct listing other = listing_of(place->name ? NULL : sending->carried, place);
    saveslot_write write = chosen_fields(sending);
    add_files(sending, &other, &write);
    add_folders(sending, &other, &write);
    if (is_template(sending))
        mark_shared(session, sending->slot, (saveslot_upload *)write.files, write.file_count);
    else
        write.age_ms = age_of(&sending->scan->listing);
    write.confirm = has_stayed_quiet;
    write.user = sending;

    saveslot_version *version = NULL;
    sending->changing = NULL;
    ATTEMPT(session, saveslot_write_version(session->client, sending->slot, &write, &version));
    if (version) {
        remember(sending, keep(version));
        return version;
    }
    fail_if_interrupted();
    if (saveslot_last_problem(session->client)->status == SAVESLOT_FILE_ERROR)
        has_stayed_quiet(sending);
    return NULL;
}
