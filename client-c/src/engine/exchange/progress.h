/* Fetching progress, and what that shares with sending. Whoever holds the link, outside a
 * transaction. */
#ifndef SAVESLOT_ENGINE_EXCHANGE_PROGRESS_H
#define SAVESLOT_ENGINE_EXCHANGE_PROGRESS_H

#include "client-c/src/engine/exchange/round.h"

/* Fetches the progress if its tag has changed. That may give the round more to send. */
void saveslot_progress_pull(struct task *task, struct round *round, const char *tag);
/*
 * Takes the server's word for the progress, and for which requests that includes. Returns whether
 * it lacks any that it once had, which then wait to be sent again.
 */
bool saveslot_progress_fetch(struct task *task, const char *tag);

/* Returns the reply's JSON, which lasts as long as the task; or NULL. */
const char *saveslot_progress_post(struct task *task, const char *path, const char *body);
/* The caller's to release. Numbers are reals. */
json_t *saveslot_progress_parse(struct task *task, const char *reply);
/* A time or an update's number. Fails the task if the server gave none. */
int64_t saveslot_progress_whole(struct task *task, const json_t *value);

#endif
