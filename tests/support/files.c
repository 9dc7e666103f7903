#include "tests/support/files.h"

#include "tests/support/runner.h"

#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *root;

/* Open to all, because PostgreSQL and nginx change user when the tests run as root. */
static char *make_unique_folder(char *pattern)
{
    require(mkdtemp(pattern) && chmod(pattern, 0755) == 0, "%s: %s", pattern, strerror(errno));
    return pattern;
}

const char *temp_root(void)
{
    return root;
}

void temp_root_create(void)
{
    const char *parent = getenv("TMPDIR");
    root = make_unique_folder(textf("%s/saveslot-test-XXXXXX", parent ? parent : "/tmp"));
}

void temp_root_remove(void)
{
    folder_remove(root);
}

char *temp_folder(void)
{
    return make_unique_folder(textf("%s/XXXXXX", root));
}

char *built(const char *name)
{
    char *program = keep(realpath("/proc/self/exe", NULL));
    return textf("%s/%s", dirname(dirname(program)), name);
}

const char *file_write(const char *path, struct bytes content)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(textf("%.*s", (int)(slash - path), path), 0755);
    FILE *file = fopen(path, "wbe");
    require(file && fwrite(content.data, 1, content.size, file) == content.size &&
                fclose(file) == 0,
            "%s: %s", path, strerror(errno));
    return path;
}

struct bytes file_read(const char *path)
{
    FILE *file = fopen(path, "rbe");
    require(file, "%s: %s", path, strerror(errno));
    struct bytes content;
    FILE *sink = open_memstream(&content.data, &content.size);
    char chunk[64 * KIB];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file));)
        fwrite(chunk, 1, size, sink);
    fclose(sink);
    fclose(file);
    keep(content.data);
    return content;
}

bool file_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void folder_remove(const char *path)
{
    require(nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0, "removing %s: %s", path,
            strerror(errno));
}
