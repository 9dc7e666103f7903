#include "client-c/cli/folders/sending.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/meter.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/src/host/threads.h"

#include <string.h>

enum {
    QUIET_MS = 500,
    PATIENCE_MS = 10000,
};

static saveslot_write chosen_fields(const saveslot_version *base, saveslot_policy on_conflict)
{
    saveslot_write write = {
        .base = option(OPTION_BASE) ? option(OPTION_BASE)
                : base              ? base->rev
                                    : NULL,
        .on_conflict = on_conflict,
        .label = option(OPTION_LABEL),
        .build = option(OPTION_BUILD),
        .meta = option(OPTION_META),
        .format = base && !option(OPTION_FORMAT) ? base->format : option_count(OPTION_FORMAT),
        .playtime = number_from(option(OPTION_PLAYTIME)),
        .progress = number_from(option(OPTION_PROGRESS)),
        .permadeath = option(OPTION_PERMADEATH),
        .allow_downgrade = option(OPTION_ALLOW_DOWNGRADE),
        .idempotency_key = option(OPTION_KEY),
    };
    write.resolves = option_values(OPTION_RESOLVES, &write.resolve_count);
    if (option(OPTION_UPDATES)) {
        saveslot_updates *updates = new_array(1, sizeof *updates);
        updates->json = read_text(option(OPTION_UPDATES));
        write.updates = updates;
    }
    return write;
}

/* A shared file that has not been edited here goes on following its template. */
static bool still_follows(struct session *session, const saveslot_upload *upload,
                          const saveslot_file *before)
{
    char sha256[65];
    return before && before->shared &&
           saveslot_hash(session->client, &upload->content, sha256) == SAVESLOT_OK &&
           strcmp(sha256, before->sha256) == 0;
}

static saveslot_upload upload_of(struct session *session, const struct tracking *tracking,
                                 const struct scanned_file *file)
{
    if (!S_ISREG(file->status.st_mode))
        fail(EXIT_FAILED, "file_error",
             "'%s' is a link or a special file, which a save cannot hold. Leave it out with "
             "--exclude.",
             file->disk_path);
    const saveslot_version *held = tracking->held;
    const char *lone_path = held && held->file_count == 1 ? held->files[0].path : "save";
    saveslot_upload upload = {
        .path = *file->path ? file->path : lone_path,
        .content = {.file = file->disk_path, .size = (size_t)file->status.st_size},
    };
    upload.previous = tracking_previous(tracking, upload.path);
    if (session->access != ACCESS_TEMPLATES &&
        still_follows(session, &upload, saveslot_version_file(tracking->base, upload.path)))
        upload = (saveslot_upload){.path = upload.path, .shared = true};
    return upload;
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

static bool has_settled(void *user)
{
    const struct source *source = user;
    if (!source->root)
        return true;
    int64_t wait_ms = source->scan.newest_ms + QUIET_MS - wall_clock_ms();
    if (wait_ms > 0)
        saveslot_sleep_ms(wait_ms < QUIET_MS ? wait_ms : QUIET_MS);
    struct scan now = scan_tree(source->root);
    return scans_are_equal(&source->scan, &now);
}

/* Whether a write failed only because the game was at work on the files. */
static bool was_changing(const struct session *session, struct source *source)
{
    saveslot_status status = saveslot_last_problem(session->client)->status;
    if (source->scan.count == 0 || status == SAVESLOT_FILE_ERROR)
        return !has_settled(source);
    return status == SAVESLOT_CANCELLED;
}

static const saveslot_version *write_settled(struct session *session, const char *slot,
                                             const struct tracking *tracking, struct source *source,
                                             saveslot_policy on_conflict)
{
    saveslot_write write = chosen_fields(tracking->base, on_conflict);
    write.confirm = has_settled;
    write.user = source;
    for (int64_t deadline_ms = saveslot_clock_ms() + PATIENCE_MS;;) {
        if (source->root)
            source->scan = scan_tree(source->root);
        saveslot_upload *uploads = new_array(source->scan.count, sizeof *uploads);
        for (size_t i = 0; i < source->scan.count; i++)
            uploads[i] = upload_of(session, tracking, &source->scan.files[i]);
        if (session->access == ACCESS_TEMPLATES && source->scan.count > 0)
            mark_shared(session, slot, uploads, source->scan.count);
        write.files = source->uploads = uploads;
        write.file_count = source->scan.count;

        saveslot_version *version = NULL;
        if (write.file_count > 0)
            ATTEMPT(session, saveslot_write_version(session->client, slot, &write, &version));
        if (version)
            return keep(version);
        meter_check_interrupt();
        if (!was_changing(session, source))
            return NULL;
        if (saveslot_clock_ms() > deadline_ms)
            fail(EXIT_TRY_AGAIN, "file_changed",
                 "'%s' keeps changing, so nothing was saved. Try again once the game has finished "
                 "writing.",
                 source->root);
    }
}

/* The reply shows a shared file as the template now has it, which may be newer than the one here.
 */
static void remember(const struct tracking *tracking, const saveslot_version *version,
                     const struct source *source)
{
    const char **sources = new_array(version->file_count, sizeof *sources);
    json_t *held = NULL;
    for (size_t i = 0; i < version->file_count && i < source->scan.count; i++) {
        const saveslot_file *here = saveslot_version_file(tracking->base, version->files[i].path);
        sources[i] = source->scan.files[i].disk_path;
        if (source->uploads[i].content.file || !here)
            continue;
        if (!held)
            held = keep(saveslot_json_parse(version->json, strlen(version->json)));
        json_t *entry = json_array_get(json_object_get(held, "files"), i);
        if (json_object_set_new(entry, "sha256", json_string(here->sha256)) != 0)
            keep(NULL);
    }
    if (held)
        version = keep(saveslot_version_parse(keep(saveslot_json_dump(held))));
    tracking_note_held(tracking, version, sources);
}

const saveslot_version *send_source(struct session *session, const char *slot,
                                    const struct tracking *tracking, struct source *source,
                                    saveslot_policy on_conflict)
{
    const saveslot_version *version = write_settled(session, slot, tracking, source, on_conflict);
    if (version)
        remember(tracking, version, source);
    return version;
}
