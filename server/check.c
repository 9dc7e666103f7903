#include "server/check.h"

#include "server/base/log.h"
#include "server/bucket/cold.h"
#include "server/content/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    PAGE_SIZE = 256
};

struct check {
    struct db *db;
    struct codec *codec;
    struct content page[PAGE_SIZE];
    bool is_marked[PAGE_SIZE]; /* as damaged */
    size_t page_count;
    uint64_t contents;
    uint64_t bytes;
    uint64_t faults;
};

static void print_fault(struct db *db, void *context)
{
    ((struct check *)context)->faults++;
    puts(db_get_text(db, "line"));
}

static void take_content(struct db *db, void *context)
{
    struct check *check = context;
    check->is_marked[check->page_count] = db_get_number(db, "damaged");
    check->page[check->page_count++] = content_of_row(db);
}

/* Each of these returns whether the check can go on. Content that has gone was collected since. */
static bool check_content(struct check *check, const struct content *content, bool is_marked)
{
    struct spool plain = {0};
    struct sha256 found;
    enum read_status status =
        content_read(check->db, check->codec, reading_of(*content, &plain, NULL));
    if (status == READ_OK && !sha256_of_span(spool_span(&plain), &found))
        status = READ_FAILED;
    if (plain.error)
        log_line("cannot hold a file's bytes: %s; --spool chooses another folder",
                 strerror(plain.error));
    spool_free(&plain);
    check->contents++;
    check->bytes += content->size;
    if (status != READ_DAMAGED && status != READ_OK)
        return status == READ_GONE;

    struct db_value owner = db_uuid(content->owner);
    struct db_value hash = db_bytes(&content->hash, sizeof content->hash);
    if (status == READ_OK && sha256_equal(&found, &content->hash))
        return !is_marked || db_call(check->db, "content_mark_sound", DB_ROW(owner, hash)) == DB_OK;
    const char *fault = status == READ_DAMAGED ? "is damaged" : "doesn't match its SHA-256";
    return db_each(check->db, "content_fault", DB_ROW(owner, hash, db_text(fault)), print_fault,
                   check) == DB_OK &&
           db_call(check->db, "content_mark_damaged", DB_ROW(owner, hash)) == DB_OK;
}

static bool check_owner(struct check *check, struct db_value owner)
{
    if (db_each(check->db, "check_references", DB_ROW(owner), print_fault, check) != DB_OK)
        return false;
    struct db_value after = db_bytes("", 0);
    do {
        check->page_count = 0;
        if (db_each(check->db, "check_next_contents", DB_ROW(owner, after, db_int4(PAGE_SIZE)),
                    take_content, check) != DB_OK)
            return false;
        for (size_t i = 0; i < check->page_count; i++)
            if (!check_content(check, &check->page[i], check->is_marked[i]))
                return false;
        after = db_bytes(&check->page[PAGE_SIZE - 1].hash, sizeof(struct sha256));
    } while (check->page_count == PAGE_SIZE);
    return true;
}

static bool check_owners(struct check *check)
{
    unsigned char owner[UUID_BYTES] = {0};
    while (db_call(check->db, "check_next_owner", DB_ROW(db_uuid(owner))) == DB_OK) {
        if (!db_copy(check->db, "check_next_owner", owner, sizeof owner))
            return true;
        if (!check_owner(check, db_uuid(owner)))
            break;
    }
    return false;
}

bool check_database(const char *url)
{
    struct check check = {.db = db_create(url), .codec = codec_create()};
    bucket_set_wait(WAIT_LONG);
    bool is_complete = check.db && check.codec && check_owners(&check);
    cold_forget();
    if (is_complete)
        printf("Checked %" PRIu64 " stored files of %" PRIu64 " bytes in all. Faults: %" PRIu64
               "\n",
               check.contents, check.bytes, check.faults);
    else
        log_line("the check did not finish");
    codec_free(check.codec);
    db_free(check.db);
    return is_complete && check.faults == 0;
}
