#include "client-c/cli/folders/acting.h"

#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/folders/landing.h"
#include "client-c/cli/folders/sending.h"
#include "client-c/cli/remote/describe.h"
#include "client-c/src/rules/decide.h"
#include "client-c/src/rules/replies.h"

#include <string.h>
#include <unistd.h>

/* Release 0.1 stored no playthrough, but the server still knows it of an open conflict. */
static const char *playthrough_of(struct session *session, const saveslot_version *version)
{
    saveslot_version *now = NULL;
    if (!version->playthrough)
        ATTEMPT(session, saveslot_get_version(session->client, version->slot, version->rev, &now));
    return now ? ((saveslot_version *)keep(now))->playthrough : version->playthrough;
}

bool report_any_death(struct session *session, const char *slot, const struct tracking *tracking)
{
    const char *rev = notes_death(tracking);
    if (!rev)
        return false;
    bool is_held = tracking->held && strcmp(tracking->held->rev, rev) == 0;
    saveslot_deletion death = {.base = rev,
                               .ends = is_held ? playthrough_of(session, tracking->held) : NULL};
    ATTEMPT(session, saveslot_delete(session->client, slot, &death, NULL));
    /* The run may have ended on another device first. */
    if (!session_failed_with(session, "slot_not_found") &&
        !session_failed_with(session, "slot_purged") && !session_failed_with(session, "stale_base"))
        session_check(session);
    if (is_held)
        tracking_note_held(tracking, deletion_of(tracking->held, true), &(struct listing){0});
    notes_clear_death(tracking);
    say("The game erased its save, so the run in '%s' is over.", slot);
    return true;
}

bool repeat_any_death(const struct comparison *comparison)
{
    struct session *session = comparison->session;
    if (!saveslot_is_death_of(comparison->tracking.held, comparison->row))
        return false;
    MUST(session,
         saveslot_delete(session->client, comparison->slot,
                         &(saveslot_deletion){.ends = comparison->row->playthrough}, NULL));
    return true;
}

static void finish(struct outcome *outcome, const saveslot_version *version)
{
    outcome->version = version;
    outcome->done = true;
}

static size_t mention_untracked(const struct comparison *comparison,
                                const saveslot_version *version)
{
    const struct listing *here = &comparison->changes.scan.listing;
    struct listing whole = listing_of(version, comparison->tracking.place);
    struct names untracked = names_new(here->count);
    for (const struct entry *file = here->files; file < here->files + here->count; file++)
        if (!listing_find(&whole, file->name) && access(file->disk_path, F_OK) == 0)
            untracked.items[untracked.count++] = file->name;
    if (untracked.count > 0)
        note("%s had never been synced, and will stay. The next sync sends what --exclude does not "
             "leave out.",
             names_text(&untracked));
    return untracked.count;
}

enum loading {
    LOAD_CAREFULLY, /* it stops at a file that may not be on the server */
    LOAD_FORCED,    /* such a file is set aside if it is in the way */
    LOAD_WHOLE,     /* so are files that the version lacks, which the next sync would send */
};

static bool land(const struct comparison *comparison, const saveslot_version *version,
                 enum loading loading, struct names spared)
{
    const struct place *place = comparison->tracking.place;
    if (place->name && version->file_count > 1)
        fail(EXIT_FAILED, "in_the_way", "'%s' holds %s, but '%s' is not a folder.", version->slot,
             count_text(version->file_count, "file"), place_path(place));
    return land_version(&(struct landing){comparison->session, &comparison->tracking, version,
                                          loading != LOAD_CAREFULLY || version->deleted,
                                          &comparison->changes.scan, spared,
                                          loading == LOAD_WHOLE});
}

static void fetch(const struct comparison *comparison, struct outcome *outcome,
                  enum loading loading)
{
    const struct tracking *tracking = &comparison->tracking;
    const saveslot_version *version = comparison->head ? comparison->head : comparison->row;
    if (!version)
        version = deletion_of(tracking->held ? tracking->held : tracking->incoming, false);
    bool changed = land(comparison, version, loading, (struct names){0});
    outcome->has_moved_files |= changed || version->deleted;
    if (version->deleted)
        say("'%s' was deleted on the server, and now here too.", comparison->slot);
    else if (changed)
        say("Loaded %s of '%s' (%s).", version_text(version), comparison->slot,
            contents_text(version));
    finish(outcome, version);
    /* Empty folders and drops make no conflict, so they are sent only now, after the fetch. */
    bool has_more = comparison->changes.has_new_folders || json_array_size(tracking->place->drops);
    if (mention_untracked(comparison, version) == 0 && has_more && loading == LOAD_CAREFULLY &&
        !version->deleted && comparison->changes.scan.listing.count > 0 &&
        version != tracking->held)
        outcome->done = false;
}

static void give_up_run(const struct comparison *comparison, struct outcome *outcome)
{
    say("The run in '%s' has ended on another device.", comparison->slot);
    fetch(comparison, outcome, comparison->notes.is_same_folder ? LOAD_WHOLE : LOAD_FORCED);
}

/* NULL if the folder must be looked at again, or its run turned out to be over. */
static const saveslot_version *send_files(struct comparison *comparison, struct outcome *outcome,
                                          saveslot_policy on_conflict)
{
    struct session *session = comparison->session;
    struct tracking *tracking = &comparison->tracking;
    /* Files that continue nothing still have the slot's format, and may share its content. */
    tracking->base = comparison->base ? comparison->base : comparison->head;
    struct sending sending = {
        session,
        comparison->slot,
        tracking,
        &comparison->changes.scan,
        .base = comparison->base,
        .continued =
            comparison->notes.is_same_folder || comparison->base ? comparison->continued : NULL,
        .carried = comparison->head ? comparison->head : comparison->side,
        .on_conflict = on_conflict,
        .lone_name = tracking->place->name,
    };
    const saveslot_version *version = send_scan(&sending);
    if (sending.changing)
        refuse_endless_change(tracking->place, sending.changing);
    if (version || sending.changing)
        return version;
    if (session_failed_with(session, "stale_base") || session_failed_with(session, "slot_exists"))
        fail(EXIT_CONFLICT, "conflict",
             "Another device saved to '%s' just now. Nothing was sent; sync again to choose.",
             comparison->slot);
    if (saveslot_remedy(saveslot_last_problem(session->client)->code,
                        sending.continued && sending.continued->permadeath) != REMEDY_DROP)
        session_fail(session);
    give_up_run(comparison, outcome);
    return NULL;
}

static void finish_sent(struct outcome *outcome, const saveslot_version *version)
{
    say("Saved '%s' as %s (%s).%s", version->slot, version_text(version), contents_text(version),
        version->conflict ? " It is kept beside the other save until you choose." : "");
    outcome->has_moved_files = true;
    finish(outcome, version);
}

/* Settling a conflict makes the server keep the side that lost, whatever is saved afterwards. */
static const saveslot_version *settle(const struct comparison *comparison, struct outcome *outcome,
                                      const saveslot_version *winner, const char *side)
{
    const char *own = comparison->side ? comparison->side->rev : outcome->own_side;
    saveslot_write write = {
        .base = comparison->head ? comparison->head->rev : NULL,
        .from_version = winner->rev,
        .playthrough = winner->playthrough,
        .resolves = (const char *[]){side, own ? own : side},
        .resolve_count = 2,
    };
    saveslot_version *head;
    MUST(comparison->session,
         saveslot_write_version(comparison->session->client, comparison->slot, &write, &head));
    outcome->conflicts -= own && outcome->conflicts > 0;
    return keep(head);
}

static void keep_local(struct comparison *comparison, struct outcome *outcome)
{
    const saveslot_version *sent = send_files(comparison, outcome, SAVESLOT_KEEP_BOTH);
    if (!sent)
        return;
    if (sent->conflict) {
        sent = settle(comparison, outcome, sent, sent->rev);
        struct tracking now =
            tracking_open(comparison->session, comparison->slot, comparison->tracking.place);
        tracking_note_held(&now, sent, &now.synced);
    }
    finish_sent(outcome, sent);
}

static void keep_both(struct comparison *comparison, struct outcome *outcome)
{
    const saveslot_version *sent = send_files(comparison, outcome, SAVESLOT_KEEP_BOTH);
    if (!sent)
        return;
    outcome->conflicts += sent->conflict && !comparison->side;
    finish_sent(outcome, sent);
}

static void keep_server(const struct comparison *comparison, struct outcome *outcome)
{
    /* At a folder's first sync, nothing says that its other files are part of a save. */
    fetch(comparison, outcome, comparison->tracking.held ? LOAD_WHOLE : LOAD_FORCED);
    if (comparison->side && comparison->head)
        settle(comparison, outcome, comparison->head, comparison->side->rev);
}

/*
 * Loads the head, except for the files that changed here. Those are then ordinary changes to the
 * head.
 */
static void merge(const struct comparison *comparison, const struct merge_plan *merge_plan,
                  struct outcome *outcome)
{
    outcome->overrules_head = outcome->answer == SIDE_LOCAL && merge_plan->contested.count > 0;
    outcome->has_moved_files |= land(comparison, comparison->head, LOAD_FORCED,
                                     merge_plan_spared(merge_plan, outcome->overrules_head));
    if (merge_plan->there.count > 0)
        say("Joined the changes to %s from %s.", names_text(&merge_plan->there),
            version_text(comparison->head));
    outcome->own_side = comparison->side ? comparison->side->rev : NULL;
    outcome->has_merged = true;
}

static void choose(struct comparison *comparison, struct outcome *outcome)
{
    /* A file that is being written may look damaged. */
    const struct place *place = comparison->tracking.place;
    const char *changing = find_changing(place, &comparison->changes.scan);
    if (changing) {
        refuse_endless_change(place, changing);
        return;
    }
    struct merge_plan merge_plan = merge_plan_make(comparison);
    bool will_merge = outcome->merges && merge_plan.is_possible && !outcome->has_merged;
    bool is_plain = will_merge && merge_plan.contested.count == 0 && !comparison->side;
    if (!is_plain && (!outcome->answer || outcome->has_merged))
        outcome->answer = choose_side(comparison, &merge_plan, will_merge);

    if (is_plain || (will_merge && outcome->answer != SIDE_BOTH))
        merge(comparison, &merge_plan, outcome);
    else if (outcome->answer == SIDE_SERVER)
        keep_server(comparison, outcome);
    else if (outcome->answer == SIDE_LOCAL)
        keep_local(comparison, outcome);
    else
        keep_both(comparison, outcome);
}

static void send_next(struct comparison *comparison, struct outcome *outcome)
{
    if (outcome->overrules_head || outcome->own_side) {
        comparison->base = NULL;
        keep_local(comparison, outcome);
        return;
    }
    const saveslot_version *sent = send_files(comparison, outcome, SAVESLOT_REJECT);
    if (sent)
        finish_sent(outcome, sent);
}

void act(struct comparison *comparison, struct outcome *outcome)
{
    outcome->conflicts = comparison->row ? (int)comparison->row->conflicts : 0;
    switch (comparison->verdict) {
    case VERDICT_NO_SAVE:
        finish(outcome, NULL);
        break;
    case VERDICT_IN_STEP:
        if (outcome->own_side)
            settle(comparison, outcome, comparison->head, outcome->own_side);
        finish(outcome, comparison->head);
        break;
    case VERDICT_SEND:
        send_next(comparison, outcome);
        break;
    case VERDICT_FETCH:
        fetch(comparison, outcome, LOAD_CAREFULLY);
        break;
    case VERDICT_RUN_OVER:
        give_up_run(comparison, outcome);
        break;
    case VERDICT_KEEP_LOCAL:
        keep_local(comparison, outcome);
        break;
    case VERDICT_CHOOSE:
        choose(comparison, outcome);
        break;
    }
}
