/* Whether this build runs in a web browser, which chooses a request's Accept-Encoding itself. */
#ifndef SAVESLOT_HOST_BROWSER_H
#define SAVESLOT_HOST_BROWSER_H

#include <stdbool.h>

static inline bool saveslot_is_in_browser(void)
{
#ifdef __EMSCRIPTEN__
    return true;
#else
    return false;
#endif
}

#endif
