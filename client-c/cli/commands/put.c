/* `put`: sends a file, a folder or a stream, and says what came of it. */
#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/commands/commands.h"
#include "client-c/cli/folders/limits.h"
#include "client-c/cli/folders/registry.h"
#include "client-c/cli/folders/sending.h"
#include "client-c/cli/remote/describe.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static saveslot_policy chosen_policy(const struct session *session)
{
    const char *name = option(OPTION_ON_CONFLICT);
    /* A template's source is the studio's repository, whichever machine publishes it. */
    if (!name)
        return option(OPTION_FORCE) || session->access == ACCESS_TEMPLATES ? SAVESLOT_OVERWRITE
                                                                           : SAVESLOT_REJECT;
    for (saveslot_policy policy = 0; saveslot_policy_name(policy); policy++)
        if (strcasecmp(name, saveslot_policy_name(policy)) == 0)
            return policy;
    fail(EXIT_USAGE, "usage",
         "--on-conflict is reject, keep, overwrite, playtime or progress, not '%s'.", name);
}

static _Noreturn void fail_in_conflict(const saveslot_problem *problem, const char *slot)
{
    saveslot_problem worded = *problem;
    if (!problem->head)
        worded.detail = textf("The server no longer has '%s'. Nothing was saved.", slot);
    else
        worded.detail =
            textf("'%s' %s %s, which this save does not continue. Nothing was saved.", slot,
                  problem->head->deleted ? "was deleted in" : "is at", version_text(problem->head));
    fail_with(&worded,
              "Keep both with --on-conflict keep, or make this one the head with --force.");
}

static void report(const struct session *session, const saveslot_version *version,
                   const saveslot_version *base)
{
    print_json(version->json);
    const char *sent = textf("%s; sent %s", contents_text(version),
                             size_text(saveslot_get_traffic(session->client).sent_bytes));
    if (base && strcmp(base->rev, version->rev) == 0)
        say("'%s' is unchanged, at version %" PRId64 ".", version->slot, version->version);
    else
        say("Saved '%s' as version %" PRId64 " (%s).", version->slot, version->version, sent);
    if (version->head)
        say("The head is still %s.%s", version_text(version->head),
            version->conflict ? " Both are kept until you choose with 'saveslot resolve'." : "");
    if (version->applied)
        say_applied(version->applied);
}

/* What the path leaves out stays in the save as the head has it, or the base if that must be it. */
static const saveslot_version *version_to_carry(const struct sending *sending)
{
    struct session *session = sending->session;
    const struct place *place = sending->tracking->place;
    if (place->name || session->access == ACCESS_TEMPLATES)
        return NULL;
    bool is_on_base = sending->on_conflict == SAVESLOT_REJECT && !option(OPTION_BASE);
    return is_on_base ? sending->base : fetch_head(session, sending->slot);
}

static const saveslot_version *send_when_quiet(struct sending *sending, const char *path)
{
    const struct place *place = sending->tracking->place;
    for (bool is_first = true;; is_first = false) {
        if (place->root)
            *sending->scan = tracking_scan(sending->tracking);
        if (is_first)
            scan_print_warnings(sending->scan);
        const saveslot_version *version = NULL;
        if (sending->scan->listing.count > 0)
            version = send_scan(sending);
        else if (!(sending->changing = find_changing(place, sending->scan)))
            fail(EXIT_FAILED, "file_error", "'%s' holds no files, so nothing was saved.", path);
        if (!sending->changing)
            return version;
        refuse_endless_change(place, sending->changing);
    }
}

void run_put(struct session *session, char **words)
{
    const char *slot = words[0], *path = words[1];
    struct place place = {.name = "save"};
    struct entry stream;
    struct scan scan = {0};
    if (is_stream(path)) {
        stream = read_stream_within_limits(session, path);
        scan.listing = (struct listing){.files = &stream, .count = 1};
    } else if (access(path, F_OK) == 0) {
        place = record_open(slot, absolute_path(path)).place;
    } else {
        fail_file("read", path);
    }
    struct tracking tracking = tracking_open(session, slot, &place);
    if (tracking.incoming)
        fail(EXIT_FAILED, "unfinished_get",
             "A 'get' into '%s' was stopped half way, so it may mix two saves. Run it again first.",
             path);

    struct sending sending = {session,
                              slot,
                              &tracking,
                              &scan,
                              tracking.base,
                              .on_conflict = chosen_policy(session),
                              .lone_name = "save"};
    sending.carried = version_to_carry(&sending);
    const saveslot_version *version = send_when_quiet(&sending, path);
    if (session_failed_with(session, "stale_base") || session_failed_with(session, "slot_exists")) {
        tracking_note_conflict(&tracking);
        fail_in_conflict(saveslot_last_problem(session->client), slot);
    }
    if (!version)
        session_fail(session);
    report(session, version, tracking.base);
}
