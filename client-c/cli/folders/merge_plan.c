#include "client-c/cli/folders/merge_plan.h"

#include "client-c/cli/base/memory.h"

#include <string.h>

/* What both sides come from. If that is not known it is empty, so that a merge removes nothing. */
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

struct merge_plan merge_plan_make(const struct comparison *comparison)
{
    const struct changes *changes = &comparison->changes;
    const struct listing *here = &changes->scan.listing;
    struct listing there = changes_narrow(changes, comparison->head);
    struct listing common = find_common(comparison);
    struct doubts doubts = doubts_find(changes, &comparison->notes, &common);
    struct names differing = listing_differences(here, &there, SAME_BYTES_AND_BITS);
    struct merge_plan merge_plan = {names_new(differing.count), names_new(differing.count),
                                    names_new(differing.count), false};
    bool has_clash = false;
    for (size_t i = 0; i < differing.count; i++) {
        const char *name = differing.items[i];
        struct entry *before = listing_find(&common, name), *ours = listing_find(here, name),
                     *theirs = listing_find(&there, name);
        struct names *list = &merge_plan.contested;
        if (entries_are_alike(ours, before, SAME_BYTES_AND_BITS))
            list = &merge_plan.there;
        else if (entries_are_alike(theirs, before, SAME_BYTES_AND_BITS) &&
                 !names_have(&doubts.files, name))
            list = &merge_plan.here;
        list->items[list->count++] = name;
        has_clash |= list != &merge_plan.there &&
                     (listing_has_below(&there, name) || listing_has_below(here, name));
        has_clash |= list == &merge_plan.there && theirs && listing_has_below(here, name);
    }
    /* Two saves of a permadeath run are never merged. */
    const saveslot_version *held = comparison->tracking.held;
    merge_plan.is_possible = comparison->head && !comparison->head->permadeath &&
                             !(held && held->permadeath) && !has_clash;
    return merge_plan;
}

struct names merge_plan_spared(const struct merge_plan *merge_plan, bool with_contested)
{
    size_t more = with_contested ? merge_plan->contested.count : 0;
    struct names spared = names_new(merge_plan->here.count + more);
    memcpy(spared.items, merge_plan->here.items, merge_plan->here.count * sizeof(char *));
    memcpy(spared.items + merge_plan->here.count, merge_plan->contested.items,
           more * sizeof(char *));
    spared.count = merge_plan->here.count + more;
    names_sort(&spared);
    return spared;
}
