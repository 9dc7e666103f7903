#include "client-c/cli/folders/doubts.h"

#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/folders/names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    SHRINKAGE = 4,          /* times smaller: more likely a blank or cut file than the next one */
    SMALL_FILE_BYTES = 256, /* one that was smaller may be a line of text, of any length */
    BLOCK_BYTES = 4096,     /* a write that is cut short tends to end with a whole one */
    MAX_BLANK_CHECK_BYTES = 256 << 20,
};

/*
 * All zeros, as a file reads if the power failed once its size, but not its bytes, had reached the
 * disk; or all 0xFF, as an emulator writes the memory of a cartridge that was never saved to.
 */
static bool is_blank(const struct entry *file)
{
    FILE *stream = fopen(file->disk_path, "rbe");
    if (!stream)
        return false;
    int first = getc(stream);
    bool is_same = first == 0 || first == 0xff;
    unsigned char blank[BLOCK_BYTES], block[BLOCK_BYTES];
    memset(blank, first, sizeof blank);
    for (size_t size, total = 0; is_same && total < MAX_BLANK_CHECK_BYTES &&
                                 (size = fread(block, 1, sizeof block, stream)) > 0;
         total += size)
        is_same = memcmp(block, blank, size) == 0;
    fclose(stream);
    return is_same;
}

static const char *why_damaged(const struct entry *file, const struct entry *before,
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
    return before->size > 0 && is_blank(file) ? "is now blank" : NULL;
}

/* Its extension up to any digit, so "zelda.ss1" is like "zelda.ss2". */
static const char *type_of(const char *name)
{
    const char *extension = extension_of(name);
    extension = extension && !isdigit((unsigned char)extension[1]) ? extension : "";
    return textf("%.*s", (int)strcspn(extension, "0123456789"), extension);
}

/*
 * For each type of file, how many more have come than gone. Renaming a file, or replacing the
 * oldest autosave with a new one, leaves as many as there were.
 */
static const json_t *gains_by_type(const struct listing *here, const struct listing *before,
                                   const struct names *changed)
{
    json_t *gains = keep(json_object());
    for (size_t i = 0; i < changed->count; i++) {
        const struct entry *now = listing_find(here, changed->items[i]);
        const struct entry *then = listing_find(before, changed->items[i]);
        const char *type = type_of(changed->items[i]);
        json_int_t gain = json_integer_value(json_object_get(gains, type)) +
                          (now && !then && now->size > 0) - (then && !now && then->size > 0);
        if (json_object_set_new_nocheck(gains, type, json_integer(gain)) != 0)
            keep(NULL);
    }
    return gains;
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
    const json_t *gains = gains_by_type(here, before, &changed);
    bool has_shrunk = listing_bytes(here) * SHRINKAGE < listing_bytes(before);
    struct doubts doubts = {names_new(changed.count), NULL};
    for (size_t i = 0; i < changed.count; i++) {
        const char *name = changed.items[i], *why = NULL;
        struct entry *now = listing_find(here, name), *then = listing_find(before, name);
        if (now && then && !entries_are_alike(now, then, SAME_BYTES))
            why = why_damaged(now, then, notes->after_crash);
        if (!now && then->size > 0 && !names_have(&notes->removed_by_game, name) &&
            (notes->after_crash || json_integer_value(json_object_get(gains, type_of(name))) < 0))
            why = "has vanished";
        if (names_have(&changes->files, name) && missed_a_change(changes->tracking, name))
            why = "was left out for a time, and differs from the server's";
        if (why && !doubts.sentence)
            doubts.sentence = textf("'%s' %s%s.", name, why,
                                    notes->after_crash ? ", and the game may have crashed" : "");
        if (why || has_shrunk)
            doubts.files.items[doubts.files.count++] = name;
    }
    if (has_shrunk && !doubts.sentence)
        doubts.sentence = "The save here has become much smaller.";
    return doubts;
}
