/*
 * What the syncing client costs a game, against a real server: bench-client SAVESLOTD [PART].
 * It prints one Markdown table.
 */
#include "saveslot_sync.h"
#include "tests/bench/bench.h"
#include "tests/bench/server.h"

#include <ftw.h>
#include <malloc.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 600000,
    FRAMES = 5000,
    SLOTS = 1000,
    MANY_FILES = 10000,
    ROUND_TRIP_MS = 50,
    MANY_SLOTS_GOAL_MS = 3000,
    MEMORY_GOAL_MIB = 64,
};

struct game {
    saveslot_sync *sync;
    char *folder;
    saveslot_sync_options options;
};

static void check(saveslot_sync *sync, saveslot_status status)
{
    if (status != SAVESLOT_OK)
        die("the syncing client failed: %s", saveslot_sync_problem(sync)->detail);
}

static void game_start(struct game *game)
{
    saveslot_status status = saveslot_sync_open(&game->options, &game->sync);
    check(game->sync, status);
}

static struct game game_open_with(saveslot_sync_options options)
{
    struct game game = {.folder = text_of("/var/tmp/saveslot-bench-XXXXXX"), .options = options};
    if (!mkdtemp(game.folder))
        die("can't make %s", game.folder);
    game.options.folder = game.folder;
    game_start(&game);
    return game;
}

static struct game game_open(const char *server)
{
    return game_open_with((saveslot_sync_options){.server = server});
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *walk)
{
    (void)facts, (void)type, (void)walk;
    return remove(path);
}

static void game_close(struct game game)
{
    saveslot_sync_close(game.sync);
    nftw(game.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(game.folder);
}

static void pause_us(long us)
{
    nanosleep(&(struct timespec){.tv_nsec = us * 1000}, NULL);
}

static saveslot_sync_state state_of(saveslot_sync *sync)
{
    saveslot_sync_state state;
    saveslot_sync_get_state(sync, &state);
    return state;
}

/* A goal of 0 is none. */
static void print_times(const char *what, double *seconds, size_t count, double goal_us)
{
    double median_us = percentile(seconds, count, 0.5) * 1e6;
    double p99_us = percentile(seconds, count, 0.99) * 1e6;
    printf("| %s | %.1f µs | %.1f µs | ", what, median_us, p99_us);
    if (goal_us > 0)
        printf("p99 under %.0f µs%s ", goal_us, p99_us < goal_us ? "" : ": **short**");
    puts("|");
}

static void print_once(const char *what, double start)
{
    printf("| %s | %.0f ms | | |\n", what, (now_seconds() - start) * 1e3);
}

static void write_file(saveslot_sync *sync, const char *slot, const void *data, size_t size,
                       bool queued)
{
    saveslot_sync_file file = {.data = data, .size = size};
    saveslot_sync_draft draft = {.files = &file, .file_count = 1, .queued = queued};
    check(sync, saveslot_sync_write(sync, slot, &draft, NULL));
}

/* A frame a millisecond, counted only while a large save is being written or sent. */
static void time_frames(const char *server)
{
    static double polls[FRAMES], updates[FRAMES];
    struct game game = game_open(server);
    check(game.sync, saveslot_sync_refresh(game.sync, PATIENCE_MS));
    char *big = allocate(64, MIB);
    for (size_t frame = 0; frame < FRAMES; frame++) {
        if (state_of(game.sync).pending_saves == 0) {
            randombytes_buf(big, 64 * MIB);
            write_file(game.sync, "big", big, 64 * MIB, true);
            saveslot_sync_refresh(game.sync, 0); /* so that it goes at once */
        }
        pause_us(1000);
        saveslot_sync_event event;
        double start = now_seconds();
        saveslot_sync_poll(game.sync, &event);
        double middle = now_seconds();
        saveslot_status status =
            saveslot_sync_update_stat(game.sync, "frames", NULL, SAVESLOT_ADD, 1);
        updates[frame] = now_seconds() - middle;
        polls[frame] = middle - start;
        check(game.sync, status);
    }
    check(game.sync, saveslot_sync_flush(game.sync, PATIENCE_MS));
    if (saveslot_sync_stat(game.sync, "frames", NULL) != FRAMES)
        die("the count of frames is wrong");
    print_times("`poll`, during 64 MiB uploads", polls, FRAMES, 20);
    print_times("A stat update, during 64 MiB uploads", updates, FRAMES, 20);
    free(big);
    game_close(game);
}

static void time_saves(const char *server, const char *what, size_t size, bool queued)
{
    double times[500];
    struct game game = game_open(server);
    char *data = allocate(1, size);
    for (size_t i = 0; i < COUNT(times); i++) {
        randombytes_buf(data, size);
        pause_us(queued ? 16000 : 0);
        double start = now_seconds();
        write_file(game.sync, "auto", data, size, queued);
        times[i] = now_seconds() - start;
    }
    print_times(what, times, COUNT(times), queued ? 1000 : 0);
    free(data);
    game_close(game);
}

/* Another device with the same options. */
static struct game pair_with(struct game first)
{
    saveslot_client *client;
    saveslot_pairing *pairing;
    check(first.sync, saveslot_sync_client(first.sync, &client));
    if (saveslot_new_pairing_code(client, &pairing) != SAVESLOT_OK)
        die("no pairing code: %s", saveslot_last_problem(client)->detail);
    struct game game = game_open_with(first.options);
    saveslot_credentials credentials = {.pairing_code = pairing->code};
    check(game.sync, saveslot_sync_sign_in(game.sync, &credentials, SAVESLOT_GUEST_ASK));
    saveslot_free(pairing);
    saveslot_close(client);
    return game;
}

static void time_first_download(struct game first, const char *what)
{
    struct game second = pair_with(first);
    double start = now_seconds();
    check(second.sync, saveslot_sync_refresh(second.sync, PATIENCE_MS));
    print_once(what, start);
    game_close(second);
}

static void write_many_slots(saveslot_sync *sync)
{
    for (int i = 0; i < SLOTS; i++) {
        char name[16], data[KIB];
        snprintf(name, sizeof name, "slot %d", i);
        randombytes_buf(data, sizeof data);
        write_file(sync, name, data, sizeof data, false);
    }
}

/* Each request waits for a round trip, and a thread's first for another, as if to connect. */
static saveslot_http_result send_from_afar(void *user, saveslot_http *http)
{
    static _Thread_local bool is_connected;
    (void)user;
    pause_us(ROUND_TRIP_MS * (is_connected ? 1000L : 2000L));
    is_connected = true;
    return http->run_default(http);
}

static void time_from_afar(struct game game, const char *what,
                           saveslot_status (*sync)(saveslot_sync *sync, int timeout_ms))
{
    double start = now_seconds();
    check(game.sync, sync(game.sync, PATIENCE_MS));
    double ms = (now_seconds() - start) * 1e3;
    printf("| %s%s | %.0f ms, %llu requests | | 3 s%s |\n", what,
           game.options.no_threads ? ", with no threads" : "", ms,
           (unsigned long long)state_of(game.sync).traffic.requests,
           ms < MANY_SLOTS_GOAL_MS ? "" : ": **short**");
}

/* The saves are made offline, so that all of them wait when the clock starts. */
static void time_many_slots_from_afar(const char *server, bool no_threads)
{
    struct game game = game_open_with(
        (saveslot_sync_options){.no_threads = no_threads, .host = {.http = send_from_afar}});
    write_many_slots(game.sync);
    saveslot_sync_close(game.sync);
    game.options.server = server;
    game_start(&game);
    time_from_afar(game, "Sending 1,000 slots of 1 KiB from 50 ms away", saveslot_sync_flush);
    struct game second = pair_with(game);
    time_from_afar(second, "Fetching them from there", saveslot_sync_refresh);
    for (int i = 0; i < SLOTS; i++) {
        char name[16];
        snprintf(name, sizeof name, "slot %d", i);
        check(second.sync, saveslot_sync_load(second.sync, name, NULL));
    }
    game_close(second);
    game_close(game);
}

/* Makes the process's peak memory what it has now, and returns that in MiB. */
static double reset_peak_memory(void)
{
    malloc_trim(0);
    FILE *file = fopen("/proc/self/clear_refs", "w");
    if (!file || fputs("5", file) < 0 || fclose(file) != 0)
        die("can't reset the peak memory");
    return peak_memory_mib(getpid());
}

static void print_memory(const char *what, const char *how, double before_mib)
{
    double mib = peak_memory_mib(getpid()) - before_mib;
    printf("| Memory beside the game's copy: %s%s | %.0f MiB | | 64 MiB%s |\n", what, how, mib,
           mib <= MEMORY_GOAL_MIB ? "" : ": **short**");
}

/* The last save takes the place of the first in the store. */
static void measure_large_saves(const char *server, char *data, size_t size, bool is_sealed,
                                double before_mib)
{
    static const char key[] = "sixteen bytes or more";
    static const struct {
        const char *what;
        size_t new_bytes;
    } saves[] = {{"saving and sending 100 MiB", SIZE_MAX},
                 {"the same with 1 KiB changed", KIB},
                 {"the same with all of it changed", SIZE_MAX}};
    struct game game =
        game_open_with((saveslot_sync_options){.server = server,
                                               .seal_key = is_sealed ? key : NULL,
                                               .seal_key_size = is_sealed ? sizeof key : 0});
    for (size_t i = 0; i < COUNT(saves); i++) {
        randombytes_buf(data, saves[i].new_bytes < size ? saves[i].new_bytes : size);
        reset_peak_memory();
        check(game.sync, saveslot_sync_save(game.sync, "big", data, size));
        check(game.sync, saveslot_sync_flush(game.sync, PATIENCE_MS));
        print_memory(saves[i].what, is_sealed ? ", sealed" : "", before_mib);
    }
    if (!is_sealed) {
        saveslot_client *client;
        check(game.sync, saveslot_sync_client(game.sync, &client));
        for (size_t i = 0; i < size; i++)
            data[i] &= 15; /* so that it compresses, and can't be sent from where it is */
        reset_peak_memory();
        if (saveslot_save(client, "direct", NULL, data, size, NULL) != SAVESLOT_OK)
            die("saveslot_save failed: %s", saveslot_last_problem(client)->detail);
        print_memory("`saveslot_save` of 100 MiB", "", before_mib);
        saveslot_close(client);
    }
    game_close(game);
}

static void measure_memory(const char *server)
{
    char *data = allocate(100, MIB);
    randombytes_buf(data, 100 * MIB);
    double before_mib = reset_peak_memory();
    measure_large_saves(server, data, 100 * MIB, false, before_mib);
    measure_large_saves(server, data, 100 * MIB, true, before_mib);
    free(data);
}

static void time_many_slots(const char *server)
{
    struct game game = game_open(server);
    double start = now_seconds();
    write_many_slots(game.sync);
    check(game.sync, saveslot_sync_flush(game.sync, PATIENCE_MS));
    print_once("Saving and sending 1,000 slots of 1 KiB", start);
    time_first_download(game, "Fetching them on a new device");
    check(game.sync, saveslot_sync_refresh(game.sync, PATIENCE_MS));
    start = now_seconds();
    check(game.sync, saveslot_sync_list(game.sync, NULL));
    print_once("Listing them", start);

    double times[100];
    saveslot_traffic before = state_of(game.sync).traffic;
    for (size_t i = 0; i < COUNT(times); i++) {
        start = now_seconds();
        check(game.sync, saveslot_sync_refresh(game.sync, PATIENCE_MS));
        times[i] = now_seconds() - start;
    }
    saveslot_traffic after = state_of(game.sync).traffic;
    double requests = (double)(after.requests - before.requests) / 100;
    uint64_t bytes =
        after.sent_bytes + after.received_bytes - before.sent_bytes - before.received_bytes;
    print_times("A sync with nothing to do, with 1,000 slots", times, COUNT(times), 0);
    printf("| Its requests, and their body bytes | %.2f, %.0f | | one small request%s |\n",
           requests, (double)bytes / 100, requests == 1 && bytes == 0 ? "" : ": **short**");
    game_close(game);
}

static void time_many_files(const char *server)
{
    static struct {
        char path[24], data[KIB];
    } chunks[MANY_FILES];
    static saveslot_sync_file files[MANY_FILES];
    for (size_t i = 0; i < MANY_FILES; i++) {
        snprintf(chunks[i].path, sizeof chunks[i].path, "world/%zu", i);
        randombytes_buf(chunks[i].data, KIB);
        files[i] = (saveslot_sync_file){chunks[i].path, chunks[i].data, KIB};
    }
    struct game game = game_open(server);
    saveslot_sync_draft draft = {.files = files, .file_count = MANY_FILES};
    for (int again = 0; again < 2; again++) {
        chunks[0].data[0]++;
        double start = now_seconds();
        check(game.sync, saveslot_sync_write(game.sync, "world", &draft, NULL));
        print_once(again ? "Saving it with one file changed" : "Saving 10,000 files of 1 KiB",
                   start);
        start = now_seconds();
        check(game.sync, saveslot_sync_flush(game.sync, PATIENCE_MS));
        print_once("Sending that", start);
    }
    double start = now_seconds();
    check(game.sync, saveslot_sync_load(game.sync, "world", NULL));
    print_once("Loading it", start);
    time_first_download(game, "Fetching it on a new device");
    game_close(game);
}

int main(int argc, char **argv)
{
    const char *part = argc == 3 ? argv[2] : "";
    if (argc < 2 || argc > 3 || !strstr("frames slots files memory", part))
        die("usage: bench-client SAVESLOTD [frames | slots | files | memory]");
    struct options options = {.saveslotd = argv[1]};
    if (sodium_init() < 0)
        die("libsodium did not start");
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct server server = server_start(&options);
    puts("\n| The syncing client | Median, or once | p99 | Goal |\n|---|---|---|---|");
    if (strstr("memory", part))
        measure_memory(server.url); /* first, while the heap has no freed memory to hide it in */
    if (strstr("frames", part)) {
        time_frames(server.url);
        time_saves(server.url, "A queued 1 MiB save, one a frame", MIB, true);
        time_saves(server.url, "A 1 KiB save, to disk", KIB, false);
        time_saves(server.url, "A 1 MiB save, to disk", MIB, false);
    }
    if (strstr("slots", part)) {
        time_many_slots(server.url);
        time_many_slots_from_afar(server.url, false);
        time_many_slots_from_afar(server.url, true);
    }
    if (strstr("files", part))
        time_many_files(server.url);
    server_stop(&server);
    return EXIT_SUCCESS;
}
