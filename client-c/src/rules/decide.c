/* The rule behind every case: a save gives way only once the server is known to have had it. */
#include "client-c/src/rules/decide.h"

static enum action follow(enum remote remote)
{
    if (remote == REMOTE_ABSENT)
        return ACTION_KEEP;
    return remote == REMOTE_DELETED ? ACTION_DELETE : ACTION_DOWNLOAD;
}

enum action saveslot_decide(enum local local, enum remote remote, enum standing standing)
{
    /* What is unsent goes to the server with its base, and the server finds any conflict. */
    if (local == LOCAL_UNSENT)
        return ACTION_KEEP;
    if (local != LOCAL_NOTHING && remote == REMOTE_SAME)
        return ACTION_KEEP;
    if (local == LOCAL_DELETED && remote == REMOTE_EARLIER) {
        if (standing == STANDING_UNASKED)
            return ACTION_ASK;
        return standing == STANDING_LOST ? ACTION_RESEND_OVER : ACTION_DOWNLOAD;
    }
    if (local != LOCAL_SAVE || remote == REMOTE_RELINKED || remote == REMOTE_CHILD)
        return follow(remote);

    switch (standing) {
    case STANDING_PAST:
        return follow(remote);
    case STANDING_OPEN:
        return ACTION_KEEP;
    case STANDING_LOST:
        return remote == REMOTE_EARLIER ? ACTION_RESEND_OVER : ACTION_RESEND;
    default:
        return ACTION_ASK;
    }
}
