#include "client-c/cli/folders/doubts.h"

#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"

#include <stdio.h>
#include <string.h>

enum {
    SHRINKAGE = 4,          /* times smaller: more likely a blank or cut file than the next one */
    SMALL_FILE_BYTES = 256, /* one that was smaller may be a line of text, of any length */
    BLOCK_BYTES = 4096,     /* a write that is cut short tends to end with a whole one */
    ENOUGH_ZEROS = 256 << 20,
};

/* As a file reads if the power failed once its size, but not its bytes, had reached the disk. */
static bool is_all_zeros(const struct entry *file)
{
    FILE *stream = fopen(file->disk_path, "rbe");
    if (!stream)
        return false;
    static const char zeros[BLOCK_BYTES];
    char block[BLOCK_BYTES];
    bool is_zero = true;
    for (size_t size, total = 0;
         is_zero && total < ENOUGH_ZEROS && (size = fread(block, 1, sizeof block, stream)) > 0;
         total += size)
        is_zero = memcmp(block, zeros, size) == 0;
    fclose(stream);
    return is_zero;
}

static const char *why_wrecked(const struct entry *file, const struct entry *before,
                               bool after_crash)
{
    if (file->size == 0)
        return before->size > 0 ? "has been emptied" : NULL;
    bool was_small = before->size < SMALL_FILE_BYTES;
    uint64_t lost = file->size < before->size ? before->size - file->size : 0;
    bool is_cut = after_crash && lost > 0 &&
                  (file->size % BLOCK_BYTES == 0 || lost * (was_small ? 4 : 10) > before->size);
    if (is_cut || (!was_small && file->size * SHRINKAGE < before->size))
        return textf("has shrunk from %s to %s", size_text(before->size), size_text(file->size));
    return before->size > 0 && is_all_zeros(file) ? "now holds only zeros" : NULL;
}

/* Renaming a file, or replacing the oldest autosave with a new one, leaves as many as there were.
 */
static bool has_successors(const struct listing *here, const struct listing *before,
                           const struct names *changed)
{
    long balance = 0;
    for (size_t i = 0; i < changed->count; i++) {
        const struct entry *now = listing_find(here, changed->items[i]);
        const struct entry *then = listing_find(before, changed->items[i]);
        balance += (now && !then && now->size > 0) - (then && !now && then->size > 0);
    }
    return balance >= 0;
}

/* Sending it would undo a change that this folder has never had. */
static bool missed_a_change(const struct tracking *tracking, const char *name)
{
    struct entry *held = listing_find(&tracking->whole, name);
    return held && !held->file->shared &&
           !entries_are_alike(held, listing_find(&tracking->synced, name), SAME_BYTES);
}

struct doubts doubts_find(const struct changes *changes, const struct notes *notes,
                          const struct listing *before)
{
    const struct listing *here = &changes->scan.listing;
    struct names changed = listing_differences(here, before, SAME_BYTES_AND_BITS);
    bool may_vanish = !notes->after_crash && has_successors(here, before, &changed);
    struct doubts doubts = {names_new(changed.count), NULL};
    for (size_t i = 0; i < changed.count; i++) {
        const char *name = changed.items[i], *why = NULL;
        struct entry *now = listing_find(here, name), *then = listing_find(before, name);
        if (now && then && !entries_are_alike(now, then, SAME_BYTES))
            why = why_wrecked(now, then, notes->after_crash);
        if (!now && then->size > 0 && !may_vanish && !names_have(&notes->removed_by_game, name))
            why = "has vanished";
        if (names_have(&changes->files, name) && missed_a_change(changes->tracking, name))
            why = "was left out for a time, and differs from the server's";
        if (why && !doubts.sentence)
            doubts.sentence = textf("'%s' %s%s.", name, why,
                                    notes->after_crash ? ", and the game may have crashed" : "");
        if (why)
            doubts.files.items[doubts.files.count++] = name;
    }
    return doubts;
}
