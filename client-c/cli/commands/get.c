/* `get`: decides where a version goes. plan.c and landing.c put it there. */
#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/commands/commands.h"
#include "client-c/cli/folders/landing.h"
#include "client-c/cli/folders/playing.h"
#include "client-c/cli/folders/registry.h"
#include "client-c/cli/remote/describe.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* It has the filters that the path remembers, but follows no link. */
static struct place choose_place(const saveslot_version *version, const char *path)
{
    struct record record = record_open(version->slot, absolute_path(path));
    if (access(path, F_OK) != 0) {
        bool is_lone = version->file_count == 1 &&
                       (saveslot_version_file(version, "save") || record.kind == KIND_FILE);
        record_set_kind(&record,
                        is_lone && path[strlen(path) - 1] != '/' ? KIND_FILE : KIND_FOLDER);
    }
    if (record.kind == KIND_FILE && version->file_count != 1)
        fail(EXIT_FAILED, "in_the_way", "'%s' holds %s, but '%s' is not a folder.", version->slot,
             count_text(version->file_count, "file"), path);
    make_folders(record.place.root);
    record.place.follows_links = false;
    return record.place;
}

static void get_to_place(struct session *session, const saveslot_version *version, const char *path)
{
    struct place place = choose_place(version, path);
    if (playing_at(place_path(&place)))
        fail(EXIT_TRY_AGAIN, "in_play",
             "A game is running in '%s', and would save over this. Nothing was changed.", path);
    struct tracking tracking = tracking_open(session, version->slot, &place);
    bool changed = land_version(
        &(struct landing){session, &tracking, version, .force = option(OPTION_FORCE) != NULL});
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
    if (verified < 0 || stream < 0 || !copy_stream(verified, stream, UINT64_MAX))
        fail_file("write", path);
    close(verified);
    if (lone && !option(OPTION_VERSION)) {
        struct place place = {0};
        struct tracking tracking = tracking_open(session, version->slot, &place);
        struct listing here = listing_of(version, &place);
        here.files[0].disk_path = download.to_file;
        tracking_note_latest(&tracking, version, &here);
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
