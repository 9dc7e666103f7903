/*
 * The paths that this device syncs: what each remembers of its options, and how its last sync
 * went. A record is of a slot's name and a path, so it outlasts a change of account.
 */
#ifndef SAVESLOT_CLI_FOLDERS_REGISTRY_H
#define SAVESLOT_CLI_FOLDERS_REGISTRY_H

#include "client-c/cli/folders/place.h"
#include "client-c/cli/remote/session.h"

enum path_kind {
    KIND_UNKNOWN,
    KIND_FOLDER,
    KIND_FILE,
};

struct record {
    const char *slot, *path;
    enum path_kind kind;
    struct place place; /* of which only the filters are stored */
    bool merges;

    /* Each may be NULL. */
    const char *server, *game, *owner;
    const char *synced_at;                          /* when it last sent or loaded anything */
    const char *failed_at, *failure_code, *failure; /* unless the last sync succeeded */
    int conflicts;                                  /* that were open then */
};

/*
 * What is stored for an absolute path, if anything, with the command line's options added. Its
 * kind is that of what is there now, or else what was there last.
 */
struct record record_open(const char *slot, const char *path);
void record_set_kind(struct record *record, enum path_kind kind);
/* Writes nothing if nothing has changed. */
void record_store(const struct record *record);
/* Sorted by path. */
struct record *records_all(size_t *count);

/* As a record holds it. */
const char *time_now_text(void);

#endif
