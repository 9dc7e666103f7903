/*
 * What the manual promises of each save and update that the games have made. It is told only what
 * the games did and were shown, and knows nothing of how the library or the server works.
 */
#ifndef SAVESLOT_TESTS_SIMULATION_MODEL_H
#define SAVESLOT_TESTS_SIMULATION_MODEL_H

#include "tests/simulation/run.h"

/* Where something that a game made is, as far as it has been promised. */
enum custody {
    ON_DISK,
    QUEUED,
    IN_DOUBT /* the game was killed while it was queued, or was never told if it worked */
};

void model_all_on_disk(const struct device *device);
void model_queue_dropped(const struct device *device);

/* ---- Saves ---- */

struct save {
    int number, parent; /* the save that it continues, or NO_SAVE */
    int playthrough;    /* the number of its first save */
    bool permadeath;
    const struct device *device;
    enum person person;
    int slot;
    int32_t format;
    double playtime, progress;
    const char *label;      /* "s7" for save 7 */
    struct bytes text, map; /* its files "save" and "map" */
};

/* The next save that the turn's device might make. It counts once it is added. */
struct save save_draft(struct turn *turn, int parent);
void save_add(const struct save *save, enum custody custody);
const struct save *save_numbered(int number);
/* The save that a device or the server shows by this label, which is thus no longer in doubt. */
int save_shown(const char *label);
/* The same for one that was loaded, which must be whole. */
int save_loaded(const struct device *device, const saveslot_sync_loaded *loaded);
/* Such as "s3 s7". */
const char *saves_text(save_set saves);

/* The player has chosen to do without these. They belong in the history. */
void saves_given_up(save_set saves);
/* The player or an operator has chosen to erase these. */
void saves_erased(save_set saves);
void run_died(const struct device *device, int save);
/* The manual lets the save's run, if it is of one, be either dead or alive. */
void run_may_have_died(int save);
/* An operator has brought the save's run back. */
void run_revived(int save);

/* Whether the save must still be one that its player can load or choose. */
bool save_must_be_playable(int number);
/* A device offers these saves to its player. */
void check_offered(const struct device *device, save_set saves);
/* Once all has synced: the person's heads and open conflicts, and all of their versions. */
void check_final_saves(enum person person, save_set playable, save_set stored);
void saves_change_custody(const struct device *device, enum custody custody);

/* ---- Progress ---- */

enum update_kind {
    UPDATE_GOLD,    /* each adds a power of four, so the total tells how often each counted */
    UPDATE_KILLS,   /* added, under a `max_change` that a sum of them breaks */
    UPDATE_BEST,    /* max */
    UPDATE_FASTEST, /* min */
    UPDATE_CHAPTER, /* set */
    UPDATE_VOLUME,  /* a setting */
    UPDATE_UNLOCK,  /* the value is an index of achievement_names */
    UPDATE_JOURNAL, /* the value is the state of one entry */
    UPDATE_KINDS
};

enum {
    MOST_GOLD_UPDATES = 24,
    ACHIEVEMENTS = 3
};
extern const char *const achievement_names[ACHIEVEMENTS];

/* A value for each kind, or 0 for none. That of the unlocks has a bit for each. */
struct progress {
    int64_t of[UPDATE_KINDS];
};

struct progress progress_at(const struct device *device);
int updates_made(enum update_kind kind);
/* `before` is what the device showed just before it made the update. */
void update_add(const struct device *device, enum update_kind kind, int64_t value,
                const struct progress *before, enum custody custody);
/* Once all has synced. */
void check_final_progress(enum person person, const struct progress *found);
void updates_change_custody(const struct device *device, enum custody custody);

extern const char *const update_names[UPDATE_KINDS];

#endif
