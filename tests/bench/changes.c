/* What a small change to a large save costs: on the wire, in time, in the log and in storage. */
#include "tests/bench/device.h"
#include "tests/bench/suites.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct row {
    const char *id, *title;
    size_t files, file_bytes, changed_files;
    size_t max_bytes; /* the goal for saving, for fetching and for storing; or 0 */
    size_t
        max_wal_bytes; /* with this, the quota is what counts as stored, and not packed content */
} rows[] = {
    {"change-100m", "insert 5 bytes in a file of 100 MiB", 1, 100 * MIB, 1, 2 * MIB, 0},
    {"change-1-file", "the same in 1 of 10,000 files of 1 KiB", 10000, KIB, 1, 50 * KIB, 200 * KIB},
    {"change-500-files", "the same in each of 500 files of 4 KiB", 500, 4 * KIB, 500, 0, 0},
};

static const unsigned char inserted[] = {1, 2, 3, 4, 5};

static struct corpus_save random_save(const struct row *row)
{
    struct corpus_save save = {.files = allocate(row->files, sizeof *save.files),
                               .count = row->files};
    for (size_t i = 0; i < row->files; i++) {
        unsigned char *bytes = allocate(row->file_bytes, 1);
        randombytes_buf(bytes, row->file_bytes);
        save.files[i] = (struct corpus_file){
            .path = text_of("region/%05zu.dat", i), .bytes = bytes, .size = row->file_bytes};
    }
    return save;
}

/* It borrows all but the changed files' bytes. */
static struct corpus_save changed_save(const struct row *row, const struct corpus_save *old)
{
    struct corpus_save save = *old;
    save.files = memcpy(allocate(old->count, sizeof *old->files), old->files,
                        old->count * sizeof *old->files);
    for (size_t i = 0; i < row->changed_files; i++) {
        size_t at = row->file_bytes / 3;
        unsigned char *bytes = allocate(row->file_bytes + sizeof inserted, 1);
        memcpy(bytes, old->files[i].bytes, at);
        memcpy(bytes + at, inserted, sizeof inserted);
        memcpy(bytes + at + sizeof inserted, old->files[i].bytes + at, row->file_bytes - at);
        save.files[i].bytes = bytes;
        save.files[i].size += sizeof inserted;
    }
    return save;
}

struct reading {
    double seconds, traffic, wal, quota, stored;
};

static struct reading take_reading(const struct server *server, const struct device *device)
{
    saveslot_traffic traffic = saveslot_get_traffic(device->client);
    const char *player = device->account->player.id;
    return (struct reading){
        now_seconds(),
        (double)(traffic.sent_bytes + traffic.received_bytes),
        server_query(server, "SELECT pg_current_wal_insert_lsn() - '0/0'", NULL),
        server_query(server, "SELECT used_bytes FROM saveslot.vaults WHERE id = $1", player),
        server_query(
            server,
            "SELECT sum(length(frame)) FROM (SELECT owner_id, frame FROM saveslot.contents"
            " UNION ALL SELECT owner_id, frame FROM saveslot.pieces) f WHERE owner_id = $1",
            player),
    };
}

/* As another device of the player would, which has the old save. */
static bool fetch_changes(const struct device *device, const saveslot_version *known,
                          const struct corpus_save *old, const struct corpus_save *expected)
{
    saveslot_version *head;
    if (saveslot_get_version_since(device->client, known->slot, NULL, known, &head) != SAVESLOT_OK)
        die("%s", saveslot_last_problem(device->client)->detail);
    saveslot_download *downloads = allocate(old->count, sizeof *downloads);
    size_t count = 0;
    bool is_right = head->file_count == old->count;
    for (size_t i = 0; is_right && i < old->count; i++)
        if (strcmp(head->files[i].sha256, known->files[i].sha256) != 0)
            downloads[count++] = (saveslot_download){
                &head->files[i], .previous = {old->files[i].bytes, old->files[i].size, NULL,
                                              known->files[i].sha256}};
    is_right &= saveslot_download_files(device->client, head, downloads, count) == SAVESLOT_OK;
    for (size_t i = 0; i < count; i++) {
        const struct corpus_file *file = &expected->files[i];
        is_right = is_right && memcmp(downloads[i].data, file->bytes, file->size) == 0;
        saveslot_free(downloads[i].data);
    }
    free(downloads);
    saveslot_free(head);
    return is_right && count > 0;
}

static void print_goal(const struct row *row, const double costs[static 3], double wal_bytes)
{
    bool is_missed = row->max_wal_bytes && wal_bytes > (double)row->max_wal_bytes;
    for (size_t i = 0; i < 3; i++)
        is_missed |= costs[i] > (double)row->max_bytes;
    if (row->max_bytes)
        printf(" %zu KiB each", row->max_bytes / KIB);
    if (row->max_wal_bytes)
        printf(", and %zu KiB of WAL", row->max_wal_bytes / KIB);
    puts(row->max_bytes && is_missed ? ", missed |" : " |");
}

static bool measure(const struct server *server, const struct row *row)
{
    struct corpus_save old = random_save(row);
    struct corpus_save new = changed_save(row, &old);
    struct device device = device_open(server, "default");
    saveslot_version *first = device_save(&device, NULL, &old, NULL);

    struct reading before = take_reading(server, &device);
    double start = now_seconds();
    saveslot_free(device_save(&device, first, &new, &old));
    struct reading saved = take_reading(server, &device);
    double fetch_start = now_seconds();
    bool is_right = fetch_changes(&device, first, &old, &new);
    struct reading fetched = take_reading(server, &device);
    server_maintain(server);
    double saving = saved.traffic - before.traffic, fetching = fetched.traffic - saved.traffic;
    double wal = saved.wal - before.wal, quota = saved.quota - before.quota;
    double packed = take_reading(server, &device).stored - before.stored;
    printf("| %s | %.0f | %.0f | %.0f | %.0f | %.0f | %.0f | %.0f |", row->title, saving,
           (saved.seconds - start) * 1e3, fetching, (fetched.seconds - fetch_start) * 1e3, wal,
           quota, packed);
    print_goal(row, (double[]){saving, fetching, row->max_wal_bytes ? quota : packed}, wal);

    saveslot_free(first);
    device_close(&device);
    for (size_t i = 0; i < old.count; i++) {
        if (i < row->changed_files)
            free(new.files[i].bytes);
        free(old.files[i].bytes);
        free(old.files[i].path);
    }
    free(new.files);
    free(old.files);
    return is_right;
}

static bool run_suite(const struct options *options, const struct corpus *corpus)
{
    (void)corpus;
    struct server server = server_start(options);
    bool is_right = true;
    puts(
        "| Change, in bytes that don't compress | Saving, bytes | ms | Fetching, bytes | ms | WAL |"
        " Quota | Content, once packed | Goal |\n|---|--:|--:|--:|--:|--:|--:|--:|---|");
    for (const struct row *row = rows; row < rows + COUNT(rows); row++)
        if (row_wanted(options, row->id))
            is_right &= measure(&server, row);
    puts("");
    server_stop(&server);
    return is_right;
}

static const char *row_id(size_t index)
{
    return index < COUNT(rows) ? rows[index].id : NULL;
}

const struct suite changes_suite = {row_id, run_suite};
