#include "client-c/src/engine/exchange/fetches.h"

#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/store/database.h"

#include <stdlib.h>
#include <string.h>

static void free_all(struct fetch *list)
{
    while (list) {
        struct fetch *next = list->next;
        free(list);
        list = next;
    }
}

static struct fetch *find_in(struct fetch *list, const char *slot)
{
    while (list && slot && strcmp(list->transfer.slot, slot) != 0)
        list = list->next;
    return list;
}

/*
 * What is asked for, then the small by size, then the large: the newest first, since that is the
 * one that a player who has changed devices is waiting for.
 */
void saveslot_fetches_plan(struct task *task)
{
    const struct row *row =
        QUERY(task,
              "SELECT name, size, is_asked, failures OR size > ?1 AS is_large, is_played FROM ("
              "    SELECT name, saved_at, ifnull(is_asked, 0) AS is_asked, ifnull(failures, 0) AS "
              "failures,"
              "      iif(head = current AND NOT conflicts AND manifest NOT NULL, 0, ifnull(size, "
              "0)) AS size,"
              "      current NOT NULL AS is_played"
              "    FROM slots s LEFT JOIN copies c ON c.id = head LEFT JOIN fetch_order o ON "
              "o.slot = name"
              "    WHERE account = account() AND news)"
              "  ORDER BY NOT is_asked, failures, min(size, ?1 + 1), saved_at DESC, name",
              SQL_INT(SMALL_SAVE_BYTES));
    struct fetch *plan = NULL;
    for (struct fetch **end = &plan; row && !failed(task); row = row->next) {
        struct fetch *fetch = *end = calloc(1, sizeof *fetch);
        if (!saveslot_task_found_memory(task, fetch != NULL) || !fetch)
            break;
        PUT_TEXT(fetch->transfer.slot, row->at[0].text);
        fetch->transfer.total_bytes = (uint64_t)row->at[1].integer;
        fetch->is_asked = row->at[2].integer;
        fetch->lane = row->at[3].integer ? LANE_LARGE : LANE_SMALL;
        fetch->is_played = row->at[4].integer;
        end = &fetch->next;
    }

    struct fetches *fetches = &task->sync->fetches;
    saveslot_monitor_enter(task->sync->shared);
    struct fetch *spare = failed(task) ? plan : fetches->waiting;
    if (!failed(task))
        fetches->waiting = plan;
    for (struct fetch *active = fetches->active; active; active = active->next) {
        const struct fetch *planned = find_in(fetches->waiting, active->transfer.slot);
        active->is_asked |= planned && planned->is_asked;
    }
    saveslot_monitor_leave(task->sync->shared);
    saveslot_monitor_wake_all(task->sync->shared);
    free_all(spare);
}

bool saveslot_fetches_ask(struct task *task, const char *slot)
{
    return QUERY(task,
                 "INSERT INTO fetch_order VALUES (?, 1, 0) ON CONFLICT (slot)"
                 "  DO UPDATE SET is_asked = 1 WHERE NOT is_asked RETURNING 1",
                 SQL_TEXT(slot));
}

void saveslot_fetches_demote(struct task *task, const char *slot, bool has_failed)
{
    QUERY(task,
          "INSERT INTO fetch_order VALUES (?1, 0, ?2) ON CONFLICT (slot)"
          "  DO UPDATE SET is_asked = 0, failures = iif(?2, failures + 1, 0)",
          SQL_TEXT(slot), SQL_INT(has_failed));
}

static bool has_small(const struct fetch *list, bool must_be_played)
{
    for (; list; list = list->next) {
        if (list->lane == LANE_SMALL && (list->is_played || !must_be_played))
            return true;
    }
    return false;
}

struct fetch *saveslot_fetches_next(const struct fetches *fetches, enum lane lane)
{
    struct fetch *next = fetches->waiting;
    while (next && ((lane != LANE_EITHER && next->lane != lane) ||
                    find_in(fetches->active, next->transfer.slot)))
        next = next->next;
    /* A large save would take the bandwidth of the small ones. */
    if (next && lane == LANE_LARGE && !next->is_asked &&
        (has_small(fetches->active, false) || has_small(fetches->waiting, false)))
        return NULL;
    return next;
}

static void move(struct fetch *fetch, struct fetch **from, struct fetch **to)
{
    while (*from != fetch)
        from = &(*from)->next;
    *from = fetch->next;
    fetch->next = *to;
    *to = fetch;
}

void saveslot_fetches_start(struct fetches *fetches, struct fetch *fetch)
{
    move(fetch, &fetches->waiting, &fetches->active);
}

void saveslot_fetches_end(struct fetches *fetches, struct fetch *fetch, bool was_interrupted)
{
    struct fetch *spare = NULL, **place = &fetches->waiting;
    while (*place && (*place)->is_asked)
        place = &(*place)->next;
    fetch->transfer.done_bytes = 0;
    move(fetch, &fetches->active, was_interrupted ? place : &spare);
    free(spare);
}

void saveslot_fetches_clear(struct fetches *fetches)
{
    free_all(fetches->waiting);
    fetches->waiting = NULL;
}

const struct fetch *saveslot_fetches_find(const struct fetches *fetches, const char *slot)
{
    const struct fetch *active = find_in(fetches->active, slot);
    return active ? active : find_in(fetches->waiting, slot);
}

bool saveslot_fetches_have_played(const struct fetches *fetches)
{
    return has_small(fetches->active, true) || has_small(fetches->waiting, true);
}
