/* What every test of the syncing client uses. Each helper fails the test if it can't do its job. */
#ifndef SAVESLOT_TESTS_SYNC_KIT_H
#define SAVESLOT_TESTS_SYNC_KIT_H

#include "saveslot_sync.h"
#include "tests/support/files.h"
#include "tests/support/runner.h"

#include <string.h>

/* Longer than anything takes, so that only a real hang meets it. */
#define PATIENCE_MS 60000

/* Fails the test, with the handle's problem, unless the call has this status. */
#define expect_status(sync, call, status) expect_status_at(__FILE__, __LINE__, sync, call, status)
#define ok(sync, call) expect_status(sync, call, SAVESLOT_OK)
void expect_status_at(const char *file, int line, saveslot_sync *sync, saveslot_status got,
                      saveslot_status wanted);

/* open_store(.folder = folder, .format = 2) */
#define open_store(...) open_store_with((saveslot_sync_options){__VA_ARGS__})
saveslot_sync *open_store_with(saveslot_sync_options options);

/* Saves one file of text: write_text(sync, "quick", "hello", .replace = true) */
#define write_text(sync, slot, text, ...) \
    write_text_with(sync, slot, text, (saveslot_sync_draft){__VA_ARGS__})
saveslot_status write_text_with(saveslot_sync *sync, const char *slot, const char *text,
                                saveslot_sync_draft draft);
#define save(sync, slot, text) ok(sync, write_text(sync, slot, text, 0))

/* A loaded save and its text, or else the name of the status, such as "no_save". */
struct loaded_text {
    const char *text;
    saveslot_sync_info info; /* of its texts, only `rev` and `label` */
    saveslot_sync_recovery recovery;
};
struct loaded_text load(saveslot_sync *sync, const char *slot);
#define expect_load(sync, slot, wanted) ck_assert_str_eq(load(sync, slot).text, wanted)

/* The names of the slots, joined by commas. */
const char *slot_names(saveslot_sync *sync);
/* The texts of a conflict's sides, joined by commas; "(deleted)" for a deletion. */
const char *side_texts(saveslot_sync *sync, const char *slot);
/* Settles a conflict for the side with this text. */
void choose(saveslot_sync *sync, const char *slot, const char *text);

saveslot_sync_state state_of(saveslot_sync *sync);
/* Takes all waiting events. Returns those of this type as "name:code", joined by commas. */
const char *events(saveslot_sync *sync, saveslot_event_type type);

/* Runs SQL on a closed store, behind the library's back. Returns the last value of the last row. */
long long tamper(const char *folder, const char *sql);

#endif
