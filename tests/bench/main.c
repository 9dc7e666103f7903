/* The benchmark's command line, and the suites that it runs. */
#include "tests/bench/bench.h"
#include "tests/bench/corpus.h"
#include "tests/bench/suites.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Sequences go first: on a shared --database, their packer would meet the other rows' saves. */
static const struct suite *const suites[] = {&sequences_suite, &changes_suite,  &throughput_suite,
                                             &large_suite,     &distance_suite, &inserts_suite,
                                             &versions_suite,  &progress_suite, &openid_suite};

static struct options options = {
    .saveslotd = "build/saveslotd",
    .saveslot = "build/saveslot",
    .tools = "build/s3-tools",
    .rows = "*",
    .seconds = 5,
    .pairs = 3,
    .connections = 64,
    .players = 1000,
};

static const struct flag {
    const char *name;
    const char *value;
    const char *help;
    const char **text;
    size_t *number;
} flags[] = {
    {"--saves", "DIR", "a folder of save sequences (default: generated)", .text = &options.saves},
    {"--rows", "LIST", "which rows, such as 'save-1k,load-*'", .text = &options.rows},
    {"--seconds", "N", "the length of a round (5)", .number = &options.seconds},
    {"--pairs", "N", "rounds for each server, in turn (3)", .number = &options.pairs},
    {"--connections", "N", "requests in flight (64)", .number = &options.connections},
    {"--players", "N", "players; a tenth of them at 1 MiB (1000)", .number = &options.players},
    {"--database", "URL", "a scratch database (default: private)", .text = &options.database},
    {"--nakama", "URL", "a running Nakama to compare with", .text = &options.nakama},
    {"--nakama-pid", "PID", "its process, for its peak memory", .number = &options.nakama_pid},
    {"--chart", "FILE", "draws the ratios to Nakama, as SVG", .text = &options.chart},
    {"--saveslotd", "PATH", "the server to start", .text = &options.saveslotd},
    {"--saveslot", "PATH", "the command-line tool", .text = &options.saveslot},
    {"--tools", "DIR", "has, or is given, bin/minio and bin/rclone", .text = &options.tools},
};

static void print_help(void)
{
    puts("Usage: make bench ARGS='[FLAG VALUE]...'\n");
    for (size_t i = 0; i < COUNT(flags); i++)
        printf("  %-13s %-4s  %s\n", flags[i].name, flags[i].value, flags[i].help);
    puts("\nRows:");
    for (size_t i = 0; i < COUNT(suites); i++)
        for (size_t row = 0; suites[i]->row_id(row); row++)
            printf("  %s\n", suites[i]->row_id(row));
}

static void set_flag(const char *name, const char *value)
{
    const struct flag *flag = flags;
    while (strcmp(flag->name, name) != 0)
        if (++flag == flags + COUNT(flags))
            die("unknown flag %s; see --help", name);
    if (!value)
        die("%s needs a value: %s", name, flag->help);
    if (flag->text) {
        *flag->text = value;
        return;
    }
    char *end;
    long number = strtol(value, &end, 10);
    if (*end || number < 1 || number > 10000000)
        die("%s takes a whole number from 1 to 10000000, not '%s'", name, value);
    *flag->number = (size_t)number;
}

static bool suite_wanted(const struct suite *suite)
{
    for (size_t row = 0; suite->row_id(row); row++)
        if (row_wanted(&options, suite->row_id(row)))
            return true;
    return false;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i += 2) {
        if (strcmp(argv[i], "--help") == 0) {
            print_help();
            return EXIT_SUCCESS;
        }
        set_flag(argv[i], argv[i + 1]);
    }
    if (options.nakama && !options.database)
        die("--nakama needs --database: a database in the PostgreSQL that Nakama uses");
    if (options.chart && !options.nakama)
        die("--chart needs --nakama");
    if (sodium_init() < 0)
        die("libsodium did not start");
    setvbuf(stdout, NULL, _IOLBF, 0);

    struct corpus corpus = options.saves ? corpus_read(options.saves) : corpus_generate();
    size_t suites_run = 0;
    bool sound = true;
    for (size_t i = 0; i < COUNT(suites); i++) {
        if (suite_wanted(suites[i])) {
            sound &= suites[i]->run(&options, &corpus);
            suites_run++;
        }
    }
    corpus_free(&corpus);
    if (suites_run == 0)
        die("no row matches '%s'; see --help", options.rows);
    return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
