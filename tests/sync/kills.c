/* A game that saves without pause is killed at random. SAVE_KILLS chooses a longer run. */
#include "tests/sync/devices.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

/* The number of a save of the script "save-until-killed", which must be whole. */
static long number_of(const char *text)
{
    long number = strtol(text, NULL, 10);
    ck_assert(number == 0 || strcmp(text, text_repeat(textf("%ld\n", number), 20000)) == 0);
    return number;
}

/* Returns the number of the save that the next start finds. */
static long live_and_die(struct device *device, uint64_t seed, long acknowledged)
{
    struct outcome life =
        process_wait(game_start(device, "save-until-killed", textf("%d", (int)seed)));
    expect_exit(life, 128 + SIGALRM);
    for (char *end = life.out.data; *end; end++)
        acknowledged = strtol(end, &end, 10);

    /* With no server, so that what the kill interrupted is left for the next life. */
    saveslot_sync *store =
        open_store(.folder = device->options.folder, .game = device->options.game);
    long found = number_of(load(store, "a").text);
    ck_assert(found == acknowledged || found == acknowledged + 1);
    ck_assert_str_eq(events(store, SAVESLOT_EVENT_DAMAGED), "");
    saveslot_sync_close(store);
    return found;
}

/* Returns how many saves the server has. From the newest down, each is older than the last. */
static long long expect_each_once(struct device *device, long newest)
{
    struct caller player = player_of(device);
    struct reply head = expect(call(player, "GET /v1/slots/a/versions/head"), 200);
    long long count = field_number(head, "version");
    long above = newest + 1;
    for (long long version = count; version > 0; version--) {
        const char *line = textf("GET /v1/slots/a/versions/%lld/files/save", version);
        long number = number_of(expect(call(player, line), 200).body.data);
        ck_assert(version == count ? number == newest : 0 < number && number < above);
        above = number;
    }
    expect_json(call(player, "GET /v1/slots"), 200, "{'slots': [{'conflicts': 0}]}");
    return count;
}

static const char *const networks[] = {"offline", "online"};

TEST_EACH(a_kill_in_mid_save_leaves_the_old_save_or_the_new_and_none_is_sent_twice, networks)
{
    struct device *a = device_new(.game = new_game("{'history': {'versions': 10000}}"));
    play(a, "a", text_repeat("1\n", 20000));
    if (strcmp(networks[row], "offline") == 0)
        go_offline(a);
    device_shut(a);
    long newest = 1;
    uint64_t kills = setting("SAVE_KILLS", 8);
    for (uint64_t i = 0; i < kills; i++)
        newest = live_and_die(a, i + 1, newest);

    go_online(a);
    device_open(a);
    flush_ok(a);
    printf("%d kills %s: %ld saves, of which %lld went to the server\n", (int)kills, networks[row],
           newest, expect_each_once(a, newest));
}
