/* Resumable uploads, by tus 1.0. */
#ifndef SAVESLOT_TUS_H
#define SAVESLOT_TUS_H

#include "parcel.h"

/* Afterwards the player holds the content, and a manifest can name it. Advances the meter. */
bool saveslot_tus_upload(saveslot_client *client, const struct saveslot_parcel *parcel);

#endif
