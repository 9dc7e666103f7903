/* Short ways to use the library and the tool. What they return lives until the test ends. */
#ifndef SAVESLOT_TESTS_CLIENT_STEPS_H
#define SAVESLOT_TESTS_CLIENT_STEPS_H

#include "saveslot.h"
#include "tests/client/between.h"

#include <string.h>

#define assert_has(text, part) \
    require(strstr(text, part), "no \"%s\" in: %s", (const char *)(part), (const char *)(text))

/* ---- The library ---- */

/* open_client(.token = ...): at the shared server, unless .server says otherwise. */
#define open_client(...) open_with((saveslot_options){__VA_ARGS__})
saveslot_client *open_with(saveslot_options options);
/* Signed in as a new guest. */
saveslot_client *guest_client(void);

#define expect_status(client, call, status) \
    expect_status_at(__FILE__, __LINE__, client, call, status)
#define expect_ok(client, call) expect_status(client, call, SAVESLOT_OK)
#define expect_refusal(client, call, status, problem_code) \
    ck_assert_str_eq(expect_status(client, call, status)->code, problem_code)
const saveslot_problem *expect_status_at(const char *file, int line, saveslot_client *client,
                                         saveslot_status got, saveslot_status wanted);

saveslot_content content_of(struct bytes bytes);
/* These must succeed. write_slot(client, "a", .from_version = "1", .base = rev) */
#define write_slot(client, slot, ...) write_with(client, slot, (saveslot_write){__VA_ARGS__})
const saveslot_version *write_with(saveslot_client *client, const char *slot, saveslot_write write);
const saveslot_version *save(saveslot_client *client, const char *slot, const char *base,
                             struct bytes bytes);
struct bytes load(saveslot_client *client, const char *slot);
/* Every file, into memory. `previous` is NULL, or has an entry for each. */
saveslot_download *download_all(saveslot_client *client, const saveslot_version *version,
                                const saveslot_content *previous);

/* What has crossed the network since the last call of this, on any one client at a time. */
saveslot_traffic traffic_since(saveslot_client *client);

/* ---- The tool ---- */

/* A machine, with the tool's own folder and a folder to work in. */
struct device {
    const char *home, *folder;
};

struct device new_device(void);
struct device guest_device(const char *server, const char *game);
/* Another device of the same player. */
struct device paired_device(struct device first);

/* Runs the tool, which must end with this exit code. Returns what it printed, errors last. */
#define cli(device, exit_code, ...) cli_with_input(device, "", exit_code, __VA_ARGS__)
#define cli_with_input(device, input, exit_code, ...) \
    printed(expect_exit(                              \
        process_wait(cli_start(device, input, (const char *[]){__VA_ARGS__, NULL})), exit_code))
struct process cli_start(struct device device, const char *input, const char *const *words);
const char *printed(struct outcome outcome);
/* A string in what --json printed. */
const char *json_text(const char *printed, const char *path);

const char *path_in(struct device device, const char *path);
/* Dates the file and its folders in the past, so that `put` need not wait for them to settle. */
void place_bytes(struct device device, const char *path, struct bytes content);
void place(struct device device, const char *path, const char *text);
/* Such as "a=1 b/c=2": every file below the folder, with its text. */
const char *tree(struct device device, const char *folder);

#endif
