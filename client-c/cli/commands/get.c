/* `get`: decides where a version goes. plan.c and landing.c put it there. */
#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/commands/commands.h"
#include "client-c/cli/folders/landing.h"
#include "client-c/cli/remote/describe.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct place choose_place(const saveslot_version *version, const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    bool as_file = exists ? !S_ISDIR(status.st_mode)
                          : version->file_count == 1 && saveslot_version_file(version, "save") &&
                                *path && path[strlen(path) - 1] != '/';
    if (as_file && version->file_count != 1)
        fail(EXIT_FAILED, "in_the_way", "'%s' holds %s, but '%s' is not a folder.", version->slot,
             count_text(version->file_count, "file"), path);
    if (!exists && *path)
        make_folders(as_file ? folder_of(path) : path);

    char *real = realpath(as_file && !exists ? folder_of(path) : path, NULL);
    if (!real)
        fail_file("use", path);
    keep(real);
    if (!as_file)
        return (struct place){real, NULL};
    return (struct place){exists ? folder_of(real) : real,
                          basename(textf("%s", exists ? real : path))};
}

static void get_to_place(struct session *session, const saveslot_version *version, const char *path)
{
    struct place place = choose_place(version, path);
    const char *real = place.root;
    if (place.name)
        real = textf("%s/%s", strcmp(real, "/") == 0 ? "" : real, place.name);
    struct tracking tracking = tracking_open(session, version->slot, real);
    bool changed = get_version(session, version, &tracking, place, option(OPTION_FORCE));
    print_json(version->json);
    if (!changed)
        say("'%s' already holds %s.", path, version_text(version));
    else
        say("Loaded %s into '%s' (%s; received %s).", version_text(version), path,
            contents_text(version),
            size_text(saveslot_get_traffic(session->client).received_bytes));
}

static void get_to_stream(struct session *session, const saveslot_version *version,
                          const char *path)
{
    const char *name = option(OPTION_FILE);
    bool lone = version->file_count == 1;
    saveslot_download download = {
        .file = name   ? saveslot_version_file(version, name)
                : lone ? version->files
                       : NULL,
        .to_file = scratch_file(),
        .scratch = true,
    };
    if (!download.file && name)
        fail(EXIT_FAILED, "file_not_found", "'%s' holds no file '%s'.", version->slot, name);
    if (!download.file)
        fail(EXIT_USAGE, "multiple_files", "'%s' holds %s. Name a folder for them, or one --file.",
             version->slot, count_text(version->file_count, "file"));

    MUST(session, saveslot_download_files(session->client, version, &download, 1));
    int verified = open(download.to_file, O_RDONLY | O_CLOEXEC);
    int stream = strcmp(path, "-") == 0 ? STDOUT_FILENO : open(path, O_WRONLY | O_CLOEXEC);
    if (verified < 0 || stream < 0 || !copy_stream(verified, stream))
        fail_file("write", path);
    close(verified);
    if (lone && !option(OPTION_VERSION)) {
        struct tracking tracking = tracking_open(session, version->slot, NULL);
        tracking_note_held(&tracking, version, &download.to_file);
    }
}

void run_get(struct session *session, char **words)
{
    const char *path = words[1] ? words[1] : "-";
    bool to_stream = is_stream(path);
    if (to_stream && option(OPTION_JSON))
        fail(EXIT_USAGE, "usage", "The save and --json cannot share standard output. Name a PATH.");
    if (!to_stream && option(OPTION_FILE))
        fail(EXIT_USAGE, "usage", "--file prints to standard output, so it takes no PATH.");
    if (!words[1] && isatty(STDOUT_FILENO))
        fail(EXIT_USAGE, "usage", "Name a PATH to load into, or - to print the save here.");
    const saveslot_version *version = fetch_version(session, words[0], option(OPTION_VERSION));
    if (to_stream)
        get_to_stream(session, version, path);
    else
        get_to_place(session, version, path);
}
