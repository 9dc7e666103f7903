/* The part of migration 2 that concerns progress: waiting updates are numbered in series. */
#include "client-c/src/base/hash.h"
#include "client-c/src/engine/store/migrations.h"
#include "client-c/src/engine/store/view.h"

#include <string.h>

static const char tables[] =
    "ALTER TABLE updates RENAME TO old_updates;"
    /* The server's time when it last told of the account's progress. */
    "ALTER TABLE accounts ADD contact_ms INTEGER NOT NULL DEFAULT 0;"

    /*
     * See updates.h. It was accepted at accepted_ms on the server's clock, and at the moment in the
     * last three columns on this device's. For `offer` and `is_inherited`, see progress_offer.c.
     */
    "CREATE TABLE requests (id INTEGER PRIMARY KEY, account INTEGER NOT NULL,"
    "  state INTEGER NOT NULL, series TEXT NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL,"
    "  not_before_ms INTEGER NOT NULL, unless_key TEXT, offer TEXT,"
    "  is_inherited INTEGER NOT NULL DEFAULT 0, accepted_ms INTEGER, wall_ms INTEGER,"
    "  monotonic_ms INTEGER, opening INTEGER);"
    "CREATE INDEX requests_waiting ON requests (account, state, offer IS NULL) WHERE state > 0;"
    "CREATE INDEX requests_by_age ON requests (account, accepted_ms) WHERE state = 0;"
    "CREATE INDEX requests_by_series ON requests (series, last);"

    /* A request's items, in order. */
    "CREATE TABLE updates (id INTEGER PRIMARY KEY, request INTEGER NOT NULL, kind INTEGER NOT NULL,"
    "  name TEXT NOT NULL, part TEXT NOT NULL, value REAL NOT NULL, times INTEGER NOT NULL,"
    "  wall_ms INTEGER NOT NULL, monotonic_ms INTEGER NOT NULL, opening INTEGER NOT NULL,"
    "  offered_kind INTEGER NOT NULL);"
    "CREATE INDEX updates_by_request ON updates (request);";

/*
 * The part of a row that was in a frozen batch goes first, with that batch's key: the server knows
 * whether it applied it. An item has up to 100 updates and a request up to 100 items, or one
 * setting.
 */
static const char items[] =
    "CREATE TEMP TABLE old_items AS WITH RECURSIVE"
    "  parts AS (SELECT u.*, key, min(taken, times) AS rest"
    "            FROM old_updates u JOIN batches b ON b.id = batch"
    "            UNION ALL SELECT *, NULL, times - iif(batch IN (SELECT id FROM batches), taken, 0)"
    "            FROM old_updates),"
    "  pieces AS (SELECT account, key, run, id, kind, name, part, value, rest FROM parts"
    "             WHERE rest BETWEEN 1 AND 1e9 UNION ALL"
    "             SELECT account, key, run, id, kind, name, part, value, rest - 100 FROM pieces"
    "             WHERE rest > 100)"
    "  SELECT account, key, kind, name, part, min(rest, 100) AS times,"
    "    iif(kind = 0, round(value * min(rest, 100), 6), value) AS value,"
    "    row_number() OVER (ORDER BY account, key IS NULL, key, kind = 6, run, id, rest DESC) AS n"
    "  FROM pieces;"
    "CREATE TEMP TABLE numbered AS SELECT *, sum(times) OVER (PARTITION BY account ORDER BY n) AS "
    "last,"
    "    min(n) OVER (PARTITION BY account, key, iif(kind = 6, -n, n / 100)) AS request"
    "  FROM old_items;"
    "INSERT INTO requests (id, account, state, series, first, last, not_before_ms, unless_key)"
    "  SELECT request, account, 2, '', min(last - times) + 1, max(last), 0, key FROM numbered"
    "  GROUP BY request;"
    /* Their age is unknown, so it starts now. The monotonic time is one that adds nothing to it. */
    "INSERT INTO updates SELECT n, request, kind, name, part, value, times, unixepoch() * 1000,"
    "  9223372036854775807, 0, 0 FROM numbered;";

static const char tidying[] = "DROP TABLE old_items; DROP TABLE numbered; DROP TABLE old_updates;"
                              "DROP TABLE batches; DELETE FROM streams WHERE purpose = 'progress';"
                              "UPDATE accounts SET progress_tag = NULL;";

/* Two copies of the old store that hold the same updates name the same series, and count once. */
static void name_series(struct task *task, int64_t account)
{
    struct value held = QUERY_VALUE(
        task,
        "SELECT printf('%s %s %s %s', device_key, player_id,"
        "  (SELECT name || serial FROM streams WHERE account = ?1 AND purpose = 'progress'),"
        "  (SELECT group_concat(printf('%s %d %Q %Q %!.17g %d', key, kind, name, part, value, "
        "times))"
        "   FROM old_items WHERE account = ?1)) FROM accounts WHERE id = ?1",
        SQL_INT(account));
    if (!held.text)
        return;
    char hash[SAVESLOT_HASH_BYTES];
    saveslot_hash_bytes(held.text, strlen(held.text), hash);
    QUERY(task, "UPDATE requests SET series = substr(?, 1, 32) WHERE account = ?", SQL_TEXT(hash),
          SQL_INT(account));
}

/* The empty scope held a stat's total. Now it holds only what belongs to no scope. */
static void split_total(struct task *task, json_t *confirmed, const char *name, json_t *scopes)
{
    double total = json_number_value(json_object_get(scopes, "")), rest = total;
    bool is_highest = true, is_lowest = true, is_a_scopes = false;
    const char *scope;
    json_t *value;
    json_object_del(scopes, "");
    json_object_foreach (scopes, scope, value) {
        rest = saveslot_update_round(rest - json_number_value(value));
        is_highest &= json_number_value(value) <= total;
        is_lowest &= json_number_value(value) >= total;
        is_a_scopes |= json_number_value(value) == total;
    }
    if (rest != 0 && is_a_scopes && (is_highest || is_lowest))
        saveslot_view_put(task, confirmed, "rules", name, "total",
                          json_string(is_highest ? "max" : "min"));
    else if (rest != 0 || json_object_size(scopes) == 0)
        saveslot_view_put(task, confirmed, "stats", name, "", json_real(rest));
}

void saveslot_migrate_progress(struct task *task)
{
    saveslot_db_script(task, tables);
    saveslot_db_script(task, items);
    for (const struct row *row = QUERY(task, "SELECT id FROM accounts"); row; row = row->next) {
        name_series(task, row->at[0].integer);
        json_t *confirmed = saveslot_view_read_confirmed(task, row->at[0].integer), *scopes;
        const char *name;
        json_object_foreach (json_object_get(confirmed, "stats"), name, scopes)
            split_total(task, confirmed, name, scopes);
        saveslot_view_write_confirmed(task, row->at[0].integer, confirmed);
    }
    saveslot_db_script(task, tidying);
}
