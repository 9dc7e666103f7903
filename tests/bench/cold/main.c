/*
 * Cold content: the room that it frees, the time of a load, and the cost to other players' saves.
 */
#include "server/base/clock.h"
#include "tests/bench/cold/history.h"
#include "tests/bench/cold/saving.h"
#include "tests/disaster/site.h"

#include <curl/curl.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#define GIB (1024.0 * MIB)

enum {
    WAVES = 8,
    LOADS = 21,
    PAIRS = 3,
    BACKLOG_MIB = 300,
};

double percentile(double *values, size_t count, double fraction);

static const char *verdict(bool is_met)
{
    return is_met ? "" : ", missed";
}

static double number(const struct server *server, const char *query)
{
    return (double)sql_number(server, query);
}

static double database_bytes(const struct server *server)
{
    return number(server, "SELECT pg_database_size(current_database())");
}

static void measure_room(struct history history, double gib)
{
    const struct server *server = history.server;
    long long players = (long long)(gib * GIB / history.stored_bytes / WAVES) + 1;
    double moving_ms = 0;
    /* Only so that the copies are made quickly. */
    sql(server, "ALTER TABLE contents SET UNLOGGED; ALTER TABLE pieces SET UNLOGGED");
    for (int wave = 1; wave <= WAVES; wave++) {
        history_copy(history, players);
        int64_t start_ms = clock_ms();
        server_maintain(server);
        moving_ms += (double)(clock_ms() - start_ms);
        sql(server, "VACUUM"); /* as autovacuum would within minutes */
        fprintf(stderr, "after part %d of %d, the database is %.0f MiB\n", wave, WAVES,
                database_bytes(server) / MIB);
    }
    double reused_bytes = database_bytes(server);
    sql(server, "ALTER TABLE contents SET LOGGED; ALTER TABLE pieces SET LOGGED");
    sql(server, "VACUUM FULL contents, pieces");
    double left_bytes = database_bytes(server);
    double cold_bytes = number(server, "SELECT sum(bytes) FROM cold_owners");

    printf(
        "| The room of %lld players' history | MiB | Of the bucket's | Goal |\n|---|--:|--:|---|\n",
        players * WAVES);
    printf("| As the games wrote it | %.0f | | |\n",
           history.saved_bytes * (double)players * WAVES / MIB);
    printf("| In the bucket, packed; moved at %.0f MiB a second | %.0f | | |\n",
           cold_bytes / MIB / moving_ms * 1000, cold_bytes / MIB);
    printf("| PostgreSQL, which held one part in %d at a time | %.0f | %.1f%% | |\n", WAVES,
           reused_bytes / MIB, 100 * reused_bytes / cold_bytes);
    printf("| PostgreSQL, once shrunk | %.0f | **%.1f%%** | 5%%%s |\n\n", left_bytes / MIB,
           100 * left_bytes / cold_bytes, verdict(left_bytes < cold_bytes / 20));
}

// NOLINTNEXTLINE(readability-non-const-parameter): libcurl chooses the parameters
static size_t count_bytes(char *bytes, size_t one, size_t size, void *total)
{
    (void)bytes;
    *(size_t *)total += one * size;
    return size;
}

static CURL *handle_for(const char *url, const char *header)
{
    CURL *handle = curl_easy_init();
    curl_easy_setopt(handle, CURLOPT_URL, url);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, keep(curl_slist_append(NULL, header)));
    curl_easy_setopt(handle, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, 256L << 10);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, count_bytes);
    return handle;
}

/* The median on one connection. It frees the handle. */
static double get_ms(CURL *handle, size_t size)
{
    double times[LOADS];
    for (size_t i = 0; i < LOADS; i++) {
        size_t total = 0;
        curl_easy_setopt(handle, CURLOPT_WRITEDATA, &total);
        int64_t start_us = clock_us();
        require(curl_easy_perform(handle) == CURLE_OK && total == size, "a GET failed");
        times[i] = (double)(clock_us() - start_us) / 1000;
    }
    curl_easy_cleanup(handle);
    return percentile(times, LOADS, 0.5);
}

static double direct_ms(const struct bucket *bucket, size_t size)
{
    CURL *handle =
        handle_for(bucket_url(bucket, "direct"), "x-amz-content-sha256: UNSIGNED-PAYLOAD");
    curl_easy_setopt(handle, CURLOPT_AWS_SIGV4, BUCKET_SIGNING);
    curl_easy_setopt(handle, CURLOPT_USERNAME, bucket->key);
    curl_easy_setopt(handle, CURLOPT_PASSWORD, bucket->secret);
    curl_easy_setopt(handle, CURLOPT_CAINFO, bucket->certificate);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, "PUT");
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE, (long)size);
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, random_bytes(1, size).data);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, &(size_t){0});
    require(curl_easy_perform(handle) == CURLE_OK, "a PUT to the bucket failed");
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, NULL);
    curl_easy_setopt(handle, CURLOPT_HTTPGET, 1L);
    return get_ms(handle, size);
}

struct cold_load {
    const char *what;
    const char *path;
    struct bytes content;
};

/* The direct GET is of as many bytes as the load needs from the bucket. */
static void measure_load(struct history history, const struct bucket *bucket, struct cold_load load)
{
    struct caller player = history.player;
    expect_body(call(player, textf("GET %s", load.path)), 200, load.content);
    size_t stored_bytes = (size_t)sql_number(
        history.server,
        textf("SELECT sum(('x' || encode(substr(f.frame, 25, 4), 'hex'))::bit(32)::integer)"
              " FROM contents c JOIN (SELECT owner_id, sha256, frame FROM contents UNION ALL"
              "  SELECT owner_id, sha256, frame FROM pieces) f USING (owner_id)"
              " WHERE owner_id = '%s' AND c.sha256 = '\\x%s' AND f.sha256 IN (c.sha256, c.base)"
              " AND substr(f.frame, 1, 4) = 'COLD'",
              player.id, sha256_hex(load.content)));
    double cold_ms = get_ms(handle_for(textf("%s%s", player.url, load.path),
                                       textf("Authorization: Bearer %s", player.token)),
                            load.content.size);
    double bucket_ms = direct_ms(bucket, stored_bytes);
    printf("| %s | %zu | %.1f | **%.1f** | %.1f%s |\n", load.what, stored_bytes, bucket_ms, cold_ms,
           2 * bucket_ms + 10, verdict(cold_ms <= 2 * bucket_ms + 10));
}

static void measure_loads(struct history history, const struct bucket *bucket,
                          const struct corpus *corpus)
{
    const struct corpus_file *oldest = corpus->sequences->saves->files;
    const struct cold_load loads[] = {
        {"4 KiB", "/v1/slots/small", random_bytes(2, 4 * KIB)},
        {"1 MiB", "/v1/slots/medium", random_bytes(3, MIB)},
        {"64 MiB", "/v1/slots/large", random_bytes(4, 64 * MIB)},
        {textf("The oldest of %s: a delta, whose base is cold too", corpus->sequences->name),
         textf("/v1/slots/0/versions/1/files/%s", oldest->path),
         {(char *)oldest->bytes, oldest->size}}};
    for (size_t i = 0; i < COUNT(loads) - 1; i++)
        expect(call(history.player, textf("PUT %s", loads[i].path), .body = loads[i].content), 201);
    expect_exit(run(built("saveslotd"), "maintain", "--cold-after=0", "--database",
                    history.server->database),
                0);
    puts(
        "| A cold load | Stored bytes | Direct GET, ms | Load, ms | Goal |\n|---|--:|--:|--:|---|");
    for (size_t i = 0; i < COUNT(loads); i++)
        measure_load(history, bucket, loads[i]);
    puts("");
}

static void measure_room_and_loads(const struct bucket *bucket, const struct corpus *corpus)
{
    struct server *server = server_start(.data = temp_folder(), .flags = {"--jobs", "off"},
                                         .env = {"SAVESLOT_SHIP_TO="});
    struct history history = history_play(server, corpus);
    measure_room(history, (double)setting("GIB", 20));
    measure_loads(history, bucket, corpus);
    server_stop(server);
}

/* It gets old history, which is due to move when it next starts. */
static struct saving *prepare_server(struct server *server, const struct corpus *corpus)
{
    struct history history = history_play(server, corpus);
    history_copy(history, (long long)(BACKLOG_MIB * MIB / history.stored_bytes));
    struct saving *saving = saving_start(server->url, corpus);
    sql(server, "VACUUM ANALYZE");
    sql(server, "UPDATE cold_state SET day_began_at = NULL");
    return saving;
}

static void measure_saves(const struct corpus *corpus, double seconds)
{
    struct server *busy = shipping_server();
    struct saving *beside_jobs = prepare_server(busy, corpus);
    ship_now(busy);
    server_stop(busy);
    struct server *plain =
        server_start(.data = temp_folder(), .env = {"SAVESLOT_SHIP_TO=", "SAVESLOT_COLD_TO="});
    struct saving *alone = prepare_server(plain, corpus);
    server_stop(plain);

    double rates[2][PAIRS], costs[PAIRS], moved_bytes = 0;
    for (size_t pair = 0; pair < PAIRS; pair++) {
        server_restart(plain);
        rates[0][pair] = saves_per_second(alone, seconds);
        server_stop(plain);
        server_restart(busy);
        rates[1][pair] = saves_per_second(beside_jobs, seconds);
        await_shipping(busy, "working");
        double before_bytes = moved_bytes;
        moved_bytes = number(busy, "SELECT bytes FROM cold_state");
        require(moved_bytes > before_bytes && moved_bytes < BACKLOG_MIB * MIB * 0.9,
                "the mover was not at work throughout");
        server_stop(busy);
        costs[pair] = 100 * (1 - rates[1][pair] / rates[0][pair]);
        fprintf(stderr, "%.0f saves a second, and %.0f\n", rates[0][pair], rates[1][pair]);
    }
    double cost = percentile(costs, PAIRS, 0.5);
    puts("| Saves of 1 KiB a second | With no bucket | Shipping and moving | Cost | Goal |\n"
         "|---|--:|--:|--:|---|");
    printf("| While %.0f MiB moved | %.0f | %.0f | **%.0f%%** | 15%%%s |\n", moved_bytes / MIB,
           percentile(rates[0], PAIRS, 0.5), percentile(rates[1], PAIRS, 0.5), cost,
           verdict(cost < 15));
}

int main(int argc, char **argv)
{
    require(sodium_init() >= 0, "libsodium failed to start");
    signal(SIGPIPE, SIG_IGN);
    setlinebuf(stdout);
    process_prepare_environment();
    temp_root_create();
    atexit(temp_root_remove);
    struct corpus corpus = argc > 1 ? corpus_read(argv[1]) : corpus_generate();
    struct bucket *bucket = bucket_create();
    use_for_cold_content(bucket);
    unsetenv("SAVESLOT_COLD_AFTER");
    if (setting("GIB", 20) > 0)
        measure_room_and_loads(bucket, &corpus);
    if (setting("ROUND_SECONDS", 4) > 0)
        measure_saves(&corpus, (double)setting("ROUND_SECONDS", 4));
    bucket_stop(bucket);
    return EXIT_SUCCESS;
}
