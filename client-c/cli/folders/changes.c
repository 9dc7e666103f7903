#include "client-c/cli/folders/changes.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"

struct listing changes_narrow(const struct changes *changes, const saveslot_version *version)
{
    const struct place *place = changes->tracking->place;
    struct listing whole = listing_of(version, place);
    return scan_narrow(place, &changes->scan, &whole);
}

/*
 * A file is unchanged too if it is as the held version has it, having been left out until now, or
 * as a get that was stopped leaves it. That removes files before it brings any in.
 */
static struct names changed_files(const struct changes *changes)
{
    const struct tracking *tracking = changes->tracking;
    const struct listing *here = &changes->scan.listing;
    struct listing incoming = listing_of(tracking->incoming, tracking->place);
    struct names names = listing_differences(here, &changes->synced, SAME_BYTES_AND_BITS);
    size_t count = 0;
    for (size_t i = 0; i < names.count; i++) {
        struct entry *file = listing_find(here, names.items[i]);
        bool is_expected = file
                               ? entries_are_alike(file, listing_find(&tracking->whole, file->name),
                                                   SAME_BYTES_AND_BITS)
                               : tracking->incoming != NULL;
        if (file && tracking->incoming)
            is_expected |= entries_are_alike(file, listing_find(&incoming, file->name), SAME_BYTES);
        if (!is_expected)
            names.items[count++] = names.items[i];
    }
    names.count = count;
    return names;
}

static bool has_new_folders(const struct changes *changes)
{
    const struct listing *whole = &changes->tracking->whole;
    const struct names *here = &changes->scan.listing.folders, *before = &changes->synced.folders;
    for (size_t i = 0; i < here->count; i++)
        if (!names_have(&whole->folders, here->items[i]) &&
            !listing_has_below(whole, here->items[i]) && !listing_find(whole, here->items[i]))
            return true;
    for (size_t i = 0; i < before->count; i++)
        if (!is_folder(textf("%s/%s", changes->tracking->place->root, before->items[i])))
            return true;
    return false;
}

static bool is_incomplete(const struct changes *changes)
{
    const struct tracking *tracking = changes->tracking;
    if (tracking->synced.files == tracking->whole.files)
        return false;
    struct listing due = scan_narrow(tracking->place, &changes->scan, &tracking->whole);
    return tracking->is_format_1 || due.folders.count != changes->synced.folders.count ||
           listing_differences(&due, &changes->synced, SAME_BYTES_AND_BITS).count > 0;
}

struct changes changes_find(const struct tracking *tracking)
{
    struct changes changes = {tracking, .scan = tracking_scan(tracking)};
    changes.synced = scan_narrow(tracking->place, &changes.scan, &tracking->synced);
    changes.files = changed_files(&changes);
    changes.has_new_folders = has_new_folders(&changes);
    changes.is_incomplete = is_incomplete(&changes);
    return changes;
}
