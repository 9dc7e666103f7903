/* A sound request for each route, aimed at one player of one game. */
#ifndef SAVESLOT_TESTS_OVERLOAD_TRIALS_H
#define SAVESLOT_TESTS_OVERLOAD_TRIALS_H

#include "tests/api/steps.h"

/* In everything that the victim has stored, and in no request. */
#define SECRET "xyzzy"

enum reach {
    VICTIMS,   /* it names something of the victim's: for another player, there is no such thing */
    CALLERS,   /* another player reaches their own */
    GAMES,     /* every player of the game may see it */
    KEYS,      /* any admin token or server key, which sees only its own games */
    OPERATORS, /* an admin token, or the game's server key */
    ADMINS,    /* only an admin token */
    MONITORS,  /* an admin token, or a metrics token */
    ANYONES,
};

struct trial {
    const char *route; /* as `saveslotd routes` has it */
    enum reach reach;
    const char *id; /* for {id}, {name} or {provider} */
    const char *query;
    const char *body;
    const char *headers[3];
};

/* In an order in which the rightful callers can make them all. Ends with one that has no route. */
extern const struct trial trials[];

struct victim {
    struct caller player;
    const char *server_key;
    const char *values[12][2]; /* what a trial's $words and {parameters} stand for */
};

/* Creates a game and its player, with something stored for each trial to reach. */
struct victim victim_create(void);
struct reply trial_make(const struct trial *trial, const struct victim *victim,
                        struct caller caller);

#endif
