/* `sync`: acts on a survey, with the same code that `put` and `get` move files with. */
#include "client-c/cli/folders/sync.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/folders/choice.h"
#include "client-c/cli/folders/landing.h"
#include "client-c/cli/folders/sending.h"
#include "client-c/cli/remote/describe.h"
#include "client-c/src/base/json.h"
#include "client-c/src/base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *sync_root(const char *path)
{
    struct stat status;
    if (*path && stat(path, &status) != 0)
        make_folders(path);
    char *root = realpath(path, NULL);
    if (!root || stat(keep(root), &status) != 0)
        fail_file("use", path);
    if (!S_ISDIR(status.st_mode))
        fail(EXIT_USAGE, "usage", "'%s' is not a folder. Name the one that the game saves in.",
             path);
    return root;
}

/* F_OFD_SETLK takes the lock that marks a folder as in play, and F_OFD_GETLK only looks. */
static bool is_free(const char *root, int command)
{
    const char *path = textf("%s/playing/%s", home_folder(), name_for(root));
    int file = saveslot_make_folders(folder_of(path))
                   ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)
                   : -1;
    struct flock lock = {.l_type = F_WRLCK};
    bool done = file >= 0 && fcntl(file, command, &lock) == 0;
    if (!done && errno != EAGAIN)
        fail_file("lock", path);
    return done && (command == F_OFD_SETLK || lock.l_type == F_UNLCK);
}

bool sync_claim(const char *root)
{
    return is_free(root, F_OFD_SETLK);
}

static const char *note_path(const struct survey *survey, const char *name)
{
    return textf("%s.%s", survey->tracking.prefix, name);
}

static bool is_noted(const struct survey *survey, const char *name, const char *text)
{
    const char *noted = read_text_if_any(note_path(survey, name));
    return strcmp(noted ? noted : "", text) == 0;
}

static void take_note(const struct survey *survey, const char *name, const char *text)
{
    if (!is_noted(survey, name, text))
        write_private(note_path(survey, name), text);
}

/*
 * What a game writes in an emptied or new folder is a blank save, not the next one. That is noted
 * before the server is asked anything, as it may be out of reach until after the game has saved.
 */
static bool is_same_folder(const struct sync_job *job, const struct survey *survey)
{
    const saveslot_version *held = survey->tracking.held;
    const char *now = folder_identity(job->root);
    const char *landing = tracking_foreign_landing(&survey->tracking);
    if (*landing && !is_noted(survey, "landing", landing))
        take_note(survey, "folder", "used for another slot or account");
    if (survey->scan.count == 0) {
        /* A roguelike erases its save at a death; some also do while it is in play, and may crash.
         */
        if (job->ended_well && held && held->permadeath && is_noted(survey, "folder", now))
            take_note(survey, "death", held->rev);
        take_note(survey, "folder", "emptied");
    }
    /* Some games save by swapping in a whole new folder. */
    if (job->identity_before_play && is_noted(survey, "folder", job->identity_before_play))
        take_note(survey, "folder", now);
    return is_noted(survey, "folder", now) || is_noted(survey, "folder", "");
}

/* A version with no files. The server's own tombstone may have expired. */
static const saveslot_version *deletion_of(const struct survey *survey)
{
    const struct tracking *tracking = &survey->tracking;
    const saveslot_version *last = tracking->held ? tracking->held : tracking->incoming;
    json_t *json =
        keep(json_pack("{ss ss sb}", "slot", survey->slot, "rev", last->rev, "deleted", true));
    return keep(saveslot_version_parse(keep(saveslot_json_dump(json))));
}

static void report_any_death(struct session *session, struct survey *survey)
{
    const char *rev = read_text_if_any(note_path(survey, "death"));
    if (!rev)
        return;
    ATTEMPT(session, saveslot_delete(session->client, survey->slot,
                                     &(saveslot_deletion){.base = rev}, NULL));
    /* The run may have ended on another device first. */
    if (!session_met(session, "slot_not_found") && !session_met(session, "slot_purged") &&
        !session_met(session, "stale_base"))
        session_check(session);
    if (survey->tracking.held && strcmp(survey->tracking.held->rev, rev) == 0) {
        survey->tracking.held = survey->tracking.base = deletion_of(survey);
        tracking_note_held(&survey->tracking, survey->tracking.held, NULL);
    }
    remove_tree(note_path(survey, "death"));
    say("The game erased its save, so the run in '%s' is over.", survey->slot);
}

static void mention_strays(const struct survey *survey, const saveslot_version *version)
{
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = survey->scan.count; i-- > 0;) {
        const struct scanned_file *file = &survey->scan.files[i];
        if (!saveslot_version_file(version, file->path) && access(file->disk_path, F_OK) == 0) {
            first = file->path;
            count++;
        }
    }
    if (first)
        note("'%s'%s had never been synced and stays. The next sync sends what --exclude does not "
             "leave out.",
             first, count > 1 ? textf(" (and %s)", count_text(count - 1, "other file")) : "");
}

static void fetch(struct session *session, const struct survey *survey, bool force)
{
    const saveslot_version *version = survey->head ? survey->head : deletion_of(survey);
    bool changed = get_version(session, version, &survey->tracking,
                               (struct place){.root = survey->root}, force || version->deleted);
    print_json(version->json);
    if (version->deleted)
        say("'%s' was deleted on the server, and now here too.", survey->slot);
    else if (changed)
        say("Loaded %s of '%s' (%s).", version_text(version), survey->slot, contents_text(version));
    else
        say("'%s' is up to date, at %s.", survey->slot, version_text(version));
    mention_strays(survey, version);
}

static const saveslot_version *send_files(struct session *session, const struct survey *survey,
                                          saveslot_policy on_conflict)
{
    struct tracking tracking = survey->tracking;
    tracking.base = survey->base;
    /* Files that continue nothing still have the slot's format, and may share its content. */
    saveslot_version unrelated;
    if (!tracking.base && survey->head) {
        unrelated = *survey->head;
        unrelated.rev = NULL;
        tracking.base = &unrelated;
    }
    const saveslot_version *version = send_source(
        session, survey->slot, &tracking, &(struct source){.root = survey->root}, on_conflict);
    if (session_met(session, "stale_base") || session_met(session, "slot_exists"))
        fail(EXIT_CONFLICT, "conflict",
             "Another device saved to '%s' just now. Nothing was changed; sync again to choose.",
             survey->slot);
    if (!version) {
        session_check(session);
        fail(EXIT_TRY_AGAIN, "file_changed", "'%s' was emptied meanwhile.", survey->root);
    }
    return version;
}

static void report_sent(const saveslot_version *version)
{
    print_json(version->json);
    say("Saved '%s' as %s (%s).%s", version->slot, version_text(version), contents_text(version),
        version->conflict ? " It is kept beside the other save until you choose." : "");
}

/* Settling a conflict makes the server keep the side that lost, whatever is saved afterwards. */
static const saveslot_version *settle(struct session *session, const struct survey *survey,
                                      const saveslot_version *winner, const saveslot_version *side)
{
    saveslot_write write = {
        .base = survey->head ? survey->head->rev : NULL,
        .from_version = winner->rev,
        .resolves = (const char *[]){side->rev, survey->branch ? survey->branch->rev : side->rev},
        .resolve_count = 2,
    };
    saveslot_version *head;
    MUST(session, saveslot_write_version(session->client, survey->slot, &write, &head));
    return keep(head);
}

static void choose(struct session *session, struct survey *survey)
{
    enum side side = choose_side(survey);
    if (side == SIDE_SERVER) {
        fetch(session, survey, true);
        if (survey->branch && survey->head)
            settle(session, survey, survey->head, survey->branch);
        return;
    }
    const saveslot_version *sent = send_files(session, survey, SAVESLOT_KEEP_BOTH);
    if (side == SIDE_LOCAL && sent->conflict) {
        survey->tracking.held = sent;
        sent = settle(session, survey, sent, sent);
        tracking_note_held(&survey->tracking, sent, NULL);
    }
    report_sent(sent);
}

void sync_folder(const struct sync_job *job)
{
    struct session *session = job->session;
    struct survey survey = {.slot = job->slot, .root = job->root};
    survey.tracking = tracking_open(session, job->slot, job->root);
    survey.scan = scan_tree(job->root);
    survey.same_folder = is_same_folder(job, &survey);
    alarm(job->moment == SYNC_BEFORE_PLAY ? SYNC_PATIENCE_SECONDS : 0);
    report_any_death(session, &survey);
    survey.head = fetch_head(session, job->slot);
    alarm(0);
    survey_judge(session, &survey);

    /* A running game would save over what was fetched, and that would pass for the next save. */
    if ((survey.verdict == VERDICT_FETCH || survey.verdict == VERDICT_CHOOSE) &&
        job->moment == SYNC_ALONE && !is_free(job->root, F_OFD_GETLK))
        fail(EXIT_TRY_AGAIN, "in_play",
             "The server has another save, but a game is running in '%s'. Nothing was changed.",
             job->root);

    switch (survey.verdict) {
    case VERDICT_NO_SAVE:
        print_json("{}");
        say("'%s' has no save yet, here or on the server.", job->slot);
        break;
    case VERDICT_IN_STEP:
        print_json(survey.head->json);
        say("'%s' is up to date, at %s.", job->slot, version_text(survey.head));
        break;
    case VERDICT_SEND:
        report_sent(send_files(session, &survey, SAVESLOT_REJECT));
        break;
    case VERDICT_FETCH:
        fetch(session, &survey, false);
        break;
    case VERDICT_CHOOSE:
        choose(session, &survey);
        break;
    }
    take_note(&survey, "landing", tracking_foreign_landing(&survey.tracking));
    take_note(&survey, "folder", folder_identity(job->root));
}
