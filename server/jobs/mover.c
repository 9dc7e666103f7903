#include "server/jobs/mover.h"

#include "server/base/clock.h"
#include "server/base/folder.h"
#include "server/base/log.h"
#include "server/base/text.h"
#include "server/jobs/outgoing.h"

#include <inttypes.h>
#include <string.h>

enum {
    LOOK_INTERVAL_MS = 30000, /* at the bucket's claim, and at whether a round is due */
    LEAST_WORK_MS = 10,
    REST_FACTOR = 11,
};

static _Atomic enum cold_state last_state;

struct round {
    struct mover *mover;
    struct db *db;
    bool brings_all_back;
    struct cold_progress progress;
    unsigned char owner[UUID_BYTES];
    struct outgoing outgoing;
    struct buffer rows;
    struct buffer sizes;
    struct buffer fetched;
    uint64_t damaged_frames;
    int64_t looked_ms;
    int64_t rested_ms;
    enum cold_state state;
};

struct returning_frame {
    struct frame_place place;
    struct cold_reference reference;
};

static bool is_live(const struct round *round)
{
    return round->state == COLD_WORKING || round->state == COLD_PAUSED;
}

static bool look_at_bucket(struct round *round)
{
    round->state = claim_bucket(round->db, &round->progress);
    round->looked_ms = clock_ms();
    memcpy(round->outgoing.id.folder, round->progress.folder.folder,
           sizeof round->outgoing.id.folder);
    if (round->state == COLD_NOT_LIVE && last_state != COLD_NOT_LIVE)
        log_line("--cold-to is in use by another copy of this database, so this one only reads "
                 "from it. If this is the live one, run `saveslotd go-live`");
    if (is_live(round) && db_call(round->db, "cold_keep_for",
                                  DB_ROW(db_int4((int32_t)round->mover->keep_days))) != DB_OK)
        round->state = COLD_FAILING;
    return is_live(round);
}

/* Called between steps. In the background it rests, which leaves most of the time to players. */
static bool may_go_on(struct round *round)
{
    struct background *background = &round->mover->background;
    int64_t work_ms = clock_ms() - round->rested_ms;
    if (background->run && work_ms >= LEAST_WORK_MS) {
        background_rest(background, REST_FACTOR * work_ms);
        round->rested_ms = clock_ms();
    }
    if (background->stopping)
        return false;
    if (round->brings_all_back || clock_ms() - round->looked_ms < LOOK_INTERVAL_MS)
        return true;
    bool is_still_live = look_at_bucket(round);
    last_state = round->state;
    return is_still_live &&
           db_call(round->db, "cold_note_progress", DB_ROW(db_uuid(round->owner))) == DB_OK;
}

static void take_returning_frame(struct db *db, void *context)
{
    struct returning_frame frame = {.place = frame_place_of_row(db)};
    db_copy(db, "reference", &frame.reference, sizeof frame.reference);
    buffer_append(context, &frame, sizeof frame);
}

static bool bring_frame_back(struct round *round, const struct returning_frame *frame)
{
    struct db_value owner = db_uuid(round->owner);
    struct db_value hash = db_bytes(&frame->place.hash, sizeof frame->place.hash);
    enum cold_status status = cold_fetch(&frame->reference, 1, &round->fetched);
    round->damaged_frames += status == COLD_DAMAGED;
    if (status == COLD_DAMAGED)
        return db_call(round->db, "content_mark_damaged", DB_ROW(owner, hash)) == DB_OK;
    return status == COLD_OK &&
           db_call(round->db, "cold_bring_back",
                   DB_ROW(owner, hash, db_int4(frame->place.number),
                          db_bytes(&frame->reference, sizeof frame->reference),
                          db_bytes(round->fetched.bytes, round->fetched.size - COLD_TAG_BYTES))) ==
               DB_OK;
}

/* For frames that come back, whose rows take a little more. It leaves room for saves. */
static uint64_t room_bytes(const struct mover *mover)
{
    uint64_t free_bytes = folder_free_bytes(mover->disk);
    uint64_t spare_bytes = 2 * folder_reserve_bytes(mover->disk, mover->min_free_bytes);
    return free_bytes > spare_bytes ? (free_bytes - spare_bytes) / 8 * 7 : 0;
}

/* A longer --cold-after, or a clock that jumps back, can ask for the whole bucket. */
static bool bring_back(struct round *round)
{
    struct db_value days =
        round->brings_all_back ? db_null(DB_INT4) : db_int4((int32_t)round->mover->after_days);
    round->rows.size = 0;
    if (db_each(round->db, "cold_to_bring_back", DB_ROW(db_uuid(round->owner), days),
                take_returning_frame, &round->rows) != DB_OK ||
        round->rows.failed)
        return false;
    const struct returning_frame *frames = (const void *)round->rows.bytes;
    for (size_t i = 0; i < round->rows.size / sizeof *frames && room_bytes(round->mover) > 0; i++)
        if (!bring_frame_back(round, &frames[i]) || !may_go_on(round))
            return false;
    return db_call(round->db, "cold_recount", DB_ROW(db_uuid(round->owner))) == DB_OK;
}

static void take_leaving_frame(struct db *db, void *context)
{
    struct round *round = context;
    struct frame_place place = frame_place_of_row(db);
    buffer_append(&round->rows, &place, sizeof place);
    buffer_append(&round->sizes, &(size_t){(size_t)db_get_number(db, "bytes")}, sizeof(size_t));
}

static bool move_out(struct round *round)
{
    struct outgoing *outgoing = &round->outgoing;
    round->rows.size = round->sizes.size = 0;
    if (db_each(round->db, "cold_to_move",
                DB_ROW(db_uuid(round->owner), db_int4((int32_t)round->mover->after_days)),
                take_leaving_frame, round) != DB_OK ||
        round->rows.failed || round->sizes.failed)
        return false;
    const struct frame_place *places = (const void *)round->rows.bytes;
    const size_t *sizes = (const void *)round->sizes.bytes;
    for (size_t first = 0, end = 0; end < round->rows.size / sizeof *places; first = end) {
        for (size_t bytes = 0; end < round->rows.size / sizeof *places &&
                               !outgoing_is_full(outgoing, end - first, bytes);)
            bytes += sizes[end++];
        /* What is on a damaged page stays where it is. */
        enum db_status status =
            outgoing_add(outgoing, round->db, round->owner, places + first, end - first);
        if (status != DB_OK && status != DB_DAMAGED)
            return false;
        if (outgoing_is_full(outgoing, 0, 0) &&
            !(outgoing_send(outgoing, round->db) && may_go_on(round)))
            return false;
    }
    return true;
}

/* From after round->owner. */
static bool visit_owners(struct round *round)
{
    while (db_call(round->db, "cold_next_owner", DB_ROW(db_uuid(round->owner))) == DB_OK) {
        if (!db_copy(round->db, "cold_next_owner", round->owner, UUID_BYTES))
            return outgoing_send(&round->outgoing, round->db);
        if (!bring_back(round) || (round->state == COLD_WORKING && !move_out(round)) ||
            !may_go_on(round))
            break;
    }
    return false;
}

static bool take_listed_object(const char *name, void *context)
{
    struct round *round = context;
    struct object_id object = round->outgoing.id;
    return !text_from_hex(name, strlen(name), object.name, sizeof object.name) ||
           (db_call(round->db, "cold_object_found", DB_ROW(db_bytes(&object, sizeof object))) ==
                DB_OK &&
            may_go_on(round));
}

static bool delete_expired(struct round *round)
{
    struct object_id object = {0};
    struct db_value id = db_bytes(&object, sizeof object);
    while (db_call(round->db, "cold_next_expired",
                   DB_ROW(id, db_int4((int32_t)round->mover->keep_days))) == DB_OK) {
        if (!db_copy(round->db, "cold_next_expired", &object, sizeof object))
            return true;
        if (!may_go_on(round) || !bucket_delete(cold_object_name(&object).text) ||
            db_call(round->db, "cold_object_deleted", DB_ROW(id)) != DB_OK)
            break;
    }
    return false;
}

static void free_buffers(struct round *round)
{
    outgoing_free(&round->outgoing);
    buffer_free(&round->rows);
    buffer_free(&round->sizes);
    buffer_free(&round->fetched);
    cold_forget();
}

static bool run_round(struct round *round)
{
    round->rested_ms = clock_ms();
    bool is_done =
        visit_owners(round) &&
        bucket_list(cold_folder_name(&round->outgoing.id).text, take_listed_object, round) &&
        db_call(round->db, "cold_count_day", db_record(NULL, 0)) == DB_OK &&
        delete_expired(round) && db_call(round->db, "cold_end_round", db_record(NULL, 0)) == DB_OK;
    free_buffers(round);
    if (!is_done && is_live(round))
        round->state = COLD_FAILING;
    return is_done;
}

static void run_days(void *context)
{
    struct mover *mover = context;
    struct db *db = db_create(mover->database_url);
    bucket_set_wait(WAIT_LONG);
    do {
        struct round round = {mover, db, .state = COLD_FAILING};
        if (db && look_at_bucket(&round) && round.progress.is_due &&
            db_call(db, "cold_try_lock", db_record(NULL, 0)) == DB_OK &&
            db_get_number(db, "cold_try_lock")) {
            memcpy(round.owner, round.progress.last_owner, UUID_BYTES);
            run_round(&round);
        }
        last_state = round.state;
    } while (background_rest(&mover->background, LOOK_INTERVAL_MS));
    db_free(db);
}

bool mover_start(struct mover *mover)
{
    return background_start(&mover->background, run_days, mover);
}

void mover_stop(struct mover *mover)
{
    background_stop(&mover->background);
}

enum cold_state mover_state(void)
{
    return last_state;
}

bool mover_run_now(struct mover *mover)
{
    struct round round = {mover, db_create(mover->database_url), .state = COLD_FAILING};
    bucket_set_wait(WAIT_LONG);
    bool is_done =
        round.db && (look_at_bucket(&round) ? run_round(&round) : round.state == COLD_NOT_LIVE);
    db_free(round.db);
    return is_done;
}

/* Its commit also waits for the earlier ones to reach the disk. */
static bool pause_if_all_fits(const struct round *round, uint64_t *cold_bytes)
{
    uint64_t room = room_bytes(round->mover);
    if (!round->db ||
        db_call(round->db, "cold_pause",
                DB_ROW(db_int8(room < INT64_MAX ? (int64_t)room : INT64_MAX))) != DB_OK)
        return false;
    *cold_bytes = (uint64_t)db_get_number(round->db, "cold_pause");
    if (*cold_bytes > room)
        log_line("the cold content is %" PRIu64 " MiB, and the disk has room for %" PRIu64,
                 *cold_bytes >> 20, room >> 20);
    return *cold_bytes <= room;
}

bool mover_bring_all_back(struct mover *mover)
{
    struct round round = {mover, db_create(mover->database_url), true, .state = COLD_PAUSED};
    bucket_set_wait(WAIT_LONG);
    uint64_t cold_bytes = 0;
    bool is_going = pause_if_all_fits(&round, &cold_bytes);
    /* A merge can give cold content to an owner who has been visited. */
    for (bool is_first = true; is_going && (is_first || cold_bytes > 0); is_first = false) {
        memset(round.owner, 0, UUID_BYTES);
        is_going = visit_owners(&round) && round.damaged_frames == 0 &&
                   pause_if_all_fits(&round, &cold_bytes);
    }
    if (round.damaged_frames > 0)
        log_line("all is back but what is damaged in the bucket, which `saveslotd check` lists");
    free_buffers(&round);
    db_free(round.db);
    return is_going;
}
