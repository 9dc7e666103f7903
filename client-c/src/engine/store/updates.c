#include "client-c/src/engine/store/updates.h"

#define KEPT_MS (INT64_C(35) * 24 * 60 * 60 * 1000)

/* A series that is being added to. The temporary table `series` keeps it between transactions. */
struct series {
    int64_t account;
    const char *id;
    const char *offer;  /* NULL unless it is an offer's */
    int64_t request_id; /* 0 until `request` is stored */
    struct progress_request request;
};

void saveslot_updates_read(struct task *task, int64_t id, struct progress_request *request)
{
    const struct row *row =
        QUERY(task,
              "SELECT kind, name, part, value, times, wall_ms, monotonic_ms,"
              "  opening, offered_kind FROM updates WHERE request = ? ORDER BY id"
              "  LIMIT ?",
              SQL_INT(id), SQL_INT(MAX_REQUEST_ITEMS));
    /* Whatever the disk has damaged must block nothing. */
    for (request->count = 0; row; row = row->next) {
        double value = row->at[3].real;
        bool is_sound = (uint64_t)row->at[0].integer < UPDATE_KIND_COUNT &&
                        (uint64_t)row->at[8].integer <= UPDATE_MIN &&
                        (uint64_t)row->at[4].integer <= MAX_REQUEST_UPDATES &&
                        value >= -MAX_EXACT_INTEGER && value <= MAX_EXACT_INTEGER;
        request->items[request->count++] = (struct update){
            .kind = is_sound ? (enum update_kind)row->at[0].integer : UPDATE_ADD,
            .name = row->at[1].text ? row->at[1].text : "",
            .part = row->at[2].text ? row->at[2].text : "",
            .value = is_sound ? value : 0,
            .times = is_sound ? row->at[4].integer : 0,
            .made = {row->at[5].integer, row->at[6].integer, row->at[7].integer},
            .offered_kind = is_sound ? (enum update_kind)row->at[8].integer : UPDATE_ADD};
    }
}

void saveslot_updates_write(struct task *task, int64_t id, const struct progress_request *request)
{
    QUERY(task, "DELETE FROM updates WHERE request = ?", SQL_INT(id));
    for (const struct update *item = request->items; item < request->items + request->count; item++)
        QUERY(task, "INSERT INTO updates VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", SQL_INT(id),
              SQL_INT(item->kind), SQL_TEXT(item->name), SQL_TEXT(item->part),
              SQL_REAL(item->value), SQL_INT(item->times), SQL_INT(item->made.wall_ms),
              SQL_INT(item->made.monotonic_ms), SQL_INT(item->made.opening),
              SQL_INT(item->offered_kind));
}

static struct series *series_new(struct task *task, int64_t account, const char *offer,
                                 const char *id)
{
    struct series *series = saveslot_task_allocate(task, 1, sizeof *series);
    if (!series)
        return NULL;
    series->account = account;
    series->offer = offer;
    series->id = id ? id : QUERY_VALUE(task, "SELECT lower(hex(randomblob(16)))").text;
    series->request.first = 1;
    return series;
}

/* An offer is given the earliest time, so that it replaces nothing. */
static void store_request(struct task *task, struct series *series)
{
    const struct progress_request *request = &series->request;
    if (request->count == 0)
        return;
    series->request_id =
        QUERY_VALUE(task,
                    "INSERT INTO requests (id, account, state, series, first, last, not_before_ms,"
                    "    offer) SELECT nullif(?1, 0), id, ?3, ?4, ?5, ?6,"
                    "    iif(?7 IS NULL, contact_ms, 0), ?7 FROM accounts WHERE id = ?2"
                    "  ON CONFLICT (id) DO UPDATE SET last = ?6 RETURNING id",
                    SQL_INT(series->request_id), SQL_INT(series->account),
                    SQL_INT(series->offer ? REQUEST_LOST : REQUEST_NEW), SQL_TEXT(series->id),
                    SQL_INT(request->first), SQL_INT(request->last), SQL_TEXT(series->offer))
            .integer;
    saveslot_updates_write(task, series->request_id, request);
}

static void next_request(struct task *task, struct series *series)
{
    store_request(task, series);
    saveslot_request_advance(&series->request);
    series->request_id = 0;
}

static void add_all(struct task *task, struct series *series, const struct queued_update *queued)
{
    for (; queued && !failed(task); queued = queued->next) {
        if (queued->update.begins_request)
            next_request(task, series);
        while (!saveslot_request_add(&series->request, &queued->update))
            next_request(task, series);
    }
    store_request(task, series);
}

void saveslot_updates_store(struct task *task, const struct queued_update *first)
{
    if (!first)
        return;
    const struct row *row = QUERY(task, "SELECT s.id, s.last, items, r.id, r.first FROM series s"
                                        "  LEFT JOIN requests r ON r.id = open_request"
                                        "  WHERE s.account = account()");
    struct series *series =
        series_new(task, task->sync->account, NULL, row ? row->at[0].text : NULL);
    if (!series)
        return;
    struct progress_request *request = &series->request;
    if (row) {
        series->request_id = row->at[3].integer;
        saveslot_updates_read(task, series->request_id, request);
        request->last = row->at[1].integer;
        request->first = series->request_id ? row->at[4].integer : request->last + 1;
        request->earlier_items = row->at[2].integer - (int64_t)request->count;
    }
    add_all(task, series, first);
    QUERY(task, "REPLACE INTO series VALUES (account(), ?, ?, ?, ?)", SQL_TEXT(series->id),
          SQL_INT(request->last), SQL_INT(request->earlier_items + (int64_t)request->count),
          SQL_INT(series->request_id));
}

void saveslot_updates_store_offer(struct task *task, int64_t account, const char *offer,
                                  const struct queued_update *first)
{
    struct series *series = series_new(task, account, offer, NULL);
    if (series)
        add_all(task, series, first);
}

void saveslot_updates_end_request(struct task *task)
{
    QUERY(task, "UPDATE series SET open_request = 0");
}

void saveslot_updates_note_contact(struct task *task, int64_t server_ms)
{
    saveslot_updates_end_request(task);
    QUERY(task, "UPDATE accounts SET contact_ms = ? WHERE id = account()", SQL_INT(server_ms));
    QUERY(task,
          "DELETE FROM updates WHERE request IN (SELECT id FROM requests"
          "  WHERE account = account() AND state = 0 AND accepted_ms < ?)",
          SQL_INT(server_ms - KEPT_MS));
    QUERY(task, "DELETE FROM requests WHERE account = account() AND state = 0 AND accepted_ms < ?",
          SQL_INT(server_ms - KEPT_MS));
}

void saveslot_updates_accept(struct task *task, int64_t id, int64_t server_ms, struct moment now)
{
    QUERY(task,
          "UPDATE requests SET (accepted_ms, wall_ms, monotonic_ms, opening) = (?, ?, ?, ?)"
          "  WHERE id = ? AND accepted_ms IS NULL",
          SQL_INT(server_ms), SQL_INT(now.wall_ms), SQL_INT(now.monotonic_ms), SQL_INT(now.opening),
          SQL_INT(id));
    QUERY(task, "UPDATE requests SET state = 0 WHERE id = ?", SQL_INT(id));
}

void saveslot_updates_move(struct task *task, int64_t from, int64_t to)
{
    QUERY(task, "UPDATE requests SET account = ? WHERE account = ?", SQL_INT(to), SQL_INT(from));
    QUERY(task, "DELETE FROM series WHERE account = ?", SQL_INT(from));
}
