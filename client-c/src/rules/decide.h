/* What to do about a slot, given what this device and the server hold. Pure; any thread. */
#ifndef SAVESLOT_RULES_DECIDE_H
#define SAVESLOT_RULES_DECIDE_H

enum local {
    LOCAL_NOTHING, /* also a save that is too damaged to load */
    LOCAL_UNSENT,  /* a save or a deletion that the server has not acknowledged */
    LOCAL_SAVE,    /* one that it has: the base */
    LOCAL_DELETED,
    LOCAL_COUNT
};

/* The head in the server's list, as it relates to the base. */
enum remote {
    REMOTE_ABSENT,
    REMOTE_SAME,
    REMOTE_RELINKED, /* the same, but its template has changed */
    REMOTE_CHILD,    /* a save that continues it */
    REMOTE_EARLIER,  /* a save that this device saw it replace as the head */
    REMOTE_OTHER,    /* any other save */
    REMOTE_DELETED,  /* any other tombstone */
    REMOTE_COUNT
};

/* What the server says of the base. */
enum standing {
    STANDING_UNASKED,
    STANDING_PAST, /* it has it in its history, or once had */
    STANDING_OPEN, /* it is a side of an open conflict */
    STANDING_LOST, /* it has never heard of it, as after a restore from a backup */
    STANDING_COUNT
};

enum action {
    ACTION_KEEP,
    ACTION_ASK, /* learn the standing, and decide again */
    ACTION_DOWNLOAD,
    ACTION_DELETE,
    ACTION_RESEND,     /* as it is, so that it becomes a conflict if the slot holds another */
    ACTION_RESEND_OVER /* on top of the server's head */
};

enum action saveslot_decide(enum local local, enum remote remote, enum standing standing);

#endif
