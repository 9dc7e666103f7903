/*
 * How soon a game can play, on 20 Mbit/s with a 40 ms round trip, when its player has a profile of
 * 4 KiB and, saved since, 1 GiB in other slots. It prints one Markdown table.
 */
#include "saveslot_sync.h"
#include "tests/bench/wide/link.h"
#include "tests/support/support.h"

#include <signal.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

enum {
    PATIENCE_MS = 60000,
    LARGE_SLOTS = 512,
    LAUNCHES = 5
};

struct trial {
    saveslot_sync_options options;
    struct caller player; /* straight at the server */
    struct bytes profile;
    uint64_t seed;
    saveslot_sync *sync;
};

static void check(struct trial *trial, saveslot_status status)
{
    require(status == SAVESLOT_OK, "%s", saveslot_sync_problem(trial->sync)->detail);
}

static void put(const struct trial *trial, const char *slot, struct bytes content)
{
    struct reply reply =
        call(trial->player, textf("PUT /v1/slots/%s?on_conflict=overwrite", slot), .body = content);
    require(reply.status / 100 == 2, "%s", reply.body.data);
}

static void play_elsewhere(struct trial *trial, int large_slots)
{
    static char large[2 * MIB];
    trial->profile = random_bytes(++trial->seed, 4 * KIB);
    put(trial, "profile", trial->profile);
    for (int i = 0; i < large_slots; i++) {
        randombytes_buf(large, sizeof large);
        put(trial, textf("%d", i), (struct bytes){large, sizeof large});
    }
}

static bool loads_newest_profile(const struct trial *trial)
{
    saveslot_sync_loaded *save;
    bool is_newest = saveslot_sync_load(trial->sync, "profile", &save) == SAVESLOT_OK &&
                     memcmp(save->data, trial->profile.data, trial->profile.size) == 0;
    saveslot_free(save);
    return is_newest;
}

/* A game either asks for the slot, or just waits for its event. */
static void get_profile(struct trial *trial, bool asks)
{
    if (asks)
        check(trial, saveslot_sync_fetch(trial->sync, "profile", PATIENCE_MS));
    for (saveslot_sync_event event = {0}; !asks && strcmp(event.name, "profile") != 0;) {
        if (!saveslot_sync_poll(trial->sync, &event))
            sleep_ms(1);
    }
    require(loads_newest_profile(trial), "the profile is not the newest");
}

static double launch_new(struct trial *trial, bool asks)
{
    saveslot_credentials credentials = {
        .pairing_code = field(call(trial->player, "POST /v1/pairing-codes"), "pairing_code")};
    saveslot_sync_close(trial->sync);
    trial->options.folder = temp_folder();
    double start_ms = now_ms();
    check(trial, saveslot_sync_open(&trial->options, &trial->sync));
    check(trial, saveslot_sync_sign_in(trial->sync, &credentials, SAVESLOT_GUEST_ASK));
    get_profile(trial, asks);
    return now_ms() - start_ms;
}

static double launch_again(struct trial *trial, bool asks)
{
    saveslot_sync_close(trial->sync);
    play_elsewhere(trial, 8);
    double start_ms = now_ms();
    check(trial, saveslot_sync_open(&trial->options, &trial->sync));
    get_profile(trial, asks);
    return now_ms() - start_ms;
}

static double launch_with_upload(struct trial *trial, bool asks)
{
    struct bytes world = random_bytes(++trial->seed, 20 * MIB);
    saveslot_sync_file file = {.data = world.data, .size = world.size};
    saveslot_sync_draft draft = {.files = &file, .file_count = 1, .replace_own = true};
    check(trial, saveslot_sync_write(trial->sync, "world", &draft, NULL));
    return launch_again(trial, asks);
}

static double send_profile(struct trial *trial, bool asks)
{
    (void)asks;
    trial->profile = random_bytes(++trial->seed, 4 * KIB);
    double start_ms = now_ms();
    check(trial, saveslot_sync_save(trial->sync, "profile", trial->profile.data, 4 * KIB));
    check(trial, saveslot_sync_flush(trial->sync, PATIENCE_MS));
    return now_ms() - start_ms;
}

static double fetch_large(struct trial *trial, bool asks)
{
    (void)asks;
    const char *slot = textf("%d", 100 + (int)++trial->seed);
    double start_ms = now_ms();
    check(trial, saveslot_sync_fetch(trial->sync, slot, PATIENCE_MS));
    check(trial, saveslot_sync_load(trial->sync, slot, NULL));
    return now_ms() - start_ms;
}

static const struct {
    const char *what;
    double (*time_ms)(struct trial *trial, bool asks);
    bool asks;
    int goal_ms;
} rows[] = {
    {"A new device signs in, fetches the profile and loads it", launch_new, true, 1000},
    {"The same, waiting for its event", launch_new, false, 1000},
    {"A returning device fetches the changed profile and loads it", launch_again, true, 1000},
    {"The same, waiting for its event", launch_again, false, 1000},
    {"Saving and sending the profile, while the rest downloads", send_profile, true, 0},
    {"Fetching one slot of 2 MiB ahead of the rest", fetch_large, true, 0},
    {"A returning device with 20 MiB unsent fetches the profile", launch_with_upload, true, 1000},
};

static int compare_times(const void *one, const void *other)
{
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

int main(void)
{
    require(sodium_init() >= 0, "libsodium failed to start");
    signal(SIGPIPE, SIG_IGN);
    process_prepare_environment();
    temp_root_create();
    shared_server_start();
    struct link *link = link_start(shared_server()->port);
    link->delay_ms = 40;
    link->bits_per_second = 20000000;

    const char *game = new_game("{'limits': {'stored_bytes': 4000000000, 'slots': 1000}}");
    struct trial trial = {
        .options = {.server = textf("http://127.0.0.1:%d", link->port), .game = game},
        .player = new_guest_of(shared_server(), game)};
    play_elsewhere(&trial, LARGE_SLOTS);

    puts("| At 20 Mbit/s and 40 ms | Median | Slowest | Goal |\n|---|--:|--:|---|");
    for (size_t i = 0; i < COUNT(rows); i++) {
        double times[LAUNCHES];
        for (size_t n = 0; n < LAUNCHES; n++)
            times[n] = rows[i].time_ms(&trial, rows[i].asks);
        qsort(times, LAUNCHES, sizeof *times, compare_times);
        double slowest = times[LAUNCHES - 1];
        const char *goal = slowest < rows[i].goal_ms ? "1 s " : "1 s: **short** ";
        printf("| %s | %.0f ms | %.0f ms | %s|\n", rows[i].what, times[LAUNCHES / 2], slowest,
               rows[i].goal_ms ? goal : "");
    }
    saveslot_sync_close(trial.sync);
    server_stop(shared_server());
    temp_root_remove();
    return EXIT_SUCCESS;
}
