/* Burrow, a small game that shows saveslot_sync.h at work. Usage: burrow [FOLDER [SERVER]] */
#include "scenes.h"
#include "screen.h"

#include <stdio.h>
#include <string.h>

enum {
    PATIENCE_MS = 3000
};

int main(int argc, char **argv)
{
    if (argc > 3 || (argc > 1 && argv[1][0] == '-')) {
        fputs("Usage: burrow [FOLDER [SERVER]]\n", stderr);
        return 2;
    }
    const char *folder = argc > 1 ? argv[1] : "burrow-saves", *slash = strrchr(folder, '/');
    saveslot_sync_options options = {
        .folder = folder,
        .server = argc > 2 ? argv[2] : "http://127.0.0.1:8080",
        .game = "burrow",
        .device = slash && slash[1] ? slash + 1 : folder, /* so each folder can play a device */
        .build = "1.0",
        .format = SAVE_FORMAT,
    };
    saveslot_sync *sync;
    bool opened = saveslot_sync_open(&options, &sync) == SAVESLOT_OK;
    if (!opened || !screen_open()) {
        fprintf(stderr, "burrow: %s\n",
                opened ? "This game needs a terminal."
                : sync ? saveslot_sync_problem(sync)->detail
                       : "Out of memory.");
        saveslot_sync_close(sync);
        return 1;
    }

    saveslot_sync_refresh(sync, PATIENCE_MS);
    manage_saves(sync);
    screen_close();
    puts(saveslot_sync_flush(sync, PATIENCE_MS) == SAVESLOT_OK
             ? "Everything is on the server."
             : "Saved on this device. It goes to the server next time.");
    saveslot_sync_close(sync);
    return 0;
}
