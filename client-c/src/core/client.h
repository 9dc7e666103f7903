/*
 * The handle, and how a call fails. The first fault of a call sticks to the client, and no request
 * is sent while one does. So steps that only prepare a request need no checks, and code that
 * recovers from a fault clears it first.
 */
#ifndef SAVESLOT_CORE_CLIENT_H
#define SAVESLOT_CORE_CLIENT_H

#include "client-c/src/base/text.h"
#include "client-c/src/core/result.h"
#include "client-c/src/host/host.h"
#include "common/buffer.h"

#include <jansson.h>

struct saveslot_client {
    char *server; /* NULL if opening failed */
    char *game, *token, *ca_file, *temporary_folder, *act_as_player, *templates_of;
    bool loopback;
    int connect_timeout_ms, stall_timeout_ms, resume_timeout_ms;
    int call_timeout_ms; /* 0 for none */
    int64_t call_start_ms;

    saveslot_host host;
    struct saveslot_curl *curl;           /* NULL until it is first used */
    struct saveslot_buffer reply_headers; /* the latest reply's names and values, each with a NUL */
    struct saveslot_batch *batch;         /* if set, it takes the network's place: see batch.h */
    saveslot_traffic traffic;
    uint64_t body_limit_bytes; /* the most that a proxy is thought to let through */
    char bookmark[256];        /* the unfinished upload, or "" */
    char progress_tag[128];

    saveslot_progress_callback on_progress;
    void *user;
    struct saveslot_meter {
        saveslot_phase phase;
        uint64_t done, total;
    } meter;

    saveslot_problem problem;
    char detail[1024];
    json_t *problem_json;  /* the server's problem, which `problem` points into; or NULL */
    void *problem_storage; /* the result that owns it */
    void *earlier_storage; /* the last call's, which this call's arguments may point into */
};

/*
 * Starts a public call: forgets the last problem, and sets the pointer at `out`, if any, to NULL.
 */
void saveslot_begin(saveslot_client *client, void *out);
void saveslot_clear_problem(saveslot_client *client);

/* Each returns the status of the client's problem, which is the first one recorded. */
SAVESLOT_PRINTF(3)
saveslot_status saveslot_fail(saveslot_client *client, saveslot_status status, const char *format,
                              ...);
saveslot_status saveslot_no_memory(saveslot_client *client);
/* "Cannot VERB 'PATH'", and errno's text. */
saveslot_status saveslot_file_fault(saveslot_client *client, const char *verb, const char *path);

bool saveslot_ok(const saveslot_client *client);
bool saveslot_problem_is(const saveslot_client *client, const char *code);

/* Reports the meter. False if there is a problem, as after a cancellation or a timeout. */
bool saveslot_tick(saveslot_client *client);

/* Takes the result, which may be NULL, and stores it through `out` or frees it. */
saveslot_status saveslot_deliver(saveslot_client *client, void *result, void *out);

/* A copy without outer white space, for free(). NULL for NULL, or with a problem. */
char *saveslot_copy_trimmed(saveslot_client *client, const char *text);

#endif
