/*
 * What the syncing client costs a game, against a real server: bench-client SAVESLOTD.
 * It prints one Markdown table.
 */
#include "saveslot_sync.h"
#include "tests/bench/bench.h"
#include "tests/bench/server.h"

#include <ftw.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    PATIENCE_MS = 600000,
    FRAMES = 5000,
    SLOTS = 1000,
    MANY_FILES = 10000,
};

struct game {
    saveslot_sync *sync;
    char *folder;
};

static void check(saveslot_sync *sync, saveslot_status status)
{
    if (status != SAVESLOT_OK)
        die("the syncing client failed: %s", saveslot_sync_problem(sync)->detail);
}

static struct game game_open(const char *server)
{
    struct game game = {.folder = text_of("/var/tmp/saveslot-bench-XXXXXX")};
    if (!mkdtemp(game.folder))
        die("can't make %s", game.folder);
    saveslot_sync_options options = {.folder = game.folder, .server = server};
    saveslot_status status = saveslot_sync_open(&options, &game.sync);
    check(game.sync, status);
    return game;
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

static struct game pair_with(const char *server, saveslot_sync *first)
{
    saveslot_client *client;
    saveslot_pairing *pairing;
    check(first, saveslot_sync_client(first, &client));
    if (saveslot_new_pairing_code(client, &pairing) != SAVESLOT_OK)
        die("no pairing code: %s", saveslot_last_problem(client)->detail);
    struct game game = game_open(server);
    saveslot_credentials credentials = {.pairing_code = pairing->code};
    check(game.sync, saveslot_sync_sign_in(game.sync, &credentials, SAVESLOT_GUEST_ASK));
    saveslot_free(pairing);
    saveslot_close(client);
    return game;
}

static void time_first_download(const char *server, saveslot_sync *first, const char *what)
{
    struct game second = pair_with(server, first);
    double start = now_seconds();
    check(second.sync, saveslot_sync_refresh(second.sync, PATIENCE_MS));
    print_once(what, start);
    game_close(second);
}

static void time_many_slots(const char *server)
{
    struct game game = game_open(server);
    double start = now_seconds();
    for (int i = 0; i < SLOTS; i++) {
        char name[16], data[KIB];
        snprintf(name, sizeof name, "slot %d", i);
        randombytes_buf(data, sizeof data);
        write_file(game.sync, name, data, sizeof data, false);
    }
    check(game.sync, saveslot_sync_flush(game.sync, PATIENCE_MS));
    print_once("Saving and sending 1,000 slots of 1 KiB", start);
    time_first_download(server, game.sync, "Fetching them on a new device");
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
    time_first_download(server, game.sync, "Fetching it on a new device");
    game_close(game);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        die("usage: bench-client SAVESLOTD");
    struct options options = {.saveslotd = argv[1]};
    if (sodium_init() < 0)
        die("libsodium did not start");
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct server server = server_start(&options);
    puts("\n| The syncing client | Median, or once | p99 | Goal |\n|---|---|---|---|");
    time_frames(server.url);
    time_saves(server.url, "A queued 1 MiB save, one a frame", MIB, true);
    time_saves(server.url, "A 1 KiB save, to disk", KIB, false);
    time_saves(server.url, "A 1 MiB save, to disk", MIB, false);
    time_many_slots(server.url);
    time_many_files(server.url);
    server_stop(&server);
    return EXIT_SUCCESS;
}
