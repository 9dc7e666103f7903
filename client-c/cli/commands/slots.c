/* The commands on slots that move no files. */
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/base/prompts.h"
#include "client-c/cli/commands/commands.h"
#include "client-c/cli/folders/tracking.h"
#include "client-c/cli/remote/describe.h"

#include <inttypes.h>
#include <string.h>

static const char *number_text(int64_t number)
{
    return textf("%" PRId64, number);
}

static const char *marks_of(const saveslot_version *version, bool head)
{
    const char *marks =
        textf("%s%s%s%s%s%s", head ? ", head" : "", version->deleted ? ", deleted" : "",
              version->conflict ? ", conflict" : "", version->pinned ? ", pinned" : "",
              version->permadeath ? ", permadeath" : "",
              version->conflicts ? textf(", %s", count_text((size_t)version->conflicts, "conflict"))
                                 : "");
    return *marks ? marks + 2 : NULL;
}

/* Outer spaces are part of a name, and would not show. */
static const char *shown_name(const char *name)
{
    return strcmp(name, trimmed(name)) == 0 ? name : textf("'%s'", name);
}

static void print_heads(const saveslot_versions *list, const char *heading, const char *if_empty)
{
    keep(list);
    print_json(list->json);
    table_row(heading, "VERSION", "SAVED", "DEVICE", "SIZE", "LABEL", "");
    for (size_t i = 0; i < list->count; i++) {
        const saveslot_version *row = &list->items[i];
        table_row(shown_name(row->slot), number_text(row->version), time_text(row->saved_at),
                  row->device, row->deleted ? NULL : size_text(row->size), row->label,
                  marks_of(row, false));
    }
    table_print(if_empty);
}

static void list_files(struct session *session, const char *slot)
{
    const saveslot_version *version = fetch_version(session, slot, option(OPTION_VERSION));
    print_json(version->json);
    table_row("PATH", "SIZE", "");
    for (size_t i = 0; i < version->file_count; i++)
        table_row(version->files[i].path, size_text(version->files[i].size),
                  version->files[i].shared ? "shared" : NULL);
    table_print("No files.");
}

void run_ls(struct session *session, char **words)
{
    if (words[0]) {
        list_files(session, words[0]);
    } else if (session->access == ACCESS_TEMPLATES) {
        run_templates(session, words);
    } else {
        saveslot_versions *slots;
        MUST(session, saveslot_list_slots(session->client, option(OPTION_DELETED), NULL, &slots));
        print_heads(slots, "SLOT", "No saves yet.");
    }
}

void run_templates(struct session *session, char **words)
{
    (void)words;
    saveslot_versions *templates;
    MUST(session, saveslot_list_templates(session->client, &templates));
    print_heads(templates, "TEMPLATE", "The game has no templates.");
}

static const saveslot_versions *fetch_history(struct session *session, const char *slot)
{
    saveslot_versions *versions;
    MUST(session, saveslot_list_versions(session->client, slot, &versions));
    return keep(versions);
}

/* NULL if the slot is deleted, or never was. */
static const char *head_rev(struct session *session, const char *slot)
{
    const saveslot_version *head = fetch_head(session, slot);
    return head ? head->rev : NULL;
}

void run_history(struct session *session, char **words)
{
    const saveslot_versions *list = fetch_history(session, words[0]);
    if (print_json(list->json))
        return;
    const char *head = head_rev(session, words[0]);
    table_row("VERSION", "SAVED", "DEVICE", "SIZE", "BUILD", "PLAYTIME", "PROGRESS", "LABEL", "");
    for (size_t i = 0; i < list->count; i++) {
        const saveslot_version *row = &list->items[i];
        table_row(number_text(row->version), time_text(row->saved_at), row->device,
                  size_text(row->size), row->build, row->playtime.text, row->progress.text,
                  row->label, marks_of(row, head && strcmp(head, row->rev) == 0));
    }
    table_print("No versions are left.");
    if (!head && list->count > 0)
        say("The slot is deleted. 'saveslot restore' brings it back.");
}

static const char **open_conflicts(struct session *session, const char *slot, size_t *count)
{
    const saveslot_versions *list = fetch_history(session, slot);
    const char **revs = new_array(list->count, sizeof *revs);
    *count = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].conflict)
            revs[(*count)++] = list->items[i].rev;
    return revs;
}

static void write_and_report(struct session *session, const char *slot, saveslot_write write)
{
    write.label = option(OPTION_LABEL);
    write.permadeath = option(OPTION_PERMADEATH);
    write.on_conflict = option(OPTION_FORCE) ? SAVESLOT_OVERWRITE : SAVESLOT_REJECT;
    saveslot_version *version;
    ATTEMPT(session, saveslot_write_version(session->client, slot, &write, &version));
    if (session_failed_with(session, "slot_exists")) {
        saveslot_problem worded = *saveslot_last_problem(session->client);
        worded.detail = textf("'%s' already holds a save.", slot);
        fail_with(&worded, "Choose another name, or replace it with --force.");
    }
    if (!version)
        session_fail(session);
    keep(version);
    print_json(version->json);
    say("'%s' is now at version %" PRId64 " (%s). Use 'get' to load it.", slot, version->version,
        contents_text(version));
}

void run_restore(struct session *session, char **words)
{
    const char *head = head_rev(session, words[0]);
    if (head && !words[1])
        fail(EXIT_USAGE, "usage",
             "Name the VERSION to go back to. 'saveslot %shistory' lists them.",
             session->access == ACCESS_TEMPLATES ? "admin template " : "");
    write_and_report(session, words[0],
                     (saveslot_write){.base = head, .from_version = words[1] ? words[1] : "head"});
}

void run_resolve(struct session *session, char **words)
{
    saveslot_write write = {.base = head_rev(session, words[0]), .from_version = words[1]};
    write.resolves = open_conflicts(session, words[0], &write.resolve_count);
    if (write.resolve_count == 0)
        fail(EXIT_FAILED, "no_conflict", "'%s' has no open conflict.", words[0]);
    write_and_report(session, words[0], write);
}

void run_copy(struct session *session, char **words)
{
    write_and_report(
        session, words[1],
        (saveslot_write){.from_slot = words[0], .from_version = option(OPTION_VERSION)});
}

void run_new(struct session *session, char **words)
{
    write_and_report(session, words[0], (saveslot_write){.template_name = words[1]});
}

static void set_pinned(struct session *session, char **words, bool pinned)
{
    saveslot_version *version;
    MUST(session, saveslot_pin(session->client, words[0], words[1], pinned, &version));
    keep(version);
    print_json(version->json);
    say("%s %s.", pinned ? "Pinned" : "Unpinned", version_text(version));
}

void run_pin(struct session *session, char **words)
{
    set_pinned(session, words, true);
}

void run_unpin(struct session *session, char **words)
{
    set_pinned(session, words, false);
}

/* The slot's head, which for a purge may be a tombstone. */
static const saveslot_version *head_to_delete(struct session *session, const char *slot)
{
    const saveslot_version *row = option(OPTION_PURGE) ? fetch_row(session, slot) : NULL;
    return row ? row : fetch_version(session, slot, NULL);
}

void run_rm(struct session *session, char **words)
{
    const saveslot_version *head = head_to_delete(session, words[0]);
    saveslot_deletion deletion = {.base = head->rev, .purge = option(OPTION_PURGE)};
    bool for_good = deletion.purge || head->permadeath;
    if (for_good)
        ask_to_confirm(textf("This erases '%s' and its history, for good.", words[0]));
    if (option(OPTION_FORCE))
        deletion.resolves = open_conflicts(session, words[0], &deletion.resolve_count);
    MUST(session, saveslot_delete(session->client, words[0], &deletion, NULL));
    tracking_forget(session, words[0]);
    print_json("{}");
    say(for_good ? "Erased '%s'." : "Deleted '%s'. For a while, 'restore' brings it back.",
        words[0]);
}
