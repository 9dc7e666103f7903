/* `put`: sends a file, a folder or a stream, and says what came of it. */
#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/commands/commands.h"
#include "client-c/cli/folders/sending.h"
#include "client-c/cli/remote/describe.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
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

static struct scan scan_stream(const char *path)
{
    int stream = strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct scanned_file *file = new_array(1, sizeof *file);
    *file = (struct scanned_file){.disk_path = scratch_file(), .path = ""};
    int copy = open(file->disk_path, O_WRONLY | O_CLOEXEC);
    if (stream < 0 || copy < 0 || !copy_stream(stream, copy) || fstat(copy, &file->status) != 0)
        fail_file("read", path);
    close(copy);
    return (struct scan){.files = file, .count = 1};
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

void run_put(struct session *session, char **words)
{
    const char *slot = words[0];
    struct source source = {0};
    if (is_stream(words[1])) {
        source.scan = scan_stream(words[1]);
    } else {
        char *root = realpath(words[1], NULL);
        if (!root)
            fail_file("read", words[1]);
        source.root = keep(root);
    }
    struct tracking tracking = tracking_open(session, slot, source.root);
    if (tracking.incoming)
        fail(EXIT_FAILED, "unfinished_get",
             "A 'get' into '%s' was stopped half way, so it may mix two saves. Run it again first.",
             words[1]);

    const saveslot_version *version =
        send_source(session, slot, &tracking, &source, chosen_policy(session));
    if (source.scan.count == 0)
        fail(EXIT_FAILED, "file_error", "'%s' holds no files, so nothing was saved.", words[1]);
    if (session_met(session, "stale_base") || session_met(session, "slot_exists")) {
        tracking_note_conflict(&tracking);
        fail_in_conflict(saveslot_last_problem(session->client), slot);
    }
    if (!version)
        session_fail(session);

    report(session, version, tracking.base);
}
