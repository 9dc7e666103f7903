#include "client-c/cli/folders/verdict.h"

#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"
#include "client-c/src/base/text.h"
#include "client-c/src/rules/decide.h"

#include <string.h>

/* What the server says of the version that the folder holds. */
struct answer {
    enum standing standing;
    const saveslot_version *version; /* if it still shows it */
    bool has_ended;                  /* it is of a run that died */
};

const saveslot_version *deletion_of(const saveslot_version *version, bool is_death)
{
    json_t *json = keep(json_pack("{ss ss ss* sb sb}", "slot", version->slot, "rev",
                                  textf("after-%.64s", version->rev), "playthrough",
                                  version->playthrough, "deleted", true, "permadeath", is_death));
    return keep(saveslot_version_parse(keep(saveslot_json_dump(json))));
}

static struct answer ask_about_held(struct comparison *comparison)
{
    struct session *session = comparison->session;
    saveslot_version *version;
    ATTEMPT(session, saveslot_get_version(session->client, comparison->slot,
                                          comparison->tracking.held->rev, &version));
    const saveslot_problem *problem = saveslot_last_problem(session->client);
    struct answer answer = {saveslot_standing(version, problem->code),
                            version ? keep(version) : NULL, false};
    if (answer.standing == STANDING_UNASKED)
        session_fail(session);
    if (problem->json)
        answer.has_ended = saveslot_json_flag(
            keep(saveslot_json_parse(problem->json, strlen(problem->json))), "ended");
    comparison->side = answer.standing == STANDING_OPEN ? version : NULL;
    return answer;
}

static enum action ask_the_rules(struct comparison *comparison, struct answer *answer)
{
    const saveslot_version *held = comparison->tracking.held;
    /* A purge leaves no tombstone, and nor does one that has expired. */
    if (!comparison->row && held && !held->deleted) {
        *answer = ask_about_held(comparison);
        if (answer->standing == STANDING_PAST)
            comparison->row = deletion_of(held, held->permadeath);
    }
    struct situation situation = {held, held && !held->conflict,
                                  comparison->changes.files.count > 0, comparison->row,
                                  answer->standing};
    if (saveslot_decide(situation) == ACTION_ASK)
        *answer = ask_about_held(comparison);
    situation.standing = answer->standing;
    return saveslot_decide(situation);
}

static const saveslot_version *head_with_files(const struct comparison *comparison)
{
    const saveslot_version *row = comparison->row, *held = comparison->tracking.held;
    if (!row || row->deleted)
        return NULL;
    bool is_held = held && !comparison->tracking.is_format_1 && strcmp(held->rev, row->rev) == 0 &&
                   saveslot_same_text(held->template_rev, row->template_rev);
    if (is_held)
        return held;
    saveslot_version *head;
    MUST(comparison->session,
         saveslot_get_version_since(
             comparison->session->client, comparison->slot, row->rev,
             held && !held->deleted && !comparison->tracking.is_format_1 ? held : NULL, &head));
    return keep(head);
}

static bool holds_the_head(const struct comparison *comparison, const struct listing *listing,
                           enum likeness likeness)
{
    struct listing head = changes_narrow(&comparison->changes, comparison->head);
    return comparison->head && head.count == listing->count &&
           listing_differences(listing, &head, likeness).count == 0;
}

static enum verdict choose_because(struct comparison *comparison, const char *reason)
{
    comparison->reason = reason;
    return VERDICT_CHOOSE;
}

/* The folder's files would become the head. If they look accidental, the player is asked first. */
static enum verdict send_unless_in_doubt(struct comparison *comparison)
{
    const struct changes *changes = &comparison->changes;
    if (!comparison->head || comparison->is_confirmed)
        return VERDICT_SEND;
    const char *reason = comparison->doubts.sentence;
    if (!comparison->notes.is_same_folder && changes->files.count > 0)
        reason = "This folder has been emptied, replaced or used for another save.";
    if (!reason)
        return VERDICT_SEND;
    comparison->base = NULL;
    return choose_because(comparison, reason);
}

static enum verdict send_on_head(struct comparison *comparison)
{
    comparison->base = comparison->head;
    return send_unless_in_doubt(comparison);
}

static enum verdict judge_conflict(struct comparison *comparison, struct answer answer)
{
    const saveslot_version *held = comparison->tracking.held, *head = comparison->head;
    if (!held || held->deleted)
        return choose_because(comparison,
                              "This folder is new to the slot, and holds a different save.");
    if (!head)
        return choose_because(comparison, "The save was deleted elsewhere, and has changed here.");
    /* The head may be a copy of what the folder held, or differ only in what it leaves out. */
    bool is_same_run = saveslot_same_text(held->playthrough, head->playthrough);
    if ((is_same_run || (!held->permadeath && !head->permadeath)) &&
        holds_the_head(comparison, &comparison->changes.synced, SAME_BYTES_AND_BITS)) {
        comparison->continued = head;
        return send_on_head(comparison);
    }
    return choose_because(comparison,
                          answer.standing == STANDING_LOST
                              ? "The server no longer has the save that this folder synced."
                              : "The save has changed both here and on another device.");
}

static enum verdict judge_own_side(struct comparison *comparison)
{
    const saveslot_version *row = comparison->row;
    if (row && row->deleted && row->permadeath && !comparison->doubts.sentence &&
        comparison->notes.is_same_folder)
        return VERDICT_KEEP_LOCAL;
    return choose_because(comparison,
                          "Both saves are on the server, and the choice is still open.");
}

static bool has_drops(const struct comparison *comparison)
{
    const struct listing *whole = &comparison->tracking.whole;
    const struct place *place = comparison->tracking.place;
    for (size_t i = 0; i < whole->count; i++)
        if (place_drops(place, whole->files[i].name))
            return true;
    for (size_t i = 0; i < whole->folders.count; i++)
        if (place_drops(place, whole->folders.items[i]))
            return true;
    return false;
}

/* Empty folders and drops make no conflict: they wait until all else is in step. */
static enum verdict judge_unchanged(struct comparison *comparison)
{
    if (comparison->changes.is_incomplete)
        return VERDICT_FETCH;
    if (comparison->changes.has_new_folders || has_drops(comparison))
        return send_on_head(comparison);
    return VERDICT_IN_STEP;
}

static enum verdict judge_action(struct comparison *comparison, enum action action,
                                 struct answer answer)
{
    switch (action) {
    case ACTION_KEEP:
        return comparison->side ? judge_own_side(comparison) : judge_unchanged(comparison);
    case ACTION_SEND:
    case ACTION_RESEND_OVER:
        return send_on_head(comparison);
    case ACTION_RESEND:
        return comparison->row ? judge_conflict(comparison, answer) : send_on_head(comparison);
    case ACTION_SEND_TO_OWN_SIDE:
        return judge_own_side(comparison);
    case ACTION_SEND_AS_CONFLICT:
        return answer.has_ended ? VERDICT_RUN_OVER : judge_conflict(comparison, answer);
    case ACTION_DROP:
        return VERDICT_RUN_OVER;
    default:
        return VERDICT_FETCH;
    }
}

/* A run is always named, so that the server can refuse to bring a dead one back. */
static void find_lineage(struct comparison *comparison, struct answer answer)
{
    const saveslot_version *held = comparison->tracking.held, *head = comparison->head;
    if (!held || held->deleted)
        return;
    bool is_head = head && strcmp(head->rev, held->rev) == 0;
    bool is_known = is_head || answer.version;
    if (is_known || (held->permadeath && answer.standing != STANDING_LOST))
        comparison->base = held;
    if (is_known || held->permadeath || answer.standing == STANDING_LOST)
        comparison->continued = is_head ? head : answer.version ? answer.version : held;
    comparison->has_history =
        head && answer.standing != STANDING_LOST && comparison->notes.is_same_folder &&
        (!held->playthrough || saveslot_same_text(held->playthrough, head->playthrough));
}

/* Files that are as `rm` left them are the deleted save, not a new one. */
static void recognise_removed(struct comparison *comparison)
{
    struct tracking before = comparison->tracking;
    if (before.held || before.incoming || (comparison->row && !comparison->row->deleted))
        return;
    tracking_recall_removed(&comparison->tracking);
    struct changes changes = comparison->changes;
    if (comparison->tracking.held)
        changes = changes_find(&comparison->tracking);
    if (comparison->tracking.held && changes.files.count == 0)
        comparison->changes = changes;
    else
        comparison->tracking = before;
}

static enum verdict find_verdict(struct comparison *comparison)
{
    const struct changes *changes = &comparison->changes;
    const saveslot_version *incoming = comparison->tracking.incoming;
    recognise_removed(comparison);
    comparison->head = head_with_files(comparison);
    if (changes->scan.listing.count == 0)
        return comparison->head || incoming ? VERDICT_FETCH : VERDICT_NO_SAVE;
    if (incoming && changes->files.count == 0)
        return VERDICT_FETCH;
    if (changes->files.count > 0 &&
        holds_the_head(comparison, &changes->scan.listing,
                       comparison->tracking.held && !incoming ? SAME_BYTES_AND_BITS : SAME_BYTES))
        return VERDICT_FETCH;

    struct answer answer = {0};
    enum action action = ask_the_rules(comparison, &answer);
    find_lineage(comparison, answer);
    if (changes->files.count > 0)
        comparison->doubts = doubts_find(changes, &comparison->notes, &changes->synced);
    enum verdict verdict = judge_action(comparison, action, answer);
    if (incoming && verdict != VERDICT_RUN_OVER) {
        comparison->base = verdict == VERDICT_SEND ? NULL : comparison->base;
        return choose_because(comparison, "A download was stopped half way, and then saved over.");
    }
    return verdict;
}

void judge(struct comparison *comparison)
{
    comparison->verdict = find_verdict(comparison);
}
