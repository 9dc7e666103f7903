/* File lists that name only what differs from a version which both sides know. */
#ifndef SAVESLOT_CONTENT_CHANGES_H
#define SAVESLOT_CONTENT_CHANGES_H

#include "client-c/src/base/json.h"

/* `known` if it is a version of this slot with enough files to be worth naming; otherwise NULL. */
const saveslot_version *saveslot_changes_base(const saveslot_version *known, const char *slot);

/* If the reply lists only its changes since `known`, gives it its whole list. Returns `reply`. */
json_t *saveslot_changes_apply(saveslot_client *client, json_t *reply,
                               const saveslot_version *known);

/* Adds to a file's entry in a list. */
void saveslot_attributes_put(saveslot_client *client, json_t *entry,
                             const saveslot_attributes *attributes);
bool saveslot_attributes_equal(const saveslot_attributes *one, const saveslot_attributes *other);

#endif
