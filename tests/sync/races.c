/*
 * Three games play at once on real threads, lose requests and replies, and are killed by a signal.
 * This looks for what tests/simulation can't, since that runs on one thread.
 *
 * A save is a set of words. Each save adds a new word to the one that was loaded, and a conflict is
 * settled by uniting its sides. So whatever is lost at any point is a word missing at the end.
 * RACES_SEED and RACES_LIVES choose another or a longer run.
 */
#include "tests/sync/races.h"
#include "tests/sync/devices.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

enum {
    DEVICES = 3,
    MOST_STEPS = 40, /* in a life, before the kill is set for some time in the next few */
    KILL_MS = 30,
    LOSS_PERCENT = 10
};
static const char *const slots[] = {"a", "b", "deleted-at-times"};
static const char *const names[DEVICES] = {"pc", "deck", "phone"};

void die_within(uint64_t *seed, int ms)
{
    /* Under an emulator, the game would otherwise die before its first save. */
    long us = 1000 + (long)random_below(seed, 1000 * (uint64_t)ms * setting("SLOWDOWN", 1));
    signal(SIGALRM, SIG_DFL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {us / 1000000, us % 1000000}}, NULL);
}

static const char *united(const char *words, const char *more)
{
    char *rest = bytes_of(more).data;
    for (const char *word; (word = strsep(&rest, " ")) != NULL;) {
        if (*word && !strstr(words, word))
            words = textf("%s%s ", words, word);
    }
    return words;
}

static void unite_sides(saveslot_sync *sync, const char *slot)
{
    saveslot_sync_infos *sides;
    ok(sync, saveslot_sync_sides(sync, slot, &sides));
    const char *words = "";
    for (size_t i = 0; i < sides->count && !sides->items[i].ancestor; i++) {
        saveslot_sync_loaded *side;
        if (saveslot_sync_peek(sync, sides->items[i].id, &side) == SAVESLOT_OK)
            words = united(words, side->data);
        saveslot_free(side);
    }
    if (sides->count > 0) {
        saveslot_status status = write_text(sync, slot, words, .resolve = true);
        require(status == SAVESLOT_OK || status == SAVESLOT_CONFLICT, "%s",
                saveslot_status_name(status));
    }
    saveslot_free(sides);
}

static void add_word(saveslot_sync *sync, const char *name, const char *slot, const char *word,
                     uint64_t *seed)
{
    const char *words = load(sync, slot).text;
    if (strcmp(words, "no_save") == 0 || strcmp(words, "not_synced") == 0)
        words = "";
    require(!*words || *words == '<', "loading gave %s", words);
    if (random_below(seed, 2) == 0)
        saveslot_sync_refresh(
            sync, PATIENCE_MS); /* another version may arrive while this one is played */

    int amount = 1 + (int)random_below(seed, 1000);
    printf("adding %d\n", amount);
    ok(sync, saveslot_sync_update_stat(sync, "points", name, SAVESLOT_ADD, amount));
    save(sync, slot, united(words, word));
    printf("saved %s %s\n", slot, word);
}

void play_until_killed(saveslot_sync *sync, const char *name, uint64_t seed)
{
    uint64_t life = seed;
    printf("has %.0f\n", saveslot_sync_stat(sync, "points", name));
    int last_step = (int)random_below(&seed, MOST_STEPS);
    for (int step = 0;; step++) {
        if (step == last_step)
            die_within(&seed, KILL_MS);
        const char *slot = slots[random_below(&seed, COUNT(slots))];
        uint64_t choice = random_below(&seed, 20);
        if (choice < 7)
            add_word(sync, name, slot, textf("<%llu.%d>", (unsigned long long)life, step), &seed);
        else if (choice < 12)
            unite_sides(sync, slot);
        else if (choice < 13)
            saveslot_sync_delete(sync, slots[2]);
        else if (choice < 17)
            saveslot_sync_refresh(sync, PATIENCE_MS);
        else
            saveslot_sync_flush(sync, 10);
    }
}

struct ledger {
    const char *words[COUNT(slots)];
    long points[DEVICES];
    long uncertain[DEVICES]; /* an addition that was queued when the device was killed */
};

static void settle_points(struct ledger *ledger, int device, long found)
{
    long certain = ledger->points[device], uncertain = ledger->uncertain[device];
    require(found == certain || found == certain + uncertain,
            "%s has %ld points, not %ld or %ld more", names[device], found, certain, uncertain);
    ledger->points[device] = found;
    ledger->uncertain[device] = 0;
}

static void read_life(struct ledger *ledger, int device, struct outcome life)
{
    expect_exit(life, 128 + SIGALRM);
    for (char *line; (line = strsep(&life.out.data, "\n")) != NULL;) {
        const char *verb = strsep(&line, " ");
        if (strcmp(verb, "has") == 0) {
            settle_points(ledger, device, strtol(line, NULL, 10));
        } else if (strcmp(verb, "adding") == 0) {
            ledger->uncertain[device] = strtol(line, NULL, 10);
        } else if (strcmp(verb, "saved") == 0) {
            settle_points(ledger, device, ledger->points[device] + ledger->uncertain[device]);
            const char *slot = strsep(&line, " ");
            for (size_t i = 0; i < COUNT(slots); i++) {
                if (strcmp(slot, slots[i]) == 0)
                    ledger->words[i] = united(ledger->words[i], line);
            }
        }
    }
}

static void converge(struct device **devices)
{
    for (int pass = 0; pass < 3; pass++) {
        for (int i = 0; i < DEVICES; i++) {
            sync_ok(devices[i]);
            for (size_t slot = 0; slot < COUNT(slots); slot++)
                unite_sides(devices[i]->sync, slots[slot]);
            flush_ok(devices[i]);
        }
    }
}

static void expect_words(const char *found, const char *wanted, const char *slot)
{
    const char *missing = united(found, wanted) + strlen(found);
    require(!*missing, "slot %s has lost %s", slot, missing);
}

TEST(three_unlucky_devices_converge_and_lose_nothing)
{
    uint64_t seed = setting("RACES_SEED", 1), lives = setting("RACES_LIVES", 8);
    struct device *devices[DEVICES];
    devices[0] =
        device_new(.game = new_game("{'history': {'versions': 1000}}"), .device = names[0]);
    for (int i = 1; i < DEVICES; i++)
        devices[i] = device_beside(devices[0], names[i]);
    for (int i = 0; i < DEVICES; i++) {
        device_shut(devices[i]);
        proxy_set(devices[i]->proxy, .loss_percent = LOSS_PERCENT, .seed = seed + (uint64_t)i);
    }

    struct ledger ledger = {.words = {"", "", ""}};
    for (uint64_t life = 0; life < lives; life++) {
        struct process games[DEVICES];
        for (int i = 0; i < DEVICES; i++)
            games[i] =
                game_start(devices[i], "play-until-killed",
                           textf("%llu", (unsigned long long)random_below(&seed, 1000000000)));
        for (int i = 0; i < DEVICES; i++)
            read_life(&ledger, i, process_wait(games[i]));
    }

    long total = 0;
    for (int i = 0; i < DEVICES; i++) {
        go_online(devices[i]);
        device_open(devices[i]);
        settle_points(&ledger, i, (long)saveslot_sync_stat(devices[i]->sync, "points", names[i]));
        total += ledger.points[i];
    }
    converge(devices);
    for (size_t slot = 0; slot < COUNT(slots); slot++) {
        require(*ledger.words[slot], "nothing was saved in slot %s", slots[slot]);
        const char *head = load(devices[0]->sync, slots[slot]).text;
        expect_words(slot < 2 ? head : history(devices[0], slots[slot]), ledger.words[slot],
                     slots[slot]);
        for (int i = 0; i < DEVICES; i++) {
            expect_load(devices[i]->sync, slots[slot], head);
            ck_assert_str_eq(side_texts(devices[i]->sync, slots[slot]), "");
        }
    }
    struct reply stats = expect(call(player_of(devices[0]), "GET /v1/stats"), 200);
    ck_assert_int_eq(field_number(stats, "stats.points.total"), total);
    for (int i = 0; i < DEVICES; i++)
        ck_assert_int_eq((long)saveslot_sync_stat(devices[i]->sync, "points", NULL), total);
}
