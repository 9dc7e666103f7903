#include "client-c/src/engine/exchange/pull_slot.h"

#include "client-c/src/engine/base/events.h"
#include "client-c/src/engine/store/changes.h"
#include "client-c/src/engine/store/contents.h"
#include "client-c/src/engine/store/edits.h"
#include "client-c/src/engine/store/seen.h"

const saveslot_version *saveslot_visit_version(struct visit *visit, const char *rev)
{
    for (size_t i = 0; visit->history && i < visit->history->count; i++) {
        if (saveslot_same_text(visit->history->items[i].rev, rev))
            return &visit->history->items[i];
    }
    saveslot_version *version;
    if (!CALL(visit->task, saveslot_get_version_since, visit->slot.name, rev,
              version_of(visit->stored), &version))
        return NULL;
    return saveslot_task_adopt(visit->task, version);
}

const void **saveslot_visit_download(struct task *task, const struct copy *stored,
                                     const saveslot_version *version)
{
    const void **data = saveslot_task_allocate(task, version->file_count, sizeof *data);
    saveslot_download *downloads =
        saveslot_task_allocate(task, version->file_count, sizeof *downloads);
    if (!data || !downloads)
        return NULL;

    size_t count = 0;
    saveslot_store_begin(task);
    for (size_t i = 0; i < version->file_count; i++) {
        const saveslot_file *file = &version->files[i];
        data[i] = saveslot_content_read(task, file);
        if (data[i])
            continue;
        saveslot_content previous = saveslot_content_before(task, file, stored);
        downloads[count++] = (saveslot_download){
            .file = file, .previous = previous.data ? previous : (saveslot_content){0}};
    }
    saveslot_store_end(task);

    if (count > 0 && CALL(task, saveslot_download_files, version, downloads, count)) {
        for (size_t i = 0; i < count; i++)
            data[downloads[i].file - version->files] = saveslot_task_adopt(task, downloads[i].data);
    }
    return failed(task) ? NULL : data;
}

/* Begins a transaction. Returns whether the slot is as it was decided on, at both ends. */
static bool begin_change(struct visit *visit)
{
    saveslot_store_begin(visit->task);
    struct slot before = visit->slot;
    struct slot now = visit->slot = saveslot_slot_find(visit->task, before.name);
    return !failed(visit->task) && now.news == visit->news &&
           id_of(now.current) == id_of(before.current);
}

/* If another device chose the side that the game is in, the game can go on without loading. */
static void carry_play_over(struct task *task, const struct slot *slot)
{
    const struct copy *played = saveslot_copy_find(task, saveslot_seen(task, slot).played);
    const struct copy *head = slot->current;
    if (has_files(played) && saveslot_same_text(played->manifest, head->manifest) &&
        (saveslot_same_text(played->version.playthrough, head->version.playthrough) ||
         (!is_run(played) && !is_run(head))))
        saveslot_seen_play(task, slot->name, head->id);
}

/* Makes the server's head, a save or a tombstone, the current copy. Returns whether it could. */
static bool follow_head(struct visit *visit)
{
    struct task *task = visit->task;
    struct slot *slot = &visit->slot;
    const saveslot_version *version = NULL;
    const void **data = NULL;
    if (is_save(slot->head) && !has_files(slot->head)) {
        version = saveslot_visit_version(visit, rev_of(slot->head));
        data = version ? saveslot_visit_download(task, visit->stored, version) : NULL;
    }
    bool holds = begin_change(visit) && (data || is_deletion(slot->head) || has_files(slot->head));
    /* The head is kept even if the game has just saved, since it is then a side. */
    struct copy *head = data ? saveslot_slot_copy_of(task, slot, version) : slot->head;
    bool was_save = is_save(slot->current);
    bool was_damaged = slot->has_lost_current || (was_save && !has_files(slot->current));
    if (data && head)
        saveslot_copy_fill(task, head, version, data);
    if (holds && head) {
        slot->recovery = was_damaged ? SAVESLOT_FROM_SERVER : SAVESLOT_INTACT;
        saveslot_slot_set_current(task, slot, head);
        carry_play_over(task, slot);
        if (was_save || is_save(head))
            saveslot_events_stage(task, SAVESLOT_EVENT_CHANGED, slot->name, NULL);
    }
    saveslot_slot_prune(task, slot);
    saveslot_store_end(task);
    return holds;
}

static void resend(struct visit *visit, bool over_head)
{
    struct task *task = visit->task;
    struct slot *slot = &visit->slot;
    if (!begin_change(visit)) {
        /* It will be decided again. */
    } else if (is_deletion(slot->current)) {
        saveslot_edit_delete_head(task, slot);
    } else if (over_head) {
        saveslot_change_resend(task, slot->current, slot->head);
    } else {
        saveslot_change_resend_as_is(task, slot, slot->current);
    }
    saveslot_store_end(task);
    visit->follow_up.needs_sending = true;
}

/* Inside a transaction. Returns whether the version is of a dead run, whose death is then to be
 * sent. */
static bool end_if_dead(struct visit *visit, const saveslot_version *version)
{
    struct task *task = visit->task;
    if (!saveslot_slot_is_dead(task, &visit->slot, version))
        return false;
    if (saveslot_change_awaits_death(task, visit->slot.id, version))
        return true;
    const struct copy *run = saveslot_slot_copy_of(task, &visit->slot, version);
    if (run)
        saveslot_change_add_death(task, &visit->slot, run);
    visit->follow_up.needs_sending = true;
    return true;
}

/* The server shows a run that has died if it has yet to hear of that, or was restored from a
 * backup. */
static bool shows_dead_run(struct visit *visit)
{
    saveslot_store_begin(visit->task);
    bool shows = end_if_dead(visit, version_of(visit->slot.head));
    for (size_t i = 0; visit->history && i < visit->history->count; i++) {
        if (visit->history->items[i].conflict)
            shows |= end_if_dead(visit, &visit->history->items[i]);
    }
    saveslot_store_end(visit->task);
    return shows;
}

enum standing saveslot_visit_standing(struct visit *visit, const char *rev)
{
    const saveslot_version *held = saveslot_visit_version(visit, rev);
    enum standing standing = saveslot_standing(held, visit->task->fault.code);
    if (standing != STANDING_UNASKED)
        saveslot_task_recover(visit->task);
    return standing;
}

/* Returns whether the current copy is now the right one. */
static bool pull_head(struct visit *visit)
{
    const struct copy *current = visit->slot.current;
    /* What is unsent goes to the server with its base, and the server finds any conflict. */
    if (current && current->is_unsent)
        return true;
    struct situation situation = {
        .held = is_deletion(current) || has_files(current) ? &current->version : NULL,
        .was_head = current && current->was_head,
        .head = version_of(visit->slot.head)};
    enum action action = saveslot_decide(situation);
    if (action == ACTION_ASK) {
        situation.standing = saveslot_visit_standing(visit, rev_of(current));
        action = saveslot_decide(situation);
    }
    if (action == ACTION_DOWNLOAD || action == ACTION_DELETE)
        return follow_head(visit);
    if (action == ACTION_RESEND || action == ACTION_RESEND_OVER)
        resend(visit, action == ACTION_RESEND_OVER);
    return action == ACTION_KEEP;
}

struct follow_up saveslot_pull_slot_in_batch(struct task *task, const char *name, int64_t *news)
{
    saveslot_store_begin(task);
    struct visit visit = {.task = task, .slot = saveslot_slot_find(task, name)};
    visit.stored = saveslot_slot_delta_base(task, &visit.slot);
    saveslot_store_end(task);
    if (!*news)
        *news = visit.slot.news;
    visit.news = *news;
    if (!visit.slot.news)
        return visit.follow_up;

    saveslot_versions *history;
    if (visit.slot.head && visit.slot.head->version.conflicts > 0 &&
        CALL(task, saveslot_list_versions, name, &history))
        visit.history = saveslot_task_adopt(task, history);
    if (!shows_dead_run(&visit) && pull_head(&visit))
        saveslot_pull_sides(&visit);
    if (failed(task) && saveslot_standing(NULL, task->fault.code) != STANDING_UNASKED) {
        saveslot_task_recover(task);
        visit.follow_up.needs_list = true;
    }
    return visit.follow_up;
}

struct follow_up saveslot_pull_slot(struct task *task, const char *name)
{
    return saveslot_pull_slot_in_batch(task, name, &(int64_t){0});
}
