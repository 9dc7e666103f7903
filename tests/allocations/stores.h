/* What the tests of saveslot_sync.h share. */
#ifndef SAVESLOT_TESTS_ALLOCATIONS_STORES_H
#define SAVESLOT_TESTS_ALLOCATIONS_STORES_H

#include "saveslot_sync.h"
#include "tests/allocations/trials.h"

enum {
    PATIENCE_MS = 60000
};

/* These have memory to spare, and must succeed. */
saveslot_sync *open_store(const saveslot_sync_options *options);
void save_text(saveslot_sync *sync, const char *slot, const char *text);
/* The save must be intact, or absent for NULL. */
#define expect_save(sync, slot, text) expect_save_at(__FILE__, __LINE__, sync, slot, text)
void expect_save_at(const char *file, int line, saveslot_sync *sync, const char *slot,
                    const char *text);
/* Takes every event. A lack of memory must never pass for damage or a refusal. */
void expect_no_alarm(saveslot_sync *sync);

/* Text that differs for each trial, and is worth a delta. */
const char *trial_text(const char *device);

#endif
