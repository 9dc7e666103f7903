#include "client-c/cli/folders/notes.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/home.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/folders/names.h"
#include "common/buffer.h"

#include <string.h>

/* A note that is missing reads as "". */
static const char *read_note(const struct tracking *tracking, const char *kind)
{
    const char *text = read_text_if_any(tracking_record(tracking, kind));
    return text ? text : "";
}

static bool is_noted(const struct tracking *tracking, const char *kind, const char *text)
{
    return strcmp(read_note(tracking, kind), text) == 0;
}

static void take_note(const struct tracking *tracking, const char *kind, const char *text)
{
    if (is_noted(tracking, kind, text))
        return;
    home_upgrade();
    write_private(tracking_record(tracking, kind), text);
}

static struct names read_removed(const struct tracking *tracking)
{
    char *rest = textf("%s", read_note(tracking, "removals"));
    struct names names = names_new(strlen(rest) / 2);
    for (const char *line; (line = strsep(&rest, "\n")) && rest;)
        if (*line && (line = name_decode(line)))
            names.items[names.count++] = line;
    names_sort(&names);
    return names;
}

/* The note stays if the power fails, and then reads as a crash. */
void notes_begin_play(const struct tracking *tracking)
{
    struct changes changes = changes_find(tracking);
    struct names removed = read_removed(tracking);
    bool is_clean = is_noted(tracking, "session", "");
    /* What is missing already must not pass for the game's doing. */
    for (size_t i = 0; i < changes.files.count; i++)
        is_clean &= listing_find(&changes.scan.listing, changes.files.items[i]) ||
                    names_have(&removed, changes.files.items[i]);
    take_note(tracking, "session", is_clean ? "playing" : "crashed");
}

static void note_ending(const struct changes *changes, const struct ended_play *ended)
{
    const struct tracking *tracking = changes->tracking;
    if (!ended->ended_well || is_noted(tracking, "session", "crashed")) {
        take_note(tracking, "session", "crashed");
        return;
    }
    struct saveslot_buffer text = {0};
    saveslot_buffer_add_text(&text, "");
    for (size_t i = 0; i < changes->files.count; i++)
        if (!listing_find(&changes->scan.listing, changes->files.items[i]))
            saveslot_buffer_add_text(&text, textf("%s\n", name_encode(changes->files.items[i])));
    take_note(tracking, "removals", keep(text.failed ? NULL : text.bytes));
    take_note(tracking, "session", "");
}

/* As when a link leads to a card that has been taken out. */
static bool may_be_out_of_reach(const struct changes *changes)
{
    const struct listing *synced = &changes->tracking->synced;
    for (size_t i = 0; i < synced->count; i++)
        if (scan_is_unsyncable(&changes->scan, synced->files[i].name))
            return true;
    return false;
}

/* What a game writes in an emptied or new folder is a blank save, not the next one. */
void notes_take(const struct changes *changes, const struct ended_play *ended)
{
    const struct tracking *tracking = changes->tracking;
    const char *now = place_identity(tracking->place);
    const char *landing = tracking_foreign_landing(tracking);
    if (*landing && !is_noted(tracking, "landing", landing))
        take_note(tracking, "folder", "used for another slot or account");
    if (changes->scan.listing.count == 0 && changes->synced.count > 0) {
        /* A roguelike erases its save at a death; some also do while in play, and may crash. */
        if (ended && ended->ended_well && tracking->held->permadeath &&
            !may_be_out_of_reach(changes) && is_noted(tracking, "folder", now))
            take_note(tracking, "death", tracking->held->rev);
        take_note(tracking, "folder", "emptied");
    }
    if (!ended)
        return;
    /* Some games save by swapping in a whole new folder. */
    if (is_noted(tracking, "folder", ended->identity_before))
        take_note(tracking, "folder", now);
    note_ending(changes, ended);
}

struct notes notes_read(const struct tracking *tracking)
{
    return (struct notes){
        .is_same_folder = is_noted(tracking, "folder", place_identity(tracking->place)) ||
                          is_noted(tracking, "folder", ""),
        .after_crash = !is_noted(tracking, "session", ""),
        .removed_by_game = read_removed(tracking),
    };
}

void notes_clear(const struct tracking *tracking, bool is_a_side)
{
    take_note(tracking, "landing", tracking_foreign_landing(tracking));
    take_note(tracking, "folder", place_identity(tracking->place));
    if (is_a_side)
        return;
    take_note(tracking, "removals", "");
    take_note(tracking, "session", "");
}

const char *notes_death(const struct tracking *tracking)
{
    return read_text_if_any(tracking_record(tracking, "death"));
}

void notes_clear_death(const struct tracking *tracking)
{
    remove_tree(tracking_record(tracking, "death"));
}
