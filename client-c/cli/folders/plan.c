#include "client-c/cli/folders/plan.h"

#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/folders/scan.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>

struct planner {
    struct session *session;
    const struct tracking *tracking;
    struct place place;
    struct plan plan;
    json_t *leaving; /* its keys are the disk path and the identity of each file to remove */
};

const char *place_path(struct place place, const saveslot_file *file)
{
    return place.name ? place.name : file->path;
}

/*
 * On a disk that ignores case, removing Hero.sav removes hero.sav. Inode numbers do not show that
 * (FUSE gives each spelling its own), so a file is known by its content and its time.
 */
static const char *identity(const struct step *step)
{
    return textf("%s %jd.%ld", step->sha256, (intmax_t)step->status.st_mtim.tv_sec,
                 step->status.st_mtim.tv_nsec);
}

static bool is_leaving(const struct planner *planner, const char *disk_path_or_identity)
{
    return json_object_get(planner->leaving, disk_path_or_identity) != NULL;
}

/* Follows no link. Returns the path of the first thing that is no folder, or the whole; or NULL. */
static const char *look(const struct planner *planner, const char *path, struct stat *status,
                        bool *whole)
{
    char *disk_path = textf("%s/%s", planner->place.root, path);
    for (char *slash = disk_path + strlen(planner->place.root);; *slash = '/') {
        slash = strchr(slash + 1, '/');
        *whole = !slash;
        if (slash)
            *slash = '\0';
        if (lstat(disk_path, status) != 0) {
            if (errno != ENOENT)
                fail_file("read", disk_path);
            return NULL;
        }
        if (!slash || !S_ISDIR(status->st_mode))
            return disk_path;
    }
}

static bool had(const struct planner *planner, const saveslot_version *version,
                const struct step *step)
{
    const saveslot_file *file = planner->place.name && version && version->file_count == 1
                                    ? version->files
                                    : saveslot_version_file(version, step->path);
    return file && strcmp(file->sha256, step->sha256) == 0;
}

static void examine(struct planner *planner, struct step *step, const char *disk_path)
{
    saveslot_content content = {.file = disk_path};
    saveslot_hash(planner->session->client, &content, step->sha256);
    session_check(planner->session);
    step->exists = true;
    step->unsaved = !had(planner, planner->tracking->held, step) &&
                    !had(planner, planner->tracking->incoming, step);
}

static void plan_removals(struct planner *planner, const saveslot_version *old,
                          const saveslot_version *skip, const saveslot_version *version)
{
    for (size_t i = 0; old && !planner->place.name && i < old->file_count; i++) {
        struct step step = {.path = old->files[i].path};
        bool whole;
        if (saveslot_version_file(version, step.path) || saveslot_version_file(skip, step.path) ||
            option_matches(OPTION_EXCLUDE, step.path))
            continue;
        const char *disk_path = look(planner, step.path, &step.status, &whole);
        if (!disk_path || !whole || !S_ISREG(step.status.st_mode))
            continue;
        examine(planner, &step, disk_path);
        if (json_object_set_new_nocheck(planner->leaving, disk_path, json_null()) != 0 ||
            json_object_set_new(planner->leaving, identity(&step), json_null()) != 0)
            keep(NULL);
        planner->plan.steps[planner->plan.count++] = step;
    }
}

static bool will_be_empty(const struct planner *planner, const char *folder)
{
    struct scan scan = scan_tree(folder);
    for (size_t i = 0; i < scan.count; i++)
        if (!is_leaving(planner, scan.files[i].disk_path))
            return false;
    return true;
}

static void plan_file(struct planner *planner, const saveslot_file *file)
{
    struct step step = {.path = place_path(planner->place, file), .file = file};
    bool whole;
    const char *found = look(planner, step.path, &step.status, &whole);
    if (found && option_matches(OPTION_EXCLUDE, step.path))
        return;
    if (found && !is_leaving(planner, found)) {
        if (whole && S_ISREG(step.status.st_mode))
            examine(planner, &step, found);
        else if (!S_ISDIR(step.status.st_mode) || !will_be_empty(planner, found))
            fail(EXIT_FAILED, "in_the_way", "'%s' is a %s in the way of '%s'. Nothing was changed.",
                 found,
                 S_ISLNK(step.status.st_mode)   ? "link"
                 : S_ISDIR(step.status.st_mode) ? "folder"
                                                : "file",
                 file->path);
    }
    bool leaving = step.exists && is_leaving(planner, identity(&step));
    bool placeholder = planner->place.name && step.status.st_size == 0; /* as mktemp makes */
    step.unsaved &= !leaving && !placeholder;
    if (leaving || strcmp(step.sha256, file->sha256) != 0)
        planner->plan.steps[planner->plan.count++] = step;
}

/* A server that was restored from a backup may have lost what this path holds. */
static bool server_lost_held(struct planner *planner, const saveslot_version *version)
{
    const saveslot_version *held = planner->tracking->held;
    if (!held || strcmp(held->rev, version->rev) == 0 ||
        (version->parent && strcmp(held->rev, version->parent) == 0))
        return false;
    struct session *session = planner->session;
    ATTEMPT(session, saveslot_get_version(session->client, version->slot, held->rev, NULL));
    if (saveslot_last_problem(session->client)->status != SAVESLOT_REFUSED)
        session_check(session);
    return session_met(session, "version_not_found");
}

struct plan plan_get(struct session *session, const struct tracking *tracking,
                     const saveslot_version *version, struct place place)
{
    struct planner planner = {session, tracking, place, .leaving = keep(json_object())};
    size_t most = version->file_count + (tracking->held ? tracking->held->file_count : 0) +
                  (tracking->incoming ? tracking->incoming->file_count : 0);
    planner.plan.steps = new_array(most, sizeof *planner.plan.steps);
    plan_removals(&planner, tracking->held, NULL, version);
    plan_removals(&planner, tracking->incoming, tracking->held, version);
    for (size_t i = 0; i < version->file_count; i++)
        plan_file(&planner, &version->files[i]);

    /* What a deletion removes, the server will not keep for long either. */
    if (planner.plan.count > 0 && (version->deleted || server_lost_held(&planner, version)))
        for (size_t i = 0; i < planner.plan.count; i++)
            planner.plan.steps[i].unsaved = planner.plan.steps[i].exists;
    return planner.plan;
}
