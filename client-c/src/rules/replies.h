/* What a failed request means, and when to try again. Pure. */
#ifndef SAVESLOT_RULES_REPLIES_H
#define SAVESLOT_RULES_REPLIES_H

#include "saveslot.h"

enum failure {
    FAILURE_GENERAL,   /* any other request would fail too, so none should be sent for now */
    FAILURE_TEMPORARY, /* of this request, which may have been applied: repeat it as it was */
    FAILURE_REFUSAL    /* the server has not applied it, and would refuse it again */
};

enum failure saveslot_failure(saveslot_status status, int http_status, const char *code);

/* What to do about a save that the server has refused. */
enum remedy {
    REMEDY_WAIT, /* keep it, for a later save or a change on the server */
    REMEDY_NEW_KEYS,
    REMEDY_SEND_SHARED_FILES, /* whole, in place of links to the template */
    REMEDY_OMIT_FIELDS,       /* a field that only describes it may be the cause */
    REMEDY_KEEP_BOTH,         /* send it with no policy, and settling nothing */
    REMEDY_MOVE,              /* the slot will never take it, so it needs another */
    REMEDY_DROP               /* its run is over */
};

enum remedy saveslot_remedy(const char *code, bool is_run);

/* What a save is sent without. Each is tried in turn, while the server finds a field invalid. */
enum omission {
    OMIT_NOTHING,
    OMIT_META,
    OMIT_DESCRIPTION, /* its label, build, playtime, progress and played_at too */
    OMISSION_COUNT
};

saveslot_version saveslot_omit(saveslot_version save, enum omission omission);

/* What the game's limits leave to a player. */
struct room {
    int64_t file_bytes, free_bytes, free_slots;
};

/* Whether a save that was refused so long ago, with the room as it was, is worth uploading now. */
bool saveslot_may_fit_now(const char *code, struct room then, struct room now, int64_t waited_ms);

/* The longest wait after so many failures in a row. Callers take from half of it to all of it. */
int64_t saveslot_backoff_ms(int failures);

#endif
