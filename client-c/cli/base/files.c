#include "client-c/cli/base/files.h"

#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"
#include "client-c/src/base/hash.h"
#include "client-c/src/base/paths.h"
#include "client-c/src/host/files.h"
#include "common/buffer.h"
#include "common/json.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_TEXT_BYTES = 64 << 20,
    COPY_STEP_BYTES = 16 << 20,
};

const char *name_for(const char *text)
{
    char sha256[SAVESLOT_HASH_BYTES];
    saveslot_hash_bytes(text, strlen(text), sha256);
    return textf("%.32s", sha256);
}

char *without_bom(char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

char *read_text_if_any(const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!file && errno == ENOENT)
        return NULL;
    if (!file)
        fail_file("read", path);
    struct saveslot_buffer text = {0};
    char chunk[16 << 10];
    size_t size;
    do {
        size = fread(chunk, 1, sizeof chunk, file);
        if (!saveslot_buffer_add(&text, chunk, size))
            keep(NULL);
    } while (size > 0 && text.size <= MAX_TEXT_BYTES);
    keep(text.bytes);
    fail_if_interrupted();
    if (ferror(file))
        fail_file("read", path);
    if (text.size > MAX_TEXT_BYTES || strlen(text.bytes) != text.size)
        fail(EXIT_FAILED, "file_error", "'%s' is not UTF-8 text of at most 64 MiB.", path);
    if (file != stdin)
        fclose(file);
    return without_bom(text.bytes);
}

char *read_text(const char *path)
{
    char *text = read_text_if_any(path);
    if (!text)
        fail_file("read", path);
    return text;
}

const char *read_json_text(const char *path)
{
    const char *text = read_text(path);
    struct saveslot_json_reading reading = {.numbers_as_text = true, .is_strict = true};
    json_decref(saveslot_json_read(&reading, text, strlen(text)));
    if (reading.outcome == SAVESLOT_JSON_MALFORMED)
        fail(EXIT_USAGE, "usage", "'%s' is not valid JSON at line %zu, column %zu: %s.", path,
             reading.line, reading.column, reading.fault);
    return text;
}

bool is_stream(const char *path)
{
    struct stat status;
    return strcmp(path, "-") == 0 ||
           (stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode)));
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *folder_of(const char *path)
{
    return dirname(textf("%s", path));
}

void write_private(const char *path, const char *text)
{
    char *partial = textf("%s.XXXXXX", path);
    int descriptor = saveslot_make_folders(folder_of(path)) ? mkostemp(partial, O_CLOEXEC) : -1;
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (descriptor >= 0)
        remove_at_exit(partial);
    chmod(path, 0600); /* the new file takes over the old one's permissions */
    if (!file || fputs(text, file) < 0 || !saveslot_file_flush(file) || fclose(file) != 0 ||
        !saveslot_file_replace(partial, path))
        fail_file("write", path);
}

void make_folders(const char *path)
{
    char *partial = textf("%s/", path);
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            fail_file("create the folder", partial);
        *slash = '/';
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static bool try_to_remove(const char *path)
{
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT;
}

void remove_tree(const char *path)
{
    if (!try_to_remove(path))
        fail_file("remove", path);
}

static struct leftover {
    const char *path;
    struct leftover *next;
} * leftover;

static void remove_leftovers(void)
{
    for (; leftover; leftover = leftover->next)
        try_to_remove(leftover->path);
}

void remove_at_exit(const char *path)
{
    struct leftover *entry = new_array(1, sizeof *entry);
    if (!leftover)
        atexit(remove_leftovers);
    *entry = (struct leftover){path, leftover};
    leftover = entry;
}

const char *scratch_file(void)
{
    FILE *file = saveslot_file_temporary(NULL);
    if (!file)
        fail_file("create", "a temporary file");
    return textf("/proc/self/fd/%d", fileno(keep(file)));
}

bool copy_stream(int from, int to, uint64_t enough_bytes)
{
    static char chunk[256 << 10];
    ssize_t size;
    for (uint64_t total = 0; total < enough_bytes && (size = read(from, chunk, sizeof chunk)) != 0;
         total += (uint64_t)size) {
        fail_if_interrupted();
        for (ssize_t done = 0, written; done != size; done += written)
            if (size < 0 || (written = write(to, chunk + done, (size_t)(size - done))) < 0)
                return false;
    }
    return true;
}

bool copy_file(const char *from, const char *to)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return false;
    int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t size = -1;
    while (target >= 0 && (size = sendfile(target, source, NULL, COPY_STEP_BYTES)) > 0)
        fail_if_interrupted();
    bool copied = target >= 0 && close(target) == 0 && size == 0;
    close(source);
    return copied;
}
