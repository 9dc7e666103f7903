/*
 * The requests that carry progress (see rules/progress.h). One is kept for 35 days after the server
 * has accepted it, in case the server goes back to a backup. Any thread, inside a transaction.
 */
#ifndef SAVESLOT_ENGINE_STORE_UPDATES_H
#define SAVESLOT_ENGINE_STORE_UPDATES_H

#include "client-c/src/engine/store/store.h"
#include "client-c/src/rules/progress.h"

/* These numbers are stored, and are the order of sending. */
enum request_state {
    REQUEST_ACCEPTED,
    REQUEST_LOST, /* the server once had these updates */
    REQUEST_NEW
};

/* An update that is still in the handle's queue. */
struct queued_update {
    struct queued_update *next;
    struct update update;
    char texts[];
};

/* Adds a list of the current account's updates to its series. */
void saveslot_updates_store(struct task *task, const struct queued_update *first);
/*
 * Adds an offer, in a series of its own. `offer` is JSON with the members that it adds to "series".
 */
void saveslot_updates_store_offer(struct task *task, int64_t account, const char *offer,
                                  const struct queued_update *first);
/* Later updates go in a new request. This must come before a request is sent. */
void saveslot_updates_end_request(struct task *task);
/* The server has answered, at this time on its clock. No later update can count as older. */
void saveslot_updates_note_contact(struct task *task, int64_t server_ms);

/* The items of a stored request. */
void saveslot_updates_read(struct task *task, int64_t id, struct progress_request *request);
void saveslot_updates_write(struct task *task, int64_t id, const struct progress_request *request);
/* The server had a request at `server_ms`, which was `now` here. Its ages count back from then. */
void saveslot_updates_accept(struct task *task, int64_t id, int64_t server_ms, struct moment now);
/* Another row of `accounts` turned out to be the same player's. */
void saveslot_updates_move(struct task *task, int64_t from, int64_t to);

#endif
