#include "client-c/cli/folders/scan.h"

#include "client-c/cli/base/home.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/folders/names.h"
#include "client-c/src/host/threads.h"
#include "common/buffer.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_WARNINGS = 10
};

struct walker {
    const struct place *place;
    struct scan scan;
    FTS *walk;
    struct stat home;
    uid_t user;
    struct saveslot_buffer files, folders;
    json_t *entered; /* the real path of the root, and of each link that was followed */
};

static int64_t to_ms(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void note_unsyncable(struct walker *walker, FTSENT *found, const char *name, const char *why)
{
    struct stat target;
    bool matters = !place_filters(walker->place, name) ||
                   (stat(found->fts_path, &target) == 0 && S_ISDIR(target.st_mode));
    if (json_object_set_new_nocheck(walker->scan.unsyncable, name,
                                    json_string_nocheck(matters ? why : "")))
        keep(NULL);
    fts_set(walker->walk, found, FTS_SKIP);
}

static bool is_within(const char *path, const char *folder)
{
    size_t size = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, size) == 0 && strchr("/", path[size]);
}

/* No file may be reached by two names, or loading one of them would change the other. */
static const char *why_not_follow(struct walker *walker, const char *link)
{
    char *real = realpath(link, NULL);
    if (!real)
        return "is a link that leads nowhere";
    keep(real);
    for (size_t i = 0; i < json_array_size(walker->entered); i++) {
        const char *entered = json_string_value(json_array_get(walker->entered, i));
        if (is_within(real, entered) || is_within(entered, real))
            return "is a link to what the folder already holds";
    }
    if (is_within(real, absolute_path(home_folder())))
        return "is a link into the tool's own folder";
    if (!walker->place->follows_links)
        return "is a link, which --follow-links would follow";
    if (json_array_append_new(walker->entered, json_string_nocheck(real)) != 0)
        keep(NULL);
    return NULL;
}

static const char *why_unsyncable(const struct walker *walker, const FTSENT *found)
{
    const struct stat *status = found->fts_statp;
    if (found->fts_errno)
        return textf("cannot be read (%s)", strerror(found->fts_errno));
    if (found->fts_info != FTS_F && found->fts_info != FTS_D)
        return "is not a file or a folder";
    if ((status->st_uid != walker->user || !(status->st_mode & S_IRUSR)) &&
        access(found->fts_path, R_OK) != 0 && errno != ENOENT)
        return textf("cannot be read (%s)", strerror(errno));
    return NULL;
}

static void note_time(struct walker *walker, const struct stat *status)
{
    int64_t changed_ms = to_ms(status->st_mtim);
    if (changed_ms > walker->scan.newest_ms && changed_ms <= saveslot_wall_clock_ms())
        walker->scan.newest_ms = changed_ms;
}

static bool is_own(const struct walker *walker, const FTSENT *found)
{
    return strncmp(found->fts_name, STAGING_PREFIX, strlen(STAGING_PREFIX)) == 0 ||
           (found->fts_info == FTS_D && found->fts_statp->st_dev == walker->home.st_dev &&
            found->fts_statp->st_ino == walker->home.st_ino);
}

/* A folder's fts_number is set once it is known not to count as empty. */
static void visit(struct walker *walker, FTSENT *found, const char *disk_path, const char *name)
{
    if (found->fts_level > 0) {
        bool ignored = is_own(walker, found) || is_junk(found->fts_name);
        found->fts_parent->fts_number |= !is_junk(found->fts_name);
        if (ignored || place_excludes(walker->place, name)) {
            found->fts_number = 1;
            fts_set(walker->walk, found, FTS_SKIP);
            return;
        }
    }
    if (found->fts_errno == ENOENT) {
        walker->scan.newest_ms = found->fts_level > 0 ? saveslot_wall_clock_ms() : 0;
        return;
    }
    bool is_link = found->fts_info == FTS_SL;
    const char *why = is_link ? why_not_follow(walker, disk_path) : why_unsyncable(walker, found);
    if (why && !*name)
        fail(EXIT_FAILED, "file_error", "'%s' %s.", disk_path, why);
    if (why) {
        found->fts_number = 1;
        note_unsyncable(walker, found, name, why);
    } else if (is_link) {
        fts_set(walker->walk, found, FTS_FOLLOW);
    } else if (found->fts_info == FTS_D) {
        note_time(walker, found->fts_statp);
    } else if (!place_filters(walker->place, name)) {
        struct entry entry = entry_on_disk(name, disk_path, found->fts_statp);
        note_time(walker, found->fts_statp);
        saveslot_buffer_add(&walker->files, &entry, sizeof entry);
    }
}

/* Of two links to one place, every scan must follow the same. */
static int by_name(const FTSENT **first, const FTSENT **second)
{
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

struct scan scan_place(const struct place *place)
{
    const char *path = place_path(place);
    struct walker walker = {
        .place = place,
        .scan = {.unsyncable = keep(json_object()), .started_ms = saveslot_wall_clock_ms()},
        .walk = fts_open((char *[]){textf("%s", path), NULL}, FTS_PHYSICAL | FTS_NOCHDIR,
                         place->follows_links ? by_name : NULL),
        .user = geteuid(),
        .entered = keep(json_pack("[o]", json_string_nocheck(path))),
    };
    stat(home_folder(), &walker.home);
    saveslot_buffer_add(&walker.files, "", 0);
    saveslot_buffer_add(&walker.folders, "", 0);

    size_t root_size = strlen(place->root);
    for (FTSENT *found; walker.walk && (found = fts_read(walker.walk));) {
        const char *disk_path = textf("%s", found->fts_path);
        const char *name = disk_path + root_size + (disk_path[root_size] == '/');
        fail_if_interrupted();
        if (found->fts_level == 0 && found->fts_info == (place->name ? FTS_D : FTS_F))
            fail(EXIT_FAILED, "in_the_way", "'%s' is no longer a %s.", path,
                 place->name ? "file" : "folder");
        if (found->fts_info != FTS_DP)
            visit(&walker, found, disk_path, name);
        else if (*name && !found->fts_number && !place_filters(place, name))
            saveslot_buffer_add(&walker.folders, &name, sizeof name);
    }
    if (!walker.walk || errno)
        fail_file("read", path);
    fts_close(walker.walk);

    walker.scan.listing = (struct listing){
        keep(walker.files.failed ? NULL : walker.files.bytes),
        walker.files.size / sizeof(struct entry),
        {keep(walker.folders.failed ? NULL : walker.folders.bytes),
         walker.folders.size / sizeof(char *)},
    };
    listing_sort(&walker.scan.listing);
    return walker.scan;
}

const char *scan_obstacle(const struct place *place)
{
    const char *path = place_path(place);
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
        return S_ISLNK(status.st_mode) ? "has been replaced by a link"
                                       : "is not a file or a folder";
    if (access(path, R_OK) != 0 && errno != ENOENT)
        return textf("cannot be read (%s)", strerror(errno));
    return NULL;
}

bool scan_is_unsyncable(const struct scan *scan, const char *name)
{
    for (const char *end = name; json_object_size(scan->unsyncable) > 0 && *end;) {
        end = strchrnul(end + 1, '/');
        if (json_object_getn(scan->unsyncable, name, (size_t)(end - name)))
            return true;
    }
    return false;
}

bool scan_leaves_out(const struct place *place, const struct scan *scan, const char *name)
{
    return place_filters(place, name) || scan_is_unsyncable(scan, name) ||
           (!place->name && (is_junk(name) || strstr(name, "/" STAGING_PREFIX) ||
                             strncmp(name, STAGING_PREFIX, strlen(STAGING_PREFIX)) == 0));
}

struct listing scan_narrow(const struct place *place, const struct scan *scan,
                           const struct listing *listing)
{
    struct listing narrow = {new_array(listing->count, sizeof *narrow.files), 0,
                             names_new(listing->folders.count)};
    for (size_t i = 0; i < listing->count; i++)
        if (!scan_leaves_out(place, scan, listing->files[i].name))
            narrow.files[narrow.count++] = listing->files[i];
    for (size_t i = 0; i < listing->folders.count; i++)
        if (!scan_leaves_out(place, scan, listing->folders.items[i]))
            narrow.folders.items[narrow.folders.count++] = listing->folders.items[i];
    return narrow;
}

struct names scan_warnings(const struct scan *scan)
{
    struct names sentences = names_new(MAX_WARNINGS + 1);
    size_t count = 0;
    const char *name;
    const json_t *why;
    json_object_foreach (scan->unsyncable, name, why)
        if (json_string_length(why) > 0 && count++ < MAX_WARNINGS)
            sentences.items[sentences.count++] =
                textf("Left out: '%s' %s.", name, json_string_value(why));
    if (count > MAX_WARNINGS)
        sentences.items[sentences.count++] =
            textf("Left out: %zu more like these.", count - MAX_WARNINGS);
    return sentences;
}

void scan_print_warnings(const struct scan *scan)
{
    struct names sentences = scan_warnings(scan);
    for (size_t i = 0; i < sentences.count; i++)
        note("%s", sentences.items[i]);
}

const char *scans_differ_in(const struct scan *first, const struct scan *second)
{
    const struct listing *before = &first->listing, *now = &second->listing;
    for (size_t i = 0; i < before->count; i++) {
        const struct entry *file = listing_find(now, before->files[i].name);
        if (!file || !stamps_are_equal(before->files[i].stamp, file->stamp))
            return before->files[i].name;
    }
    for (size_t i = 0; i < now->count && now->count != before->count; i++)
        if (!listing_find(before, now->files[i].name))
            return now->files[i].name;
    return NULL;
}
