/* The rule behind every case: a save gives way only once the server is known to have had it. */
#include "client-c/src/rules/decide.h"

#include "client-c/src/base/text.h"

#include <stdlib.h>
#include <string.h>

static bool is_same_playthrough(const saveslot_version *one, const saveslot_version *other)
{
    return one->playthrough && saveslot_same_text(one->playthrough, other->playthrough);
}

bool saveslot_is_death_of(const saveslot_version *tombstone, const saveslot_version *save)
{
    return tombstone && save && tombstone->deleted && tombstone->permadeath && !save->deleted &&
           is_same_playthrough(tombstone, save);
}

/*
 * Whether a server that has lost the held version has gone back to a head from before it, rather
 * than taken a new one since. Both times are the server's, and a rev starts with its number.
 */
static bool has_gone_back(struct situation situation)
{
    const saveslot_version *held = situation.held, *head = situation.head;
    if (!situation.was_head || !head)
        return false;
    if (held->deleted && saveslot_same_text(head->rev, held->parent))
        return true;
    return head->saved_at && held->saved_at && strcmp(head->saved_at, held->saved_at) < 0 &&
           strtoll(head->rev, NULL, 10) < strtoll(held->rev, NULL, 10);
}

static enum action follow(const saveslot_version *head)
{
    if (!head)
        return ACTION_KEEP;
    return head->deleted ? ACTION_DELETE : ACTION_DOWNLOAD;
}

static enum action decide_changed(struct situation situation)
{
    const saveslot_version *held = situation.held, *head = situation.head;
    if (saveslot_is_death_of(head, held))
        return ACTION_DROP;
    if (!head || (held && saveslot_same_text(head->rev, held->rev)))
        return ACTION_SEND;
    if (!held || held->deleted)
        return head->deleted ? ACTION_SEND : ACTION_SEND_AS_CONFLICT;
    if (situation.standing == STANDING_UNASKED)
        return ACTION_ASK;
    return situation.standing == STANDING_OPEN ? ACTION_SEND_TO_OWN_SIDE : ACTION_SEND_AS_CONFLICT;
}

static enum action decide_deleted(struct situation situation)
{
    if (!has_gone_back(situation) || situation.head->deleted)
        return follow(situation.head);
    if (situation.standing == STANDING_UNASKED)
        return ACTION_ASK;
    return situation.standing == STANDING_LOST ? ACTION_RESEND_OVER : ACTION_DOWNLOAD;
}

static enum action decide_saved(struct situation situation)
{
    const saveslot_version *held = situation.held, *head = situation.head;
    if (head && (saveslot_same_text(head->parent, held->rev) && !head->conflicts))
        return follow(head);
    switch (situation.standing) {
    case STANDING_PAST:
        return follow(head);
    case STANDING_OPEN:
        return ACTION_KEEP;
    case STANDING_LOST:
        if (saveslot_is_death_of(head, held))
            return ACTION_DELETE;
        /* The deletion of another playthrough is nothing to be in conflict with. */
        if (has_gone_back(situation) || (head && head->deleted && !is_same_playthrough(head, held)))
            return ACTION_RESEND_OVER;
        return ACTION_RESEND;
    default:
        return ACTION_ASK;
    }
}

enum action saveslot_decide(struct situation situation)
{
    const saveslot_version *held = situation.held, *head = situation.head;
    if (situation.has_changed)
        return decide_changed(situation);
    if (!held || !held->rev)
        return follow(head);
    /* A version's shared files change with its template. */
    if (head && saveslot_same_text(head->rev, held->rev))
        return saveslot_same_text(head->template_rev, held->template_rev) ? ACTION_KEEP
                                                                          : follow(head);
    return held->deleted ? decide_deleted(situation) : decide_saved(situation);
}

enum standing saveslot_standing(const saveslot_version *version, const char *code)
{
    static const struct {
        const char *code;
        enum standing standing;
    } by_code[] = {
        {"version_gone", STANDING_PAST},   {"slot_purged", STANDING_PAST},
        {"permadeath", STANDING_PAST},     {"version_not_found", STANDING_LOST},
        {"slot_not_found", STANDING_LOST},
    };
    if (version)
        return version->conflict ? STANDING_OPEN : STANDING_PAST;
    for (size_t i = 0; i < sizeof by_code / sizeof *by_code; i++) {
        if (saveslot_same_text(code, by_code[i].code))
            return by_code[i].standing;
    }
    return STANDING_UNASKED;
}
