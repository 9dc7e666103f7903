/* `make bench-folders`: what `sync` costs on 10,000 files of 1 KiB. */
#include "tests/folders/steps.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

enum {
    FILE_COUNT = 10000,
    RUN_COUNT = 21,
};

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1000 + (double)now.tv_nsec / 1e6;
}

static double children_cpu_ms(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000 +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000;
}

static double time_sync(struct device device, int exit_code, const char *words)
{
    double start_ms = now_ms();
    assert_has(sync_game(device, exit_code), words);
    return now_ms() - start_ms;
}

static int by_value(const void *first, const void *second)
{
    double difference = *(const double *)first - *(const double *)second;
    return (difference > 0) - (difference < 0);
}

static int count_in(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

TEST(syncing_ten_thousand_files)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct device pc = guest_device(NULL, NULL), deck = paired_device(pc);
    for (size_t i = 0; i < FILE_COUNT; i++)
        place_bytes(pc, textf("game/region%zu/%zu.chunk", i / 100, i), random_text(i, KIB));
    printf("First send:        %6.0f ms\n", time_sync(pc, 0, "Saved"));
    printf("First load:        %6.0f ms\n", time_sync(deck, 0, "Loaded"));
    sleep_ms(2100);
    printf("Reading each once: %6.0f ms\n", time_sync(deck, 0, "up to date"));

    double times_ms[RUN_COUNT], cpu_ms = children_cpu_ms();
    for (size_t i = 0; i < RUN_COUNT; i++)
        times_ms[i] = time_sync(deck, 0, "up to date");
    qsort(times_ms, RUN_COUNT, sizeof *times_ms, by_value);
    printf("Nothing to do:     %6.0f ms (median of %d; slowest %.0f ms; %.0f ms of CPU)\n",
           times_ms[RUN_COUNT / 2], RUN_COUNT, times_ms[RUN_COUNT - 1],
           (children_cpu_ms() - cpu_ms) / RUN_COUNT);
    const char *calls =
        expect_exit(run_command(.argv = {"strace", "-f", "-e", "trace=open,openat,sendto",
                                         built("saveslot"), "sync", "a", "game"},
                                .env = {textf("SAVESLOT_HOME=%s", deck.home)},
                                .folder = deck.folder),
                    0)
            .err.data;
    int requests = count_in(calls, " /v1/"), files_read = count_in(calls, ".chunk");
    printf("                   %d request, %d files read\n", requests, files_read);
    ck_assert(requests == 1 && files_read == 0);

    place_bytes(deck, "game/region7/700.chunk", random_text(FILE_COUNT, KIB));
    printf("Sending one file:  %6.0f ms\n", time_sync(deck, 0, "Saved"));
    printf("Loading one file:  %6.0f ms\n", time_sync(pc, 0, "Loaded"));

    shell(pc, "truncate -s 5G game/region0/0.chunk");
    printf("Refusing 5 GiB:    %6.0f ms\n", time_sync(pc, 1, "A file may be up to"));
    shell(pc, "truncate -s 1K game/region0/0.chunk; mkdir game/more; cd game/more; seq 190000 | "
              "xargs touch");
    printf("Refusing 200,000:  %6.0f ms\n", time_sync(pc, 1, "this one has 200000"));
}
