/* No save is lost unless its player gave it up, and no dead run returns. */
#include "tests/simulation/devices.h"
#include "tests/simulation/model.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAP_BYTES = 1500
};

/* From least to most. */
enum need {
    NEED_NOTHING,
    NEED_HISTORY,
    NEED_PLAYABLE /* the head, or a side of an open conflict */
};

enum life {
    ALIVE,
    DEAD_OR_ALIVE,
    DEAD,
    REVIVED /* its old copies are dead, and its new ones alive, under the same labels */
};

/* A step makes at most one save. */
static struct entry {
    struct save save;
    enum custody custody;
    enum need need;
    enum life life;              /* of the playthrough, in its first save */
    const struct device *killer; /* the same */
} entries[PLAN_STEPS + 1];
static int count;

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared */
#define EACH_ENTRY(each) for (struct entry *each = entries + 1; each <= entries + count; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

const struct save *save_numbered(int number)
{
    return &entries[number].save;
}

static struct entry *playthrough_of(int number)
{
    return &entries[entries[number].save.playthrough];
}

struct save save_draft(struct turn *turn, int parent)
{
    const struct save *before = save_numbered(parent);
    int number = count + 1;
    const char *label = textf("s%d", number);
    /* A map seldom changes, and then only a little, so that it travels by hash and as a delta. */
    struct bytes map = parent ? before->map : random_bytes((uint64_t)pick(turn, 2), MAP_BYTES);
    return (struct save){.number = number,
                         .parent = parent,
                         .playthrough = parent ? before->playthrough : number,
                         .permadeath = parent ? before->permadeath
                                              : has_option(OPTION_RUNS) && pick(turn, 3) < 2,
                         .device = turn->device,
                         .person = person_at(turn->device),
                         .slot = turn->slot,
                         .format = turn->device->format,
                         .playtime = before->playtime + 1 + pick(turn, 3),
                         .progress = pick(turn, 4) / 4.0,
                         .label = label,
                         .text = bytes_of(textf("This is %s.", label)),
                         .map = pick(turn, 3) == 2 ? random_edit((uint64_t)number, map, 2) : map};
}

static void lower_need(struct entry *entry, enum need need)
{
    entry->need = need < entry->need ? need : entry->need;
}

/* A save gives way to the next, unless that changes the format. */
static void put_on_disk(struct entry *entry)
{
    for (bool was_on_disk = false; !was_on_disk; entry = &entries[entry->save.parent]) {
        struct entry *parent = &entries[entry->save.parent];
        entry->custody = ON_DISK;
        lower_need(parent, parent->save.format == entry->save.format ? NEED_NOTHING : NEED_HISTORY);
        was_on_disk = parent->custody == ON_DISK;
    }
}

void save_add(const struct save *save, enum custody custody)
{
    entries[++count] = (struct entry){.save = *save, .custody = custody, .need = NEED_PLAYABLE};
    if (custody == ON_DISK)
        put_on_disk(&entries[count]);
}

void saves_change_custody(const struct device *device, enum custody custody)
{
    EACH_ENTRY(entry)
    {
        if (entry->save.device != device || entry->custody != QUEUED)
            continue;
        entry->custody = custody;
        if (custody == ON_DISK)
            put_on_disk(entry);
    }
}

int save_shown(const char *label)
{
    long number = label && *label == 's' ? strtol(label + 1, NULL, 10) : 0;
    if (number < 1 || number > count)
        violation("a save comes back as it was", "no game saved \"%s\"", label ? label : "");
    if (entries[number].custody == IN_DOUBT)
        put_on_disk(&entries[number]);
    return (int)number;
}

static bool has_file(const saveslot_sync_loaded *loaded, const char *path, struct bytes bytes)
{
    for (const saveslot_sync_file *file = loaded->files; file < loaded->files + loaded->file_count;
         file++)
        if (strcmp(file->path, path) == 0)
            return file->size == bytes.size && memcmp(file->data, bytes.data, bytes.size) == 0;
    return false;
}

int save_loaded(const struct device *device, const saveslot_sync_loaded *loaded)
{
    const saveslot_sync_info *info = &loaded->info;
    const struct save *save = save_numbered(save_shown(info->label));
    if (!has_file(loaded, "save", save->text) || !has_file(loaded, "map", save->map) ||
        info->format != save->format || info->playtime != save->playtime ||
        info->progress != save->progress || loaded->recovery != SAVESLOT_INTACT)
        violation("a save comes back as it was", "%s has an altered %s", device->name, save->label);
    if (info->permadeath != save->permadeath)
        violation("permadeath holds for a whole run, and for nothing else",
                  "%s has %s %s permadeath", device->name, save->label,
                  info->permadeath ? "with" : "without");
    return save->number;
}

const char *saves_text(save_set saves)
{
    const char *text = "";
    EACH_ENTRY(entry)
    if (saves & ONLY(entry->save.number))
        text = textf("%s%s%s", text, *text ? " " : "", entry->save.label);
    return *text ? text : "nothing";
}

static void lower_needs(save_set saves, enum need need)
{
    EACH_ENTRY(entry)
    if (saves & ONLY(entry->save.number))
        lower_need(entry, need);
}

void saves_given_up(save_set saves)
{
    lower_needs(saves, NEED_HISTORY);
}

void saves_erased(save_set saves)
{
    lower_needs(saves, NEED_NOTHING);
}

void run_died(const struct device *device, int save)
{
    if (playthrough_of(save)->life != REVIVED)
        playthrough_of(save)->life = DEAD;
    playthrough_of(save)->killer = device;
}

void run_may_have_died(int save)
{
    if (save > 0 && save_numbered(save)->permadeath && playthrough_of(save)->life == ALIVE)
        playthrough_of(save)->life = DEAD_OR_ALIVE;
}

void run_revived(int save)
{
    playthrough_of(save)->life = REVIVED;
}

static bool descends_from(const struct save *save, const struct save *ancestor)
{
    while (save->number > ancestor->number)
        save = save_numbered(save->parent);
    return save == ancestor;
}

/* A run that another game displaces stays as a conflict, and so does a tie. */
static bool policy_prefers(const struct save *winner, const struct save *loser)
{
    if (winner->person != loser->person || winner->slot != loser->slot ||
        descends_from(loser, winner) ||
        (loser->permadeath && winner->playthrough != loser->playthrough))
        return false;
    return (policy() == SAVESLOT_OVERWRITE && winner->format >= loser->format) ||
           (policy() == SAVESLOT_HIGHER_PLAYTIME && winner->playtime > loser->playtime) ||
           (policy() == SAVESLOT_HIGHER_PROGRESS && winner->progress > loser->progress);
}

static enum need need_of(const struct entry *entry)
{
    if (entry->custody == IN_DOUBT || playthrough_of(entry->save.number)->life != ALIVE)
        return NEED_NOTHING;
    enum need need = entry->need;
    EACH_ENTRY(rival)
    if (need == NEED_PLAYABLE && policy_prefers(&rival->save, &entry->save))
        need = NEED_HISTORY;
    /* History gives way at the quota, and no device keeps it for a server that goes back. */
    return need == NEED_HISTORY &&
                   (this_run.was_limited || this_run.was_restored || this_run.was_purged)
               ? NEED_NOTHING
               : need;
}

bool save_must_be_playable(int number)
{
    if (number <= 0 || need_of(&entries[number]) != NEED_PLAYABLE)
        return false;
    EACH_ENTRY(child)
    if (child->save.parent == number)
        return false; /* it is queued or in doubt, and may have taken its parent's place */
    return true;
}

static void check_owner(enum person person, save_set saves)
{
    EACH_ENTRY(entry)
    if (saves & ONLY(entry->save.number) && entry->save.person != person)
        violation("accounts stay apart", "%s is in the other person's account", entry->save.label);
}

void check_offered(const struct device *device, save_set saves)
{
    check_owner(person_at(device), saves);
    EACH_ENTRY(entry)
    {
        const struct entry *run = playthrough_of(entry->save.number);
        if (saves & ONLY(entry->save.number) && run->life == DEAD && run->killer == device)
            violation("no dead run returns", "%s offers %s, of a run that died there", device->name,
                      entry->save.label);
    }
}

void check_final_saves(enum person person, save_set playable, save_set stored)
{
    check_owner(person, stored);
    EACH_ENTRY(entry)
    {
        const struct save *save = &entry->save;
        if (save->person != person)
            continue;
        bool is_playable = playable & ONLY(save->number), is_stored = stored & ONLY(save->number);
        if (is_playable && playthrough_of(save->number)->life == DEAD)
            violation("no dead run returns", "%s can be played, and its run died", save->label);
        if (!is_playable && need_of(entry) == NEED_PLAYABLE)
            violation("no save is lost", "%s is %s, and nobody gave it up", save->label,
                      is_stored ? "only in the history" : "gone");
        if (!is_stored && need_of(entry) == NEED_HISTORY)
            violation("what was given up stays in the history", "%s is gone", save->label);
    }
}
