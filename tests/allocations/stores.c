#include "tests/allocations/stores.h"

saveslot_sync *open_store(const saveslot_sync_options *options)
{
    saveslot_sync *sync;
    must(saveslot_sync_open(options, &sync));
    return sync;
}

void save_text(saveslot_sync *sync, const char *slot, const char *text)
{
    must(saveslot_sync_save(sync, slot, text, strlen(text)));
}

void expect_save_at(const char *file, int line, saveslot_sync *sync, const char *slot,
                    const char *text)
{
    saveslot_sync_loaded *save;
    judge_at(file, line, saveslot_sync_load(sync, slot, &save),
             text ? SAVESLOT_OK : SAVESLOT_NO_SAVE, false);
    if (text && (strcmp(save->data, text) != 0 || save->recovery != SAVESLOT_INTACT))
        fail_at(file, line, "wanted %.20s, got %.20s", text, (const char *)save->data);
    saveslot_free(save);
}

void expect_no_alarm(saveslot_sync *sync)
{
    for (saveslot_sync_event event; saveslot_sync_poll(sync, &event);)
        require(event.type != SAVESLOT_EVENT_DAMAGED && event.type != SAVESLOT_EVENT_REFUSED &&
                    event.type != SAVESLOT_EVENT_SIGN_IN_NEEDED,
                "event %d: %s %s", event.type, event.code, event.detail);
}

const char *trial_text(const char *device)
{
    return textf("%s %d\n%s", device, trial_number(), random_text(1, KIB).data);
}
