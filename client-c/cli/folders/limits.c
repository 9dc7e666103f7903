#include "client-c/cli/folders/limits.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/remote/routes.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    SMALL_FILE_BYTES = 16 << 20,
    SMALL_SAVE_FILES = 1000,
};

static uint64_t limit_of(struct session *session, const char *name)
{
    static const json_t *limits;
    if (!limits && session->access == ACCESS_TEMPLATES)
        limits = json_object_get(ask(session, "GET", game_route(session, ""), NULL), "limits");
    if (!limits && session->access != ACCESS_TEMPLATES) {
        saveslot_player *player;
        MUST(session, saveslot_get_player(session->client, &player));
        keep(player);
        limits = json_object_get(keep(saveslot_json_parse(player->json, strlen(player->json))),
                                 "limits");
    }
    int64_t limit = saveslot_json_integer(limits, name);
    return limit > 0 ? (uint64_t)limit : UINT64_MAX;
}

void limits_check(struct session *session, const struct listing *listing)
{
    if (listing->count > SMALL_SAVE_FILES && listing->count > limit_of(session, "files"))
        fail(EXIT_FAILED, "too_large",
             "A save may have up to %" PRIu64 " files in this game, and this one has %zu. Nothing "
             "was saved. Choose among them with --include or --exclude.",
             limit_of(session, "files"), listing->count);
    for (const struct entry *file = listing->files; file < listing->files + listing->count; file++)
        if (file->size > SMALL_FILE_BYTES && file->size > limit_of(session, "file_bytes"))
            fail(EXIT_FAILED, "too_large",
                 "A file may be up to %s in this game, and '%s' is %s. Nothing was saved. If it is "
                 "no part of the save, leave it out with --exclude.",
                 size_text(limit_of(session, "file_bytes")), file->name, size_text(file->size));
}

/* Returns the size of the copy so far. */
static uint64_t copy_past(int stream, int copy, uint64_t bytes, const char *path)
{
    if (stream < 0 || copy < 0 || !copy_stream(stream, copy, bytes + 1))
        fail_file("read", path);
    return (uint64_t)lseek(copy, 0, SEEK_CUR);
}

struct entry read_stream_within_limits(struct session *session, const char *path)
{
    int stream = strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct entry entry = {.name = "save", .disk_path = scratch_file()};
    int copy = open(entry.disk_path, O_WRONLY | O_CLOEXEC);
    entry.size = copy_past(stream, copy, SMALL_FILE_BYTES, path);
    uint64_t limit = entry.size > SMALL_FILE_BYTES ? limit_of(session, "file_bytes") : 0;
    if (limit && entry.size <= limit)
        entry.size = copy_past(stream, copy, limit - entry.size, path);
    if (limit && entry.size > limit)
        fail(EXIT_FAILED, "too_large",
             "A file may be up to %s in this game, and this input is longer. Nothing was saved.",
             size_text(limit));
    close(copy);
    return entry;
}
