/* Counts its launches, on any number of devices, online or not. Usage: hello [SERVER] */
#include <saveslot_sync.h>
#include <stdio.h>
#include <stdlib.h>

static saveslot_status count_launch(saveslot_sync *sync)
{
    saveslot_sync_refresh(sync, 3000); /* has another device saved? */
    saveslot_sync_loaded *save;        /* NULL in a new game */
    saveslot_status status = saveslot_sync_load(sync, "quick", &save);
    if (status != SAVESLOT_OK && status != SAVESLOT_NO_SAVE && status != SAVESLOT_NOT_SYNCED)
        return status; /* never start a new game over it */

    char text[32];
    int size = snprintf(text, sizeof text, "%ld", save ? strtol(save->data, NULL, 10) + 1 : 1);
    saveslot_free(save);
    status = saveslot_sync_save(sync, "quick", text, (size_t)size); /* on disk */
    if (status != SAVESLOT_OK)
        return status;
    printf("Launch %s is %s.\n", text,
           saveslot_sync_flush(sync, 3000) == SAVESLOT_OK ? "on the server" : "saved here");

    for (saveslot_sync_event event; saveslot_sync_poll(sync, &event);) /* once a frame */
        if (event.type == SAVESLOT_EVENT_CONFLICT)
            printf("Another device saved '%s' too. Both are kept.\n", event.name);
    return SAVESLOT_OK;
}

int main(int argc, char **argv)
{
    saveslot_sync *sync;
    saveslot_sync_options options = {.folder = "saves", .server = argc > 1 ? argv[1] : NULL};
    bool is_done =
        saveslot_sync_open(&options, &sync) == SAVESLOT_OK && count_launch(sync) == SAVESLOT_OK;
    if (!is_done)
        puts(saveslot_sync_problem(sync)->detail);
    saveslot_sync_close(sync);
    return !is_done;
}
