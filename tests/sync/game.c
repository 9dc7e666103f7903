/*
 * Games that run in a process of their own, so that they can really be killed:
 *
 *     sync --device FOLDER SERVER GAME NAME SCRIPT ARGUMENT
 */
#include "tests/sync/devices.h"
#include "tests/sync/races.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

struct process game_start(const struct device *device, const char *script, const char *argument)
{
    const saveslot_sync_options *options = &device->options;
    return process_start(
        &(struct command){.argv = {built("tests/sync"), "--device", options->folder,
                                   options->server, options->game ? options->game : "default",
                                   options->device ? options->device : "", script, argument}});
}

/* Prints the number of each save once the call has returned. */
static void save_until_killed(saveslot_sync *sync, uint64_t seed)
{
    long number = strtol(load(sync, "a").text, NULL, 10);
    /* What earlier lives left goes first, or this one might die before it ever connects. */
    if (random_below(&seed, 2) == 0)
        saveslot_sync_flush(sync, PATIENCE_MS);
    die_within(&seed, 40);
    for (;;) {
        const char *line = textf("%ld\n", ++number);
        save(sync, "a", text_repeat(line, 20000));
        fputs(line, stdout);
        saveslot_sync_flush(sync, (int)random_below(&seed, 5));
    }
}

/* A limit on the size of files stands in for a full disk. */
static void fill_the_disk(saveslot_sync *sync)
{
    const char *big = text_repeat("big", MIB);
    save(sync, "a", "small");
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){MIB, RLIM_INFINITY});
    expect_status(sync, write_text(sync, "a", big, 0), SAVESLOT_FILE_ERROR);
    require(strcmp(load(sync, "a").text, "small") == 0, "the old save is gone");
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, RLIM_INFINITY});
    ok(sync, saveslot_sync_update_stat(sync, "kills", NULL, SAVESLOT_ADD, 1));
    require(strcmp(load(sync, "a").text, "small") == 0, "a waiting stat stops a load");
    ok(sync, write_text(sync, "a", big, .queued = true));
    eventually(*events(sync, SAVESLOT_EVENT_DISK_ERROR));
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    require(strcmp(load(sync, "a").text, big) == 0, "the queued save was dropped");
}

int device_program(char **arguments)
{
    const char *name = arguments[3], *script = arguments[4], *argument = arguments[5];
    setvbuf(stdout, NULL, _IOLBF, 0);
    saveslot_sync *sync = open_store(.folder = arguments[0], .server = arguments[1],
                                     .game = arguments[2], .device = name);
    if (strcmp(script, "play-until-killed") == 0) {
        play_until_killed(sync, name, strtoull(argument, NULL, 10));
    } else if (strcmp(script, "save-until-killed") == 0) {
        save_until_killed(sync, strtoull(argument, NULL, 10));
    } else if (strcmp(script, "fill-the-disk") == 0) {
        fill_the_disk(sync);
    } else if (strcmp(script, "save-and-die") == 0) {
        load(sync, "a");
        save(sync, "a", argument);
        raise(SIGKILL);
    } else if (strcmp(script, "earn-and-die") == 0) {
        ok(sync, saveslot_sync_unlock(sync, "first"));
        ok(sync, saveslot_sync_unlock(sync, "second"));
        ok(sync, saveslot_sync_update_stat(sync, "kills", NULL, SAVESLOT_ADD, 1));
        sleep_ms(1000);
        raise(SIGKILL);
    }
    saveslot_sync_close(sync);
    return 0;
}
