/*
 * Makes a folder hold a version. New files are verified and flushed in a staging folder first. Only
 * then are they moved in, by descriptors opened a folder at a time, so that no link can lead
 * outside the destination.
 */
#include "client-c/cli/folders/landing.h"
#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/folders/plan.h"
#include "client-c/cli/folders/scan.h"
#include "client-c/src/base/paths.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    FLUSH_EACH_UP_TO = 32 /* files; for more, one flush of the whole disk is quicker */
};

struct job {
    struct session *session;
    const saveslot_version *version;
    struct place place;
    struct tracking tracking;
    struct plan plan;
    const char *staging;
    bool force;
};

static const char *disk_path(const struct job *job, const char *path)
{
    return textf("%s/%s", job->place.root, path);
}

static const char *staged_path(const struct job *job, const struct step *step)
{
    return textf("%s/%td", job->staging, step - job->plan.steps);
}

static void flush(const char *path, int (*how)(int))
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || how(descriptor) != 0)
        fail_file("write", path);
    close(descriptor);
}

/* Whether two names, of files or folders, might be one to a disk that ignores case or accents. */
static bool names_might_collide(const saveslot_version *version)
{
    json_t *spellings = keep(json_object());
    for (size_t i = 0; i < version->file_count; i++) {
        const char *path = version->files[i].path;
        char *folded = textf("%s", path);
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

/* Only the disk knows which names it takes for one, so they are all tried out on it. */
static void refuse_collisions(const struct job *job)
{
    const saveslot_file *files = job->version->files;
    if (job->place.name || !names_might_collide(job->version))
        return;
    for (size_t i = 0; i < job->version->file_count; i++) {
        const char *path = files[i].path;
        for (size_t size = 1; path[size - 1]; size++) {
            bool folder = path[size] == '/';
            if (folder ? i > 0 && strncmp(files[i - 1].path, path, size + 1) == 0 : path[size])
                continue;
            /* A folder stands in for a file just as well. */
            if (mkdir(textf("%s/name-%.*s", job->staging, (int)size, path), 0700) == 0)
                continue;
            if (errno != EEXIST)
                fail_file("create", disk_path(job, path));
            fail(EXIT_FAILED, "name_collision",
                 "This disk cannot tell '%.*s' from another name in the save that differs only in "
                 "case or accents. Nothing was changed.",
                 (int)size, path);
        }
    }
}

static void refuse_unsaved(const struct job *job)
{
    const struct step *first = NULL;
    size_t count = 0;
    for (size_t i = job->plan.count; i-- > 0;) {
        first = job->plan.steps[i].unsaved ? &job->plan.steps[i] : first;
        count += job->plan.steps[i].unsaved;
    }
    if (first && !job->force)
        fail(
            EXIT_CONFLICT, "local_changes",
            "'%s'%s may not be on the server, so nothing was changed. Save it with 'saveslot put', "
            "or add --force to set it aside.",
            disk_path(job, first->path),
            count > 1 ? textf(" (and %s)", count_text(count - 1, "other file")) : "");
}

static void download(const struct job *job)
{
    saveslot_download *downloads = new_array(job->plan.count, sizeof *downloads);
    size_t count = 0;
    for (const struct step *step = job->plan.steps; step < job->plan.steps + job->plan.count;
         step++) {
        if (!step->file)
            continue;
        saveslot_content there = {.file = disk_path(job, step->path), .sha256 = step->sha256};
        downloads[count++] = (saveslot_download){
            .file = step->file,
            .to_file = staged_path(job, step),
            .scratch = true,
            .previous = step->exists && !step->unsaved
                            ? there
                            : tracking_previous(&job->tracking, step->file->path),
        };
    }
    MUST(job->session,
         saveslot_download_files(job->session->client, job->version, downloads, count));
    if (count > FLUSH_EACH_UP_TO)
        flush(job->staging, syncfs);
    for (size_t i = 0; i < count && count <= FLUSH_EACH_UP_TO; i++)
        flush(downloads[i].to_file, fsync);
}

static void set_unsaved_aside(const struct job *job)
{
    char *folder = NULL;
    for (const struct step *step = job->plan.steps; step < job->plan.steps + job->plan.count;
         step++) {
        if (!step->unsaved)
            continue;
        if (!folder) {
            char today[16];
            strftime(today, sizeof today, "%F", localtime(&(time_t){time(NULL)}));
            folder = textf("%s/set-aside/%s-XXXXXX", home_folder(), today);
            if (!saveslot_make_folders(folder_of(folder)) || !mkdtemp(folder))
                fail_file("create the folder", folder);
        }
        const char *copy = textf("%s/%s", folder, step->path);
        make_folders(folder_of(copy));
        if (!copy_file(disk_path(job, step->path), copy))
            fail_file("write", copy);
    }
    if (folder) {
        flush(folder, syncfs);
        note("The files that gave way are in %s", folder);
    }
}

/* The download may have been long, and the game may have saved meanwhile. */
static void refuse_if_touched(const struct job *job)
{
    for (const struct step *step = job->plan.steps; step < job->plan.steps + job->plan.count;
         step++) {
        struct stat now;
        bool is_file = lstat(disk_path(job, step->path), &now) == 0 && S_ISREG(now.st_mode);
        if (is_file && !is_untouched(&step->status, &now))
            fail(EXIT_TRY_AGAIN, "file_changed",
                 "'%s' changed during the download, so nothing was replaced.",
                 disk_path(job, step->path));
    }
}

/* Opens the folder that holds the step's file, creating it for one that is coming. */
static int open_parent(const struct job *job, const struct step *step, const char **name)
{
    int folder = open(job->place.root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    char *part = textf("%s", step->path);
    for (char *slash; folder >= 0 && (slash = strchr(part, '/')); part = slash + 1) {
        *slash = '\0';
        if (step->file && mkdirat(folder, part, 0777) == 0 && job->plan.count <= FLUSH_EACH_UP_TO)
            fsync(folder);
        int inner = openat(folder, part, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        close(folder);
        folder = inner;
    }
    if (folder < 0)
        fail_file("open the folder of", disk_path(job, step->path));
    *name = part;
    return folder;
}

static void take_step(const struct job *job, const struct step *step)
{
    const char *name;
    int folder = open_parent(job, step, &name);
    if (step->file && step->exists)
        chmod(staged_path(job, step), step->status.st_mode & 0777);
    else if (step->file)
        unlinkat(folder, name, AT_REMOVEDIR);
    if (step->file ? renameat(AT_FDCWD, staged_path(job, step), folder, name)
                   : unlinkat(folder, name, 0))
        fail_file(step->file ? "replace" : "remove", disk_path(job, step->path));
    if (job->plan.count <= FLUSH_EACH_UP_TO && fsync(folder) != 0)
        fail_file("write", disk_path(job, step->path));
    close(folder);

    /* Folders that a removal has emptied go too. */
    for (const char *path = step->path; !step->file && strchr(path, '/');) {
        path = folder_of(path);
        if (rmdir(disk_path(job, path)) != 0)
            break;
    }
}

static void carry_out(struct job *job)
{
    job->staging = disk_path(job, textf(STAGING_PREFIX "%s", name_for(job->tracking.prefix)));
    remove_tree(job->staging);
    if (mkdir(job->staging, 0700) != 0)
        fail_file("write in", job->place.root);
    remove_at_exit(job->staging);
    refuse_collisions(job);
    refuse_unsaved(job);
    download(job);
    set_unsaved_aside(job);
    refuse_if_touched(job);

    tracking_note_incoming(&job->tracking, job->version);
    for (size_t i = 0; i < job->plan.count; i++)
        take_step(job, &job->plan.steps[i]);
    if (job->plan.count > FLUSH_EACH_UP_TO)
        flush(job->staging, syncfs);
}

bool get_version(struct session *session, const saveslot_version *version,
                 const struct tracking *tracking, struct place place, bool force)
{
    struct job job = {session, version, place, *tracking, .force = force};
    job.plan = plan_get(session, tracking, version, place);
    if (job.plan.count > 0)
        carry_out(&job);

    const char **sources = new_array(version->file_count, sizeof *sources);
    for (size_t i = 0; i < version->file_count; i++)
        sources[i] = disk_path(&job, place_path(place, &version->files[i]));
    tracking_note_held(tracking, version, option(OPTION_VERSION) ? NULL : sources);
    return job.plan.count > 0;
}
