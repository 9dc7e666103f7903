/*
 * The client's HTTP function, played from a script.
 * A script is a series of replies, each ended by SCRIPT_NEXT: a status on a line, a line for
 * each header, a blank line, and the body. After the last one the server is out of reach.
 */
#ifndef SAVESLOT_TESTS_FUZZ_SCRIPT_H
#define SAVESLOT_TESTS_FUZZ_SCRIPT_H

#include "saveslot.h"
#include "tests/fuzz/fuzz.h"

#define SCRIPT_NEXT "\n~~\n"

/* Borrows the script, which a NUL must follow, and changes it. */
void script_play(struct bytes script);
saveslot_http_result script_http(void *user, saveslot_http *http);

#endif
