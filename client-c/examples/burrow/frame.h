/* What surrounds every screen: the title, popups, and the state of syncing. */
#ifndef BURROW_FRAME_H
#define BURROW_FRAME_H

#include "screen.h"

#include <saveslot_sync.h>

struct achievement {
    const char *id, *name;
};
/* Ends with NULLs. The server's side of these is in game.json. */
extern const struct achievement achievements[];

void frame_begin(const char *title);
/* Takes the library's events, shows the frame with these hints, and returns a key or KEY_NONE. */
int frame_end(saveslot_sync *sync, const char *hints);
/* Whether the latest frame brought news of any slot. */
bool frame_slots_changed(void);

/* Each waits for the player. */
bool confirm(saveslot_sync *sync, const char *question, const char *detail);
void tell(saveslot_sync *sync, const char *title, const char *detail);
/* Tells the library's reason unless the status is SAVESLOT_OK, and returns whether it is. */
bool succeeded(saveslot_sync *sync, saveslot_status status, const char *title);

/* Moves a cursor among `count` rows. */
int move_cursor(int cursor, int count, int key);
bool is_back(int key);

#endif
