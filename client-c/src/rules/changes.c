#include "client-c/src/rules/changes.h"

#include "client-c/src/base/text.h"

#include <stdlib.h>

enum {
    SITTING_GAP_MS = 3600000
};

static bool continues(const saveslot_version *version, const saveslot_version *earlier)
{
    return earlier && !earlier->deleted && !version->deleted &&
           saveslot_same_text(version->playthrough, earlier->playthrough);
}

/* Whether it does something to another playthrough, which a death in its place would not do. */
static bool displaces(struct unsent save)
{
    return save.settles ||
           (save.parent && !save.parent->deleted && !continues(save.version, save.parent));
}

static bool is_milestone(struct unsent earlier, struct unsent later)
{
    return !continues(later.version, earlier.version) ||
           !saveslot_same_text(earlier.version->build, later.version->build) ||
           llabs(later.made_ms - earlier.made_ms) > SITTING_GAP_MS;
}

bool saveslot_supersedes(struct unsent later, struct unsent earlier, bool keeps_milestones)
{
    if (earlier.is_frozen || earlier.version->deleted)
        return false;
    if (earlier.is_refused)
        return true;
    if (later.version->deleted && later.version->permadeath)
        return !displaces(earlier);
    /* The sides that lose, and the original of an upgraded save, always go to history. */
    if (later.settles || earlier.settles ||
        (!later.version->deleted && later.version->format != earlier.version->format))
        return false;
    return !keeps_milestones || !is_milestone(earlier, later);
}

const char *saveslot_base_for(const struct sending *sending)
{
    for (size_t i = 0; i < sending->settled_count; i++) {
        if (saveslot_same_text(sending->settled[i], sending->head))
            return sending->head;
    }
    /* A new game in an empty slot names no base, so that no purge of the old one can refuse it. */
    const saveslot_version *parent = sending->change.parent;
    return parent && (!parent->deleted || sending->change.version->deleted) ? parent->rev : NULL;
}

/* Neither a fresh start nor what the player has left behind may beat a save that is unseen. */
saveslot_policy saveslot_policy_for(const struct sending *sending, saveslot_policy policy)
{
    const struct unsent *change = &sending->change;
    bool may_decide = continues(change->version, change->parent) && sending->parent_was_head &&
                      !change->settles && !sending->is_given_up;
    return may_decide && policy != SAVESLOT_REJECT ? policy : SAVESLOT_KEEP_BOTH;
}
