#include "client-c/cli/folders/place.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static const char *joined(const char *folder, const char *name)
{
    return textf("%s/%s", strcmp(folder, "/") == 0 ? "" : folder, name);
}

struct place place_at(const char *path, bool is_file)
{
    return is_file ? (struct place){.root = folder_of(path), .name = strrchr(path, '/') + 1}
                   : (struct place){.root = path};
}

const char *place_path(const struct place *place)
{
    return place->root && place->name ? joined(place->root, place->name) : place->root;
}

const char *absolute_path(const char *path)
{
    const char *missing = "";
    char *real;
    for (const char *start = path; !(real = realpath(start, NULL)); start = folder_of(start)) {
        const char *last = basename(textf("%s", start));
        if (errno != ENOENT || !*path || strcmp(last, ".") == 0 || strcmp(last, "..") == 0)
            fail_file("use", path);
        missing = textf("/%s%s", last, missing);
    }
    keep(real);
    return *missing ? joined(real, missing + 1) : real;
}

const char *place_identity(const struct place *place)
{
    struct statx status = {0};
    if (statx(AT_FDCWD, place->root, 0, STATX_BTIME, &status) != 0)
        return "missing";
    /* Inode numbers are reused at once, and on FAT they change with each mount. */
    if (status.stx_mask & STATX_BTIME)
        return textf("%lld.%u", (long long)status.stx_btime.tv_sec, status.stx_btime.tv_nsec);
    return "undated";
}

static bool has_text(const json_t *array, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (strcmp(json_string_value(json_array_get(array, i)), text) == 0)
            return true;
    return false;
}

static void add_globs(json_t **globs, enum option_id id)
{
    size_t count;
    const char **given = option_values(id, &count);
    *globs = *globs ? *globs : keep(json_array());
    for (size_t i = 0; i < count; i++)
        if (*given[i] && !has_text(*globs, given[i]) &&
            json_array_append_new(*globs, json_string_nocheck(given[i])) != 0)
            keep(NULL);
}

void place_add_options(struct place *place)
{
    add_globs(&place->excludes, OPTION_EXCLUDE);
    add_globs(&place->excludes, OPTION_DROP);
    add_globs(&place->drops, OPTION_DROP);
    add_globs(&place->includes, OPTION_INCLUDE);
    place->follows_links |= option(OPTION_FOLLOW_LINKS) != NULL;
}

bool glob_matches(const char *glob, const char *name)
{
    size_t size = strlen(glob);
    if (size > 1 && glob[size - 1] == '/')
        glob = textf("%.*s", (int)size - 1, glob);
    size_t anchor = *glob == '/' ? 1 : strncmp(glob, "./", 2) == 0 ? 2 : 0;
    /* ROMs are named like "Zelda [!].srm", which as a glob would not match itself. */
    size = strlen(glob += anchor);
    for (const char *tail = name; tail; tail = anchor ? NULL : strchr(tail + 1, '/')) {
        const char *start = tail + (*tail == '/');
        if ((strncmp(glob, start, size) == 0 && strchr("/", start[size])) ||
            fnmatch(glob, start, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
            return true;
    }
    return false;
}

static bool any_matches(const struct place *place, const json_t *globs, const char *name)
{
    for (size_t i = 0; i < json_array_size(globs) && !place->name; i++)
        if (glob_matches(json_string_value(json_array_get(globs, i)), name))
            return true;
    return false;
}

bool place_excludes(const struct place *place, const char *name)
{
    return any_matches(place, place->excludes, name);
}

bool place_filters(const struct place *place, const char *name)
{
    bool has_includes = json_array_size(place->includes) > 0 && !place->name;
    return place_excludes(place, name) ||
           (has_includes && !any_matches(place, place->includes, name));
}

bool place_drops(const struct place *place, const char *name)
{
    return any_matches(place, place->drops, name);
}

bool is_junk(const char *name)
{
    /* Each is a whole part of the name, or with '*' its start, in any case. */
    static const char *const junk_names[] = {
        ".DS_Store",
        "._*",
        ".Spotlight-V100",
        ".fseventsd",
        ".Trashes",
        ".Trash-*",
        ".directory",
        ".fuse_hidden*",
        ".nfs0*",
        "lost+found",
        "Thumbs.db",
        "desktop.ini",
        "$RECYCLE.BIN",
        ".stfolder",
        ".stversions",
        "steam_autocloud.vdf",
        "System Volume Information",
    };
    for (const char *part = name; *part; part += strcspn(part, "/"), part += *part == '/') {
        for (size_t i = 0; i < sizeof junk_names / sizeof *junk_names; i++) {
            if ((*part | ' ') != (*junk_names[i] | ' '))
                continue;
            size_t size = strcspn(junk_names[i], "*");
            if (strncasecmp(part, junk_names[i], size) == 0 &&
                (junk_names[i][size] || strchr("/", part[size])))
                return true;
        }
    }
    return false;
}
