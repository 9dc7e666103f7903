/*
 * The handle, which these threads share: the program's, the writer that puts queued changes on
 * disk, the sender that lists and sends, the fetchers that download, and one for each call that the
 * program has begun. With `no_threads`, the program's thread does all of it. `store` is locked
 * before `shared`. Nobody holds `shared` across a system call, or either of them across a request,
 * so a frame never waits for the disk, and the disk never waits for the network.
 */
#ifndef SAVESLOT_ENGINE_BASE_HANDLE_H
#define SAVESLOT_ENGINE_BASE_HANDLE_H

#include "client-c/src/engine/base/seal.h"
#include "client-c/src/engine/base/task.h"
#include "client-c/src/host/files.h"
#include "client-c/src/host/host.h"
#include "client-c/src/host/threads.h"
#include "saveslot_sync.h"

#include <jansson.h>

struct event_list {
    struct event *first, *last;
    size_t count;
};

/* What the program has handed over and the writer has not yet put on disk. */
struct queue {
    struct queued_save *saves;
    struct queued_update *first_update, *last_update;
    int64_t save_count, update_count; /* with those that are being written */
    int64_t due_ms;                   /* INT64_MAX while it is empty */
    bool stuck;                       /* the program has been told of a disk error */
};

/* The result of one round of syncing. */
struct outcome {
    struct fault interruption; /* it stopped the round */
    struct fault unsent;       /* it kept something from the server, while the rest went on */
    struct fault unfetched;
};

struct schedule {
    uint64_t asked, answered; /* rounds that the program has asked for, and the last that ran */
    uint64_t listed;          /* the last of them since which the slots have been listed */
    uint64_t follow_up;       /* the latest request that a fetch has made */
    int follow_ups;           /* rounds in a row that were made for those */
    int slot_waiters; /* calls that wait for one slot, whose list may interrupt a long upload */
    int64_t next_interruption_ms;
    bool has_work, wants_list;
    int failures;        /* in a row */
    int64_t earliest_ms; /* as the server's Retry-After demands */
    int64_t next_send_ms, next_list_ms, next_refused_ms;
    saveslot_event_type last_told; /* the last event about the connection */
    struct outcome outcome;
};

/* See fetchers.h. */
struct fetcher {
    saveslot_sync *sync;
    saveslot_client *client;
    saveslot_traffic counted;
    struct fetch *fetch;
    const struct limit *limit;
    bool is_one_of_many;
};

/* See fetches.h. */
struct fetches {
    struct fetch *waiting, *active;
    struct fault fault;     /* the latest since the list */
    int failures;           /* in a row */
    int64_t retry_ms;       /* when to list again because of them; or 0 */
    struct fetcher stepper; /* with `no_threads` */
};

struct saveslot_sync {
    /* Fixed once open. */
    saveslot_sync_options options;
    struct seal seal;
    bool is_open;
    int64_t opening; /* see struct moment */
    struct saveslot_file_lock *folder_lock;
    struct saveslot_thread *writer, *sender, *small_fetcher, *large_fetcher;
    struct task memory;

    /* The program's thread only. */
    struct fault fault;
    saveslot_problem problem;
    json_t *lent_setting;
    int32_t last_call_id;

    /*
     * The link is the right to use this client. A round holds it, or a call that has borrowed it.
     */
    saveslot_client *client;  /* NULL with no server */
    saveslot_traffic counted; /* how much of its traffic is in `state` */
    char warned_of[sizeof((saveslot_sync_state *)0)->player_id]; /* whom an erasure last spared */

    struct saveslot_monitor *store;
    struct database *database;
    int64_t account;
    bool expects_empty_slots;    /* the program takes a slot that it has not seen to be empty */
    const struct row *seen_rows; /* what the game had seen, until a repaired store has taken it */
    struct task seen_memory;
    struct event_list staged_events;
    int64_t saves_leaving_queue, updates_leaving_queue;

    struct saveslot_monitor *shared;
    bool closing;
    bool link_in_use;
    int link_waiters;
    const struct limit *link_limit; /* its user's; NULL for a round that nobody is waiting in */
    struct call *calls;             /* begun and not yet finished, oldest first */
    int unstarted_calls;            /* with `no_threads`: those that wait for a step */
    struct queue queue;
    struct schedule schedule;
    struct fetches fetches;
    saveslot_sync_transfer upload; /* its slot is "" between uploads */
    struct event_list events;
    saveslot_sync_state state; /* its counts leave out the queue */
    json_t *view;
};

static inline int64_t saveslot_now_ms(const saveslot_sync *sync)
{
    return saveslot_host_monotonic_ms(&sync->options.host);
}

static inline struct moment saveslot_moment_now(const saveslot_sync *sync)
{
    return (struct moment){saveslot_host_wall_ms(&sync->options.host), saveslot_now_ms(sync),
                           sync->opening};
}

#endif
