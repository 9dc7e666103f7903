/* The screens. Each returns when the player leaves it. */
#ifndef BURROW_SCENES_H
#define BURROW_SCENES_H

#include "saving.h"

/* manager.c */
void manage_saves(saveslot_sync *sync);
/* play.c */
void play(struct run *run);
/* player.c */
void show_stats(saveslot_sync *sync);
void link_devices(saveslot_sync *sync);

#endif
