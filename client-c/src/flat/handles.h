/* The process's flat handles, by number. Any thread. */
#ifndef SAVESLOT_FLAT_HANDLES_H
#define SAVESLOT_FLAT_HANDLES_H

#include "saveslot_sync.h"

struct flat_handle {
    saveslot_host host;
    saveslot_sync *sync; /* NULL until it is open */
    const char *reply;
    char *owned_reply, spare_reply[160];
    saveslot_sync_loaded *save; /* whose files the reply lists */

    /* For handles.c only. */
    struct flat_handle *next;
    int32_t number, users;
    bool is_closed;
    char *folder;
};

/* 0 if memory ran out. */
int32_t saveslot_flat_handle_new(void);
/* NULL if there is none. The handle lasts until it is released, which accepts NULL. */
struct flat_handle *saveslot_flat_handle_hold(int32_t number);
void saveslot_flat_handle_release(struct flat_handle *handle);
/* Closes a held handle: its number names nothing now, and its last user frees it. */
void saveslot_flat_handle_close(struct flat_handle *handle);

/* Records the handle's folder, and closes any other that has it. False if memory ran out. */
bool saveslot_flat_handle_take_folder(struct flat_handle *handle, const char *folder);

#endif
