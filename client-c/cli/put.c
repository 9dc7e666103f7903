/*
 * `put`. A game may be in the middle of saving, so what was read is sent only if nothing in the
 * save has changed from QUIET_MS before then until after the reading.
 */
#include "client-c/src/platform.h"
#include "client-c/src/version.h"
#include "commands.h"
#include "describe.h"
#include "files.h"
#include "folders.h"
#include "memory.h"
#include "meter.h"
#include "options.h"
#include "output.h"
#include "scan.h"
#include "tracking.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum {
    QUIET_MS = 500,
    PATIENCE_MS = 10000,
};

struct source {
    const char *root; /* NULL for a stream */
    struct scan scan;
    const saveslot_upload *uploads; /* one for each of the scan's files */
};

static saveslot_policy chosen_policy(const struct session *session)
{
    static const char *const names[] = {
        [SAVESLOT_REJECT] = "reject",
        [SAVESLOT_KEEP_BOTH] = "keep",
        [SAVESLOT_OVERWRITE] = "overwrite",
        [SAVESLOT_HIGHER_PLAYTIME] = "playtime",
        [SAVESLOT_HIGHER_PROGRESS] = "progress",
    };
    const char *name = option(OPTION_ON_CONFLICT);
    /* A template's source is the studio's repository, whichever machine publishes it. */
    if (!name)
        return option(OPTION_FORCE) || session->access == ACCESS_TEMPLATES ? SAVESLOT_OVERWRITE
                                                                           : SAVESLOT_REJECT;
    for (saveslot_policy policy = 0; policy < sizeof names / sizeof *names; policy++)
        if (strcasecmp(name, names[policy]) == 0)
            return policy;
    fail(EXIT_USAGE, "usage",
         "--on-conflict is reject, keep, overwrite, playtime or progress, not '%s'.", name);
}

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

static struct scan scan_stream(const char *path)
{
    int stream = strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct scanned_file *file = new_array(1, sizeof *file);
    *file = (struct scanned_file){.disk_path = scratch_file(), .path = ""};
    int copy = open(file->disk_path, O_WRONLY | O_CLOEXEC);
    if (stream < 0 || copy < 0 || !copy_stream(stream, copy) || fstat(copy, &file->status) != 0)
        fail_file("read", path);
    close(copy);
    return (struct scan){.files = file, .count = 1};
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
    if (session->access == ACCESS_TEMPLATES)
        upload.shared = option_matches(OPTION_SHARED, upload.path);
    else if (still_follows(session, &upload, file_of(tracking->base, upload.path)))
        upload = (saveslot_upload){.path = upload.path, .shared = true};
    return upload;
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

/* NULL if the write failed, or there were no files. */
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

static _Noreturn void fail_in_conflict(const saveslot_problem *problem, const char *slot)
{
    saveslot_problem worded = *problem;
    if (!problem->head)
        worded.detail = textf("The server no longer has '%s'. Nothing was saved.", slot);
    else
        worded.detail =
            textf("'%s' %s %s, which this save does not continue. Nothing was saved.", slot,
                  problem->head->deleted ? "was deleted in" : "is at", version_text(problem->head));
    fail_with(&worded,
              "Keep both with --on-conflict keep, or make this one the head with --force.");
}

static void report(const struct session *session, const saveslot_version *version,
                   const saveslot_version *base)
{
    print_json(version->json);
    const char *sent = textf("%s; sent %s", contents_text(version),
                             size_text(saveslot_get_traffic(session->client).sent_bytes));
    if (base && strcmp(base->rev, version->rev) == 0)
        say("'%s' is unchanged, at version %" PRId64 ".", version->slot, version->version);
    else
        say("Saved '%s' as version %" PRId64 " (%s).", version->slot, version->version, sent);
    if (version->head)
        say("The head is still %s.%s", version_text(version->head),
            version->conflict ? " Both are kept until you choose with 'saveslot resolve'." : "");
    if (version->applied)
        say_applied(version->applied);
}

/* The reply shows a shared file as the template now has it, which may be newer than the one here.
 */
static void remember(const struct tracking *tracking, const saveslot_version *version,
                     const struct source *source)
{
    const char **sources = new_array(version->file_count, sizeof *sources);
    json_t *held = NULL;
    for (size_t i = 0; i < version->file_count && i < source->scan.count; i++) {
        const saveslot_file *here = file_of(tracking->base, version->files[i].path);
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

const saveslot_version *put_folder(struct session *session, const char *slot,
                                   const struct tracking *tracking, const char *root,
                                   saveslot_policy on_conflict)
{
    struct source source = {.root = root};
    const saveslot_version *version = write_settled(session, slot, tracking, &source, on_conflict);
    if (version)
        remember(tracking, version, &source);
    return version;
}

void run_put(struct session *session, char **words)
{
    const char *slot = words[0];
    struct source source = {0};
    if (is_stream(words[1])) {
        source.scan = scan_stream(words[1]);
    } else {
        char *root = realpath(words[1], NULL);
        if (!root)
            fail_file("read", words[1]);
        source.root = keep(root);
    }
    struct tracking tracking = tracking_open(session, slot, source.root);
    if (tracking.incoming)
        fail(EXIT_FAILED, "unfinished_get",
             "A 'get' into '%s' was stopped half way, so it may mix two saves. Run it again first.",
             words[1]);

    const saveslot_version *version =
        write_settled(session, slot, &tracking, &source, chosen_policy(session));
    if (source.scan.count == 0)
        fail(EXIT_FAILED, "file_error", "'%s' holds no files, so nothing was saved.", words[1]);
    if (session_met(session, "stale_base") || session_met(session, "slot_exists")) {
        tracking_note_conflict(&tracking);
        fail_in_conflict(saveslot_last_problem(session->client), slot);
    }
    if (!version)
        session_fail(session);

    remember(&tracking, version, &source);
    report(session, version, tracking.base);
}
