#include "client-c/cli/folders/plan.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"

#include <errno.h>
#include <fts.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct planner {
    const struct landing *landing;
    const struct place *place;
    struct listing whole, incoming;
    struct plan plan;
    json_t *leaving; /* its keys are the disk path and the identity of each file to remove */
};

const char *location_path(struct location location)
{
    return textf("%s/%s", location.root, location.path);
}

struct location locate(const struct place *place, const char *name)
{
    struct location at = {place->root, name};
    for (const char *end = name; place->follows_links && *end;) {
        end = strchrnul(end + 1, '/');
        const char *path = textf("%s/%.*s", place->root, (int)(end - name), name);
        struct stat status;
        char *real =
            lstat(path, &status) == 0 && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
        if (real && *end)
            at = (struct location){keep(real), end + 1};
        else if (real)
            at = (struct location){folder_of(keep(real)), strrchr(real, '/') + 1};
    }
    return at;
}

bool is_left_alone(const struct landing *landing, const char *name)
{
    return place_filters(landing->tracking->place, name) || names_have(&landing->spared, name) ||
           (landing->scan && scan_is_unsyncable(landing->scan, name));
}

/*
 * On a disk that ignores case, removing Hero.sav removes hero.sav. Inode numbers do not show that
 * (FUSE gives each spelling its own), so a file is known by its content and its time.
 */
static const char *identity(const struct step *step)
{
    return textf("%s %" PRId64, step->there.sha256, step->there.stamp.modified_ns);
}

static bool is_leaving(const struct planner *planner, const char *disk_path_or_identity)
{
    return json_object_get(planner->leaving, disk_path_or_identity) != NULL;
}

/* Follows no link. Returns the path of the first thing that is no folder, or the whole; or NULL. */
static const char *lstat_below(struct location at, struct stat *status, bool *whole)
{
    char *disk_path = textf("%s/%s", at.root, at.path);
    for (char *slash = disk_path + strlen(at.root);; *slash = '/') {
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

static bool has_same_content(const struct listing *listing, const struct step *step)
{
    const struct entry *file = listing_find(listing, step->name);
    return file && strcmp(file->sha256, step->there.sha256) == 0;
}

/* A hash that the scan has is believed only where it shows that there is nothing to replace. */
static void examine(const struct planner *planner, struct step *step, const char *disk_path,
                    const struct stat *status)
{
    step->exists = true;
    step->mode = status->st_mode;
    step->there = entry_on_disk(step->name, disk_path, status);
    const struct scan *scan = planner->landing->scan;
    const struct entry *scanned = scan ? listing_find(&scan->listing, step->name) : NULL;
    if (scanned && scanned->sha256 && stamps_are_equal(scanned->stamp, step->there.stamp) &&
        step->wanted && strcmp(scanned->sha256, step->wanted->sha256) == 0)
        step->there.sha256 = scanned->sha256;
    if (!*entry_hash(&step->there))
        fail_file("read", disk_path);
    step->unsaved = !has_same_content(&planner->landing->tracking->synced, step) &&
                    !has_same_content(&planner->incoming, step);
}

/*
 * The system rewrites junk files at any time, and no sync sends them, so a local one is left alone.
 */
static bool is_local_junk(const struct planner *planner, const struct step *step)
{
    return (step->unsaved || !step->exists) && !planner->place->name && is_junk(step->name);
}

static void plan_removal(struct planner *planner, const char *name)
{
    struct step step = {.name = name, .at = locate(planner->place, name)};
    struct stat status;
    bool whole;
    const char *disk_path = lstat_below(step.at, &status, &whole);
    if (!disk_path || !whole || !S_ISREG(status.st_mode) || is_leaving(planner, disk_path))
        return;
    examine(planner, &step, disk_path, &status);
    if (is_local_junk(planner, &step))
        return;
    if (json_object_set_new_nocheck(planner->leaving, disk_path, json_null()) != 0 ||
        json_object_set_new(planner->leaving, identity(&step), json_null()) != 0)
        keep(NULL);
    planner->plan.steps[planner->plan.count++] = step;
}

static void plan_removals(struct planner *planner, const struct listing *old)
{
    for (size_t i = 0; i < old->count; i++) {
        const char *name = old->files[i].name;
        bool is_ours = !planner->place->name || strcmp(name, planner->place->name) == 0;
        if (is_ours && !listing_find(&planner->whole, name) &&
            !is_left_alone(planner->landing, name))
            plan_removal(planner, name);
    }
}

/* A file that was never synced may stand where the version has a folder. */
static void plan_clearing(struct planner *planner, const char *name)
{
    struct location at = locate(planner->place, name);
    struct stat status;
    bool whole;
    const char *found = strchr(at.path, '/') ? lstat_below(at, &status, &whole) : NULL;
    if (!found || whole)
        return;
    size_t below = strlen(location_path(at)) - strlen(found);
    const char *blocker = textf("%.*s", (int)(strlen(name) - below), name);
    if (!is_left_alone(planner->landing, blocker))
        plan_removal(planner, blocker);
}

/*
 * Whether only folders will be left in it. Not even junk may be, since a trash can holds real
 * files.
 */
static bool will_be_empty(const struct planner *planner, const char *folder)
{
    FTS *walk = fts_open((char *[]){textf("%s", folder), NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        fail_file("read", folder);
    const FTSENT *found;
    while ((found = fts_read(walk)) && (found->fts_info == FTS_D || found->fts_info == FTS_DP ||
                                        is_leaving(planner, found->fts_path)))
        continue;
    bool is_empty = !found;
    fts_close(walk);
    return is_empty;
}

static void plan_file(struct planner *planner, const struct entry *file)
{
    struct step step = {
        .name = file->name, .at = locate(planner->place, file->name), .wanted = file};
    struct stat status;
    bool whole;
    const char *found = lstat_below(step.at, &status, &whole);
    if (found && !is_leaving(planner, found)) {
        if (whole && S_ISREG(status.st_mode))
            examine(planner, &step, found, &status);
        if (is_local_junk(planner, &step))
            return;
        if (!step.exists && (!S_ISDIR(status.st_mode) || !will_be_empty(planner, found)))
            fail(EXIT_FAILED, "in_the_way", "'%s' is a %s in the way of '%s'. Nothing was changed.",
                 found,
                 S_ISLNK(status.st_mode)   ? "link"
                 : S_ISDIR(status.st_mode) ? "folder"
                                           : "file",
                 file->name);
    }
    bool leaving = step.exists && is_leaving(planner, identity(&step));
    bool placeholder = planner->place->name && step.there.size == 0; /* as mktemp makes */
    step.unsaved &= !leaving && !placeholder;
    if (!step.exists || leaving || strcmp(step.there.sha256, file->sha256) != 0)
        planner->plan.steps[planner->plan.count++] = step;
    else if (file->modified_us &&
             (file->modified_us != step.there.modified_us || file->bits != step.there.bits))
        planner->plan.touches[planner->plan.touch_count++] = step;
}

/* A server that was restored from a backup may have lost what this path holds. */
static bool server_lost_held(const struct landing *landing)
{
    const saveslot_version *held = landing->tracking->held, *version = landing->version;
    if (!held || held->deleted || strcmp(held->rev, version->rev) == 0 ||
        (version->parent && strcmp(held->rev, version->parent) == 0))
        return false;
    struct session *session = landing->session;
    ATTEMPT(session, saveslot_get_version(session->client, version->slot, held->rev, NULL));
    if (saveslot_last_problem(session->client)->status != SAVESLOT_REFUSED)
        session_check(session);
    return session_failed_with(session, "version_not_found");
}

static struct listing wanted_of(const struct landing *landing, const struct listing *whole)
{
    struct listing wanted = {new_array(whole->count, sizeof *wanted.files), 0,
                             names_new(whole->folders.count)};
    for (size_t i = 0; i < whole->count; i++)
        if (!is_left_alone(landing, whole->files[i].name))
            wanted.files[wanted.count++] = whole->files[i];
    for (size_t i = 0; i < whole->folders.count; i++)
        if (!is_left_alone(landing, whole->folders.items[i]))
            wanted.folders.items[wanted.folders.count++] = whole->folders.items[i];
    return wanted;
}

struct plan plan_get(const struct landing *landing)
{
    const struct tracking *tracking = landing->tracking;
    struct planner planner = {
        landing, tracking->place, listing_of(landing->version, tracking->place),
        listing_of(tracking->incoming, tracking->place), .leaving = keep(json_object())};
    struct plan *plan = &planner.plan;
    plan->wanted = wanted_of(landing, &planner.whole);
    struct listing untracked =
        landing->removes_untracked ? landing->scan->listing : (struct listing){0};
    plan->steps = new_array(2 * plan->wanted.count + tracking->synced.count +
                                planner.incoming.count + untracked.count,
                            sizeof *plan->steps);
    plan->touches = new_array(plan->wanted.count, sizeof *plan->touches);
    plan_removals(&planner, &tracking->synced);
    plan_removals(&planner, &planner.incoming);
    plan_removals(&planner, &untracked);
    for (size_t i = 0; i < plan->wanted.count; i++)
        plan_clearing(&planner, plan->wanted.files[i].name);
    for (size_t i = 0; i < plan->wanted.count; i++)
        plan_file(&planner, &plan->wanted.files[i]);

    /* What a deletion removes, the server will not keep for long either. */
    if (plan->count > 0 && (landing->version->deleted || server_lost_held(landing)))
        for (size_t i = 0; i < plan->count; i++)
            plan->steps[i].unsaved = plan->steps[i].exists;
    return *plan;
}
