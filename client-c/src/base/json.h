/*
 * JSON whose numbers stay exact. jansson rounds decimals and refuses integers from 2^63, so it is
 * never shown a number: each is held as a string of a NUL and the digits, and turned back when the
 * document is written. A real string that starts with a NUL is held with one more. Any thread.
 */
#ifndef SAVESLOT_BASE_JSON_H
#define SAVESLOT_BASE_JSON_H

#include "common/json.h"
#include "saveslot.h"

/* Accepts any value, and a BOM. NULL if the text is not JSON, or with errno ENOMEM. */
json_t *saveslot_json_parse(const char *text, size_t size);
/* The same with ordinary numbers, each a json_real(). */
json_t *saveslot_json_parse_reals(const char *text, size_t size);
/* Compact text for free(), or NULL. */
char *saveslot_json_dump(const json_t *json);

/* Unset if the value is no number. */
saveslot_number saveslot_json_as_number(const json_t *value);
/* The text must be a number in JSON's grammar. */
json_t *saveslot_json_from_number(saveslot_number number);

/* A member, borrowed; NULL, unset, 0 or false if it is absent or of another type. */
const char *saveslot_json_text(const json_t *object, const char *key);
saveslot_number saveslot_json_number(const json_t *object, const char *key);
int64_t saveslot_json_integer(const json_t *object, const char *key);
bool saveslot_json_flag(const json_t *object, const char *key);

#endif
