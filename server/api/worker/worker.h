/* What a handler has to work with, and how it calls SQL. */
#ifndef SERVER_API_WORKER_WORKER_H
#define SERVER_API_WORKER_WORKER_H

#include "server/api/worker/batch.h"
#include "server/api/worker/settings.h"
#include "server/content/reader.h"
#include "server/db/group.h"
#include "server/http/request.h"

typedef void handler(struct request *request, struct worker *worker);

struct batched_read {
    const char *function;
    /* Answers from the current row, and makes no call. It may leave the reply untouched instead. */
    handler *answer;
};

/* See delta_bases.h. The request owns the frame. */
struct delta_base {
    const struct request *request;
    struct content content;
    const char *frame;
    size_t frame_size;
};

struct worker {
    const struct api_settings *settings;
    struct db *db;
    struct codec *codec;
    struct credential credential;
    /* The current request's credential, as the first argument of an SQL function. */
    struct db_value caller;
    const void *memo;          /* what its handler leaves for the step after call_last() */
    struct prefetch *prefetch; /* see transfer/prefetch.h */
    bool was_refused_in_sql;
    bool is_repeat; /* the write is known to have been applied, so its content is not stored */

    /* The requests whose last calls are in the group, by each call's number. */
    struct db_group *group;
    bool is_grouping;
    struct {
        struct request *request;
        handler *then;
        const void *memo;
    } waiting[MAX_GROUP_CALLS];
    size_t waiting_count;
    size_t resumed;
    struct batch batch;
    handler *batch_answer;
    bool is_batching;
    struct delta_base delta_bases[MAX_GROUP_REQUESTS];
    size_t delta_base_count;
};

/* Records the problem that a call's status stands for, if any. */
void fail_database(struct request *request, const struct db *db, enum db_status status);
/*
 * Calls an SQL function, unless the request already has a problem. Its refusal, or the database's
 * failure, becomes the request's problem. Returns request_ok().
 */
bool call(struct request *request, struct worker *worker, const char *function,
          struct db_value arguments);
/* The same for many rows. `on_row` doesn't see a row that is a refusal. */
bool call_each(struct request *request, struct worker *worker, const char *function,
               struct db_value arguments, void (*on_row)(struct db *db, void *context),
               void *context);
/*
 * A handler's last call, with what to do if it succeeds. Under load it waits, after the handler has
 * returned, to share a transaction with other requests' calls: see db/group.h.
 */
void call_last(struct request *request, struct worker *worker, const char *function,
               struct db_value arguments, handler *then);
/* After a player's call_last(): if that is waiting, a batch function may do it instead. */
void offer_to_batch(const struct request *request, struct worker *worker, const char *function,
                    struct db_value record);
/*
 * Under load, leaves a read to a batch (see batch.h), and returns true. Otherwise the handler makes
 * its ordinary call.
 */
bool call_batched(struct request *request, struct worker *worker, const struct batched_read *read,
                  struct db_value arguments);
/* Finishes the next call_last() request, once the group has run. */
handler call_resume;
/* Answers with the `reply` that a call returned. */
handler answer_with_row;
/* Calls a function that returns a `reply`, and answers with that. Returns request_ok(). */
bool answer(struct request *request, struct worker *worker, const char *function,
            struct db_value arguments);
/*
 * Passes a read's status on. READ_FAILED says nothing about the content, so it fails the request.
 */
enum read_status checked_read(struct request *request, enum read_status status);
/* Calls a function whatever the request's state, when its failure would change no answer. */
void tidy_up(struct worker *worker, const char *function, struct db_value arguments);
/*
 * Runs a job's steps for the route's game for up to a second, so that a small game's work is done
 * by the time of the reply. The background takes over from there.
 */
void run_job_briefly(struct request *request, struct worker *worker, const char *step);

/* The sender's address, for SQL's rate limits: null when they are off. */
struct db_value sender(struct request *request, const struct worker *worker);

#endif
