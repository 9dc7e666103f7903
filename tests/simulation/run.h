/*
 * One run of the syncing client's simulation: its devices, and what the game on each remembers.
 *
 * Two people play. Bob has an account of his own. Everything else is Ann's: her account, and the
 * guests on any device, which all join her account by the end.
 */
#ifndef SAVESLOT_TESTS_SIMULATION_RUN_H
#define SAVESLOT_TESTS_SIMULATION_RUN_H

#include "saveslot_sync.h"
#include "tests/simulation/search.h"

enum {
    FIRST_DEVICES = 3,
    MOST_DEVICES = 5, /* the others begin as copies of a store */
    SLOTS = 2,
    PATIENCE_MS = 30000
};

enum person {
    ANN,
    BOB,
    PEOPLE
};

enum option {
    OPTION_POLICY = 3, /* two bits, which count from SAVESLOT_KEEP_BOTH */
    OPTION_RUNS = 4,   /* most new games have permadeath */
    OPTION_SEALED = 8,
    OPTION_GUESTS = 16,       /* B and C begin as guests */
    OPTION_UNREGISTERED = 32, /* Ann begins as A's guest */
    OPTION_NEW_BUILDS = 64,   /* the game begins at format 2, and not 1 */
    OPTION_NO_SIDES = 128,    /* it asks for the sides of a conflict only to settle it */
    OPTION_NO_WAITING = 256   /* it syncs and signs in with saveslot_sync_begin() */
};

enum fault {
    FAULT_NONE,
    FAULT_LOST_REQUEST,
    FAULT_LOST_REPLY,
    FAULT_CUT_REPLY,
    FAULT_OUTAGE, /* a lost reply, and no network for the rest of the step */
    FAULT_PROXY_ERROR,
    FAULT_BUSY,
    FAULT_STALL,
    FAULT_LATE_REQUEST, /* it times out, and reaches the server some steps later */
    FAULT_CANCEL,
    FAULT_KILL_AT_REPLY,
    FAULT_KILL_AT_COMMIT,
    FAULT_STEP_BEFORE_REQUEST, /* the plan's next step happens meanwhile */
    FAULT_STEP_BEFORE_REPLY,
    FAULTS
};

/* Saves are numbered from 1, and a set of them has a bit for each. */
typedef uint64_t save_set;
#define ONLY(save) ((save) > 0 ? (save_set)1 << (save) : 0)
enum {
    NO_SAVE = 0,
    UNKNOWN_SAVE = -1
};

/* What the game knows of a slot. It forgets this when it ends, and when the account changes. */
struct memory {
    int played;        /* what it last loaded or saved; UNKNOWN_SAVE if it should load first */
    int last_played;   /* the same, but a load that fails leaves it as it was */
    bool has_looked;   /* with load, describe, list or sides */
    bool is_untouched; /* it has made no call on the slot since the store was opened */
    int current;       /* the slot's save when it looked, or what it saved since */
    save_set seen;     /* that, and the sides */
    bool has_asked_for_sides;
    struct bytes rules; /* the template's shared file, in what it played */
};

struct device {
    char name[2];
    saveslot_sync *sync; /* NULL if there is no such device yet */
    const char *folder;
    int32_t format;
    int64_t clock_error_ms, booted_ms;

    const char *player_id;
    struct memory slots[SLOTS];
    int held[SLOTS]; /* the last that it played in this account, even before a restart */
    bool has_been_bob, has_left_account;

    /* During a step. */
    bool is_busy, is_cut_off;
    enum fault fault;
    int fault_countdown, requests;
    int32_t open_call;   /* from saveslot_sync_begin(), or 0 */
    const char *remains; /* once it has been killed: its folder as it was then */
};

extern struct run {
    struct world *world;
    const struct plan *plan;
    const char *folder;
    uint64_t random;
    int next_step;
    struct device devices[MOST_DEVICES];
    const char *player_ids[PEOPLE];
    int writes; /* requests so far that may have changed the server's data */

    /* What has happened that the docs make exceptions for. */
    bool was_restored, was_limited, was_copied, had_wrong_clock, had_guests, was_purged,
        had_format_2;
    bool will_restore; /* the plan has such a step, past or to come */
} this_run;

extern const char *const slot_names[SLOTS];

/* What a step works with. */
struct turn {
    struct device *device;
    int slot;
    uint32_t choices;
};

/* The turn's next choice, below `bound`. */
int pick(struct turn *turn, int bound);
bool has_option(enum option option);
saveslot_policy policy(void);

/* Runs the plan's next step, if there is one that can run now. */
void run_next_step(void);

#endif
