/* Each update counts exactly once, and the later of two values wins. */
#include "tests/simulation/devices.h"
#include "tests/simulation/model.h"

#include <stdlib.h>
#include <string.h>

const char *const update_names[UPDATE_KINDS] = {"gold",    "kills",  "best",    "fastest",
                                                "chapter", "volume", "unlocks", "bestiary"};
const char *const achievement_names[ACHIEVEMENTS] = {"boss", "ending", "expansion"};

static struct update {
    enum update_kind kind;
    int64_t value, value_before;
    const struct device *device;
    enum person person;
    enum custody custody;
} updates[PLAN_STEPS];
static int count;

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared */
#define EACH_UPDATE(update) \
    for (struct update *update = updates; update < updates + count; update++)
/* NOLINTEND(bugprone-macro-parentheses) */

struct progress progress_at(const struct device *device)
{
    struct progress progress = {0};
    for (int kind = UPDATE_GOLD; kind <= UPDATE_CHAPTER; kind++)
        progress.of[kind] = (int64_t)saveslot_sync_stat(device->sync, update_names[kind], NULL);
    progress.of[UPDATE_VOLUME] =
        strtol(saveslot_sync_setting(device->sync, "volume", "0"), NULL, 10);
    for (int i = 0; i < ACHIEVEMENTS; i++)
        progress.of[UPDATE_UNLOCK] |= saveslot_sync_is_unlocked(device->sync, achievement_names[i])
                                      << i;
    progress.of[UPDATE_JOURNAL] = saveslot_sync_entry(device->sync, "bestiary", "rat");
    return progress;
}

int updates_made(enum update_kind kind)
{
    int made = 0;
    EACH_UPDATE(update)
    made += update->kind == kind;
    return made;
}

static int64_t applied(enum update_kind kind, int64_t before, int64_t value)
{
    switch (kind) {
    case UPDATE_GOLD:
    case UPDATE_KILLS:
        return before + value;
    case UPDATE_BEST:
    case UPDATE_JOURNAL:
        return value > before ? value : before;
    case UPDATE_FASTEST:
        return value < before || before == 0 ? value : before;
    case UPDATE_UNLOCK:
        return before | 1 << value;
    default:
        return value;
    }
}

void update_add(const struct device *device, enum update_kind kind, int64_t value,
                const struct progress *before, enum custody custody)
{
    updates[count++] =
        (struct update){kind, value, before->of[kind], device, person_at(device), custody};
    int64_t shown = progress_at(device).of[kind], wanted = applied(kind, before->of[kind], value);
    if (shown != wanted)
        violation("a device shows its own updates at once", "%s shows %s as %lld, not %lld",
                  device->name, update_names[kind], (long long)shown, (long long)wanted);
}

void updates_change_custody(const struct device *device, enum custody custody)
{
    EACH_UPDATE(update)
    if (update->device == device && update->custody == QUEUED)
        update->custody = custody;
}

void model_all_on_disk(const struct device *device)
{
    saves_change_custody(device, ON_DISK);
    updates_change_custody(device, ON_DISK);
}

void model_queue_dropped(const struct device *device)
{
    saves_change_custody(device, IN_DOUBT);
    updates_change_custody(device, IN_DOUBT);
}

static void check_gold(enum person person, int64_t total)
{
    EACH_UPDATE(update)
    {
        if (update->kind != UPDATE_GOLD)
            continue;
        int times = (int)(total / update->value % 4), wanted = update->person == person;
        if (times > wanted || (times < wanted && update->custody != IN_DOUBT))
            violation(times > wanted ? "no update counts twice" : "no update is lost",
                      "%s's %lld gold counted %d times, in a total of %lld", update->device->name,
                      (long long)update->value, times, (long long)total);
    }
}

/* For the kinds whose order doesn't matter: it lies between the certain updates and all of them. */
static void check_range(enum person person, enum update_kind kind, int64_t found)
{
    int64_t certain = 0, all = 0;
    EACH_UPDATE(update)
    {
        if (update->kind != kind || update->person != person)
            continue;
        all = applied(kind, all, update->value);
        certain = update->custody == IN_DOUBT ? certain : applied(kind, certain, update->value);
    }
    bool is_short =
        kind == UPDATE_FASTEST ? certain && (!found || found > certain) : found < certain;
    bool is_over = kind == UPDATE_FASTEST ? found && (!all || found < all) : found > all;
    if (is_short || is_over)
        violation(is_over ? "no update counts twice" : "no update is lost", "%s is %lld, not %lld",
                  update_names[kind], (long long)found, (long long)(is_over ? all : certain));
}

/* Whether `later` must beat the value that an earlier update gave, or the lack of one. */
static bool must_beat(const struct update *later, int64_t value)
{
    if (later->custody == IN_DOUBT)
        return false;
    if (value == 0)
        return true;
    /* A merge takes the account's settings, and the greater stat, whichever came first. */
    return !this_run.had_guests && (later->value_before == value || !this_run.had_wrong_clock);
}

/* No two updates of these kinds have the same value. */
static void check_latest(enum person person, enum update_kind kind, int64_t found)
{
    bool was_set = found == 0;
    EACH_UPDATE(update)
    {
        if (update->kind != kind || update->person != person)
            continue;
        if (was_set && must_beat(update, found))
            violation(found ? "the later value wins" : "no update is lost",
                      "%s is %lld, though %s set it to %lld later", update_names[kind],
                      (long long)found, update->device->name, (long long)update->value);
        was_set |= update->value == found;
    }
    if (!was_set)
        violation("no update counts twice", "%s is %lld, which nobody set", update_names[kind],
                  (long long)found);
}

void check_final_progress(enum person person, const struct progress *found)
{
    check_gold(person, found->of[UPDATE_GOLD]);
    for (enum update_kind kind = UPDATE_GOLD; kind < UPDATE_KINDS; kind++) {
        if (kind == UPDATE_CHAPTER || kind == UPDATE_VOLUME)
            check_latest(person, kind, found->of[kind]);
        else
            check_range(person, kind, found->of[kind]);
    }
}
