/*
 * The file "version" holds the folder's format; without it, that is 1. Format 2 reads each record
 * of format 1 as it is, and replaces it atomically when it next changes. So there is no moment at
 * which the folder is half way between the two.
 */
#include "client-c/cli/base/home.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"

#include <stdlib.h>

enum {
    HOME_FORMAT = 2
};

static const char *home_path;
static long home_format;

static const char *find_home(void)
{
    const char *own = getenv("SAVESLOT_HOME"), *state = getenv("XDG_STATE_HOME"),
               *home = getenv("HOME");
    if (own && *own)
        return own;
    if (state && *state == '/')
        return textf("%s/saveslot", state);
    if (!home || !*home)
        fail(EXIT_USAGE, "usage", "Set HOME or SAVESLOT_HOME: the tool needs a folder of its own.");
    return textf("%s/.local/state/saveslot", home);
}

const char *home_folder(void)
{
    if (home_path)
        return home_path;
    const char *path = find_home();
    const char *text = read_text_if_any(textf("%s/version", path));
    home_format = text ? strtol(text, NULL, 10) : 1;
    if (home_format > HOME_FORMAT)
        fail(EXIT_FAILED, "incompatible",
             "'%s' was written by a later release of saveslot (format %ld; this one reads up to "
             "%d). Nothing was changed. Use that release.",
             path, home_format, HOME_FORMAT);
    return home_path = path;
}

void home_upgrade(void)
{
    const char *path = textf("%s/version", home_folder());
    if (home_format < HOME_FORMAT)
        write_private(path, textf("%d\n", HOME_FORMAT));
    home_format = HOME_FORMAT;
}
