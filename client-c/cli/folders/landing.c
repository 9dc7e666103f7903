/*
 * New files are verified and flushed in a staging folder first, and what would be lost is set
 * aside. Only then does anything in the destination change.
 */
#include "client-c/cli/folders/landing.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/home.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/folders/names.h"
#include "client-c/cli/folders/steps.h"
#include "client-c/src/base/paths.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    FLUSH_EACH_UP_TO = 32 /* files; for more, one flush of the whole disk is quicker */
};

struct job {
    const struct landing *landing;
    const struct tracking *tracking;
    struct plan plan;
    const struct step *steps_end;
    const char *staging;
};

static const char *staged_path(const struct job *job, const struct step *step)
{
    return textf("%s/%td", job->staging, step - job->plan.steps);
}

static void flush_disk_of(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || syncfs(descriptor) != 0)
        fail_file("write", path);
    close(descriptor);
}

/* Whether a disk might refuse a name, or take two for one by ignoring case or accents. */
static bool names_need_trying(const struct listing *listing)
{
    json_t *spellings = keep(json_object());
    for (size_t i = 0; i < listing->count; i++) {
        const char *path = listing->files[i].name;
        char *folded = textf("%s", path);
        if (path != listing->files[i].file->path || strpbrk(path, "\"*:<>?|"))
            return true;
        for (size_t size = 0; size == 0 || path[size - 1]; size++) {
            if (path[size] & 0x80)
                return true;
            folded[size] = (char)tolower((unsigned char)path[size]);
            if (path[size] && path[size] != '/')
                continue;
            const char *other = json_string_value(json_object_getn(spellings, folded, size));
            if (other ? strncmp(other, path, size) != 0
                      : json_object_setn_new(spellings, folded, size, json_stringn(path, size)))
                return true;
        }
    }
    return false;
}

/* Only the disk knows which names it takes, and which for one, so they are all tried out on it. */
static void try_names(const struct job *job)
{
    const struct entry *files = job->plan.wanted.files;
    if (job->tracking->place->name || !names_need_trying(&job->plan.wanted))
        return;
    const char *trial = textf("%s/names", job->staging);
    make_folders(trial);
    for (size_t i = 0; i < job->plan.wanted.count; i++) {
        const char *path = files[i].name;
        for (size_t size = 1; path[size - 1]; size++) {
            if (path[size] == '/' ? i > 0 && strncmp(files[i - 1].name, path, size + 1) == 0
                                  : path[size])
                continue;
            /* A folder stands in for a file just as well. */
            if (mkdir(textf("%s/%.*s", trial, (int)size, path), 0700) == 0)
                continue;
            if (errno != EEXIST)
                fail(EXIT_FAILED, "file_error",
                     "This disk cannot hold the name '%s' (%s). Nothing was changed.", path,
                     strerror(errno));
            fail(EXIT_FAILED, "name_collision",
                 "This disk cannot tell '%.*s' from another name in the save that differs only in "
                 "case or accents. Nothing was changed.",
                 (int)size, path);
        }
    }
}

static void refuse_unsaved(const struct job *job)
{
    struct names unsaved = names_new(job->plan.count);
    for (const struct step *step = job->plan.steps; step < job->steps_end; step++)
        if (step->unsaved)
            unsaved.items[unsaved.count++] = step->name;
    if (unsaved.count == 0 || job->landing->force)
        return;
    /* If a scan had missed this, it was misled by a write that changed no time. */
    remove_tree(tracking_record(job->tracking, "hashes"));
    fail(EXIT_CONFLICT, "local_changes",
         "In '%s', %s may not be on the server, so nothing was changed. %s",
         job->tracking->place->root, names_text(&unsaved),
         job->landing->scan ? "Sync again to choose."
                            : "Save it with 'saveslot put', or add --force to set it aside.");
}

static void download(const struct job *job)
{
    saveslot_download *downloads = new_array(job->plan.count, sizeof *downloads);
    size_t count = 0;
    for (const struct step *step = job->plan.steps; step < job->steps_end; step++) {
        if (!step->wanted)
            continue;
        saveslot_content there = {.file = step->there.disk_path, .sha256 = step->there.sha256};
        downloads[count++] = (saveslot_download){
            .file = step->wanted->file,
            .to_file = staged_path(job, step),
            .scratch = true,
            .previous = step->exists && !step->unsaved
                            ? there
                            : tracking_previous(job->tracking, step->wanted->file->path),
        };
    }
    struct session *session = job->landing->session;
    MUST(session,
         saveslot_download_files(session->client, job->landing->version, downloads, count));

    for (const struct step *step = job->plan.steps; step < job->steps_end; step++) {
        if (!step->wanted)
            continue;
        int file = open(staged_path(job, step), O_RDONLY | O_CLOEXEC);
        if (file >= 0)
            give_attributes(file, step);
        if (file < 0 || (count <= FLUSH_EACH_UP_TO && fsync(file) != 0))
            fail_file("write", location_path(step->at));
        close(file);
    }
    if (count > FLUSH_EACH_UP_TO)
        flush_disk_of(job->staging);
}

static void set_unsaved_aside(const struct job *job)
{
    char *folder = NULL;
    for (const struct step *step = job->plan.steps; step < job->steps_end; step++) {
        if (!step->unsaved)
            continue;
        if (!folder) {
            char today[16];
            strftime(today, sizeof today, "%F", localtime(&(time_t){time(NULL)}));
            folder = textf("%s/set-aside/%s-XXXXXX", home_folder(), today);
            if (!saveslot_make_folders(folder_of(folder)) || !mkdtemp(folder))
                fail_file("create the folder", folder);
        }
        const char *copy = textf("%s/%s", folder, step->name);
        make_folders(folder_of(copy));
        if (!copy_file(step->there.disk_path, copy))
            fail_file("write", copy);
        touch_file(&(struct step){.at = {folder, step->name}, .wanted = &step->there});
    }
    if (folder) {
        flush_disk_of(folder);
        note("The files that gave way are in %s", folder);
    }
}

/* The download may have been long, and the game may have saved meanwhile. */
static void refuse_if_touched(const struct job *job)
{
    for (const struct step *step = job->plan.steps; step < job->steps_end; step++) {
        struct stat now;
        const char *path = location_path(step->at);
        bool is_file = lstat(path, &now) == 0 && S_ISREG(now.st_mode);
        if (is_file && !stamps_are_equal(step->there.stamp, entry_on_disk("", path, &now).stamp))
            fail(EXIT_TRY_AGAIN, "file_changed",
                 "'%s' changed during the download, so nothing was replaced.", path);
    }
}

static void mention_removals(const struct job *job)
{
    struct names removed = names_new(job->plan.count);
    for (const struct step *step = job->plan.steps; step < job->steps_end; step++)
        if (!step->wanted && !step->unsaved)
            removed.items[removed.count++] = step->name;
    if (removed.count > 0)
        note("Removed %s, which this version of the save does not have.", names_text(&removed));
}

static const char *staging_path(const struct tracking *tracking)
{
    return textf("%s/" STAGING_PREFIX "%s", tracking->place->root, name_for(tracking->prefix));
}

void landing_clean_up(const struct tracking *tracking)
{
    if (is_folder(staging_path(tracking)))
        remove_tree(staging_path(tracking));
}

static void carry_out(struct job *job)
{
    const char *root = job->tracking->place->root;
    make_folders(root);
    job->staging = staging_path(job->tracking);
    remove_tree(job->staging);
    if (mkdir(job->staging, 0700) != 0)
        fail_file("write in", root);
    remove_at_exit(job->staging);
    try_names(job);
    refuse_unsaved(job);
    download(job);
    set_unsaved_aside(job);
    refuse_if_touched(job);

    tracking_note_incoming(job->tracking, job->landing->version);
    bool flush_each = job->plan.count <= FLUSH_EACH_UP_TO;
    for (const struct step *step = job->plan.steps; step < job->steps_end; step++)
        take_step(step, staged_path(job, step), flush_each);
    if (!flush_each)
        flush_disk_of(job->staging);
    remove_tree(job->staging);
    mention_removals(job);
}

static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

/* A followed link keeps its folder, or the game would have nowhere to save. */
static void arrange_folders(const struct job *job)
{
    const struct place *place = job->tracking->place;
    const struct names *before = &job->tracking->synced.folders,
                       *wanted = &job->plan.wanted.folders;
    for (size_t i = 0; i < before->count; i++)
        if (!names_have(wanted, before->items[i]) &&
            !is_left_alone(job->landing, before->items[i]) &&
            !is_link(textf("%s/%s", place->root, before->items[i])))
            remove_empty_folder(locate(place, before->items[i]));
    for (size_t i = 0; i < wanted->count; i++)
        make_empty_folder(locate(place, wanted->items[i]));
    date_folders(place, &job->plan);
}

/* A file that was left out stands as it did when it was last synced, if it ever was. */
static struct listing list_landed(const struct job *job)
{
    const struct place *place = job->tracking->place;
    struct listing whole = listing_of(job->landing->version, place);
    struct listing here = {new_array(whole.count, sizeof *here.files), 0,
                           names_new(whole.folders.count)};
    for (struct entry *file = whole.files; file < whole.files + whole.count; file++) {
        const struct entry *entry = file;
        const char *path = textf("%s/%s", place->root, file->name);
        struct stat status;
        if (listing_find(&job->plan.wanted, file->name) && stat(path, &status) == 0) {
            file->disk_path = path;
            file->disk_bits = entry_on_disk(file->name, path, &status).bits;
        } else if (is_left_alone(job->landing, file->name) &&
                   !names_have(&job->landing->spared, file->name)) {
            entry = listing_find(&job->tracking->synced, file->name);
        }
        if (entry)
            here.files[here.count++] = *entry;
    }
    for (size_t i = 0; i < whole.folders.count; i++)
        if (is_folder(textf("%s/%s", place->root, whole.folders.items[i])))
            here.folders.items[here.folders.count++] = whole.folders.items[i];
    return here;
}

bool land_version(const struct landing *landing)
{
    struct job job = {landing, landing->tracking, .plan = plan_get(landing)};
    job.steps_end = job.plan.steps + job.plan.count;
    if (job.plan.count > 0)
        carry_out(&job);
    for (size_t i = 0; i < job.plan.touch_count; i++)
        touch_file(&job.plan.touches[i]);
    arrange_folders(&job);

    struct listing here = list_landed(&job);
    tracking_note_held(job.tracking, landing->version, &here);
    if (!option(OPTION_VERSION))
        tracking_note_latest(job.tracking, landing->version, &here);
    return job.plan.count > 0;
}
