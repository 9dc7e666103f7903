/* The name that leaderboards show to strangers. A fault is recorded as the request's problem. */
#ifndef SERVER_API_INPUT_DISPLAY_NAME_H
#define SERVER_API_INPUT_DISPLAY_NAME_H

#include "server/api/input/fields.h"

struct display_name {
    bool is_given;           /* if only as null or blank, which clear it */
    const char *shown, *key; /* see name_key() */
};

/* The field "display_name", less any invisible characters that reorder the text around them. */
struct display_name field_display_name(const struct fields *fields);

#endif
