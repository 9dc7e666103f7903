/* The kinds of flood. */
#ifndef SAVESLOT_TESTS_OVERLOAD_FLOODS_H
#define SAVESLOT_TESTS_OVERLOAD_FLOODS_H

#include "tests/overload/flood_test.h"

enum {
    SHORT_SECONDS = 20,
    PAST_THE_TIMEOUT_SECONDS = 90
};

flood flood_idle, flood_trickles, flood_passwords, flood_large_uploads;
flood flood_hoarded_bodies, flood_unread_downloads, flood_swelling_json;

#endif
