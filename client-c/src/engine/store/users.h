/*
 * A store for each of the platform's users. The first of them takes the game's folder, with
 * whatever was played there before, and a file in it says so. Each later one gets a folder inside
 * it.
 */
#ifndef SAVESLOT_ENGINE_STORE_USERS_H
#define SAVESLOT_ENGINE_STORE_USERS_H

#include "client-c/src/engine/base/handle.h"

/* While opening: points the handle's options at the user's folder, and locks it. NULL is nobody. */
void saveslot_users_lock_folder(struct task *task, const char *platform_user);

#endif
