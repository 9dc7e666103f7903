/* Contents and revs decide. No file's date does. */
#include "client-c/cli/folders/survey.h"

#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"

#include <fcntl.h>
#include <string.h>

enum {
    SUSPICIOUS_SHRINKAGE = 4 /* times smaller: more likely a blank or cut save than the next one */
};

/* What the server says of the version that the folder last synced. */
enum fate {
    FATE_KEPT,
    FATE_RETIRED, /* thinned, purged, or hidden by permadeath */
    FATE_LOST,    /* it never heard of it, so it has been restored from a backup */
};

struct folder {
    struct session *session;
    struct scan scan;
    char (*hashes)[65]; /* of each file, once needed */
};

const char *folder_identity(const char *root)
{
    struct statx status = {0};
    if (statx(AT_FDCWD, root, 0, STATX_INO | STATX_BTIME, &status) != 0)
        fail_file("read", root);
    /* Inode numbers are reused at once, and on FAT they change with each mount. */
    if (status.stx_mask & STATX_BTIME)
        return textf("%lld.%u", (long long)status.stx_btime.tv_sec, status.stx_btime.tv_nsec);
    return "undated";
}

/* A file that can't be read matches nothing; sending it then reports why. */
static bool has_file(const struct folder *folder, size_t index, const saveslot_version *version)
{
    const struct scanned_file *here = &folder->scan.files[index];
    const saveslot_file *file = saveslot_version_file(version, here->path);
    if (!file || !S_ISREG(here->status.st_mode) || file->size != (uint64_t)here->status.st_size)
        return false;
    char *hash = folder->hashes[index];
    if (!*hash &&
        saveslot_hash(folder->session->client, &(saveslot_content){.file = here->disk_path},
                      hash) == SAVESLOT_CANCELLED)
        session_fail(folder->session);
    return strcmp(hash, file->sha256) == 0;
}

static bool holds_only(const struct folder *folder, const saveslot_version *version,
                       const saveslot_version *or_else)
{
    for (size_t i = 0; i < folder->scan.count; i++)
        if (!has_file(folder, i, version) && !has_file(folder, i, or_else))
            return false;
    return true;
}

/* Of the version's files, less those that --exclude hides from the scan. */
static size_t count_included(const saveslot_version *version, uint64_t *size)
{
    size_t count = 0;
    *size = 0;
    for (size_t i = 0; i < version->file_count; i++) {
        if (option_matches(OPTION_EXCLUDE, version->files[i].path))
            continue;
        count++;
        *size += version->files[i].size;
    }
    return count;
}

static bool holds_exactly(const struct folder *folder, const saveslot_version *version)
{
    return version && count_included(version, &(uint64_t){0}) == folder->scan.count &&
           holds_only(folder, version, NULL);
}

static bool have_same_files(const saveslot_version *first, const saveslot_version *second)
{
    bool same = first->file_count == second->file_count;
    for (size_t i = 0; same && i < first->file_count; i++)
        same = strcmp(first->files[i].path, second->files[i].path) == 0 &&
               strcmp(first->files[i].sha256, second->files[i].sha256) == 0;
    return same;
}

static bool is_head(const struct survey *survey, const saveslot_version *version)
{
    return survey->head && version && strcmp(survey->head->rev, version->rev) == 0;
}

static enum fate ask_fate(struct session *session, struct survey *survey,
                          const saveslot_version *held)
{
    if (!held || is_head(survey, held))
        return FATE_KEPT;
    saveslot_version *now;
    ATTEMPT(session, saveslot_get_version(session->client, survey->slot, held->rev, &now));
    if (session_met(session, "version_not_found") || session_met(session, "slot_not_found"))
        return FATE_LOST;
    if (session_met(session, "version_gone") || session_met(session, "slot_purged") ||
        session_met(session, "permadeath"))
        return FATE_RETIRED;
    session_check(session);
    keep(now);
    survey->branch = now->conflict ? held : NULL;
    return FATE_KEPT;
}

static enum verdict choose_because(struct survey *survey, const char *reason)
{
    survey->reason = reason;
    return VERDICT_CHOOSE;
}

/* The folder has changed, and the server has not. */
static enum verdict judge_change(struct survey *survey)
{
    uint64_t size_before;
    count_included(survey->base, &size_before);
    if (survey->same_folder && survey->size * SUSPICIOUS_SHRINKAGE >= size_before)
        return VERDICT_SEND;
    survey->base = NULL;
    return choose_because(survey,
                          survey->same_folder
                              ? "The save here has become much smaller than the server's."
                              : "This folder has been emptied, replaced or used for another save.");
}

static enum verdict judge(const struct folder *folder, struct survey *survey)
{
    const saveslot_version *head = survey->head, *held = survey->tracking.held,
                           *incoming = survey->tracking.incoming;
    held = held && held->deleted ? NULL : held;
    if (folder->scan.count == 0)
        return head || incoming ? VERDICT_FETCH : VERDICT_NO_SAVE;
    if (holds_exactly(folder, head))
        return is_head(survey, held) && !incoming && have_same_files(head, held) ? VERDICT_IN_STEP
                                                                                 : VERDICT_FETCH;

    enum fate fate = ask_fate(folder->session, survey, held);
    bool unchanged = incoming ? holds_only(folder, held, incoming) : holds_exactly(folder, held);
    if (incoming && unchanged)
        return VERDICT_FETCH;
    if (incoming)
        return choose_because(survey, "A download was stopped half way, and then saved over.");
    if (!head && (!held || fate == FATE_LOST))
        return VERDICT_SEND;
    if (!head && (unchanged || held->permadeath))
        return VERDICT_FETCH;
    if (!head)
        return choose_because(survey, "The save was deleted elsewhere, and has changed here.");
    if (!held)
        return choose_because(survey,
                              "This folder is new to the slot, and holds a different save.");

    /* Naming a purged run of permadeath lets the server refuse to bring it back. */
    survey->base = fate == FATE_KEPT || held->permadeath ? held : NULL;
    if (survey->branch)
        return choose_because(survey,
                              "Both saves are on the server, and the choice is still open.");
    if (!unchanged && !is_head(survey, held) && have_same_files(head, held))
        survey->base = head;
    if (!unchanged && is_head(survey, survey->base))
        return judge_change(survey);
    if (fate == FATE_LOST)
        return choose_because(survey, "The server no longer has the save that this folder synced.");
    if (!unchanged)
        return choose_because(survey, "The save has changed both here and on another device.");
    return VERDICT_FETCH;
}

void survey_judge(struct session *session, struct survey *survey)
{
    struct folder folder = {session, survey->scan, NULL};
    folder.hashes = new_array(folder.scan.count, sizeof *folder.hashes);
    for (size_t i = 0; i < folder.scan.count; i++)
        survey->size += (uint64_t)folder.scan.files[i].status.st_size;
    /* Files that are as `rm` left them are the deleted save, not a new one. */
    struct tracking *tracking = &survey->tracking;
    if (!survey->head && !tracking->held && holds_exactly(&folder, tracking->removed))
        tracking->held = tracking->removed;
    survey->verdict = judge(&folder, survey);
}
