#include "client-c/cli/folders/joining.h"

#include "client-c/cli/base/memory.h"

#include <string.h>

/* What both sides come from. If that is not known it is empty, so that a join removes nothing. */
static struct listing find_common(const struct comparison *comparison)
{
    const struct changes *changes = &comparison->changes;
    if (comparison->has_history && !comparison->side)
        return changes->synced;
    struct session *session = comparison->session;
    saveslot_version *ancestor = NULL;
    if (comparison->has_history && comparison->side->ancestor)
        ATTEMPT(session, saveslot_get_version(session->client, comparison->slot,
                                              comparison->side->ancestor, &ancestor));
    return changes_narrow(changes, ancestor ? keep(ancestor) : NULL);
}

struct joining joining_find(const struct comparison *comparison)
{
    const struct changes *changes = &comparison->changes;
    const struct listing *here = &changes->scan.listing;
    struct listing there = changes_narrow(changes, comparison->head);
    struct listing common = find_common(comparison);
    struct doubts doubts = doubts_find(changes, &comparison->notes, &common);
    struct names differing = listing_differences(here, &there, SAME_BYTES_AND_BITS);
    struct joining joining = {names_new(differing.count), names_new(differing.count),
                              names_new(differing.count), false};
    bool has_clash = false;
    for (size_t i = 0; i < differing.count; i++) {
        const char *name = differing.items[i];
        struct entry *before = listing_find(&common, name), *ours = listing_find(here, name),
                     *theirs = listing_find(&there, name);
        struct names *list = &joining.contested;
        if (entries_are_alike(ours, before, SAME_BYTES_AND_BITS))
            list = &joining.there;
        else if (entries_are_alike(theirs, before, SAME_BYTES_AND_BITS) &&
                 !names_have(&doubts.files, name))
            list = &joining.here;
        list->items[list->count++] = name;
        has_clash |= list != &joining.there &&
                     (listing_has_below(&there, name) || listing_has_below(here, name));
        has_clash |= list == &joining.there && theirs && listing_has_below(here, name);
    }
    /* A run of permadeath is one life, and no mixture of two. */
    const saveslot_version *held = comparison->tracking.held;
    joining.is_possible = comparison->head && !comparison->head->permadeath &&
                          !(held && held->permadeath) && !has_clash;
    return joining;
}

struct names joining_spared(const struct joining *joining, bool with_contested)
{
    size_t more = with_contested ? joining->contested.count : 0;
    struct names spared = names_new(joining->here.count + more);
    memcpy(spared.items, joining->here.items, joining->here.count * sizeof(char *));
    memcpy(spared.items + joining->here.count, joining->contested.items, more * sizeof(char *));
    spared.count = joining->here.count + more;
    names_sort(&spared);
    return spared;
}
