#include "server/db/group.h"

#include "server/db/session.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/*
 * Every transaction takes players' locks in the order of their ids, so none can deadlock. Calls
 * that find their own player come last, once the transaction has been told not to wait long for a
 * lock.
 */
enum stage {
    STAGE_KNOWN_PLAYERS,
    STAGE_LOCK_TIMEOUT,
    STAGE_SIGN_INS
};

struct member {
    enum stage stage;
    unsigned char player_id[UUID_BYTES];
    struct encoded_call call;
    size_t offset;              /* of its arguments */
    const char *batch_function; /* or NULL */
    size_t record_offset, record_size;
    PGresult *result;
    bool has_timed_out;
};

struct db_group {
    struct db *db;
    struct buffer arguments;
    size_t count;
    struct member members[MAX_GROUP_CALLS + 1]; /* one more for STAGE_LOCK_TIMEOUT */
    bool may_have_committed; /* for a member with no result: the connection was lost */
};

struct db_group *db_group_create(struct db *db)
{
    struct db_group *group = calloc(1, sizeof *group);
    if (group)
        group->db = db;
    return group;
}

static void drop_results(struct member *const *members, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        PQclear(members[i]->result);
        members[i]->result = NULL;
    }
}

void db_group_clear(struct db_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        PQclear(group->members[i].result);
    group->count = 0;
    group->arguments.size = 0;
    group->may_have_committed = false;
    if (group->arguments.capacity > KEPT_BUFFER_BYTES || group->arguments.failed)
        buffer_free(&group->arguments);
}

void db_group_free(struct db_group *group)
{
    if (!group)
        return;
    db_group_clear(group);
    buffer_free(&group->arguments);
    free(group);
}

size_t db_group_add(struct db_group *group, const unsigned char *player_id, const char *function,
                    struct db_value arguments)
{
    assert(group->count < MAX_GROUP_CALLS);
    struct member *member = &group->members[group->count];
    *member =
        (struct member){.call = {function, arguments.size, NULL}, .offset = group->arguments.size};
    member->stage = player_id ? STAGE_KNOWN_PLAYERS : STAGE_SIGN_INS;
    if (player_id)
        memcpy(member->player_id, player_id, UUID_BYTES);
    session_encode(&group->arguments, arguments);
    return group->count++;
}

/* The batch runs first, so it may have only a player's first call. */
void db_group_offer(struct db_group *group, const char *batch_function, struct db_value record)
{
    struct member *last = &group->members[group->count - 1];
    for (const struct member *earlier = group->members; earlier < last; earlier++)
        if (last->stage == STAGE_KNOWN_PLAYERS &&
            memcmp(earlier->player_id, last->player_id, UUID_BYTES) == 0)
            return;
    last->batch_function = batch_function;
    last->record_offset = group->arguments.size;
    db_value_encode(&group->arguments, &record);
    last->record_size = group->arguments.size - last->record_offset;
}

/* A batch costs a commit of its own, so it must have most of the group. NULL if none has. */
static const char *main_batch_function(const struct db_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        const char *function = group->members[i].batch_function;
        size_t count = 0;
        for (size_t other = i; function && other < group->count; other++)
            count += group->members[other].batch_function == function;
        if (count >= 2 && 2 * count > group->count)
            return function;
    }
    return NULL;
}

static void keep_row(struct db *db, void *batched)
{
    ((struct member **)batched)[db_get_number(db, "number") - 1]->result = db->result;
    db->result = NULL;
}

/* False if the database was lost. After any other failure, no call has been done. */
static bool run_batch(struct db_group *group)
{
    const char *function = main_batch_function(group);
    if (!function)
        return true;
    struct member *batched[MAX_GROUP_CALLS];
    struct db_value records[MAX_GROUP_CALLS] = {0};
    size_t count = 0;
    for (struct member *member = group->members; member < group->members + group->count; member++) {
        if (member->batch_function == function) {
            records[count] =
                db_encoded(group->arguments.bytes + member->record_offset, member->record_size);
            batched[count++] = member;
        }
    }
    if (db_each(group->db, function, DB_ROW(db_array(DB_RECORD, records, count)), keep_row,
                batched) == DB_OK)
        return true;
    drop_results(batched, count);
    return group->db->connection != NULL;
}

static bool has_sign_ins(const struct db_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        if (group->members[i].stage == STAGE_SIGN_INS)
            return true;
    return false;
}

static int by_stage(const void *one, const void *other)
{
    const struct member *first = *(struct member *const *)one;
    const struct member *second = *(struct member *const *)other;
    if (first->stage != second->stage)
        return (int)first->stage - (int)second->stage;
    int order = memcmp(first->player_id, second->player_id, UUID_BYTES);
    return order ? order : (first > second) - (first < second);
}

static bool send_all(struct db *db, struct member *const *members, size_t count)
{
    PQenterPipelineMode(db->connection);
    for (size_t i = 0; i < count; i++)
        if (session_send(db, &members[i]->call) != DB_OK)
            return false;
    if (!PQpipelineSync(db->connection))
        session_lost(db, members[0]->call.function, PQerrorMessage(db->connection));
    return db->connection != NULL;
}

/* A good result is not a commit: only the sync, with no error before it, says that. */
static bool receive_all(struct db *db, struct member *const *members, size_t count)
{
    bool is_sound = true;
    for (size_t i = 0; i < count && db->connection; i++) {
        enum db_status status = session_receive(db, members[i]->call.function, NULL, NULL);
        is_sound &= status == DB_OK;
        members[i]->has_timed_out = status == DB_TIMED_OUT;
        members[i]->result = db->result;
        db->result = NULL;
    }
    while (db->connection && PQresultStatus(db->result) != PGRES_PIPELINE_SYNC)
        is_sound &= session_receive(db, "a group's commit", NULL, NULL) == DB_OK;
    if (db->connection)
        PQexitPipelineMode(db->connection);
    return is_sound && db->connection;
}

/* Takes a call that has timed out from the list. False if there is none. */
static bool leave_out_slow_call(struct member **members, size_t *count)
{
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (!members[i]->has_timed_out || members[i]->stage == STAGE_LOCK_TIMEOUT)
            members[kept++] = members[i];
    bool has_changed = kept < *count;
    *count = kept;
    return has_changed;
}

/* Runs the calls that have no result yet. One alone is left to db_group_take(). */
static bool run_together(struct db_group *group)
{
    struct db *db = group->db;
    struct member *sorted[MAX_GROUP_CALLS + 1];
    size_t count = 0;
    for (size_t i = 0; i < group->count; i++)
        if (!group->members[i].result)
            sorted[count++] = &group->members[i];
    if (count < 2)
        return true;
    if (has_sign_ins(group)) {
        sorted[count] = &group->members[group->count++];
        *sorted[count++] = (struct member){STAGE_LOCK_TIMEOUT, .call = {"locks_time_out", 0, NULL}};
    }

    /* A reconnection in mid-list would lose what was prepared, and the group is then undone. */
    enum db_status status = DB_OK;
    for (size_t i = 0; i < count && status == DB_OK; i++) {
        sorted[i]->call.arguments = group->arguments.bytes + sorted[i]->offset;
        status = session_prepare(db, &sorted[i]->call);
    }
    qsort(sorted, count, sizeof(struct member *), by_stage);
    /* A busy machine can make any call slow, so the others go again together, not one by one. */
    while (status == DB_OK) {
        db_forget(db);
        if (send_all(db, sorted, count) && receive_all(db, sorted, count))
            break;
        drop_results(sorted, count);
        if (!db->connection || !leave_out_slow_call(sorted, &count) || count < 2)
            break;
    }
    return db->connection != NULL;
}

void db_group_run(struct db_group *group)
{
    if (!group->arguments.failed)
        group->may_have_committed = !run_batch(group) || !run_together(group);
}

enum db_status db_group_take(struct db_group *group, size_t number)
{
    struct member *member = &group->members[number];
    db_forget(group->db);
    if (member->result) {
        group->db->result = member->result;
        member->result = NULL;
        return DB_OK;
    }
    if (group->may_have_committed || group->arguments.failed)
        return DB_UNAVAILABLE;
    if (member->has_timed_out) {
        group->db->timeouts++; /* again, for whoever is watching this call's */
        return DB_TIMED_OUT;
    }
    member->call.arguments = group->arguments.bytes + member->offset;
    return session_run(group->db, &member->call, NULL, NULL);
}
