#include "client-c/src/flat/handles.h"

#include "client-c/src/base/text.h"
#include "client-c/src/host/threads.h"

#include <stdlib.h>
#include <string.h>

/* Guarded by the process's lock, as are each handle's members from `next` on. */
static struct flat_handle *handles;
static int32_t last_number;

int32_t saveslot_flat_handle_new(void)
{
    struct flat_handle *handle = calloc(1, sizeof *handle);
    saveslot_process_lock();
    int32_t number = handle && last_number < INT32_MAX ? ++last_number : 0;
    if (number) {
        *handle = (struct flat_handle){.next = handles, .number = number, .reply = "{}"};
        handles = handle;
    }
    saveslot_process_unlock();
    if (!number)
        free(handle);
    return number;
}

struct flat_handle *saveslot_flat_handle_hold(int32_t number)
{
    saveslot_process_lock();
    struct flat_handle *handle = handles;
    while (handle && handle->number != number)
        handle = handle->next;
    if (handle)
        handle->users++;
    saveslot_process_unlock();
    return handle;
}

void saveslot_flat_handle_release(struct flat_handle *handle)
{
    if (!handle)
        return;
    saveslot_process_lock();
    bool is_last = --handle->users == 0 && handle->is_closed;
    saveslot_process_unlock();
    if (!is_last)
        return;
    saveslot_sync_close(handle->sync);
    saveslot_free(handle->save);
    free(handle->owned_reply);
    free(handle->folder);
    free(handle);
}

void saveslot_flat_handle_close(struct flat_handle *handle)
{
    saveslot_process_lock();
    struct flat_handle **place = &handles;
    while (*place && *place != handle)
        place = &(*place)->next;
    if (*place)
        *place = handle->next;
    handle->is_closed = true;
    saveslot_process_unlock();
}

bool saveslot_flat_handle_take_folder(struct flat_handle *handle, const char *folder)
{
    char *copy = malloc(strlen(folder) + 1);
    if (!copy)
        return false;
    memcpy(copy, folder, strlen(folder) + 1);

    saveslot_process_lock();
    struct flat_handle *earlier = handles;
    while (earlier && (earlier == handle || !saveslot_same_text(earlier->folder, folder)))
        earlier = earlier->next;
    if (earlier)
        earlier->users++;
    char *replaced = handle->folder;
    handle->folder = copy;
    saveslot_process_unlock();

    free(replaced);
    if (earlier)
        saveslot_flat_handle_close(earlier);
    saveslot_flat_handle_release(earlier);
    return true;
}
