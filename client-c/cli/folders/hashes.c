/* A line is: hash, size, time of writing, time of any change, encoded name. */
#include "client-c/cli/folders/hashes.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/home.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/folders/names.h"
#include "client-c/src/base/hash.h"
#include "common/buffer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MIN_AGE_MS = 2000, /* FAT's clock is this coarse, so an earlier second write may not show */
    MAX_FILES = 100000 /* which keeps the text within what read_text() takes */
};

void hashes_recall(const char *path, struct scan *scan)
{
    for (char *rest = read_text_if_any(path), *line; (line = strsep(&rest, "\n")) && rest;) {
        const char *sha256 = strsep(&line, " ");
        if (!line || !saveslot_is_hash(sha256))
            continue;
        struct stamp stamp;
        stamp.size = strtoll(line, &line, 10);
        stamp.modified_ns = strtoll(line, &line, 10);
        stamp.changed_ns = strtoll(line, &line, 10);
        const char *name = !*line ? NULL : strchr(line, '%') ? name_decode(line + 1) : line + 1;
        struct entry *entry = name ? listing_find(&scan->listing, name) : NULL;
        if (entry && stamps_are_equal(entry->stamp, stamp)) {
            entry->sha256 = sha256;
            scan->recalled_hashes++;
        }
    }
}

static bool can_be_trusted(const struct scan *scan, const struct entry *entry)
{
    return entry->sha256 && entry->stamp.changed_ns / 1000000 + MIN_AGE_MS < scan->started_ms;
}

void hashes_store(const char *path, const struct scan *scan)
{
    const struct listing *listing = &scan->listing;
    size_t count = 0;
    for (size_t i = 0; i < listing->count; i++)
        count += can_be_trusted(scan, &listing->files[i]);
    if (count <= scan->recalled_hashes || count > MAX_FILES)
        return;
    struct saveslot_buffer text = {0};
    for (const struct entry *entry = listing->files; entry < listing->files + listing->count;
         entry++)
        if (can_be_trusted(scan, entry))
            saveslot_buffer_add_text(&text, textf("%s %" PRId64 " %" PRId64 " %" PRId64 " %s\n",
                                                  entry->sha256, entry->stamp.size,
                                                  entry->stamp.modified_ns, entry->stamp.changed_ns,
                                                  name_encode(entry->name)));
    home_upgrade();
    write_private(path, keep(text.failed ? NULL : text.bytes));
}
