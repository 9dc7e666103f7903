/* What a sync may do to a folder and to the server, as docs/cli.md promises it. */
#ifndef SAVESLOT_TESTS_FOLDERS_LONG_MODEL_H
#define SAVESLOT_TESTS_FOLDERS_LONG_MODEL_H

#include "tests/folders/steps.h"
#include "tests/simulation/search.h"

#define check(holds, promise, ...) ((holds) ? (void)0 : violation(promise, __VA_ARGS__))

enum {
    FILE_COUNT = 4,
    SAVE_BYTES = 400,
    MOST_SAVES = 1000,

    /* Each save of a file is known by a number, from 1. */
    ABSENT = 0,
    DAMAGED = -1,
};

extern const char *const file_names[FILE_COUNT];

struct files {
    int saves[FILE_COUNT];
};

struct folder {
    struct device device;
    bool excludes[FILE_COUNT];
    bool has_seen[MOST_SAVES];
    bool has_removed[FILE_COUNT]; /* on purpose, or with a new file to take its place */
};

struct view {
    struct files here, head;
};

/* Takes a client of the player's, through which it watches the server. */
void model_begin(saveslot_client *observer);
void model_server_went_back(void);

/* The text of a save that no other has. */
const char *new_save(void);
int save_of(struct bytes content);
const char *path_of(const struct folder *folder, int file);
/* Which file has this path on the server. */
int file_at(const char *path);

/* A file that the library has brought back into the save has none, so each folder keeps its own. */
bool head_has_all_bits(void);
struct view look(struct folder *folder);
/* With `overrules`, the player has said to keep what is here. */
void check_sync(struct folder *folder, struct view before, bool overrules);

#endif
