/* What a playthrough costs on the wire and in storage, against zstd's own patches. */
#include "tests/bench/device.h"
#include "tests/bench/reference.h"
#include "tests/bench/suites.h"

#include <stdio.h>
#include <stdlib.h>

#define GAME "bench-sequences"
#define KEEP_ALL "{\"history\": {\"versions\": %zu}}"
#define STORED_BYTES                                            \
    "SELECT coalesce(sum(octet_length(frame)), 0) FROM ("       \
    "  SELECT frame FROM saveslot.contents WHERE owner_id = $1" \
    "  UNION ALL SELECT frame FROM saveslot.pieces WHERE owner_id = $1) frames"

#define TRANSFER_GOAL 1.15
#define STORAGE_GOAL 1.25
#define OLDEST_LOAD_GOAL 5.0
enum {
    ALLOWANCE_PER_FILE = 512,
    PACKED_PLAYERS = 20
};

struct figures {
    /* Sums over the saves after the first. */
    double patch_bytes;
    double allowed_bytes;
    double sent_bytes;
    double received_bytes;
    size_t sent_misses;
    size_t received_misses;

    double ideal_stored_bytes;
    double stored_bytes;
    double head_ms;
    double oldest_ms;
    double packing_seconds;
    size_t wrong_loads;
};

/* One player's copy of a sequence. */
struct playthrough {
    const struct corpus_sequence *sequence;
    struct device device;
    saveslot_version **versions;
};

static struct playthrough begin(const struct server *server, const struct corpus_sequence *sequence)
{
    return (struct playthrough){sequence, device_open(server, GAME),
                                allocate(sequence->count, sizeof(saveslot_version *))};
}

static void end(struct playthrough *play)
{
    for (size_t i = 0; i < play->sequence->count; i++)
        saveslot_free(play->versions[i]);
    free(play->versions);
    device_close(&play->device);
}

static void save(struct playthrough *play, size_t index)
{
    const struct corpus_save *saves = play->sequence->saves;
    play->versions[index] = device_save(&play->device, index ? play->versions[index - 1] : NULL,
                                        &saves[index], index ? &saves[index - 1] : NULL);
}

static void measure_transfer(struct playthrough *play, size_t index, struct figures *figures)
{
    const struct corpus_save *current = &play->sequence->saves[index];
    saveslot_traffic before = saveslot_get_traffic(play->device.client);
    save(play, index);
    saveslot_traffic saved = saveslot_get_traffic(play->device.client);
    figures->wrong_loads +=
        !device_load(&play->device, play->versions[index], current, current - 1);
    saveslot_traffic loaded = saveslot_get_traffic(play->device.client);

    double patch = (double)reference_bytes(current, current - 1);
    double allowed = TRANSFER_GOAL * patch + (double)(ALLOWANCE_PER_FILE * current->count);
    double sent = (double)(saved.sent_bytes - before.sent_bytes);
    double received = (double)(loaded.received_bytes - saved.received_bytes);
    figures->patch_bytes += patch;
    figures->allowed_bytes += allowed;
    figures->sent_bytes += sent;
    figures->received_bytes += received;
    figures->sent_misses += sent > allowed;
    figures->received_misses += received > allowed;
}

/* With more players than one, so that starting the command is a small part of its time. */
static double time_packing(const struct server *server, const struct corpus_sequence *sequence)
{
    for (size_t player = 1; player < PACKED_PLAYERS; player++) {
        struct playthrough play = begin(server, sequence);
        for (size_t i = 0; i < sequence->count; i++)
            save(&play, i);
        end(&play);
    }
    double started_at = now_seconds();
    server_maintain(server);
    return now_seconds() - started_at;
}

static struct figures measure(const struct server *server, const struct corpus_sequence *sequence)
{
    if (sequence->count < 2)
        die("the sequence %s needs two saves or more", sequence->name);
    fprintf(stderr, "  %s\n", sequence->name);
    char *document = text_of(KEEP_ALL, sequence->count);
    game_apply(server, GAME, document);
    free(document);
    server_maintain(server);

    struct figures figures = {0};
    struct playthrough play = begin(server, sequence);
    save(&play, 0);
    for (size_t i = 1; i < sequence->count; i++)
        measure_transfer(&play, i, &figures);

    figures.packing_seconds = time_packing(server, sequence);
    figures.stored_bytes = server_query(server, STORED_BYTES, play.device.account->player.id);
    figures.ideal_stored_bytes =
        (double)reference_bytes(&sequence->saves[0], NULL) + figures.patch_bytes;
    for (size_t i = 0; i < sequence->count; i++)
        figures.wrong_loads +=
            !device_load(&play.device, play.versions[i], &sequence->saves[i], NULL);
    figures.head_ms = device_plain_load_ms(&play.device, play.versions[sequence->count - 1]);
    figures.oldest_ms = device_plain_load_ms(&play.device, play.versions[0]);
    end(&play);
    return figures;
}

static double plain_bytes(const struct corpus_save *saves, size_t count)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < saves[i].count; j++)
            bytes += saves[i].files[j].size;
    return (double)bytes;
}

static void print_transfer_cell(double mean_bytes, size_t misses, size_t saves)
{
    if (misses > 0)
        printf(" %.0f, %zu of %zu missed |", mean_bytes, misses, saves);
    else
        printf(" %.0f |", mean_bytes);
}

static void print_transfers(const struct corpus *corpus, const struct figures *figures)
{
    printf("Mean bytes for a save after the first. The goal, judged on each save, is %.2fx the "
           "patch\nplus %d bytes a file.\n\n",
           TRANSFER_GOAL, ALLOWANCE_PER_FILE);
    puts("| Sequence | Save | zstd's patch | Goal | Sent | Received |\n|---|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < corpus->count; i++, figures++) {
        const struct corpus_sequence *sequence = &corpus->sequences[i];
        size_t later = sequence->count - 1;
        double saves = (double)later;
        printf("| %s | %.0f | %.0f | %.0f |", sequence->name,
               plain_bytes(sequence->saves + 1, later) / saves, figures->patch_bytes / saves,
               figures->allowed_bytes / saves);
        print_transfer_cell(figures->sent_bytes / saves, figures->sent_misses, later);
        print_transfer_cell(figures->received_bytes / saves, figures->received_misses, later);
        puts("");
    }
    puts("");
}

static void print_ratio_cell(double ratio, double goal)
{
    printf(" %.2fx%s |", ratio, ratio > goal ? ", missed" : "");
}

static void print_histories(const struct corpus *corpus, const struct figures *figures)
{
    printf("The whole history, packed. The goals are %.2fx one `zstd -3` copy plus the patches, "
           "and\n%.0fx the head's time for loading the oldest version.\n\n",
           STORAGE_GOAL, OLDEST_LOAD_GOAL);
    puts("| Sequence | Stored bytes | Against zstd | Head, ms | Oldest, ms | Against the head |"
         " Packed a second |\n|---|--:|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < corpus->count; i++, figures++) {
        const struct corpus_sequence *sequence = &corpus->sequences[i];
        size_t older = sequence->count - 1;
        double per_second = PACKED_PLAYERS / figures->packing_seconds;
        printf("| %s | %.0f |", sequence->name, figures->stored_bytes);
        print_ratio_cell(figures->stored_bytes / figures->ideal_stored_bytes, STORAGE_GOAL);
        printf(" %.2f | %.2f |", figures->head_ms, figures->oldest_ms);
        print_ratio_cell(figures->oldest_ms / figures->head_ms, OLDEST_LOAD_GOAL);
        printf(" %.0f versions, %.1f MiB |\n", (double)older * per_second,
               plain_bytes(sequence->saves, older) / (double)MIB * per_second);
    }
    puts("");
}

static bool run_suite(const struct options *options, const struct corpus *corpus)
{
    struct server server = server_start(options);
    struct figures *figures = allocate(corpus->count, sizeof *figures);
    size_t wrong_loads = 0;
    for (size_t i = 0; i < corpus->count; i++) {
        figures[i] = measure(&server, &corpus->sequences[i]);
        wrong_loads += figures[i].wrong_loads;
    }
    server_stop(&server);

    print_transfers(corpus, figures);
    print_histories(corpus, figures);
    if (wrong_loads > 0)
        printf("%zu loads returned the wrong bytes.\n\n", wrong_loads);
    free(figures);
    return wrong_loads == 0;
}

static const char *row_id(size_t index)
{
    return index == 0 ? "sequences" : NULL;
}

const struct suite sequences_suite = {row_id, run_suite};
