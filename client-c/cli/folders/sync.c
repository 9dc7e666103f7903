#include "client-c/cli/folders/sync.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/folders/acting.h"
#include "client-c/cli/folders/hashes.h"
#include "client-c/cli/folders/landing.h"
#include "client-c/cli/folders/names.h"
#include "client-c/cli/folders/playing.h"
#include "client-c/cli/folders/registry.h"
#include "client-c/cli/remote/describe.h"
#include "client-c/src/host/threads.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum {
    QUIET_IN_PLAY_MS = 10000 /* a game may pause for a while between the files of one save */
};

static struct record record;

static void record_failure(const char *code, const char *detail)
{
    record.failed_at = time_now_text();
    record.failure_code = code;
    record.failure = detail;
    record_store(&record);
}

/* Of a path that is not there. With no save to show it, the game will. */
static enum path_kind guess_kind(const char *path, const saveslot_version *head)
{
    const char *extension = extension_of(path);
    if (!head)
        return extension ? KIND_UNKNOWN : KIND_FOLDER;
    const char *name = name_of_file(head->files), *theirs = extension_of(name);
    bool is_alike =
        extension ? strcmp(name, "save") == 0 || (theirs && strcasecmp(theirs, extension) == 0)
                  : strcmp(name, strrchr(path, '/') + 1) == 0;
    return head->file_count == 1 && !strchr(name, '/') && is_alike ? KIND_FILE : KIND_FOLDER;
}

static void open_record(const struct sync_job *job)
{
    record = record_open(job->slot, absolute_path(job->path));
    if (!record.kind && job->path[strlen(job->path) - 1] == '/')
        record_set_kind(&record, KIND_FOLDER);
    if (record.kind == KIND_FILE && is_stream(record.path))
        fail(EXIT_USAGE, "usage", "'%s' is not a file or a folder.", job->path);
    record.server = job->session->server;
    record.game = job->session->game;
    record.owner = job->session->owner;
}

const char *sync_identity(const struct sync_job *job)
{
    open_record(job);
    return place_identity(&record.place);
}

void sync_refuse_half_a_save(const struct sync_job *job)
{
    open_record(job);
    if (tracking_open(job->session, job->slot, &record.place).incoming)
        fail(EXIT_FAILED, "unfinished_get",
             "A download into '%s' was stopped half way, so the game was not started.",
             record.path);
}

void sync_prepare_play(const struct sync_job *job)
{
    open_record(job);
    if (!record.kind)
        record_set_kind(&record, guess_kind(record.path, NULL));
    if (record.kind)
        make_folders(record.place.root);
    struct tracking tracking = tracking_open(job->session, job->slot, &record.place);
    notes_begin_play(&tracking);
}

static void look_here(struct comparison *comparison)
{
    comparison->tracking = tracking_open(comparison->session, comparison->slot, &record.place);
    landing_clean_up(&comparison->tracking);
    comparison->changes = changes_find(&comparison->tracking);
}

static void look_there(const struct sync_job *job, struct comparison *comparison)
{
    alarm(job->moment == SYNC_BEFORE_PLAY ? SYNC_TIMEOUT_SECONDS : 0);
    if (report_any_death(job->session, job->slot, &comparison->tracking))
        look_here(comparison);
    comparison->row = fetch_row(job->session, job->slot);
    if (repeat_any_death(comparison))
        comparison->row = fetch_row(job->session, job->slot);
    alarm(0);
}

static bool is_quiet(const struct scan *scan)
{
    return scan->newest_ms + QUIET_IN_PLAY_MS <= saveslot_wall_clock_ms();
}

/*
 * A running game would save over what was fetched, and that would pass for the next save. What it
 * has written may be half of one.
 */
static void refuse_if_in_play(const struct comparison *comparison, enum playing playing)
{
    enum verdict verdict = comparison->verdict;
    if (!playing || verdict == VERDICT_NO_SAVE || verdict == VERDICT_IN_STEP)
        return;
    bool only_sends = verdict == VERDICT_SEND || verdict == VERDICT_KEEP_LOCAL ||
                      (verdict == VERDICT_CHOOSE && side_given() == SIDE_BOTH && !record.merges &&
                       !comparison->doubts.sentence);
    if (!only_sends || playing == PLAYING_COMMAND || !is_quiet(&comparison->changes.scan))
        fail(EXIT_TRY_AGAIN, "in_play",
             "%s, but a game is running in '%s'. Nothing was changed; 'run' syncs when it ends.",
             only_sends ? "The save has changed" : "The server has another save", record.path);
}

static void report(const struct sync_job *job, const struct outcome *outcome)
{
    const saveslot_version *version = outcome->version;
    const char *json = version ? version->json : "{}";
    if (version && outcome->conflicts > 0 && !version->deleted)
        json = textf("{\"conflicts\":%d,%s", outcome->conflicts, json + 1);
    print_json(json);
    if (!version)
        say("'%s' has no save yet, here or on the server.", job->slot);
    else if (!outcome->has_moved_files && outcome->conflicts == 0)
        say("'%s' is up to date, at %s.", job->slot, version_text(version));
    else if (!outcome->has_moved_files)
        say("'%s' is at %s.", job->slot, version_text(version));
    if (outcome->conflicts > 0)
        note("A conflict is open in '%s', so the devices are playing different saves. %s",
             job->slot,
             version && version->conflict
                 ? "Settle it with --keep local or --keep server."
                 : "'saveslot history' shows them, and 'saveslot resolve' settles it.");
}

static void record_success(const struct outcome *outcome)
{
    record.failed_at = record.failure_code = record.failure = NULL;
    record.conflicts = outcome->conflicts;
    if (outcome->has_moved_files)
        record.synced_at = time_now_text();
    record_store(&record);
}

void sync_path(const struct sync_job *job)
{
    open_record(job);
    record_store(&record);
    on_failure(record_failure);
    if (!record.kind) {
        alarm(job->moment == SYNC_BEFORE_PLAY ? SYNC_TIMEOUT_SECONDS : 0);
        record_set_kind(&record, guess_kind(record.path, fetch_head(job->session, job->slot)));
        alarm(0);
    }
    enum playing playing = playing_at(record.path);
    if (!playing && job->moment == SYNC_DURING_PLAY)
        playing = PLAYING_BACKGROUND;
    if (record.kind && !playing)
        make_folders(record.place.root);

    struct comparison comparison;
    struct outcome outcome = {.merges = record.merges};
    for (bool is_first = true; !outcome.done; is_first = false) {
        comparison =
            (struct comparison){job->session, job->slot, .is_confirmed = outcome.has_merged};
        look_here(&comparison);
        const struct changes *changes = &comparison.changes;
        if (job->moment == SYNC_DURING_PLAY &&
            (changes->files.count == 0 || changes->scan.listing.count == 0 ||
             !is_quiet(&changes->scan)))
            return;
        if (is_first)
            scan_print_warnings(&changes->scan);
        if (is_first && !playing)
            notes_take(changes, job->moment == SYNC_AFTER_PLAY ? &job->ended : NULL);
        comparison.notes = notes_read(&comparison.tracking);
        comparison.notes.is_same_folder |= outcome.has_merged;
        look_there(job, &comparison);
        judge(&comparison);
        refuse_if_in_play(&comparison, playing);
        act(&comparison, &outcome);
    }
    /* A game that has mapped a file into memory can write it without changing its times. */
    if (!playing) {
        notes_clear(&comparison.tracking, outcome.version && outcome.version->conflict);
        hashes_store(tracking_record(&comparison.tracking, "hashes"), &comparison.changes.scan);
    }
    record_success(&outcome);
    report(job, &outcome);
}
