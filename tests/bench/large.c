/* One large save that doesn't compress: against MinIO over HTTP, and against rclone by the tool. */
#include "tests/bench/device.h"
#include "tests/bench/minio.h"
#include "tests/bench/program.h"
#include "tests/bench/suites.h"

#include <fcntl.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SAVE_BYTES (256 * MIB)

enum side {
    OURS,
    THEIRS,
    SIDES
};

enum direction {
    UP,
    DOWN,
    DIRECTIONS
};

/* Each round has new bytes, a new player and a new name, so that neither side holds any of it. */
struct round {
    const struct server *server;
    const struct minio *minio;
    struct device device;
    char name[32];
    unsigned char *bytes;
    size_t offset; /* of a transfer */
    bool is_right;
};

/* Neither side pays for writing out what the other left in memory. */
static double start_timing(const struct round *round)
{
    int folder = open(round->server->folder, O_RDONLY | O_CLOEXEC);
    if (folder < 0 || syncfs(folder) != 0)
        die("cannot flush %s", round->server->folder);
    close(folder);
    return now_seconds();
}

static size_t give_bytes(char *bytes, size_t one, size_t size, void *context)
{
    struct round *round = context;
    size = one * size < SAVE_BYTES - round->offset ? one * size : SAVE_BYTES - round->offset;
    memcpy(bytes, round->bytes + round->offset, size);
    round->offset += size;
    return size;
}

static size_t compare_bytes(const char *bytes, size_t one, size_t size, void *context)
{
    struct round *round = context;
    size *= one;
    if (size > SAVE_BYTES - round->offset || memcmp(bytes, round->bytes + round->offset, size) != 0)
        return 0;
    round->offset += size;
    return size;
}

static size_t drop_bytes(const char *bytes, size_t one, size_t size, void *context)
{
    (void)bytes, (void)context;
    return one * size;
}

static CURL *player_handle(const struct round *round)
{
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, round->device.account->token);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    return curl;
}

static double time_request(struct round *round, enum side side, enum direction direction)
{
    CURL *curl = side == OURS ? player_handle(round) : minio_handle(round->minio);
    char *url = side == OURS ? text_of("%s/v1/slots/%s", round->server->url, round->name)
                             : text_of("%s/%s", round->minio->bucket_url, round->name);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_UPLOAD, (long)(direction == UP));
    curl_easy_setopt(curl, CURLOPT_INFILESIZE, direction == UP ? (long)SAVE_BYTES : -1L);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, (long)(256 * KIB));
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, give_bytes);
    curl_easy_setopt(curl, CURLOPT_READDATA, round);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, direction == UP ? drop_bytes : compare_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, round);
    round->offset = 0;
    double start = start_timing(round);
    round->is_right &= curl_easy_perform(curl) == CURLE_OK && round->offset == SAVE_BYTES;
    double seconds = now_seconds() - start;
    curl_easy_cleanup(curl);
    free(url);
    return seconds;
}

/* It is dated a minute ago, since the tool waits for a game that may still be writing. */
static void write_save(const struct round *round, const char *path)
{
    const struct timespec earlier = {time(NULL) - 60, 0};
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(round->bytes, SAVE_BYTES, 1, file) != 1 || fclose(file) != 0 ||
        utimensat(AT_FDCWD, path, (struct timespec[]){earlier, earlier}, 0) != 0)
        die("cannot write %s", path);
}

static bool holds_save(struct round *round, const char *path)
{
    char chunk[64 << 10];
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    round->offset = 0;
    while (compare_bytes(chunk, 1, fread(chunk, 1, sizeof chunk, file), round) > 0)
        continue;
    bool is_whole = round->offset == SAVE_BYTES && feof(file);
    fclose(file);
    return is_whole;
}

/* Each direction is another device's. */
static double time_command(struct round *round, enum side side, enum direction direction)
{
    bool is_up = direction == UP;
    char *home = text_of("%s/%s-%s", round->server->folder, round->name, is_up ? "up" : "down");
    char *path = text_of("%s.sav", home);
    char *object = text_of("minio:bench/%s", round->name);
    const char *const commands[SIDES][5] = {
        {round->server->options->saveslot, is_up ? "put" : "get", round->name, path},
        {round->minio->rclone, "copyto", is_up ? path : object, is_up ? object : path},
    };
    setenv("SAVESLOT_HOME", home, 1);
    setenv("SAVESLOT_SERVER", round->server->url, 1);
    setenv("SAVESLOT_TOKEN", round->device.account->token, 1);
    if (is_up)
        write_save(round, path);
    double start = start_timing(round);
    fclose(program_output(commands[side]));
    double seconds = now_seconds() - start;
    round->is_right &= is_up || holds_save(round, path);
    unlink(path);
    free(object);
    free(path);
    free(home);
    return seconds;
}

static const struct row {
    const char *id;
    double (*time)(struct round *round, enum side side, enum direction direction);
    const char *titles[DIRECTIONS];
    double goals[DIRECTIONS]; /* the most that our time may be, as a multiple of theirs */
} rows[] = {
    {"large-http", time_request, {"PUT, against MinIO", "GET, against MinIO"}, {3.4, 1.2}},
    {"large-tool",
     time_command,
     {"`saveslot put`, against rclone on MinIO", "`saveslot get`, against rclone on MinIO"},
     {2.0, 1.3}},
};

/* `seconds` has a value for each round. */
static void print_row(const char *title, double goal, double *const seconds[SIDES], size_t rounds)
{
    double *ratios = allocate(rounds, sizeof *ratios);
    for (size_t i = 0; i < rounds; i++)
        ratios[i] = seconds[OURS][i] / seconds[THEIRS][i];
    double ratio = percentile(ratios, rounds, 0.5);
    printf("| %s | %.2f | %.2f | **%.2fx** | %.1fx%s |\n", title,
           percentile(seconds[OURS], rounds, 0.5), percentile(seconds[THEIRS], rounds, 0.5), ratio,
           goal, ratio > goal ? ", missed" : "");
    free(ratios);
}

static void measure(struct round *round, const struct row *row)
{
    size_t rounds = round->server->options->pairs;
    double *seconds[DIRECTIONS][SIDES];
    for (size_t i = 0; i < DIRECTIONS; i++)
        for (size_t side = 0; side < SIDES; side++)
            seconds[i][side] = allocate(rounds, sizeof(double));

    for (size_t number = 0; number < rounds; number++) {
        unsigned char seed[randombytes_SEEDBYTES];
        randombytes_buf(seed, sizeof seed);
        randombytes_buf_deterministic(round->bytes, SAVE_BYTES, seed);
        snprintf(round->name, sizeof round->name, "%s-%zu", row->id, number);
        round->device = device_open(round->server, "default");
        for (enum direction i = UP; i < DIRECTIONS; i++) {
            for (enum side side = OURS; side < SIDES; side++)
                seconds[i][side][number] = row->time(round, side, i);
            fprintf(stderr, "  %s: %.2f s, and %.2f\n", row->titles[i], seconds[i][OURS][number],
                    seconds[i][THEIRS][number]);
        }
        device_close(&round->device);
    }
    for (size_t i = 0; i < DIRECTIONS; i++) {
        print_row(row->titles[i], row->goals[i], seconds[i], rounds);
        for (size_t side = 0; side < SIDES; side++)
            free(seconds[i][side]);
    }
}

static bool run_suite(const struct options *options, const struct corpus *corpus)
{
    (void)corpus;
    struct server server = server_start(options);
    struct minio minio = minio_start(options->tools, server.folder);
    struct round round = {&server, &minio, .bytes = allocate(SAVE_BYTES, 1), .is_right = true};
    server_describe(&server);
    puts("\n| 256 MiB that doesn't compress | saveslot, s | The other, s | Ratio | Goal |\n"
         "|---|--:|--:|--:|---|");
    for (const struct row *row = rows; row < rows + COUNT(rows); row++)
        if (row_wanted(options, row->id))
            measure(&round, row);
    printf("\nPeak memory: saveslotd %.0f MiB, MinIO %.0f MiB.\n\n", peak_memory_mib(server.pid),
           peak_memory_mib(minio.pid));
    free(round.bytes);
    minio_stop(&minio);
    server_stop(&server);
    return round.is_right;
}

static const char *row_id(size_t index)
{
    return index < COUNT(rows) ? rows[index].id : NULL;
}

const struct suite large_suite = {row_id, run_suite};
