/*
 * saveslot_flat.h: the syncing client for other languages. It passes only handles, 32-bit integers,
 * byte ranges and JSON, and never calls back. docs/flat.md lists each call's arguments and reply.
 *
 *     int32_t store = saveslot_flat_new();
 *     call(store, "open", "{\"folder\": \"saves\", \"server\": \"https://saves.example.com\"}");
 *     call(store, "save", "{\"slot\": \"quick\"}", bytes, size);     // on disk when it returns
 *     int32_t id = begin(store, "leaderboard", "{\"name\": \"kills\"}");
 *     while (saveslot_flat_poll(store))                              // once a frame
 *         handle(saveslot_flat_reply(store));      // {"event": "finished", "call": id, ...}
 *     saveslot_flat_close(store);
 *
 * - Inputs are borrowed for the call only. Text is UTF-8, and JSON needs no NUL after it.
 * - A handle has one reply. It lasts until the next call, begin, poll or close on that handle.
 * - One thread at a time may use a handle. One that is closed or was never made is safe to pass.
 *   All such handles, and 0, share one reply at one address. Its code is "closed".
 */
#ifndef SAVESLOT_FLAT_H
#define SAVESLOT_FLAT_H

#include "saveslot.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Goes up when a binding written for the last one would no longer work. */
#define SAVESLOT_FLAT_VERSION 1
SAVESLOT_API int32_t saveslot_flat_version(void);

/* A handle, whose first call is "open"; or 0 if memory ran out. A number is never used twice. */
SAVESLOT_API int32_t saveslot_flat_new(void);
/* Optional, before "open": a `saveslot_host`, which is copied. For ports that are written in C. */
SAVESLOT_API void saveslot_flat_set_host(int32_t handle, const void *host);
/* Puts what is queued on disk, abandons the network calls, and does not wait for the server. */
SAVESLOT_API void saveslot_flat_close(int32_t handle);

/*
 * A call that needs no network, such as "save" or "stat". `json` is an object of arguments, or
 * empty. `bytes` are a save's files, one after another. Returns a saveslot_status, which the reply
 * also names: {"status": "ok", ...}, or {"status", "code", "detail"}.
 */
SAVESLOT_API int32_t saveslot_flat_call(int32_t handle, const char *name, const char *json,
                                        uint32_t json_size, const void *bytes, uint32_t size);

/*
 * Starts a network call, such as "refresh" or "sign_in", and returns its id at once. It ends in
 * exactly one "finished" event. If it can't start, the result is 0, and the reply says why.
 */
SAVESLOT_API int32_t saveslot_flat_begin(int32_t handle, const char *name, const char *json,
                                         uint32_t json_size);
/* Its event still comes: "cancelled", unless it had already ended. */
SAVESLOT_API void saveslot_flat_cancel(int32_t handle, int32_t call);

/* Makes the next event the reply, and returns 1; or returns 0. */
SAVESLOT_API int32_t saveslot_flat_poll(int32_t handle);

/* A JSON object, followed by a NUL. Never NULL. */
SAVESLOT_API const char *saveslot_flat_reply(int32_t handle);
SAVESLOT_API uint32_t saveslot_flat_reply_size(int32_t handle);
/* The bytes of an item of the reply's "files", and their size; or NULL and 0. */
SAVESLOT_API const void *saveslot_flat_file(int32_t handle, uint32_t index);
SAVESLOT_API uint32_t saveslot_flat_file_size(int32_t handle, uint32_t index);

/*
 * For a store opened with "no_threads": does the work that is due, or with `disk_only` just what
 * needs no network. Returns the milliseconds until more is due, or INT32_MAX if none is.
 */
SAVESLOT_API int32_t saveslot_flat_step(int32_t handle, int32_t disk_only);

#ifdef __cplusplus
}
#endif

#endif
